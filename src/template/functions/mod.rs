//! Every function that a template can call: Go's own, Sprig's and helmfile's.

mod case;
mod dates;
mod dicts;
mod encoding;
mod files;
mod helmfile;
mod language;
mod lists;
mod maths;
mod merge;
mod paths;
mod pattern;
mod random;
mod regexes;
mod signature;
mod strings;
mod urls;
mod versions;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(super) use regexes::Patterns;
pub(super) use signature::{Argument, Origin};

use self::signature::{Arguments, Signature};
use super::data::Value;
use super::failed;
use super::run::Run;
use crate::report::{ErrorCode, Result, excerpt, nearest};

const REFUSED: [(&str, &str); 4] = [
    ("exec envExec", "templates cannot run programs; pass the program's output in env or as a source"),
    ("getHostByName", "templates cannot use the network; pass the address in env or as a source"),
    (
        "bcrypt htpasswd derivePassword encryptAES decryptAES genPrivateKey buildCustomCert genCA genCAWithKey \
         genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey",
        "key, certificate, password and cipher functions are left out; make the secret elsewhere and give it as a source",
    ),
    ("fetchSecretValue expandSecretRefs", "secret-store look-ups are left out; pass the secret in env or as a source"),
];

pub(super) struct Function {
    name: &'static str,
    pub body: Body,
}

type Callable = dyn Fn(&Run<'_>, &mut Arguments) -> Result<Value> + Send + Sync;

pub(super) enum Body {
    Call(Box<Callable>),
    /// `and` and `or`, which give the first argument whose truth is `stops_at`, or else the last.
    ShortCircuit {
        stops_at: bool,
    },
    /// Fails only when it is called, so that a branch that is not taken may name it.
    Refused {
        reason: &'static str,
    },
}

impl Function {
    pub fn call(&self, run: &Run<'_>, mut arguments: Vec<Argument>) -> Result<Value> {
        let result = match &self.body {
            Body::Call(body) => Arguments::new(run, arguments).and_then(|mut arguments| body(run, &mut arguments)),
            Body::ShortCircuit { .. } => {
                arguments.pop().map(|last| last.value).ok_or_else(|| failed("too few arguments"))
            }
            Body::Refused { reason } => Err(failed(*reason)),
        };
        result.map_err(|error| match error.code() {
            // These two pass on the errors of the template that they render.
            ErrorCode::TemplateFailed if error.place().source.is_some() || matches!(self.name, "include" | "tpl") => {
                error
            }
            ErrorCode::TemplateFailed => error.map_detail(|detail| format!("{}: {detail}", self.name)),
            _ => error,
        })
    }
}

/// Functions by name, and methods by `Type.Name` with their receiver as the first parameter.
#[derive(Default)]
struct Table(BTreeMap<&'static str, Function>);

impl Table {
    /// Adds a function under each of its names, which spaces separate.
    fn add<Shape>(&mut self, names: &'static str, function: impl Signature<Shape>) {
        self.insert(names, || Body::Call(Box::new(move |run, arguments| function.call(run, arguments))));
    }

    fn insert(&mut self, names: &'static str, body: impl Fn() -> Body) {
        self.0.extend(names.split(' ').map(|name| (name, Function { name, body: body() })));
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let groups = [
        case::register,
        dates::register,
        dicts::register,
        encoding::register,
        files::register,
        helmfile::register,
        language::register,
        lists::register,
        maths::register,
        merge::register,
        paths::register,
        random::register,
        regexes::register,
        strings::register,
        urls::register,
        versions::register,
    ];
    groups.into_iter().for_each(|register| register(&mut table));
    REFUSED.into_iter().for_each(|(names, reason)| table.insert(names, || Body::Refused { reason }));
    table
});

pub(super) fn find(name: &str) -> Result<&'static Function> {
    TABLE.0.get(name).ok_or_else(|| {
        let known = nearest(name, TABLE.0.keys().copied().filter(|known| !known.contains('.'))).unwrap_or_default();
        failed(format!("there is no function {}; the nearest is {known}", excerpt(name)))
    })
}

/// Each function's name, or method's, and whether it is refused.
#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = (&'static str, bool)> {
    TABLE.0.values().map(|function| (function.name, matches!(function.body, Body::Refused { .. })))
}

pub(super) fn method(receiver: &Value, name: &str) -> Option<&'static Function> {
    let (_, type_name) = receiver.type_name().split_once('.')?;
    let type_name = if matches!(receiver, Value::DirEntry(_)) { "DirEntry" } else { type_name };
    TABLE.0.get(format!("{type_name}.{name}").as_str())
}
