//! Pulls a chart from an OCI registry: the manifest of a tag, and then its one chart layer.

use std::sync::Arc;

use ::http::header::{ACCEPT, AUTHORIZATION, LINK, WWW_AUTHENTICATE};
use ::http::{HeaderMap, HeaderValue, StatusCode};
use reqwest::Response;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Choice, Package, challenge, verify};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::Digest;
use crate::source::http::{self, expect_ok, is_loopback, read_body};
use crate::source::location::parse_url;
use crate::version::Version;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json, application/json;q=0.5, */*;q=0.1";
/// The second is what Helm wrote before 3.7.
const CHART_LAYERS: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    /// The registry, with any user and password.
    host: Url,
    repository: String,
    wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Wanted {
    Digest(Digest),
    Tag(String),
    Highest(Option<String>),
}

impl Reference {
    pub fn is_one(location: &str) -> bool {
        location.starts_with("oci://") || location.starts_with("oci+http://")
    }

    /// Reads `oci://host/repository`, with `:tag` or `@sha256:…` after it, or else a `version`.
    pub fn parse(location: &str, version: Option<&str>) -> Result<Self> {
        let (scheme, rest) = location.split_once("://").unwrap_or_default();
        let mut host = parse_url(&format!("{}://{rest}", if scheme == "oci" { "https" } else { "http" }))?;
        let path = host.path().trim_matches('/').to_owned();
        let (path, digest) = path.split_once('@').map_or((&*path, None), |(path, digest)| (path, Some(digest)));
        let (repository, tag) = path.split_once(':').map_or((path, None), |(path, tag)| (path, Some(tag)));
        let is_name = |name: &str| {
            name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-+".contains(letter))
        };
        let malformed = || Error::invalid_request("write a chart in a registry as oci://host/repository:1.2.3");
        if !repository.split('/').chain(tag).all(is_name) || host.query().is_some() {
            return Err(malformed());
        }
        let wanted = match (digest, tag, version) {
            (Some(_), _, Some(_)) | (_, Some(_), Some(_)) => {
                return Err(Error::invalid_request("this location has a tag or a digest, so remove `version`"));
            }
            (Some(digest), ..) => Wanted::Digest(Digest::parse(digest).ok_or_else(malformed)?),
            (_, Some(tag), _) => Wanted::Tag(tag.to_owned()),
            (.., Some(exact)) if Version::parse(exact).is_some() => Wanted::Tag(exact.to_owned()),
            (.., range) => Choice::<()>::new(range).map(|_| Wanted::Highest(range.map(str::to_owned)))?,
        };
        host.set_path("");
        if host.host_str() == Some("docker.io") {
            host.set_host(Some("registry-1.docker.io")).map_err(|_| malformed())?;
        }
        Ok(Self { host, repository: repository.to_owned(), wanted })
    }
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
}

#[derive(Deserialize)]
struct Tags {
    tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

pub(super) async fn pull(
    client: &Arc<http::Client>,
    reference: &Reference,
    headers: &HeaderMap,
    budget: &Budget,
) -> Result<Package> {
    let (host, repository) = (reference.host.clone(), reference.repository.as_str());
    let mut session = Session { client, host, repository, headers, token: None, budget };
    let name = match &reference.wanted {
        Wanted::Digest(digest) => digest.to_string(),
        // A tag cannot hold the plus sign of a version.
        Wanted::Tag(tag) => tag.replace('+', "_"),
        Wanted::Highest(range) => session.highest_tag(range.as_deref()).await?,
    };
    let manifest = read_body(session.get(&format!("manifests/{name}")).await?, budget).await?;
    if let Wanted::Digest(digest) = reference.wanted {
        verify(digest, &manifest, "the location")?;
    }
    let layers = parse::<Manifest>(&manifest, "manifest")?.layers;
    let layer = layers.iter().find(|layer| CHART_LAYERS.contains(&layer.media_type.as_str()));
    let digest = layer.and_then(|layer| Digest::parse(&layer.digest)).ok_or_else(|| {
        Error::new(ErrorCode::InvalidChart, "this is an image or another artefact, and not a chart from `helm push`")
    })?;
    let path = format!("blobs/{digest}");
    let blob = match session.token {
        // The cache is keyed by credential, and no token comes twice.
        Some(_) => read_body(session.get(&path).await?, budget).await?.into(),
        None => client.file(&session.url(&path), headers, Some(digest), budget).await?,
    };
    verify(digest, &blob.bytes, "the manifest")?;
    Ok(Package { blob, revision: Digest::of(&manifest).to_string() })
}

struct Session<'a> {
    client: &'a http::Client,
    host: Url,
    repository: &'a str,
    headers: &'a HeaderMap,
    token: Option<HeaderValue>,
    budget: &'a Budget,
}

impl Session<'_> {
    async fn highest_tag(&mut self, range: Option<&str>) -> Result<String> {
        let mut choice = Choice::new(range)?;
        let mut query = Some(String::new());
        while let Some(page) = query {
            let response = self.get(&format!("tags/list?{page}")).await?;
            // Only the query of the next page's link is taken, so the registry cannot send a token elsewhere.
            let link = response.headers().get(LINK).and_then(|link| link.to_str().ok());
            query = link.and_then(|link| Some(link.split_once('>')?.0.split_once('?')?.1.to_owned()));
            let listed = parse::<Tags>(&read_body(response, self.budget).await?, "list of tags")?;
            for tag in listed.tags.unwrap_or_default() {
                let version = tag.replace('_', "+");
                if semver::Version::parse(&version).is_ok() {
                    choice.offer(&version, tag);
                }
            }
        }
        choice.finish()
    }

    fn url(&self, path: &str) -> Url {
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let mut url = self.host.clone();
        url.set_path(&format!("/v2/{}/{path}", self.repository));
        url.set_query(Some(query).filter(|query| !query.is_empty()));
        url
    }

    /// A 200, after signing in if the registry asks for that.
    async fn get(&mut self, path: &str) -> Result<Response> {
        let mut response = self.reach(path).await?;
        let is_challenge =
            response.status() == StatusCode::UNAUTHORIZED && response.url().origin() == self.host.origin();
        let offers = response.headers().get_all(WWW_AUTHENTICATE).iter().filter(|_| is_challenge);
        let realm = offers.filter_map(|offer| challenge::token_url(offer.to_str().ok()?, self.repository)).next();
        if let Some(realm) = realm {
            let token = self.sign_in(realm).await;
            self.token = Some(token.map_err(|error| error.map_detail(|detail| format!("signing in: {detail}")))?);
            response = self.send(path).await?;
        }
        expect_ok(response)
    }

    /// As with Docker, a registry on loopback may speak plain HTTP.
    async fn reach(&mut self, path: &str) -> Result<Response> {
        match self.send(path).await {
            Err(error)
                if error.code() == ErrorCode::UpstreamFailed
                    && self.host.scheme() == "https"
                    && is_loopback(&self.host) =>
            {
                self.host.set_scheme("http").ok();
                // A server that does speak TLS answers 400, and then its certificate was the fault.
                self.send(path).await.ok().filter(|response| response.status() != StatusCode::BAD_REQUEST).ok_or(error)
            }
            outcome => outcome,
        }
    }

    async fn send(&self, path: &str) -> Result<Response> {
        let mut headers = self.headers.clone();
        headers.insert(ACCEPT, HeaderValue::from_static(MANIFEST));
        headers.extend(self.token.clone().map(|token| (AUTHORIZATION, token)));
        self.client.get(&self.url(path), &headers, self.budget).await
    }

    /// The location's user and password go to the token service that the registry names. `headers` stay at its origin.
    async fn sign_in(&self, mut realm: Url) -> Result<HeaderValue> {
        if realm.scheme() != "https" && (realm.scheme(), self.host.scheme()) != ("http", "http") {
            return Err(Error::forbidden("the registry names a token service that is not https"));
        }
        realm.set_username(self.host.username()).and_then(|()| realm.set_password(self.host.password())).ok();
        let headers = if realm.origin() == self.host.origin() { self.headers } else { &HeaderMap::new() };
        // Any registry can name any realm, or redirect to it, and then receives the token. So only one that the
        // config trusts with a credential can have a token made from the config's credentials.
        let response = match self.client.bound_headers(&self.url("manifests/"))?.is_empty() {
            true => self.client.send(&realm, headers, None, self.budget).await?,
            false => self.client.get(&realm, headers, self.budget).await?,
        };
        let response = expect_ok(response).map_err(|error| Error::upstream(error.detail()))?;
        let grant = parse::<Grant>(&read_body(response, self.budget).await?, "token")?;
        let token = [grant.token, grant.access_token].into_iter().flatten().find(|token| !token.is_empty());
        let header = token.and_then(|token| HeaderValue::try_from(format!("Bearer {token}")).ok());
        let mut header = header.ok_or_else(|| Error::upstream("the token service gave no token"))?;
        header.set_sensitive(true);
        Ok(header)
    }
}

fn parse<T: DeserializeOwned>(body: &[u8], what: &str) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|_| Error::upstream(format!("the registry's reply is not a {what}; check the host")))
}
