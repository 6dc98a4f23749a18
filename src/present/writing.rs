//! Values and typed replies as JSON or YAML.

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::budget::{Budget, Limits};
use crate::json::{self, Output};
use crate::report::{Error, Result};
use crate::value::Value;
use crate::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
    /// Flattened to an env-file.
    Env,
}

pub(crate) fn write(value: &Value, syntax: Syntax, budget: &Budget) -> Result<Bytes> {
    let mut out = Output::new(budget);
    match syntax {
        Syntax::Json => json::write_document(value, &mut out)?,
        Syntax::Yaml => yaml::write(value, &mut out)?,
        Syntax::Env => super::env::write(value, &mut out, budget)?,
    }
    out.finish()
}

/// Writes a typed reply, whose numbers and strings are spelled as those of values are.
pub(crate) fn write_reply(reply: &impl Serialize, syntax: Syntax, budget: &Budget) -> Result<Bytes> {
    let text = json::serialize(reply, budget)?;
    match syntax {
        Syntax::Json => Ok(text),
        Syntax::Yaml | Syntax::Env => {
            // The tree takes this budget's memory, and so must last no longer.
            let roomy = for_replies(budget);
            write(&json::read(&crate::text::decode(&text)?, &roomy)?.root.value, syntax, budget)
        }
    }
}

/// Reads a server's typed reply.
pub(crate) fn read_reply<T: DeserializeOwned>(reply: &[u8]) -> Result<T> {
    // This bounds the depth, which the typed reader then need not.
    read_values(reply)?;
    let mut reader = serde_json::Deserializer::from_slice(reply);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|_| Error::upstream("the server's reply is not one that this client knows"))
}

/// Reads a server's JSON.
pub(crate) fn read_values(reply: &[u8]) -> Result<Value> {
    let mut budget = for_replies(&Budget::default());
    budget.limits.max_memory = usize::MAX;
    Ok(json::read(&crate::text::decode(reply)?, &budget)?.root.value)
}

/// The limits have been applied to the values, and a reply about them is larger and deeper than they.
fn for_replies(budget: &Budget) -> Budget {
    let mut roomy = budget.detached();
    roomy.limits.max_nodes = usize::MAX;
    roomy.limits.max_depth = Limits::DEEPEST;
    roomy
}
