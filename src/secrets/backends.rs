//! What one reference stands for.

use std::sync::Arc;

use data_encoding::BASE64;

use super::files::Sops;
use super::reference::{Reference, descend};
use super::state::Secrets;
use super::vault::Vault;
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::sops::Format;
use crate::source::{File, Loader, SourcePath};
use crate::value::{MASK, Node, Value};
use crate::work::Memo;

/// The stores that references name.
pub(super) struct Backends {
    loader: Arc<Loader>,
    secrets: Arc<Secrets>,
    sops: Arc<Sops>,
    vault: Vault,
    documents: Memo<SourcePath, Result<Node>>,
}

pub(super) enum Failure {
    /// The secret is out of this caller's reach, which `skipSecrets` excuses.
    Unreadable(Error),
    Broken(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.code() {
            ErrorCode::SourceNotFound | ErrorCode::SourceForbidden | ErrorCode::UpstreamFailed | ErrorCode::Timeout => {
                Self::Unreadable(error)
            }
            _ => Self::Broken(error),
        }
    }
}

impl Backends {
    pub fn new(loader: Arc<Loader>, secrets: Arc<Secrets>, sops: Arc<Sops>) -> Self {
        let vault = Vault::new(Arc::clone(&loader), Arc::clone(&secrets));
        Self { loader, secrets, sops, vault, documents: Memo::default() }
    }

    pub fn budget(&self) -> &Budget {
        self.loader.budget()
    }

    /// The value of `BACKEND://…`. It is stamped if it has a line in a file.
    /// Unless it `is_public`, no label spells the path in it.
    pub fn look_up(&self, target: &str, is_public: bool, from: &SourcePath) -> Result<Node, Failure> {
        self.budget().take_turn()?;
        let reference = Reference::parse(target)?;
        if !is_public && matches!(reference.backend.as_str(), "file" | "sops") {
            from.join(&reference.path).hide_name(MASK);
        }
        let found = match reference.backend.as_str() {
            "echo" => echo(&reference)?,
            "file" => self.referenced_file(&reference, from)?,
            "sops" => self.referenced_sops(&reference, from)?,
            "vault" => self.vault.look_up(&reference)?,
            other => {
                let detail = format!(
                    "the secret backend ref+{} is not implemented; valuesd has vault, sops, file and echo",
                    excerpt(other)
                );
                return Err(Failure::Unreadable(Error::invalid_source(detail)));
            }
        };
        self.budget().shared_bytes(found.value.as_str().map_or(0, str::len))?;
        Ok(found)
    }

    fn referenced_file(&self, reference: &Reference, from: &SourcePath) -> Result<Node> {
        let file = File { is_secret: true, ..from.join(&reference.path).read(self.budget())? };
        self.secrets.conceal(&file.label);
        if !reference.keys.is_empty() {
            return descend(&self.secret_document(&file)?, &reference.keys, &self.secrets);
        }
        match reference.setting("encode", &self.secrets).as_deref() {
            None | Some("raw") => whole_text(&file.blob.bytes),
            Some("base64") => Ok(Value::text(BASE64.encode(&file.blob.bytes)).into()),
            Some(_) => Err(Error::invalid_source("ref+file takes encode=raw or encode=base64")),
        }
    }

    fn referenced_sops(&self, reference: &Reference, from: &SourcePath) -> Result<Node> {
        if reference.setting("key_type", &self.secrets).is_some_and(|kind| kind != "filepath") {
            return Err(Error::invalid_source("ref+sops is implemented only for key_type=filepath"));
        }
        let file = from.join(&reference.path).read(self.budget())?;
        let not_encrypted = || Error::invalid_source("ref+sops wants a SOPS file").in_source(&file.label);
        let opened = self.sops.open(&file)?.ok_or_else(not_encrypted)?;
        let format = reference.setting("format", &self.secrets);
        let text = || whole_text(&self.sops.plain_text(&file)?.blob.bytes);
        let value = || descend(&self.sops.values(&file, Dialect::Helmfile)?.root, &reference.keys, &self.secrets);
        let name = opened.format.name();
        match (opened.format, format.as_deref(), reference.keys.as_slice()) {
            (_, format, []) if format.is_none_or(|format| format == name) => text(),
            (Format::Yaml, None | Some("yaml"), [_, ..]) => value(),
            (Format::Json, None | Some("yaml" | "json"), [_, ..]) => value(),
            (Format::Binary, Some("binary"), _) if opened.is_skipped() => text(),
            (Format::Binary, Some("binary"), _) => value(),
            (Format::Binary, None | Some("yaml" | "json"), [key]) if key == "data" => text(),
            _ => {
                let detail = format!("this reference's format or key does not suit a SOPS file in {name} form");
                Err(Error::invalid_source(detail).in_source(&file.label))
            }
        }
    }

    /// Parsed once, and past the cache that outlives the request.
    fn secret_document(&self, file: &File) -> Result<Node> {
        let read = || {
            let document = crate::yaml::read_values(&file.text()?, Dialect::Helmfile, self.budget())?;
            Ok(document.stamped(&file.stamp(), self.budget())?.root)
        };
        self.documents.once(&file.path, read).map_err(|error| error.in_source(&file.label))
    }
}

/// `a/b/c` is that text, and `a/b/c#/a/b` is `c`.
fn echo(reference: &Reference) -> Result<Node> {
    if reference.keys.is_empty() {
        return Ok(Value::text(reference.path.trim_end_matches('/')).into());
    }
    let (keys, value) = reference.path.rsplit_once('/').unwrap_or_default();
    if !keys.split('/').eq(reference.keys.iter().map(String::as_str)) {
        return Err(Error::invalid_source("with a key, ref+echo is written as in ref+echo://a/b/value#/a/b"));
    }
    Ok(Value::text(value).into())
}

/// Byte for byte, as helmfile takes it.
fn whole_text(bytes: &[u8]) -> Result<Node> {
    let not_text = |_| Error::invalid_source("the file that this reference names is not UTF-8 text");
    Ok(Value::text(std::str::from_utf8(bytes).map_err(not_text)?).into())
}
