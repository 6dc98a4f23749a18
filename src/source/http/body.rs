//! Reading a reply's body. One that ends early is an error, never a shorter document.

use std::io::Write;

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use http::header::CONTENT_ENCODING;
use reqwest::Response;

use super::retry::Failure;
use super::transport::describe;
use crate::budget::{Budget, over_size};
use crate::report::{Error, Result};

const OTHER_COMPRESSIONS: [&str; 5] = ["br", "compress", "deflate", "x-compress", "zstd"];

/// What a body is expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Document,
    /// A `.tgz`. Hosts label these as gzip in transit too, so its bytes are taken as they come, as Helm takes them.
    Archive,
    /// A chart repository's index, which has a limit of its own.
    Index,
}

impl Content {
    pub fn of_path(path: &str) -> Self {
        if path.ends_with(".tgz") || path.ends_with(".tar.gz") { Self::Archive } else { Self::Document }
    }

    fn check_size(self, bytes: usize, budget: &Budget) -> Result<()> {
        let limit = budget.limits.max_index_bytes;
        match self {
            Self::Index if bytes > limit => Err(over_size("the size of the index", limit, "max-index-bytes")),
            Self::Index => Ok(()),
            Self::Document | Self::Archive => budget.check_source_size(bytes),
        }
    }
}

/// Reads a whole body as one source.
pub(crate) async fn read_body(response: Response, budget: &Budget) -> Result<Bytes> {
    Ok(try_read_body(response, Content::Document, budget).await?)
}

/// As [`read_body`], for a caller that can ask again. Only a whole body stays charged to the budget.
pub(crate) async fn try_read_body(response: Response, content: Content, budget: &Budget) -> Result<Bytes, Failure> {
    let body = if content != Content::Archive && is_gzipped(&response)? {
        read_gzipped(response, content, &budget.detached()).await?
    } else {
        read_plain(response, content, &budget.detached()).await?
    };
    budget.bytes(body.len())?;
    Ok(body.into_boxed_slice().into())
}

/// Stores repeat whatever an uploader put in this header, such as `aws-chunked` or `utf-8`, which says nothing.
fn is_gzipped(response: &Response) -> Result<bool> {
    let mut is_gzipped = false;
    for header in response.headers().get_all(CONTENT_ENCODING) {
        for coding in String::from_utf8_lossy(header.as_bytes()).to_ascii_lowercase().split(',').map(str::trim) {
            if OTHER_COMPRESSIONS.contains(&coding) {
                let detail = format!("the host used the Content-Encoding {coding}, and only gzip is read");
                return Err(Error::upstream(detail));
            }
            is_gzipped |= matches!(coding, "gzip" | "x-gzip");
        }
    }
    Ok(is_gzipped)
}

async fn read_plain(mut response: Response, content: Content, budget: &Budget) -> Result<Vec<u8>, Failure> {
    let announced = response.content_length().unwrap_or_default();
    content.check_size(announced.try_into().unwrap_or(usize::MAX), budget)?;
    let mut body = Vec::new();
    while let Some(chunk) = next_chunk(&mut response, budget).await? {
        content.check_size(body.len() + chunk.len(), budget)?;
        budget.bytes(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

async fn read_gzipped(mut response: Response, content: Content, budget: &Budget) -> Result<Vec<u8>, Failure> {
    let mut decoder = MultiGzDecoder::new(Vec::new());
    let mut is_empty = true;
    while let Some(mut chunk) = next_chunk(&mut response, budget).await? {
        // Each write inflates one small buffer, so the limits are met long before a bomb has grown.
        while !chunk.is_empty() {
            let before = decoder.get_ref().len();
            let taken = decoder.write(&chunk).ok().filter(|&taken| taken > 0).ok_or_else(damaged)?;
            chunk = chunk.slice(taken..);
            is_empty = false;
            content.check_size(decoder.get_ref().len(), budget)?;
            budget.bytes(decoder.get_ref().len() - before)?;
        }
    }
    let body = if is_empty { Vec::new() } else { decoder.finish().map_err(|_| damaged())? };
    content.check_size(body.len(), budget)?;
    Ok(body)
}

async fn next_chunk(response: &mut Response, budget: &Budget) -> Result<Option<Bytes>, Failure> {
    response.chunk().await.map_err(|error| {
        let error = describe(&error, &budget.limits);
        Failure::Passing(error.map_detail(|detail| format!("the reply broke off: {detail}")))
    })
}

fn damaged() -> Failure {
    Failure::Passing(Error::upstream("the reply broke off, or is not the gzip that its Content-Encoding names"))
}
