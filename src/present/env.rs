//! Values flattened to an env-file, which the `dotenv` dialect reads back.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::json::{self, Output};
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::value::{Step, Value, pointer};

/// A null is an empty variable. An empty map or list has nothing to name, and is left out.
pub(super) fn write(values: &Value, out: &mut Output<'_>, budget: &Budget) -> Result<()> {
    if !matches!(values, Value::Map(_) | Value::List(_)) {
        return Err(Error::invalid_request("an env-file needs keys, and this value is a scalar"));
    }
    let mut variables = Variables { by_name: BTreeMap::new(), path: Vec::new(), budget };
    variables.add(values)?;
    for (name, (_, value)) in variables.by_name {
        out.push(name);
        out.push("=");
        if !value.is_null() {
            write_text(&json::scalar_to_string(value), out)?;
        }
        out.push("\n");
        out.charge()?;
    }
    Ok(())
}

struct Variables<'a> {
    /// Each with the pointer that it came from.
    by_name: BTreeMap<String, (String, &'a Value)>,
    path: Vec<Step>,
    budget: &'a Budget,
}

impl<'a> Variables<'a> {
    fn add(&mut self, value: &'a Value) -> Result<()> {
        if matches!(value, Value::Map(_) | Value::List(_)) {
            for (step, child) in value.children() {
                self.path.push(step);
                self.add(&child.value)?;
                self.path.pop();
            }
            return Ok(());
        }
        let name = name_of(&self.path);
        let own = pointer(&self.path);
        self.budget.charge_memory(name.len() + own.len() + 2 * size_of::<(String, String, &Value)>())?;
        if let Some((other, _)) = self.by_name.get(&name) {
            let detail = format!("this key and {} are both {}; rename one", excerpt(other), excerpt(&name));
            return Err(Error::new(ErrorCode::InvalidEnvFile, detail).at_pointer(own));
        }
        self.by_name.insert(name, (own, value));
        Ok(())
    }
}

/// A name that any shell takes.
fn name_of(path: &[Step]) -> String {
    let portable = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { '_' };
    let parts = path.iter().map(|step| match step {
        Step::Key(key) => key.chars().map(portable).collect(),
        Step::Index(index) => index.to_string(),
    });
    let name = parts.collect::<Vec<String>>().join("_");
    if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

/// A shell that is given the file by mistake may misread an escape, but runs nothing.
fn write_text(text: &str, out: &mut Output<'_>) -> Result<()> {
    if text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./:@%+,=".contains(letter)) {
        out.push(text);
    } else if !text.contains(|letter: char| matches!(letter, '\'' | '\\') || letter.is_ascii_control()) {
        out.push(format!("'{text}'"));
    } else {
        out.push("\"");
        for letter in text.chars() {
            match letter {
                '\n' => out.push("\\n"),
                '\r' => out.push("\\r"),
                '\t' => out.push("\\t"),
                '"' | '\\' | '$' => out.push(format!("\\{letter}")),
                _ if letter == '`' || letter.is_ascii_control() => out.push(format!("\\0{:03o}", u32::from(letter))),
                _ => out.push(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            out.charge()?;
        }
        out.push("\"");
    }
    Ok(())
}
