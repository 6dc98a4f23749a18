//! The config file's `sops-keys` and `vault`: what the server may open, and where.

use url::Url;

use super::config_fields::Fields;
use crate::source::bindings::{KeyBinding, Scope, VaultBinding};
use crate::source::http::Secret;

pub(super) const KEY_FIELDS: [&str; 3] = ["path", "url", "age-key-file"];
pub(super) const VAULT_FIELDS: [&str; 5] = ["url", "path", "namespace", "token", "token-file"];

pub(super) fn key_binding(mut fields: Fields) -> Result<KeyBinding, String> {
    let scope = match (fields.remove("path"), fields.remove("url")) {
        (Some(path), None) => Scope::path(&path)?,
        (None, Some(url)) => Scope::remote(&url)?,
        _ => return Err("give either path or url".to_owned()),
    };
    let key_file = fields.remove("age-key-file").ok_or("give age-key-file")?;
    let binding = KeyBinding { scope, key_file: key_file.into() };
    crate::secrets::check_key_file(&binding.key_file)?;
    Ok(binding)
}

pub(super) fn vault_binding(mut fields: Fields) -> Result<VaultBinding, String> {
    let is_plain =
        |url: &Url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('@') && url.query().is_none();
    let address = fields.remove("url").and_then(|url| Url::parse(&url).ok()).filter(is_plain);
    let address = address.ok_or("url must be Vault's http or https address, without a user or a query")?;
    let token = match (fields.remove("token"), fields.remove("token-file")) {
        (Some(text), None) => Some(Secret::Text(text)),
        (None, Some(path)) => Some(Secret::File(path.into())),
        (None, None) => None,
        (Some(_), Some(_)) => return Err("give token or token-file, and not both".to_owned()),
    };
    if let Some(token) = &token {
        token.read().map_err(|error| format!("token-file: {error}"))?;
    }
    let path = fields.remove("path").unwrap_or_default().trim_matches('/').to_owned();
    Ok(VaultBinding { address, path, namespace: fields.remove("namespace"), token })
}
