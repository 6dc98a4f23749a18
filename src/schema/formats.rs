//! `format` as Helm checks it: only up to draft 7, but then with the same formats in every draft.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use jsonschema::{Draft, ValidationOptions, Validator};
use regex::Regex;
use serde_json::json;

use super::pattern;

/// Where Helm follows the standard, as the newest draft defines it.
const STANDARD: [&str; 6] = ["date", "time", "date-time", "uuid", "json-pointer", "relative-json-pointer"];

static CHECKS: LazyLock<Vec<Option<Validator>>> = LazyLock::new(|| {
    let options = jsonschema::options().with_draft(Draft::Draft202012).should_validate_formats(true);
    STANDARD.iter().map(|name| options.build(&json!({"format": name})).ok()).collect()
});

pub(super) fn as_helm(options: ValidationOptions<'_>, checks_formats: bool) -> ValidationOptions<'_> {
    let mut options = options
        .should_validate_formats(checks_formats)
        .without_content_media_type_support("application/json")
        .with_format("hostname", is_hostname)
        .with_format("idn-hostname", |_| true)
        .with_format("idn-email", |_| true)
        .with_format("period", is_period)
        .with_format("regex", pattern::is_well_formed)
        .with_format("email", is_email)
        .with_format("duration", is_duration)
        .with_format("uri-template", is_uri_template)
        .with_format("semver", |text| semver::Version::parse(text).is_ok());
    for encoding in ["base64", "base64url", "base32", "base32hex", "base16"] {
        options = options.without_content_encoding_support(encoding);
    }
    for name in STANDARD {
        options = options.with_format(name, move |text| is_standard(name, text));
    }
    for (absolute, reference) in [("uri", "uri-reference"), ("iri", "iri-reference")] {
        options = options
            .with_format(absolute, |text| url_scheme(text).is_some_and(|scheme| !scheme.is_empty()))
            .with_format(reference, |text| url_scheme(text).is_some() && !text.contains('\\'));
    }
    options
}

fn is_standard(format: &str, text: &str) -> bool {
    let check = STANDARD.iter().position(|name| *name == format).and_then(|index| CHECKS[index].as_ref());
    check.is_some_and(|check| check.is_valid(&text.into()))
}

fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text);
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

fn is_email(text: &str) -> bool {
    let Some((user, domain)) = text.rsplit_once('@') else { return false };
    let is_user = match user.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => !quoted.contains(['"', '\\']),
        None => {
            let is_plain = |letter: char| letter.is_ascii_graphic() && !r#""(),:;<>@[\]"#.contains(letter);
            user.is_empty() || user.split('.').all(|word| !word.is_empty() && word.chars().all(is_plain))
        }
    };
    let is_domain = match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => match address.strip_prefix("IPv6:") {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => address.parse::<Ipv4Addr>().is_ok(),
        },
        None => is_hostname(domain),
    };
    text.len() <= 254 && user.len() <= 64 && is_user && is_domain
}

static DURATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)$")
        .expect("the pattern is a valid constant")
});

fn is_duration(text: &str) -> bool {
    DURATION.is_match(text) && !text.ends_with(['P', 'T'])
}

fn is_period(text: &str) -> bool {
    let is_moment = |text| is_standard("date-time", text);
    text.split_once('/').is_some_and(|(start, end)| match is_moment(start) {
        true => is_moment(end) || is_duration(end),
        false => is_duration(start) && is_moment(end),
    })
}

fn is_uri_template(text: &str) -> bool {
    let is_balanced =
        |segment: &str| segment.replace(|letter| !matches!(letter, '{' | '}'), "").replace("{}", "").is_empty();
    url_scheme(text).is_some() && text.split(['?', '#']).take(1).flat_map(|path| path.split('/')).all(is_balanced)
}

/// What Go's URL parser takes, which is much more than the standard: spaces and braces in a path, for one.
static GO_URL: LazyLock<Regex> = LazyLock::new(|| {
    let escape = "%[0-9A-Fa-f]{2}";
    let letter = format!(r"(?:[^%?#\x00-\x1f\x7f]|{escape})");
    let user = format!(r"(?:[-0-9A-Za-z._:~!$&'()*+,;=@]|{escape})*@");
    let host = r#"(?:\[[0-9A-Fa-f:.]+\]|[-0-9A-Za-z._~!$&'()*+,;=<>"[^\x00-\x7f]]*)(?::[0-9]*)?"#;
    let rooted = format!(r"//(?:{user})?{host}(?:/{letter}*)?|/(?:(?:[^/%?#\x00-\x1f\x7f]|{escape}){letter}*)?");
    let opaque = r"[^/?#\x00-\x1f\x7f][^?#\x00-\x1f\x7f]*";
    let relative = format!(r"(?:[^:/%?#\x00-\x1f\x7f]|{escape})+(?:/{letter}*)?");
    let tail = format!(r"(?:\?[^#\x00-\x1f\x7f]*)?(?:#(?:[^%]|{escape})*)?");
    let whole = format!("^(?:([A-Za-z][-0-9A-Za-z+.]*):(?:{rooted}|{opaque})?|{rooted}|{relative})?{tail}$");
    Regex::new(&whole).expect("the pattern is a valid constant")
});

/// The scheme of a URL that Go can parse. It is empty for a relative one.
fn url_scheme(text: &str) -> Option<&str> {
    Some(GO_URL.captures(text)?.get(1).map_or("", |scheme| scheme.as_str()))
}
