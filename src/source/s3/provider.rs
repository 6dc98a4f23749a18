//! Where the process's own AWS credentials come from. `object_store` takes the instance's role whenever it cannot
//! use the other variables, and that is another identity, so they are checked and completed here first.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsCredentialProvider};
use object_store::client::{HttpClient, HttpConnector};
use object_store::{ClientOptions, RetryConfig};
use tempfile::NamedTempFile;

use crate::report::{Error, Result};

const METADATA_DISABLED: &str = "AWS_EC2_METADATA_DISABLED";
const METADATA_ENDPOINT: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";

/// The `AWS_` variables that are not empty.
type Variables = BTreeMap<String, String>;

pub(super) struct Provider {
    pub credentials: AwsCredentialProvider,
    #[cfg_attr(not(test), expect(dead_code, reason = "the file goes when this is dropped"))]
    token_file: Option<NamedTempFile>,
}

#[derive(PartialEq)]
enum Source {
    Keys,
    WebIdentity,
    Task,
    Container,
    Instance,
}

impl Source {
    fn of(variables: &Variables) -> Self {
        let has = |name| variables.contains_key(name);
        if has("AWS_ACCESS_KEY_ID") || has("AWS_SECRET_ACCESS_KEY") {
            Self::Keys
        } else if has("AWS_WEB_IDENTITY_TOKEN_FILE") {
            Self::WebIdentity
        } else if has("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") {
            Self::Task
        } else if has("AWS_CONTAINER_CREDENTIALS_FULL_URI") {
            Self::Container
        } else {
            Self::Instance
        }
    }
}

impl Provider {
    /// Nothing is dialled until the credentials are asked for.
    pub fn choose(variables: &Variables, client: reqwest::Client) -> Result<Self> {
        let mut builder = AmazonS3Builder::new();
        for (name, value) in variables {
            if let Ok(key) = name.to_ascii_lowercase().parse::<AmazonS3ConfigKey>() {
                builder = builder.with_config(key, value.trim());
            }
        }
        let mut token_file = None;
        match Source::of(variables) {
            Source::WebIdentity if !variables.contains_key("AWS_ROLE_ARN") => {
                return Err(Error::upstream("AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN beside it"));
            }
            Source::Container if !variables.contains_key("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE") => {
                // The library takes this token only from a file.
                let token = variables.get("AWS_CONTAINER_AUTHORIZATION_TOKEN").map_or("", |token| token.trim());
                let path = token_file.insert(private_file(token)?).path().to_string_lossy();
                builder = builder.with_config(AmazonS3ConfigKey::ContainerAuthorizationTokenFile, path);
            }
            Source::Instance if is_metadata_disabled(variables) == Some(true) => return Err(no_credentials()),
            Source::Instance => {
                if let Some(endpoint) = variables.get(METADATA_ENDPOINT) {
                    builder = builder.with_metadata_endpoint(endpoint.trim_end_matches('/'));
                }
            }
            Source::Keys | Source::WebIdentity | Source::Task | Source::Container => {}
        }
        let retries = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(3), ..RetryConfig::default() };
        // The store is built only for the credentials, which are the same for every bucket.
        let store = builder.with_bucket_name("any").with_retry(retries).with_http_connector(Connector(client)).build();
        let credentials = Arc::clone(store.map_err(|_| no_credentials())?.credentials());
        Ok(Self { credentials, token_file })
    }
}

/// Whether the variables say where credentials are. Off EC2, asking for the instance's role only wastes time.
pub(super) fn is_named() -> bool {
    let variables = aws_variables();
    let wants_role = variables.contains_key(METADATA_ENDPOINT) || is_metadata_disabled(&variables) == Some(false);
    Source::of(&variables) != Source::Instance || wants_role
}

pub(super) fn aws_variables() -> Variables {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| name.starts_with("AWS_")).filter_map(|name| Some((name.clone(), variable(&name)?))).collect()
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn no_credentials() -> Error {
    Error::upstream(
        "no AWS credentials could be had; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or check the role",
    )
}

fn is_metadata_disabled(variables: &Variables) -> Option<bool> {
    variables.get(METADATA_DISABLED)?.to_ascii_lowercase().parse().ok()
}

fn private_file(text: &str) -> Result<NamedTempFile> {
    let unwritable = |_| Error::upstream("AWS_CONTAINER_CREDENTIALS_FULL_URI needs a token file, or a writable TMPDIR");
    let mut file = NamedTempFile::with_prefix("valuesd-aws-").map_err(unwritable)?;
    file.write_all(text.as_bytes()).map_err(unwritable)?;
    Ok(file)
}

/// For STS and the metadata service. The operator chose those addresses, so the egress policy does not judge them.
#[derive(Debug)]
struct Connector(reqwest::Client);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.0.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL_URI: &str = "AWS_CONTAINER_CREDENTIALS_FULL_URI=http://127.0.0.1:9/keys";

    /// No test here asks a provider for its credentials.
    fn choose(variables: &[&str]) -> Result<Provider> {
        let pairs = variables.iter().filter_map(|variable| variable.split_once('='));
        let variables = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let client = crate::source::http::client_builder(&[], &crate::Limits::default())?.build().unwrap();
        Provider::choose(&variables, client)
    }

    #[test]
    fn the_variables_choose_their_own_provider() {
        for (variables, expected) in [
            (&["AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b", FULL_URI][..], "StaticCredentialProvider"),
            (&["AWS_WEB_IDENTITY_TOKEN_FILE=/token", "AWS_ROLE_ARN=arn", FULL_URI], "WebIdentityProvider"),
            (&["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=/keys"], "TaskCredentialProvider"),
            (&[FULL_URI, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=/token"], "EKSPodCredentialProvider"),
            (&[FULL_URI, "AWS_CONTAINER_AUTHORIZATION_TOKEN=t0ken"], "EKSPodCredentialProvider"),
            (&[FULL_URI, "AWS_EC2_METADATA_DISABLED=true"], "EKSPodCredentialProvider"),
            (&[], "InstanceCredentialProvider"),
        ] {
            let chosen = format!("{:?}", choose(variables).unwrap().credentials);
            assert!(chosen.contains(expected), "{variables:?}");
        }
    }

    #[test]
    fn a_plain_container_token_reaches_its_provider() {
        let provider = choose(&[FULL_URI, "AWS_CONTAINER_AUTHORIZATION_TOKEN=t0ken\n"]).unwrap();
        let path = provider.token_file.as_ref().unwrap().path();
        assert_eq!(std::fs::read_to_string(path).unwrap(), "t0ken");
        assert!(format!("{:?}", provider.credentials).contains(path.to_str().unwrap()));
    }

    #[test]
    fn incomplete_variables_never_lead_to_the_instances_role() {
        for variable in ["AWS_WEB_IDENTITY_TOKEN_FILE=/token", "AWS_ACCESS_KEY_ID=a", "AWS_EC2_METADATA_DISABLED=True"]
        {
            assert!(choose(&[variable]).is_err(), "{variable}");
        }
    }
}
