//! Who may call the service.

use std::path::{Path, PathBuf};

use data_encoding::BASE64;
use http::HeaderMap;
use http::header::{AUTHORIZATION, ORIGIN};
use subtle::{Choice, ConstantTimeEq};

use crate::report::{Error, ErrorCode, Result};
use crate::source::Digest;

/// The tokens that callers must show.
#[derive(Clone, Default)]
pub(crate) struct Tokens {
    /// One token a line. It is read for each request, so a rotation takes effect at once.
    pub file: Option<PathBuf>,
    pub fixed: Option<String>,
}

impl Tokens {
    pub fn from_variable() -> Option<String> {
        std::env::var("VALUESD_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
    }

    pub fn are_required(&self) -> bool {
        self.file.is_some() || self.fixed.is_some()
    }

    /// The tokens of a file: its lines, less blank ones and comments.
    pub fn read_file(path: &Path) -> std::io::Result<Vec<String>> {
        let bytes = std::fs::read(path)?;
        let text = crate::text::decode(&bytes).map_err(std::io::Error::other)?;
        Ok(text
            .split(['\r', '\n'])
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(String::from)
            .collect())
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<()> {
        if !self.are_required() {
            return Ok(());
        }
        let refuse = |detail| Error::new(ErrorCode::Unauthorized, detail);
        let shown = shown_token(headers)
            .ok_or_else(|| refuse("this route needs a token, as Bearer or as the Basic password"))?;
        let from_file = self.file.as_deref().map_or(Ok(Vec::new()), current_tokens)?;
        // Digests have one length, so the time taken tells nothing of a token's.
        let shown = Digest::of(shown);
        let matches = from_file
            .into_iter()
            .chain(self.fixed.clone())
            .map(|token| Digest::of(token).as_bytes().ct_eq(shown.as_bytes()));
        if matches.fold(Choice::from(0), |any, one| any | one).into() {
            Ok(())
        } else {
            Err(refuse("the token is wrong"))
        }
    }
}

/// A file that cannot be read holds no token.
fn current_tokens(file: &Path) -> Result<Vec<String>> {
    Tokens::read_file(file).or_else(|error| {
        tracing::error!(cause = %error.kind(), "the token file cannot be read");
        Error::if_exhausted(&error).map_or(Ok(Vec::new()), Err)
    })
}

/// wget and urllib send a password only once Basic is offered. A browser is not offered it: it would put its own
/// dialog over the page, and then send the password along with other sites' requests.
pub(super) fn challenges(headers: &HeaderMap) -> &'static str {
    let is_browser = headers.contains_key(ORIGIN) || headers.contains_key("sec-fetch-site");
    if is_browser { "Bearer" } else { "Bearer realm=\"valuesd\", Basic realm=\"valuesd\"" }
}

fn shown_token(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, value) = std::str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().into());
    }
    if !scheme.eq_ignore_ascii_case("basic") {
        return None;
    }
    let pair = BASE64.decode(value.trim().as_bytes()).ok()?;
    pair.splitn(2, |byte| *byte == b':').nth(1).map(<[u8]>::to_vec)
}
