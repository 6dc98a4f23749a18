//! What an encrypted file holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::format::Format;
use super::leaves::{Leaf, keys_of};
use crate::report::{Error, Mark};
use crate::value::{Step, Text, Value};

pub(crate) struct Opened {
    pub format: Format,
    /// If the MAC does not match. Only Flux goes on then.
    pub mac_error: Option<Error>,
    /// If no key fitted, and each value is its own ciphertext: the file's encrypted MAC.
    pub(super) stand_in: Option<Text>,
    /// By ciphertext.
    secrets: HashMap<Text, Secret>,
    /// Unencrypted scalars that sops and Helm type differently.
    retyped: BTreeMap<Mark, Value>,
    /// The plain text of the dotenv and binary forms. An env-file's entries keep their lines.
    text: Vec<u8>,
    lines_written: u32,
    secret_lines: BTreeSet<u32>,
}

struct Secret {
    path: Vec<Step>,
    value: Value,
}

impl Opened {
    pub(super) fn new(format: Format) -> Self {
        Self {
            format,
            mac_error: None,
            stand_in: None,
            secrets: HashMap::new(),
            retyped: BTreeMap::new(),
            text: Vec::new(),
            lines_written: 0,
            secret_lines: BTreeSet::new(),
        }
    }

    pub fn is_skipped(&self) -> bool {
        self.stand_in.is_some()
    }

    /// For a skipped file, one ciphertext that changes whenever the file does.
    pub fn stand_in(&self) -> Option<&str> {
        self.stand_in.as_deref()
    }

    /// The value of one of this file's ciphertexts.
    pub fn value(&self, ciphertext: &str) -> Option<&Value> {
        self.secrets.get(ciphertext).map(|secret| &secret.value)
    }

    /// Whether a ciphertext was made for the keys of this path. Readers resolve merge keys, so those do not count.
    pub fn belongs_at(&self, ciphertext: &str, path: &[Step]) -> bool {
        let is_real = |key: &&str| *key != "<<";
        let secret = self.secrets.get(ciphertext);
        secret.is_some_and(|secret| keys_of(&secret.path).filter(is_real).eq(keys_of(path).filter(is_real)))
    }

    /// What `sops -d` makes of the unencrypted scalar at `mark`, if Helm would read it otherwise.
    pub fn retyped(&self, mark: Mark) -> Option<&Value> {
        self.retyped.get(&mark)
    }

    pub fn retypes_line(&self, line: u32) -> bool {
        self.retyped.range(Mark { line, column: 0 }..).next().is_some_and(|(mark, _)| mark.line == line)
    }

    /// What `sops -d` prints, for the dotenv and binary forms.
    pub fn text(&self) -> Option<&[u8]> {
        matches!(self.format, Format::Dotenv | Format::Binary).then_some(&self.text)
    }

    /// The lines of the encrypted file that hold [`Self::text`]'s secrets.
    pub fn secret_lines(&self) -> &BTreeSet<u32> {
        &self.secret_lines
    }

    pub(super) fn keep_clear(&mut self, leaf: &Leaf) {
        match self.format {
            Format::Binary => self.keep_bytes(leaf.value.as_str().unwrap_or_default().into(), leaf.mark),
            _ => self.write_line(leaf, &leaf.value),
        }
        if leaf.is_ambiguous {
            self.retyped.insert(leaf.mark, leaf.value.clone());
        }
    }

    pub(super) fn keep_secret(&mut self, leaf: &Leaf, value: Value) -> Result<(), &'static str> {
        let value = match value {
            Value::Float(number) if !number.is_finite() => return Err("values cannot hold .inf or .nan"),
            Value::Float(number) => self.as_printed(number),
            value if self.format == Format::Dotenv => Value::text(env_text(&value)),
            value => value,
        };
        self.write_line(leaf, &value);
        self.secret_lines.insert(leaf.mark.line);
        let ciphertext = leaf.value.as_str().unwrap_or_default();
        self.secrets.insert(ciphertext.into(), Secret { path: leaf.path.clone(), value });
        Ok(())
    }

    pub(super) fn keep_bytes(&mut self, bytes: Vec<u8>, mark: Mark) {
        self.text = bytes;
        self.secret_lines.insert(mark.line);
    }

    /// sops prints a whole float without a point until it needs an exponent, so its reader sees an integer.
    fn as_printed(&self, number: f64) -> Value {
        if self.format == Format::Yaml && number.abs() >= 1e6 {
            return Value::Float(number);
        }
        let digits = number.to_string();
        let whole = digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::unsigned));
        whole.unwrap_or(Value::Float(number))
    }

    /// A skipped file of the binary form is one such line too.
    fn write_line(&mut self, leaf: &Leaf, value: &Value) {
        if self.text().is_none() {
            return;
        }
        let text = env_text(value);
        let line = match leaf.keys().next() {
            Some(name) => format!("{name}={text}\n"),
            None => format!("#{text}\n"),
        };
        let gap = leaf.mark.line.saturating_sub(self.lines_written + 1);
        self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
        self.text.extend(line.as_bytes());
        self.lines_written = leaf.mark.line;
    }
}

/// An env-file's readers get a line break as sops prints it.
fn env_text(value: &Value) -> String {
    match value {
        Value::Text(text) => text.replace('\n', "\\n"),
        other => crate::json::scalar_to_string(other),
    }
}
