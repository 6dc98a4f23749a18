//! How the helm-secrets plugin names an encrypted file.

/// They name a key before the file, as in `secrets+age-import://KEY?FILE`.
const IMPORTS: [&str; 4] = ["+age-import", "+age-import-kubernetes", "+gpg-import", "+gpg-import-kubernetes"];

pub(crate) struct SecretsUrl<'a> {
    pub location: &'a str,
    pub is_optional: bool,
}

impl<'a> SecretsUrl<'a> {
    /// `None` for any other text, and for another backend than sops.
    ///
    /// A key that the URL names is one of the machine that deploys. It cannot change the values, and is not read.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (import, rest) = text.strip_prefix("secrets")?.split_once("://")?;
        let is_optional = rest.starts_with('?');
        let rest = rest.strip_prefix('?').unwrap_or(rest);
        let rest = match rest.split_once('!') {
            Some(("sops", rest)) => rest,
            Some(("vals" | "noop", _)) => return None,
            _ => rest,
        };
        let location = match import {
            "" => rest,
            _ if IMPORTS.contains(&import) => rest.split_once('?')?.1,
            _ => return None,
        };
        Some(Self { location, is_optional })
    }
}
