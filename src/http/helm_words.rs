//! `/helm-words`, with which the page reads a pasted Helm line as the commands do.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::app::App;
use super::decode::{Payload, Received};
use crate::report::{Error, Result};
use crate::request::helm::Words;

/// Far more than a command line, and little enough to read without a worker.
const MOST_BYTES: usize = 256 << 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct HelmWords {
    /// The words after `helm`, as a shell passes them.
    words: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct HelmFlags {
    /// The subcommand, and then its arguments.
    arguments: Vec<String>,
    flags: Vec<HelmFlag>,
}

#[derive(Serialize, ToSchema)]
struct HelmFlag {
    /// The long name, without dashes.
    name: &'static str,
    /// A switch that stands alone has `true`.
    value: String,
}

/// Tell the flags of a Helm command line from its arguments
#[utoipa::path(post, path = "/helm-words", request_body = HelmWords,
    responses((status = 200, description = "Both, in order", body = HelmFlags)))]
pub(super) async fn post_helm_words(State(app): State<Arc<App>>, request: Request) -> Result<Response> {
    let received = Received::read(request, &app.resolver.budget()).await?;
    let given: Option<HelmWords> = match &received.payload {
        Payload::Json(bytes) if bytes.len() <= MOST_BYTES => serde_json::from_slice(bytes).ok(),
        _ => None,
    };
    let given = given.ok_or_else(|| {
        Error::invalid_request(r#"send at most 256 KiB of application/json, as in {"words": ["--set", "a=1"]}"#)
    })?;
    let words = Words::split(&given.words).map_err(Error::invalid_request)?;
    let flags = words.flags.into_iter().map(|(name, value)| HelmFlag { name, value }).collect();
    super::probes::json(&HelmFlags { arguments: words.plain, flags })
}
