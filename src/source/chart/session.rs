//! Requests to one repository of a registry, which sign in when it asks for that.

use std::sync::Arc;

use ::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use ::http::{HeaderMap, HeaderValue, StatusCode};
use bytes::Bytes;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Response;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::reference::Reference;
use super::{Store, challenge, setup};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::http::{self, Content, Retries, expect_ok, is_loopback, read_body, try_read_body};
use crate::source::{Blob, Digest};

const ACCEPTED: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/json;q=0.5, */*;q=0.1";

#[derive(Clone)]
pub(super) struct Session {
    client: Arc<http::Client>,
    host: Url,
    repository: String,
    headers: HeaderMap,
    login: Login,
    refresh_token: Option<String>,
    /// The registry has answered, and not with what was asked for.
    was_refused: bool,
}

#[derive(Clone)]
enum Login {
    /// A password waits until it is asked for. ECR Public answers one with 400.
    Anonymous,
    Password,
    Token(HeaderValue),
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

impl Session {
    pub fn new(client: &Arc<http::Client>, reference: &Reference, headers: &HeaderMap) -> Self {
        Self {
            client: Arc::clone(client),
            host: reference.host.clone(),
            repository: reference.repository.clone(),
            headers: headers.clone(),
            login: Login::Anonymous,
            refresh_token: None,
            was_refused: false,
        }
    }

    pub fn logged_in(mut self, login: setup::Login) -> Result<Self> {
        match login {
            setup::Login::Password { user, password } => {
                let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
                self.host.set_username(&encoded(&user)).map_err(|()| Error::internal())?;
                self.host.set_password(Some(&encoded(&password))).map_err(|()| Error::internal())?;
            }
            setup::Login::RefreshToken(token) => self.refresh_token = Some(token),
            setup::Login::AccessToken(token) => self.login = Login::Token(bearer(&token)?),
        }
        Ok(self)
    }

    pub fn may_lack_a_login(&self) -> bool {
        self.was_refused && self.host.username().is_empty() && !self.headers.contains_key(AUTHORIZATION)
    }

    pub fn store(&self) -> Store {
        self.client.access().chart_store.clone()
    }

    pub async fn manifest(&mut self, name: &str, budget: &Budget) -> Result<Bytes> {
        let (_, body) = self.read(&format!("manifests/{name}"), budget).await?;
        Ok(body)
    }

    /// The headers and the body of a 200.
    pub async fn read(&mut self, path: &str, budget: &Budget) -> Result<(HeaderMap, Bytes)> {
        let mut retries = Retries::new(budget);
        loop {
            let response = expect_ok(self.get(path, budget).await?)?;
            let headers = response.headers().clone();
            match try_read_body(response, Content::Document, budget).await {
                Ok(body) => return Ok((headers, body)),
                Err(failure) => retries.pause_after(failure).await?,
            }
        }
    }

    /// A cached copy will do, since the manifest that names it has just been read with the same credentials.
    pub async fn blob(self, digest: Digest, budget: &Budget) -> Result<Blob> {
        let path = format!("blobs/{digest}");
        let client = Arc::clone(&self.client);
        let mut wanted = client.wanted(&self.url(&path), &self.headers, Content::Archive, Some(digest))?;
        wanted.checks_access = false;
        let ask = move |_, budget: Arc<Budget>| {
            let mut session = self.clone();
            let path = path.clone();
            async move { Ok(session.get(&path, &budget).await?) }
        };
        client.replies.get(wanted, budget, ask).await
    }

    fn url(&self, path: &str) -> Url {
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let mut url = self.host.clone();
        url.set_path(&format!("/v2/{}/{path}", self.repository));
        url.set_query(Some(query).filter(|query| !query.is_empty()));
        url
    }

    async fn get(&mut self, path: &str, budget: &Budget) -> Result<Response> {
        let response = self.reach(path, budget).await?;
        self.was_refused |= response.status().is_client_error();
        let is_refusal = matches!(response.status().as_u16(), 401 | 403 | 404);
        if !is_refusal || response.url().origin() != self.host.origin() {
            return Ok(response);
        }
        if let Some(realm) = self.token_service(&response) {
            let token = self.sign_in(realm, budget).await;
            self.login = Login::Token(token.map_err(|error| error.map_detail(|why| format!("signing in: {why}")))?);
        } else if matches!(self.login, Login::Anonymous) && self.client.has_credentials(&self.url(""), &self.headers)? {
            self.login = Login::Password;
        } else {
            return Ok(response);
        }
        self.send(path, budget).await
    }

    fn token_service(&self, response: &Response) -> Option<Url> {
        if response.status() != StatusCode::UNAUTHORIZED {
            return None;
        }
        let mut offers = response.headers().get_all(WWW_AUTHENTICATE).iter();
        offers.find_map(|offer| challenge::token_url(offer.to_str().ok()?, &self.repository))
    }

    /// As with Docker, a registry on loopback may speak plain HTTP.
    async fn reach(&mut self, path: &str, budget: &Budget) -> Result<Response> {
        let may_be_plain = self.host.scheme() == "https" && is_loopback(&self.host);
        match self.send(path, budget).await {
            Err(error) if may_be_plain && error.code() == ErrorCode::UpstreamFailed => {
                self.host.set_scheme("http").ok();
                let response = self.send(path, budget).await.ok();
                // A server that does speak TLS answers 400, and then its certificate was the fault.
                response.filter(|response| response.status() != StatusCode::BAD_REQUEST).ok_or(error)
            }
            outcome => outcome,
        }
    }

    async fn send(&self, path: &str, budget: &Budget) -> Result<Response> {
        let mut headers = self.headers.clone();
        headers.insert(ACCEPT, HeaderValue::from_static(ACCEPTED));
        if let Login::Token(token) = &self.login {
            headers.insert(AUTHORIZATION, token.clone());
        }
        let withhold_password = |url: &Url, sent: &mut HeaderMap| {
            let is_password = sent.get(AUTHORIZATION).is_some_and(|value| value.as_bytes().starts_with(b"Basic "));
            if is_password && matches!(self.login, Login::Anonymous) && url.origin() == self.host.origin() {
                sent.remove(AUTHORIZATION);
            }
        };
        self.client.follow(&self.url(path), &mut headers, withhold_password, budget).await
    }

    /// The location's user and password go to the token service that the registry names. `headers` stay at its origin.
    async fn sign_in(&self, mut realm: Url, budget: &Budget) -> Result<HeaderValue> {
        if realm.scheme() != "https" && (realm.scheme(), self.host.scheme()) != ("http", "http") {
            return Err(Error::forbidden("the registry names a token service that is not https"));
        }
        realm.set_username(self.host.username()).and_then(|()| realm.set_password(self.host.password())).ok();
        let headers = if realm.origin() == self.host.origin() { &self.headers } else { &HeaderMap::new() };
        // Any registry can name any realm, or redirect to it, and then receives the token. So only one that the
        // config trusts with a credential can have a token made from the config's credentials.
        let response = if let Some(token) = &self.refresh_token {
            self.exchange(token, realm, budget).await?
        } else if self.client.bound_headers(&self.url("manifests/"))?.is_empty() {
            self.client.send(&realm, headers, None, budget).await?
        } else {
            self.client.get(&realm, headers, budget).await?
        };
        let response = expect_ok(response).map_err(|error| Error::upstream(error.detail()))?;
        let grant = parse::<Grant>(&read_body(response, budget).await?, "token")?;
        let token = [grant.token, grant.access_token].into_iter().flatten().find(|token| !token.is_empty());
        bearer(&token.ok_or_else(|| Error::upstream("the token service gave no token"))?)
    }

    /// OAuth 2, as Azure's registries use it. The service and the scope go in the form.
    async fn exchange(&self, refresh_token: &str, mut realm: Url, budget: &Budget) -> Result<Response> {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(realm.query_pairs())
            .extend_pairs([("grant_type", "refresh_token"), ("refresh_token", refresh_token), ("client_id", "valuesd")])
            .finish();
        realm.set_query(None);
        let content_type = HeaderValue::from_static("application/x-www-form-urlencoded");
        self.client
            .send(&realm, &HeaderMap::from_iter([(CONTENT_TYPE, content_type)]), Some(&form.into()), budget)
            .await
    }
}

fn bearer(token: &str) -> Result<HeaderValue> {
    let header = HeaderValue::try_from(format!("Bearer {token}"));
    let mut header = header.map_err(|_| Error::upstream("the token holds a control character"))?;
    header.set_sensitive(true);
    Ok(header)
}

pub(super) fn parse<T: DeserializeOwned>(body: &[u8], what: &str) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|_| Error::upstream(format!("the registry's reply is not a {what}; check the host")))
}
