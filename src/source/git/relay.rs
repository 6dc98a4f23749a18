//! Git's way to an HTTP host. Git asks a listener on loopback, and valuesd's own client asks the host. So the
//! egress policy, proxies, authorities, redirects and retries are those of any source, and git sees no credential.

use std::net::Ipv4Addr;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http::header::{ACCEPT, CONTENT_ENCODING, CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderName, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use reqwest::Body;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc};
use url::Url;

use super::failure::{DENIED, Failure, NO_REPOSITORY};
use super::process::Git;
use crate::budget::{Budget, over_size};
use crate::report::{Error, Result};
use crate::source::http::{Client, expect_ok};

/// Keeps other processes of the machine from using the listener.
const PASS: &str = "valuesd-relay";
const FORWARDED: [HeaderName; 5] =
    [ACCEPT, CONTENT_ENCODING, CONTENT_TYPE, USER_AGENT, HeaderName::from_static("git-protocol")];
/// Git's requests are lists of the commits that it wants.
const LONGEST_REQUEST: usize = 1 << 20;
const REFS: &str = "/info/refs";
const LIST_COMMAND: &[u8] = b"0014command=ls-refs\n";
const END_OF_REQUEST: &[u8] = b"0000";

pub(super) struct Relay<'a> {
    client: &'a Client,
    budget: &'a Budget,
    pass: String,
    /// The refs that a look-up is for. A download has none.
    looked_up: &'a [&'a str],
    /// The repository and the caller's headers, as the first reply's redirects have left them.
    target: Mutex<(Url, HeaderMap)>,
}

impl<'a> Relay<'a> {
    pub fn new(
        client: &'a Client,
        url: &Url,
        headers: &HeaderMap,
        looked_up: &'a [&'a str],
        budget: &'a Budget,
    ) -> Self {
        let pass = data_encoding::HEXLOWER.encode(&rand::random::<[u8; 16]>());
        Self { client, budget, pass, looked_up, target: Mutex::new((url.clone(), headers.clone())) }
    }

    /// Runs the command that `git` makes for the listener's URL.
    pub async fn run(&self, git: impl FnOnce(&str) -> Git, longest: usize) -> Result<Vec<u8>, Failure> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unable)?;
        let git = git(&format!("http://{}", listener.local_addr().map_err(unable)?))
            .env("GIT_ALLOW_PROTOCOL", "http")
            .env("GIT_CONFIG_COUNT", "1")
            .env("GIT_CONFIG_KEY_0", "http.extraHeader")
            .env("GIT_CONFIG_VALUE_0", format!("{PASS}: {}", self.pass));
        let (faults, mut fault) = mpsc::unbounded_channel::<Failure>();
        let mut output = Box::pin(git.output(longest));
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                biased;
                Some(failure) = fault.recv() => return Err(failure),
                output = &mut output => return output,
                Some(_) = connections.next() => {}
                accepted = listener.accept() => {
                    let (stream, _) = accepted.map_err(unable)?;
                    stream.set_nodelay(true).ok();
                    let service = hyper::service::service_fn(|request| self.answer(request, &faults));
                    connections.push(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service));
                }
            }
        }
    }

    async fn answer(
        &self,
        request: Request<Incoming>,
        faults: &mpsc::UnboundedSender<Failure>,
    ) -> Result<Response<Body>> {
        if !request.headers().get(PASS).is_some_and(|pass| pass.as_bytes().ct_eq(self.pass.as_bytes()).into()) {
            return Err(Error::forbidden("this is not git"));
        }
        let reply = self.forward(request).await.inspect_err(|failure| drop(faults.send(failure.clone())))?;
        let content_type = reply.headers().get(CONTENT_TYPE).cloned();
        // Git holds the whole reply to a look-up in memory.
        let longest = if self.looked_up.is_empty() { usize::MAX } else { self.budget.limits.max_git_bytes / 8 };
        let faults = faults.clone();
        let mut received = 0_usize;
        let counted = reply.bytes_stream().map(move |chunk| -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
            let chunk = chunk?;
            received = received.saturating_add(chunk.len());
            if received > longest {
                let error = over_size("the repository's list of refs", longest, "max-git-bytes");
                faults.send(error.clone().into()).ok();
                return Err(error.into());
            }
            Ok(chunk)
        });
        let mut response = Response::new(Body::wrap_stream(counted));
        response.headers_mut().extend(content_type.map(|value| (CONTENT_TYPE, value)));
        Ok(response)
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<reqwest::Response, Failure> {
        let (repository, headers) = &mut *self.target.lock().await;
        let own = FORWARDED.into_iter().filter_map(|name| Some((name.clone(), request.headers().get(name)?.clone())));
        let own: HeaderMap = own.collect();
        let mut url = repository.clone();
        if request.method() == Method::GET {
            url.set_path(&format!("{}{REFS}", repository.path().trim_end_matches('/')));
            url.set_query(Some("service=git-upload-pack"));
            let reply =
                from_git(self.client.follow(&url, headers, |_, sent| sent.extend(own.clone()), self.budget).await?)?;
            *repository = reply.url().clone();
            repository.set_path(reply.url().path().strip_suffix(REFS).ok_or_else(not_git)?);
            repository.set_query(None);
            return Ok(reply);
        }
        url.set_path(&format!("{}/git-upload-pack", repository.path().trim_end_matches('/')));
        let body = Limited::new(request.into_body(), LONGEST_REQUEST).collect().await;
        let body =
            body.map_err(|_| Error::upstream("the repository has too many refs to search; give a whole commit id"))?;
        let mut sent = self.client.bound_headers(&url)?;
        sent.extend(headers.clone());
        sent.extend(own);
        from_git(self.client.send(&url, &sent, Some(&self.narrowed(body.to_bytes())), self.budget).await?)
    }

    /// `git ls-remote` asks for all refs, and picks from them itself. The host is told which are wanted.
    fn narrowed(&self, request: Bytes) -> Bytes {
        let listing = request.strip_suffix(END_OF_REQUEST).filter(|_| request.starts_with(LIST_COMMAND));
        let Some(mut narrowed) = listing.map(Vec::from) else { return request };
        for name in self.looked_up {
            let line = format!("ref-prefix {name}\n");
            // A packet's length counts its own four digits.
            narrowed.extend(format!("{:04x}{line}", line.len() + 4).bytes());
        }
        narrowed.extend(END_OF_REQUEST);
        narrowed.into()
    }
}

fn unable(error: std::io::Error) -> Error {
    Error::if_exhausted(&error).unwrap_or_else(|| Error::upstream(format!("git's relay failed: {}", error.kind())))
}

fn from_git(reply: reqwest::Response) -> Result<reqwest::Response, Failure> {
    let reply = match reply.status() {
        StatusCode::NOT_FOUND | StatusCode::GONE => return Err(Failure::Refused(Error::upstream(NO_REPOSITORY))),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Err(Failure::Refused(Error::upstream(DENIED))),
        _ => expect_ok(reply)?,
    };
    // Anything else would make git fall back on the dumb protocol, where the host names further URLs.
    let is_git = |kind: &http::HeaderValue| kind.as_bytes().starts_with(b"application/x-git-upload-pack-");
    if reply.headers().get(CONTENT_TYPE).is_some_and(is_git) { Ok(reply) } else { Err(not_git()) }
}

fn not_git() -> Failure {
    let detail = "the host does not answer in git's smart protocol; it may want a sign-in, so check the credentials";
    Failure::Refused(Error::upstream(detail))
}
