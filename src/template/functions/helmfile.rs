//! helmfile's own functions, and those that read the request's variables.

use bstr::ByteSlice;

use super::Table;
use super::signature::Rest;
use crate::report::{Error, Result, excerpt};
use crate::template::data::{self, Context, Dict, Element, Part, Str, Value};
use crate::template::run::Run;
use crate::template::syntax::Source;
use crate::template::{eval, failed, format};

const LONGEST_MESSAGE: usize = 2000;

pub(super) fn register(table: &mut Table) {
    table.add("env", |run: &Run<'_>, name: Str| run.copy(variable(run, &name)));
    table.add("requiredEnv", |run: &Run<'_>, name: Str| match variable(run, &name) {
        "" => Err(failed(format!("the variable {} is unset or empty; give it in env", shown(&name)))),
        value => run.copy(value),
    });
    table.add("expandenv", expand_variables);
    table.add("fail", |message: Str| Err::<Value, _>(authors_error(&message)));
    table.add("required", |message: Str, value: Value| match value {
        Value::Nil | Value::Str(_) if value.is_empty() => Err(authors_error(&message)),
        _ => Ok(value),
    });
    table.add("get", get);
    table.add("getOrNil", |run: &Run<'_>, path: Str, root: Value| match follow(run, &path, root)? {
        Found::Value(value) => Ok(value),
        Found::NoKey(_) | Found::NoMap(..) => Result::Ok(Value::Nil),
    });
    table.add("setValueAtPath", set_at_path);
    table.add("toYaml", |run: &Run<'_>, value: Value| run.build(|out| format::yaml::write(&value, out)));
    table.add("fromYaml", |run: &Run<'_>, text: Str| data::from_yaml(run, &text));
    table.add("include", |run: &Run<'_>, name: Str, dot: Value| run.build(|out| eval::execute(&name, &dot, out)));
    table.add("tpl", |run: &Run<'_>, text: Str, dot: Value| {
        let text = text.to_str().map_err(|_| failed("the text given to tpl is not UTF-8"))?;
        eval::render(run, Source::new(run, None, text)?, &dot)
    });
}

/// A key, a variable's name or a path, for a message.
pub(super) fn shown(name: &[u8]) -> String {
    format!("{:?}", excerpt(&name.to_str_lossy()))
}

fn authors_error(message: &[u8]) -> Error {
    failed(message[..message.len().min(LONGEST_MESSAGE)].to_str_lossy())
}

fn variable<'a>(run: &Run<'a>, name: &[u8]) -> &'a str {
    name.to_str().ok().and_then(|name| run.template.env.get(name)).map_or("", String::as_str)
}

fn expand_variables(run: &Run<'_>, text: Str) -> Result<Str> {
    run.build(|out| {
        let mut rest = &text[..];
        while let Some((before, after)) = rest.split_once_str("$") {
            out.push(before)?;
            let word = after.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
            let (name, after) = match after {
                [b'{', inside @ ..] => inside.split_once_str("}").unwrap_or((b"", inside)),
                [first, ..] if b"*#$@!?-0123456789".contains(first) => after.split_at(1),
                _ if word == 0 => out.push("$").map(|()| after.split_at(0))?,
                _ => after.split_at(word),
            };
            run.steps(1)?;
            run.scan(if name.is_empty() { after.len() / 32 } else { 0 })?;
            out.push(if name.is_empty() { "" } else { variable(run, name) })?;
            rest = after;
        }
        out.push(rest)
    })
}

enum Found<'a> {
    Value(Value),
    NoKey(&'a [u8]),
    /// The key, and the type that stands where its map should.
    NoMap(&'a [u8], &'static str),
}

fn follow<'a>(run: &Run<'_>, mut path: &'a [u8], mut current: Value) -> Result<Found<'a>> {
    while !path.is_empty() {
        run.steps(1)?;
        let (key, rest) = path.split_once_str(".").unwrap_or((path, b""));
        let found = match &current {
            Value::Dict(dict) => dict.get(key),
            Value::Context(context @ Context { part: Part::Environment, .. }) => {
                context.field(run, &key.to_str_lossy())?
            }
            other => return Ok(Found::NoMap(key, other.type_name())),
        };
        // In the map that `split` makes, helmfile ignores the rest of the path.
        path = if matches!(&current, Value::Dict(dict) if dict.element() == Element::Str) { b"" } else { rest };
        let Some(found) = found else { return Ok(Found::NoKey(key)) };
        current = found;
    }
    Ok(Found::Value(current))
}

fn get(run: &Run<'_>, path: Str, Rest(mut rest): Rest<Value>) -> Result<Value> {
    let (Some(root), default, None) = (rest.pop(), rest.pop(), rest.pop()) else {
        return Err(failed("the arguments are a path, an optional default, and a map"));
    };
    match follow(run, &path, root)? {
        Found::Value(value) => Ok(value),
        Found::NoKey(key) => default.ok_or_else(|| failed(format!("there is no key {}; give a default", shown(key)))),
        Found::NoMap(key, found) => Err(failed(format!("cannot read the key {} of {found}", shown(key)))),
    }
}

fn set_at_path(run: &Run<'_>, path: Str, value: Value, root: Dict) -> Result<Dict> {
    let mut keys = path.split_str(".").peekable();
    let mut current = root.clone();
    while let Some(key) = keys.next() {
        run.steps(1)?;
        match current.get(key) {
            _ if keys.peek().is_none() => current.set(run, path.slice_ref(key), value.clone())?,
            Some(Value::Dict(inner)) if inner.element() == Element::Any => current = inner,
            _ => return Err(failed(format!("there is no map at the key {}", shown(key)))),
        }
    }
    Ok(root)
}
