//! The spellings of a git repository's URL.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What would end a part of a git location.
const SEPARATORS: &AsciiSet = &CONTROLS.add(b'%').add(b'&').add(b'#').add(b'?');

/// The location of a repository's top. The URL may be in scp's form, `git@host:org/repo`.
pub(crate) fn git_location(url: &str, revision: Option<&str>) -> String {
    let url = match url.split_once(':') {
        Some((host, path)) if !url.contains("://") => format!("ssh://{host}/{}", path.trim_start_matches('/')),
        _ => url.to_owned(),
    };
    match revision {
        Some(revision) => format!("git::{url}?ref={}", utf8_percent_encode(revision, SEPARATORS)),
        None => format!("git::{url}"),
    }
}

/// `host/org/repo`, which is the same over https and ssh.
pub(crate) fn identity(url: &str) -> String {
    let location = git_location(url, None).to_lowercase();
    let rest = location.split_once("://").map_or(location.as_str(), |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = host.strip_suffix(":22").or(host.strip_suffix(":443")).unwrap_or(host);
    let path = path.split(['@', '?']).next().unwrap_or_default();
    format!("{host}/{}", path.trim_end_matches('/').trim_end_matches(".git"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_one_identity() {
        let urls = ["https://u:p@Host.example/o/r.git/", "ssh://git@host.example:22/o/r", "git@host.example:o/r.git"];
        assert_eq!(urls.map(identity), ["host.example/o/r"; 3]);
        assert_ne!(identity("https://host.example:8443/o/r"), "host.example/o/r");
    }
}
