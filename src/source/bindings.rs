//! Where a server's config lets its keys and its Vault tokens be used.

use std::path::PathBuf;

use url::{Position, Url};

use crate::budget::Budget;
use crate::folder;
use crate::source::http::Secret;
use crate::source::{File, Location};

/// An age key for the SOPS files under one prefix. Its file is read on each use, so it can be rotated.
#[derive(Clone, Debug)]
pub(crate) struct KeyBinding {
    pub scope: Scope,
    pub key_file: PathBuf,
}

#[derive(Clone, Debug)]
pub(crate) enum Scope {
    /// A file or a folder under the root.
    Path(String),
    /// The start of a remote location, and the query that it must have, such as git's `ref=main`.
    Remote { prefix: String, query: Option<String> },
}

/// A token for the secrets under one path of one Vault.
#[derive(Clone, Debug)]
pub(crate) struct VaultBinding {
    pub address: Url,
    /// As references write it, without KV 2's `data/`. Empty for all that the token can read.
    pub path: String,
    pub namespace: Option<String>,
    /// None for a Vault proxy, which adds its own.
    pub token: Option<Secret>,
}

impl Scope {
    pub fn path(text: &str) -> Result<Self, &'static str> {
        let path = folder::clean(text);
        if folder::escapes(&path) {
            Err("path must be relative to the root, and stay under it")
        } else {
            Ok(Self::Path(path))
        }
    }

    pub fn remote(text: &str) -> Result<Self, &'static str> {
        let getter = ["git::", "s3::"].into_iter().find(|getter| text.starts_with(getter)).unwrap_or_default();
        let url = Url::parse(&text[getter.len()..]).ok();
        let url = url.filter(|url| url.has_host() && url.username().is_empty() && url.password().is_none());
        let url = url.ok_or("url must be the start of a remote location, without a user")?;
        let prefix = format!("{getter}{}", url[..Position::AfterPath].trim_end_matches(['/', '@']));
        Ok(Self::Remote { prefix, query: url.query().map(str::to_owned) })
    }

    /// Whether the file was read from a place under this scope. What a caller sent along never is.
    pub fn covers(&self, file: &File, budget: &Budget) -> bool {
        let is_named = match (self, file.path.location()) {
            (Self::Path(prefix), None) => !file.path.is_upload() && is_in_folder(file.path.path(), prefix),
            (Self::Remote { prefix, query }, Some(location)) => {
                let address = match location {
                    Location::Http(url) => url.origin().ascii_serialization() + &url[Position::BeforePath..],
                    Location::Git(_) | Location::S3(_) | Location::Kube(_) => file.path.label(),
                    Location::Chart(_) | Location::Release(_) | Location::Cluster(_) => return false,
                };
                let (path, own_query) = address.split_once('?').unwrap_or((&address, ""));
                let separators: &[char] = if matches!(location, Location::Git(_)) { &['/', '@'] } else { &['/'] };
                let has_query = query.as_ref().is_none_or(|query| query == own_query);
                has_query && !file.path.path().contains('?') && is_below(path, prefix, separators)
            }
            _ => false,
        };
        // Inline text takes any name that its sender likes, but only the stored file has these very bytes.
        let is_stored = |stored: File| std::ptr::eq(&*stored.blob.bytes, &*file.blob.bytes);
        is_named && file.path.read_as(String::new(), budget).is_ok_and(is_stored)
    }
}

impl VaultBinding {
    pub fn covers(&self, address: &Url, path: &str) -> bool {
        let is_this_vault = address.as_str().trim_end_matches('/') == self.address.as_str().trim_end_matches('/');
        is_this_vault && (self.path.is_empty() || is_below(path, &self.path, &['/']))
    }
}

/// After a link, `..` leads elsewhere than its name says, so no path that has one counts.
fn is_in_folder(path: &str, prefix: &str) -> bool {
    let cleaned = folder::clean(path);
    let is_direct = !path.split('/').any(|part| part == "..") && !folder::escapes(&cleaned);
    is_direct && (prefix == "." || std::path::Path::new(&cleaned).starts_with(prefix))
}

/// A host may decode an escape, or drop a `;` parameter, and only then resolve the dots.
fn is_below(path: &str, prefix: &str, separators: &[char]) -> bool {
    path.strip_prefix(prefix).is_some_and(|rest| {
        let decoded = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
        let may_climb = decoded.contains('%') || decoded.split(['/', '\\', ';', '@']).any(|part| part == "..");
        (rest.is_empty() || rest.starts_with(separators)) && !may_climb
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_ends_at_a_whole_name() {
        assert!(is_in_folder("./prod//a.yaml", "prod") && is_in_folder("a.yaml", "."));
        for path in ["production/a.yaml", "prod/../dev/a.yaml", "dev/../prod/a.yaml", "/prod/a.yaml"] {
            assert!(!is_in_folder(path, "prod"), "{path}");
        }
        assert!(is_below("https://host/team/a%20b.yaml", "https://host/team", &['/']));
        for rest in ["s/a", "@x/a", "/../b", "/%2e%2e/b", "/..%2Fb", "/..;/b", "/%252e%252e/b"] {
            assert!(!is_below(&format!("https://host/team{rest}"), "https://host/team", &['/']), "{rest}");
        }
    }
}
