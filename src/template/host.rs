//! What a template asks of the outside, other than files.

use std::sync::Arc;

use super::failed;
use super::helm::ChartTemplates;
use crate::chart::Contents;
use crate::dialect::Dialect;
use crate::report::Result;
use crate::value::Node;

/// Each request is refused unless an implementation grants it. Calls may block.
pub(crate) trait Host {
    /// The name by which the user can open a path of the template's folder.
    fn label(&self, path: &str) -> String {
        if crate::folder::escapes(path) { crate::folder::base_name(path) } else { path }.to_owned()
    }

    /// Whether the value of this variable is a secret.
    fn is_secret_variable(&self, _name: &str) -> bool {
        false
    }

    /// Whether what lies at this path of the template's folder is a secret.
    fn is_secret_path(&self, _path: &str) -> bool {
        false
    }

    /// Notes that a secret went into this path, which no label or log may then spell.
    fn hide_name(&self, _path: &str) {}

    /// Whether what a program prints is a secret.
    fn is_secret_output(&self) -> bool {
        false
    }

    /// Notes that the template has made a secret out of plain values.
    fn note_new_secret(&self) {}

    /// Runs a program in the template's directory, and gives what it printed.
    fn run(&self, _: &Program) -> Result<Vec<u8>> {
        Err(failed(
            "a template runs programs only in a command with --allow-exec, and never on a server; \
             add that flag, or pass the program's output in env or as a source",
        ))
    }

    /// Replaces each secret reference in a map. What it fetched is marked secret.
    fn expand_references(&self, _: &Node) -> Result<Node> {
        Err(failed("secret references cannot be read here; pass the secret in env or as a source"))
    }

    /// The object or the list that a chart's `lookup` asks for, or an empty map. `None` if there is no cluster to ask.
    /// `is_secret` says that a secret went into the query.
    fn lookup(&self, _: ObjectQuery, _is_secret: bool) -> Result<Option<Node>> {
        Ok(None)
    }

    /// What `parse` makes of a chart's templates. A host may keep that for the next chart with the same ones.
    fn templates_of(
        &self,
        _: &Contents,
        _helm: Dialect,
        parse: &dyn Fn() -> Result<Arc<ChartTemplates>>,
    ) -> Result<Arc<ChartTemplates>> {
        parse()
    }
}

/// A call of `lookup`. Without a name it lists, and without a namespace it does so in all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectQuery {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// A call of `exec` or `envExec`.
pub(crate) struct Program {
    pub command: String,
    pub arguments: Vec<String>,
    /// The request's variables and then the call's, on top of the process's own.
    pub env: Vec<(String, String)>,
    pub input: Vec<u8>,
}

/// The host that grants nothing.
pub(crate) struct Sealed;

impl Host for Sealed {}
