//! Adds one file to the entries: line by line in its dialect, or whole.

use super::dialect::EnvDialect;
use super::entries::{Content, Entries};
use super::error::invalid;
use super::{dotenv, kubectl, names};
use crate::report::{ErrorCode, Mark, Result, WarningCode, excerpt};
use crate::text;
use crate::value::Text;

impl Entries<'_> {
    pub fn add_env_file(&mut self, label: &str, bytes: &[u8]) -> Result<()> {
        self.labels.push(Text::new(label));
        self.read(bytes).map_err(|error| error.invalid_as(ErrorCode::InvalidEnvFile).in_source(label))
    }

    /// Stores a file byte for byte under its base name, as `kubectl create --from-file` does.
    pub fn add_whole_file(&mut self, label: &str, base_name: &str, bytes: &[u8]) -> Result<()> {
        self.labels.push(Text::new(label));
        self.store(base_name, bytes).map_err(|error| error.in_source(label))
    }

    fn read(&mut self, bytes: &[u8]) -> Result<()> {
        // The decoded text, and the keys and values that are cut from it.
        self.budget.charge_memory(bytes.len().saturating_mul(3))?;
        let text = text::decode(bytes)?;
        text::refuse_html(&text)?;
        // SOPS leaves the keys readable, so its ciphertext would otherwise pass for the values.
        if let Some(at) = text.find("\nsops_mac=ENC[") {
            return Err(invalid("this file is encrypted with SOPS; decrypt it first").at(Mark::after(&text[..=at])));
        }
        self.note_lone_returns(&text)?;
        match self.dialect {
            EnvDialect::Kubectl | EnvDialect::Kudo => kubectl::read(&text, self),
            EnvDialect::Dotenv => dotenv::read(&text, self),
        }
    }

    /// To the real tools, a file whose lines end in CR alone is one line: one value, or one comment.
    fn note_lone_returns(&mut self, text: &str) -> Result<()> {
        let text = text.trim();
        let mark = Mark::new(1, 1);
        let detail = "the lines end in CR alone, so the whole file is read as one line; save it with LF or CRLF";
        match !text.contains('\n') && text.contains('\r') {
            true if text.starts_with('#') => Err(invalid(detail).at(mark)),
            true => self.warn(WarningCode::SurprisingScalar, detail, None, mark),
            false => Ok(()),
        }
    }

    fn store(&mut self, base_name: &str, bytes: &[u8]) -> Result<()> {
        if let Some(fault) = names::data_key_fault(base_name) {
            let name = excerpt(base_name);
            let rule = fault.rule;
            return Err(invalid(format!(
                "the file's name {name:?} becomes its key, but {rule}; rename the file, or give the source a name"
            )));
        }
        self.budget.charge_memory(bytes.len())?;
        let content = match str::from_utf8(bytes) {
            Ok(text) => Content::Text(Text::new(text)),
            Err(_) => Content::Binary(bytes.into()),
        };
        self.insert(base_name, content, Mark::NONE)
    }
}
