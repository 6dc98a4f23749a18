use bytes::Bytes;
use http::header::CONTENT_ENCODING;
use reqwest::Response;

use super::describe;
use crate::budget::Budget;
use crate::report::{Error, Result};

/// Reads a whole body as one source, checking its size after decompression as it arrives.
/// A body that ends early is an error, never a shorter document.
pub(crate) async fn read_body(mut response: Response, budget: &Budget) -> Result<Bytes> {
    // The client removes this header when it undoes gzip.
    if response.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Error::upstream("the host used a Content-Encoding other than gzip, which was not asked for"));
    }
    budget.check_source_size(response.content_length().map_or(0, |length| length.try_into().unwrap_or(usize::MAX)))?;
    let mut body = Vec::new();
    let broken = |error| describe(&error, &budget.limits).map_detail(|detail| format!("the reply broke off: {detail}"));
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        budget.check_source_size(body.len() + chunk.len())?;
        budget.bytes(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    Ok(body.into_boxed_slice().into())
}
