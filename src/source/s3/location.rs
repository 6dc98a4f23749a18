//! `s3://bucket/key`, and `s3::https://host/bucket/key` with the host's own spellings at AWS.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::report::{Error, Result};
use crate::source::Digest;
use crate::source::http::parse_url;

/// What a signature leaves unescaped.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct S3Location {
    pub(super) endpoint: Endpoint,
    pub(super) bucket: String,
    pub key: String,
    pub(super) region: Option<String>,
    pub(super) version: Option<String>,
    pub(super) key_id: Option<String>,
    pub(super) secret_key: Option<String>,
    pub(super) token: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Endpoint {
    /// The one that the process's variables name, or else AWS.
    #[default]
    Usual,
    Aws,
    Other(Url),
}

impl S3Location {
    pub fn parse(text: &str) -> Result<Self> {
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        let (scheme, rest) = text.split_once("://").ok_or_else(misspelt)?;
        let (host, path) = rest.split_once('/').ok_or_else(misspelt)?;
        let mut location = match scheme.to_ascii_lowercase().as_str() {
            _ if host.contains('@') || path.contains('#') || query.contains('#') => return Err(misspelt()),
            "s3" => Self { bucket: host.to_owned(), key: decode(path)?, ..Self::default() },
            "s3::https" | "s3::http" => Self::at(parse_url(&format!("{}://{host}", &scheme["s3::".len()..]))?, path)?,
            _ => return Err(misspelt()),
        };
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            location.set(parameter)?;
        }
        location.check().map(|()| location)
    }

    pub(super) fn cache_key(&self) -> Digest {
        let Self { endpoint, bucket, key, region, version, key_id, secret_key, token } = self;
        let endpoint = match endpoint {
            Endpoint::Usual => "usual",
            Endpoint::Aws => "aws",
            Endpoint::Other(url) => url.as_str(),
        };
        Digest::of(serde_json::json!([endpoint, bucket, key, region, version, key_id, secret_key, token]).to_string())
    }

    /// The object's URL, below one that stands for its bucket.
    pub(super) fn url_in(&self, bucket: &str) -> Result<Url> {
        let escape = |text| utf8_percent_encode(text, ESCAPED).to_string();
        let path: Vec<String> = self.key.split('/').map(escape).collect();
        let query = self.version.as_deref().map(|version| format!("?versionId={}", escape(version)));
        parse_url(&format!("{bucket}/{}{}", path.join("/"), query.unwrap_or_default()))
    }

    fn at(origin: Url, path: &str) -> Result<Self> {
        // helmfile writes an @ between the folder and the file.
        let path = decode(&if path.matches('@').count() == 1 {
            path.replace("/@", "@").replace('@', "/")
        } else {
            path.to_owned()
        })?;
        let at_aws = origin.host_str().filter(|_| origin.port().is_none()).and_then(split_aws_host);
        let (bucket, key) = match at_aws {
            Some((Some(bucket), _)) => (bucket, path.as_str()),
            _ => path.split_once('/').ok_or_else(misspelt)?,
        };
        Ok(Self {
            bucket: bucket.to_owned(),
            key: key.to_owned(),
            region: at_aws.and_then(|(_, region)| region).map(String::from),
            endpoint: if at_aws.is_some() { Endpoint::Aws } else { Endpoint::Other(origin) },
            ..Self::default()
        })
    }

    fn set(&mut self, parameter: &str) -> Result<()> {
        let (name, value) = parameter.split_once('=').unwrap_or_default();
        let field = match name {
            "region" => &mut self.region,
            "version" | "versionId" => &mut self.version,
            "aws_access_key_id" => &mut self.key_id,
            "aws_access_key_secret" => &mut self.secret_key,
            "aws_access_token" => &mut self.token,
            _ => {
                return Err(Error::invalid_request(
                    "an S3 location takes only region, version, aws_access_key_id, aws_access_key_secret and \
                    aws_access_token; give a presigned URL without the s3::",
                ));
            }
        };
        *field = Some(decode(value)?).filter(|value| is_printable(value));
        field.as_ref().map(drop).ok_or_else(|| Error::invalid_request(format!("`{name}` is empty or malformed")))
    }

    fn check(&self) -> Result<()> {
        let is_name = self.bucket.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && self.bucket.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
        let fault = if !is_name {
            "a bucket's name has only letters, digits, dots, hyphens and underscores"
        } else if self.key.is_empty() || self.key.ends_with('/') {
            "an S3 location names one object, and not a bucket or a folder"
        } else if self.key.split(['/', '\\']).any(|part| part == "." || part == "..") {
            // In a URL they would lead to another key, or another bucket.
            "an object's key cannot have . or .. as one of its parts"
        } else if self.key_id.is_some() != self.secret_key.is_some() || (self.token.is_some() && self.key_id.is_none())
        {
            "give both aws_access_key_id and aws_access_key_secret"
        } else {
            return Ok(());
        };
        Err(Error::invalid_request(fault))
    }
}

/// The bucket and the region in `[bucket.]s3[.region].amazonaws.com`, or in its older form with `s3-region`.
fn split_aws_host(host: &str) -> Option<(Option<&str>, Option<&str>)> {
    let before = host.strip_suffix(".amazonaws.com")?;
    let mut cuts = before.match_indices(['.', '-']).map(|(cut, _)| (&before[..cut], &before[cut + 1..]));
    let with_region = cuts.find(|(service, region)| service.ends_with("s3") && is_aws_region(region));
    let (service, region) = with_region.map_or((before, None), |(service, region)| (service, Some(region)));
    let bucket = if service == "s3" { None } else { Some(service.strip_suffix(".s3")?) };
    Some((bucket, region))
}

/// As `eu-west-1` is. A region becomes part of a host's name, so nothing else will do.
pub(super) fn is_aws_region(text: &str) -> bool {
    let Some((words, number)) = text.rsplit_once('-') else { return false };
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    words.contains('-') && words.split('-').all(is_word) && number.parse::<u8>().is_ok() && !number.starts_with('+')
}

/// Whether it can go into a header.
pub(super) fn is_printable(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn decode(text: &str) -> Result<String> {
    percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| misspelt())
}

fn misspelt() -> Error {
    Error::invalid_request("an S3 location is spelt s3://bucket/key or s3::https://host/bucket/key; write # as %23")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_at_aws_names_the_same_object() {
        for (before_key, region) in [
            ("s3.amazonaws.com/my.s3-b", None),
            ("my.s3-b.s3.amazonaws.com", None),
            ("s3.us-gov-west-1.amazonaws.com/my.s3-b", Some("us-gov-west-1")),
            ("s3-eu-west-1.amazonaws.com/my.s3-b", Some("eu-west-1")),
            ("my.s3-b.s3.eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("my.s3-b.s3-eu-west-1.amazonaws.com", Some("eu-west-1")),
        ] {
            let found = S3Location::parse(&format!("s3::https://{before_key}/env@a+b%20c.yaml")).unwrap();
            assert_eq!((&found.endpoint, &*found.bucket, found.region.as_deref()), (&Endpoint::Aws, "my.s3-b", region));
            assert_eq!(found.url_in("https://host/b").unwrap().as_str(), "https://host/b/env/a%2Bb%20c.yaml");
        }
        for host in ["s3.amazonaws.com.example", "a.execute-api.eu-west-1.amazonaws.com", "s3.amazonaws.com:8443"] {
            assert!(matches!(
                S3Location::parse(&format!("s3::https://{host}/b/k")).unwrap().endpoint,
                Endpoint::Other(_)
            ));
        }
    }

    #[test]
    fn nothing_leads_to_another_bucket_or_host() {
        let refused = "b b/ b/a/ b/../c/k b/%2e%2e/c/k b/a%2F..%2Fk ../c/k b%2F/k u:p@b/k b/k#x b/k?x=1 b/k?region=a%0Ab \
            b/k?aws_access_key_id=a";
        for rest in refused.split_whitespace() {
            assert!(S3Location::parse(&format!("s3://{rest}")).is_err(), "{rest}");
        }
        assert!(
            ["s3", "s3-us-west-2", "compute-1", "a.example/us-west-1", "us-west-"]
                .iter()
                .all(|text| !is_aws_region(text))
        );
    }
}
