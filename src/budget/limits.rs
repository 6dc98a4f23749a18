use std::time::Duration;

use bytesize::ByteSize;

use crate::report::{Error, ErrorCode};

const MIB: usize = 1 << 20;

/// How much one request, and all of them together, may take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// A request's body.
    pub max_request_bytes: usize,
    /// One source, after decompression.
    pub max_source_bytes: usize,
    /// All the sources of a request together.
    pub max_total_bytes: usize,
    /// A reply.
    pub max_reply_bytes: usize,
    /// A chart repository's `index.yaml`.
    pub max_index_bytes: usize,
    /// What one git fetch may store on disk.
    pub max_git_bytes: usize,
    /// Sources, after globs.
    pub max_sources: usize,
    /// Fetches under way at once for one request.
    pub max_fetches: usize,
    /// Redirects in one fetch.
    pub max_redirects: usize,
    /// Levels of maps and lists. More than 512 counts as 512, which keeps the stack safe.
    pub max_depth: usize,
    /// Nodes in one request, with aliases and `set` padding counted as expanded.
    pub max_nodes: usize,
    /// A list index in a `set` string.
    pub max_set_index: usize,
    /// Dots in a `set` name.
    pub max_set_depth: usize,
    /// One template's output.
    pub max_template_bytes: usize,
    /// Steps of templates for one release. Kustomize and Flux may each take as many.
    pub max_template_steps: usize,
    /// Such steps for all the releases of a request together.
    pub max_request_steps: usize,
    /// What the templates of one release allocate. A list or a dict counts until it is dropped, and text for good.
    pub max_template_memory: usize,
    /// The working memory of all requests together.
    pub max_memory: usize,
    /// Fetched and parsed sources kept for later requests.
    pub max_cache_bytes: usize,
    /// Opening a connection.
    pub connect_timeout: Duration,
    /// One fetch, with its retries.
    pub fetch_timeout: Duration,
    /// The whole request.
    pub request_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_request_bytes: 16 * MIB,
            max_source_bytes: 8 * MIB,
            max_total_bytes: 64 * MIB,
            max_reply_bytes: 64 * MIB,
            max_index_bytes: 128 * MIB,
            max_git_bytes: 128 * MIB,
            max_sources: 256,
            max_fetches: 16,
            max_redirects: 5,
            max_depth: 128,
            max_nodes: 2_000_000,
            max_set_index: 65_536,
            max_set_depth: 30,
            max_template_bytes: 32 * MIB,
            max_template_steps: 10_000_000,
            max_request_steps: 200_000_000,
            max_template_memory: 256 * MIB,
            max_memory: 512 * MIB,
            max_cache_bytes: 64 * MIB,
            connect_timeout: Duration::from_secs(5),
            fetch_timeout: Duration::from_secs(20),
            request_timeout: Duration::from_secs(30),
        }
    }
}

impl Limits {
    pub(crate) const DEEPEST: usize = 512;
    /// Twice what the deepest tree needs in a debug build.
    pub(crate) const STACK_BYTES: usize = 4 << 20;
}

/// The error for a count over its limit. `setting` is the flag's name without the dashes.
pub(crate) fn over_count(what: &str, limit: usize, setting: &str) -> Error {
    over(what, &limit.to_string(), setting)
}

/// The error for a size over its limit.
pub(crate) fn over_size(what: &str, limit: usize, setting: &str) -> Error {
    over(what, &ByteSize(limit as u64).to_string(), setting)
}

/// The error for a wait over its limit.
pub(crate) fn over_time(what: &str, limit: Duration, setting: &str) -> Error {
    let limit = humantime::format_duration(limit);
    Error::new(ErrorCode::Timeout, format!("{what} took longer than {limit}; --{setting} sets that limit"))
}

fn over(what: &str, limit: &str, setting: &str) -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("{what} is over the limit of {limit}; --{setting} sets that limit"))
}
