//! A URL as a location spells it.

use url::Url;

use crate::report::{Error, Result};

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    let mut url = Url::parse(text).map_err(|cause| {
        let mend = if text.contains('@') { "; percent-encode a password's punctuation" } else { "" };
        Error::invalid_request(format!("this URL is malformed: {cause}{mend}"))
    })?;
    url.set_fragment(None);
    Ok(url)
}
