//! What the AWS variables say: where S3 is, and who the process is there.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsCredential, AwsCredentialProvider};
use object_store::client::{HttpClient, HttpConnector};
use object_store::{ClientOptions, RetryConfig};
use url::Url;

use super::location::{Endpoint, S3Location, is_aws_region};
use crate::budget::Limits;
use crate::report::{Error, Result};
use crate::source::{Access, http};

/// Any of these says where the credentials come from. Without one, only the instance's role is left.
const CREDENTIAL_VARIABLES: [&str; 5] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];
const METADATA_ENDPOINT: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";

pub(super) struct Account {
    access: Arc<Access>,
    limits: Limits,
    provider: OnceLock<Result<AwsCredentialProvider>>,
}

impl Account {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        Self { access, limits, provider: OnceLock::new() }
    }

    /// The credentials to read a location with, if any.
    pub async fn credential(&self, location: &S3Location) -> Result<Option<Arc<AwsCredential>>> {
        if let (Some(key_id), Some(secret_key)) = (location.key_id.clone(), location.secret_key.clone()) {
            return Ok(Some(Arc::new(AwsCredential { key_id, secret_key, token: location.token.clone() })));
        }
        if !self.lends_to(location)? {
            return Ok(None);
        }
        let provider = self.provider.get_or_init(|| self.find_provider()).as_ref().map_err(Clone::clone)?;
        provider.get_credential().await.map(Some).map_err(|_| no_credentials())
    }

    fn lends_to(&self, location: &S3Location) -> Result<bool> {
        if self.access.is_user() {
            // Off EC2, asking for the instance's role only wastes time.
            let wants_role = variable(METADATA_ENDPOINT).is_some() || is_metadata_disabled() == Some(false);
            return Ok(names_credentials() || wants_role);
        }
        let is_own_endpoint = match (&location.endpoint, own_endpoint()?) {
            (Endpoint::Usual, _) | (Endpoint::Aws, None) => true,
            (Endpoint::Other(given), Some(own)) => *given == own,
            _ => false,
        };
        Ok(is_own_endpoint && self.access.s3_buckets.contains(&location.bucket))
    }

    fn find_provider(&self) -> Result<AwsCredentialProvider> {
        if !names_credentials() && is_metadata_disabled() == Some(true) {
            return Err(no_credentials());
        }
        let mut builder = AmazonS3Builder::new();
        for (name, value) in std::env::vars_os() {
            let name = name.to_str().filter(|name| name.starts_with("AWS_") && !value.is_empty());
            let key = name.and_then(|name| name.to_ascii_lowercase().parse::<AmazonS3ConfigKey>().ok());
            if let Some(key) = key {
                builder = builder.with_config(key, value.to_string_lossy().trim());
            }
        }
        if let Some(endpoint) = variable(METADATA_ENDPOINT) {
            builder = builder.with_metadata_endpoint(endpoint.trim_end_matches('/'));
        }
        let client = http::client_builder(&self.access.ca_files, &self.limits)?.build();
        let retries = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(3), ..RetryConfig::default() };
        let connector = Connector(client.map_err(|error| http::describe(&error, &self.limits))?);
        // The store is built only for the credentials, which are the same for every bucket.
        let store = builder.with_bucket_name("any").with_retry(retries).with_http_connector(connector).build();
        store.map(|store| Arc::clone(store.credentials())).map_err(|_| no_credentials())
    }
}

/// For STS and the metadata service. The operator chose those addresses, so the egress policy does not judge them.
#[derive(Debug)]
struct Connector(reqwest::Client);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.0.clone()))
    }
}

pub(super) fn default_region() -> String {
    variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION")).unwrap_or_else(|| "us-east-1".to_owned())
}

/// The URL below which a location's bucket has its objects.
pub(super) fn bucket_url(location: &S3Location, region: &str) -> Result<String> {
    let custom = match &location.endpoint {
        Endpoint::Usual => own_endpoint()?,
        Endpoint::Aws => None,
        Endpoint::Other(url) => Some(url.clone()),
    };
    let (bucket, country) = (&location.bucket, if region.starts_with("cn-") { ".cn" } else { "" });
    match custom {
        Some(url) => Ok(format!("{}/{bucket}", url.as_str().trim_end_matches('/'))),
        None if is_aws_region(region) => Ok(format!("https://s3.{region}.amazonaws.com{country}/{bucket}")),
        None => Err(Error::invalid_request("the region is not one of AWS; for another store, give its endpoint")),
    }
}

fn own_endpoint() -> Result<Option<Url>> {
    let text = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"].into_iter().find_map(variable);
    let url = text.map(|text| Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https")));
    url.map(|url| url.ok_or_else(|| Error::upstream("AWS_ENDPOINT_URL must be an http or https URL"))).transpose()
}

fn names_credentials() -> bool {
    CREDENTIAL_VARIABLES.into_iter().any(|name| variable(name).is_some())
}

fn is_metadata_disabled() -> Option<bool> {
    variable("AWS_EC2_METADATA_DISABLED")?.to_ascii_lowercase().parse().ok()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn no_credentials() -> Error {
    Error::upstream(
        "no AWS credentials could be had; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or check the role",
    )
}
