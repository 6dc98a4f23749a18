//! The parts of `BACKEND://PATH?PARAMETERS#/KEY`, as Go's URL parser gives them to vals.

use percent_encoding::percent_decode_str;

use super::state::Secrets;
use crate::report::{Error, Result};
use crate::value::{Node, Value};

pub(super) struct Reference {
    pub backend: String,
    pub path: String,
    parameters: Vec<(String, String)>,
    /// The keys that lead to one value in the document at `path`. Without any, `path` names a string.
    pub keys: Vec<String>,
}

impl Reference {
    /// Errors quote nothing of the text, which may hold a secret or a credential.
    pub fn parse(text: &str) -> Result<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        let (backend, rest) = text.split_once("://").ok_or_else(|| malformed("it has no backend"))?;
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-.".contains(letter);
        if backend.is_empty() || !backend.chars().all(is_name) {
            return Err(malformed("its backend is not a name"));
        }
        let fragment = decode(fragment)?;
        let fragment = fragment.strip_prefix('#').unwrap_or(&fragment);
        let fragment = fragment.strip_prefix('/').unwrap_or(fragment);
        Ok(Self {
            backend: backend.to_ascii_lowercase(),
            path: path(rest)?,
            parameters: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            keys: if fragment.is_empty() { Vec::new() } else { fragment.split('/').map(str::to_owned).collect() },
        })
    }

    /// A parameter, for which a `VALS_…` variable can stand in.
    pub fn setting(&self, name: &str, secrets: &Secrets) -> Option<String> {
        let given = self.parameters.iter().find(|(given, _)| given == name).map(|(_, value)| value.clone());
        given.or_else(|| secrets.variable(&format!("VALS_{}", name.to_uppercase()))).filter(|value| !value.is_empty())
    }
}

/// The scalar that a reference's keys lead to.
pub(super) fn descend(document: &Node, keys: &[String], secrets: &Secrets) -> Result<Node> {
    let missing = || Error::invalid_source("the secret that this reference names has no such key");
    let found = keys.iter().try_fold(document, |node, key| node.get(key)).ok_or_else(missing)?;
    let is_strict = || {
        let setting = secrets.variable("HELMFILE_VALS_FAIL_ON_MISSING_KEY_IN_MAP");
        setting.is_some_and(|text| matches!(text.trim(), "1" | "t" | "T" | "true" | "True" | "TRUE"))
    };
    match &found.value {
        Value::Text(_) | Value::Int(_) | Value::Bool(_) => Ok(found.clone()),
        // helmfile makes a null of a map.
        Value::Map(_) if !is_strict() => Ok(Node::default()),
        other => Err(Error::invalid_source(format!(
            "this secret reference names {}, which helmfile refuses here; store it as a string",
            other.kind()
        ))),
    }
}

/// The first name of a path is a URL's host: what stands before an `@` is lost, and only a port can follow a colon.
fn path(text: &str) -> Result<String> {
    if text.starts_with("arn:aws") {
        return Ok(text.to_owned());
    }
    let (authority, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let after_address = host.rsplit(']').next().unwrap_or_default();
    let port = after_address.rsplit_once(':').map_or("", |(_, port)| port);
    if !port.bytes().all(|byte| byte.is_ascii_digit()) || host.contains(['%', '\\', '^', '`', '{', '|', '}']) {
        return Err(malformed("the first name of its path cannot be a URL's host"));
    }
    if text.contains(|letter: char| letter.is_ascii_control()) {
        return Err(malformed("it holds a control character"));
    }
    let rest = decode(rest)?;
    Ok(if rest == "/" && !host.is_empty() { host.to_owned() } else { format!("{host}{rest}") })
}

fn decode(text: &str) -> Result<String> {
    let is_escape = |rest: &str| rest.as_bytes().get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
    let decoded = percent_decode_str(text).decode_utf8().ok().filter(|_| text.split('%').skip(1).all(is_escape));
    decoded.map(String::from).ok_or_else(|| malformed("a % in it is no escape of UTF-8; write %25 for a percent sign"))
}

fn malformed(why: &str) -> Error {
    Error::invalid_source(format!("this secret reference is malformed: {why}"))
}
