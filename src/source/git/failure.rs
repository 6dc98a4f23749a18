//! Why git failed. Its own words can hold URLs, credentials and paths, so they are recognised and never repeated.

use crate::budget::{Limits, over_size};
use crate::report::Error;

#[derive(Clone)]
pub(super) enum Failure {
    /// The connection failed, and the next may not.
    Passing(Error),
    NoCommit,
    /// The repository's ids are not of the kind that the local one was made for.
    OtherHash,
    /// Other credentials may do.
    Refused(Error),
    Final(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Passing(error) | Failure::Refused(error) | Failure::Final(error) => error,
            Failure::OtherHash => Self::upstream("the repository's commits have ids of another length; check `ref`"),
            Failure::NoCommit => Self::no_revision("the repository has no such branch, tag or commit; check `ref`"),
        }
    }
}

pub(super) const NO_REPOSITORY: &str =
    "the host has no such repository, or hides it; check the URL and its credentials";
pub(super) const DENIED: &str = "the host denied access to the repository; check the source's credentials";

const NO_COMMIT: [&str; 4] =
    ["not our ref", "unadvertised object", "couldn't find remote ref", "needed a single revision"];
const TOO_LARGE: [&str; 4] = ["file too large", "out of memory", "attempting to allocate", "cannot allocate memory"];

const LASTING: [(&[&str], &str); 4] = [
    (&["no space left", "quota exceeded"], "the folder for temporary files is full"),
    (
        &["host key verification failed"],
        "the host's ssh key is unknown or has changed; add it to known_hosts, which is --ssh-known-hosts for a server",
    ),
    (&["load key"], "the ssh key is malformed, or needs a passphrase"),
    (&["ssh: not found", "ssh: command not found", "cannot run ssh"], "ssh is not installed where valuesd runs"),
];

const REFUSED: [(&[&str], &str); 2] = [
    (
        &[
            "permission denied",
            "authentication failed",
            "could not read username",
            "could not read password",
            "error: 403",
        ],
        DENIED,
    ),
    (&["not found", "not appear to be a git repository", "could not be found"], NO_REPOSITORY),
];

const UNREACHABLE: [(&[&str], &str); 2] = [
    (&["could not resolve"], "the host name does not resolve"),
    (&["certificate"], "TLS failed; --ca-file adds a private authority"),
];

const PASSING: [(&[&str], &str); 2] = [
    (&["error: 429", "error: 502", "error: 503", "error: 504"], "the host is overloaded or unavailable"),
    (
        &["connect to", "connection reset", "connection closed", "timed out", "early eof", "unexpected disconnect"],
        "the connection failed or broke off",
    ),
];

pub(super) fn too_large(limits: &Limits) -> Error {
    over_size("the size of this commit, or of a file in it,", limits.max_git_bytes, "max-git-bytes")
}

pub(super) fn classify(status: Option<i32>, complaint: &str, limits: &Limits) -> Failure {
    let complaint = complaint.to_ascii_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
    let cause = |causes: &[(&[&str], &str)]| {
        causes.iter().find(|(signs, _)| mentions(signs)).map(|(_, detail)| Error::upstream(*detail))
    };
    if status == Some(127) {
        return Error::upstream("git is not installed where valuesd runs").into();
    }
    if mentions(&TOO_LARGE) {
        return too_large(limits).into();
    }
    if mentions(&NO_COMMIT) {
        return Failure::NoCommit;
    }
    if mentions(&["mismatched algorithms"]) {
        return Failure::OtherHash;
    }
    let known = cause(&LASTING)
        .map(Failure::Final)
        .or_else(|| cause(&REFUSED).map(Failure::Refused))
        .or_else(|| cause(&UNREACHABLE).map(Failure::Final))
        .or_else(|| cause(&PASSING).map(Failure::Passing));
    known.unwrap_or_else(|| Error::upstream("git failed; `git clone --depth 1` of the same URL may show why").into())
}
