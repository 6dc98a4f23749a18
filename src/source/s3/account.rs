//! What the AWS variables say: where S3 is, and who the process is there.

use std::sync::{Arc, OnceLock};

use object_store::aws::AwsCredential;
use url::Url;

use super::location::{Endpoint, S3Location, is_aws_region};
use super::provider::{self, Provider, no_credentials, variable};
use crate::budget::Limits;
use crate::report::{Error, Result};
use crate::source::{Access, http};

pub(super) struct Account {
    access: Arc<Access>,
    limits: Limits,
    provider: OnceLock<Result<Provider>>,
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
        provider.credentials.get_credential().await.map(Some).map_err(|_| no_credentials())
    }

    fn lends_to(&self, location: &S3Location) -> Result<bool> {
        if self.access.is_user() {
            return Ok(provider::is_named());
        }
        let is_own_endpoint = match (&location.endpoint, own_endpoint()?) {
            (Endpoint::Usual, _) | (Endpoint::Aws, None) => true,
            (Endpoint::Other(given), Some(own)) => *given == own,
            _ => false,
        };
        Ok(is_own_endpoint && self.access.s3_buckets.contains(&location.bucket))
    }

    fn find_provider(&self) -> Result<Provider> {
        let client = http::client_builder(&self.access.ca_files, &self.limits)?.build();
        Provider::choose(&provider::aws_variables(), client.map_err(|error| http::describe(&error, &self.limits))?)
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
    let bucket = &location.bucket;
    let country = if region.starts_with("cn-") { ".cn" } else { "" };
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
