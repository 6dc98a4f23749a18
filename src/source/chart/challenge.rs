//! A registry's `WWW-Authenticate: Bearer` header, which says where to get a token.

use url::Url;

/// The URL to ask for a token that may pull `repository`.
pub(super) fn token_url(header: &str, repository: &str) -> Option<Url> {
    let (scheme, mut rest) = header.trim().split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    let mut realm = None;
    let mut service = None;
    while let Some((name, after)) = rest.split_once('=') {
        let (value, after) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_once(',').unwrap_or((after, "")),
        };
        match name.trim_matches([',', ' ']).to_ascii_lowercase().as_str() {
            "realm" => realm = Some(value),
            "service" => service = Some(value),
            _ => {}
        }
        rest = after;
    }
    let mut url = Url::parse(realm?).ok()?;
    // The registry must not choose what the token is good for.
    let own: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| !name.eq_ignore_ascii_case("scope")).collect();
    url.query_pairs_mut()
        .clear()
        .extend_pairs(own)
        .extend_pairs(service.map(|service| ("service", service)))
        .append_pair("scope", &format!("repository:{repository}:pull"));
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_is_asked_for_pulling_alone() {
        let header =
            r#"Bearer scope="repository:a/b:pull,push", Realm="https://auth.test/token?x=1&sc%6Fpe=other",service=hub"#;
        let asked = "https://auth.test/token?x=1&service=hub&scope=repository%3Aa%2Fb%3Apull";
        assert_eq!(token_url(header, "a/b").unwrap().as_str(), asked);
        assert!(token_url(r#"Basic realm="https://auth.test""#, "a").is_none());
    }
}
