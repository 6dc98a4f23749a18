//! A file's bytes within a request.

use std::fmt;

use bytes::Bytes;
use data_encoding::BASE64;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;
use utoipa::ToSchema;

use super::fields::Field;
use super::item::{Components, Item, Spelling, reference};
use super::slot::MapValue;
use crate::report::Result;
use crate::value::{Text, Value};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Content(pub Bytes);

/// A file's text, or its bytes in base64.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Content)]
enum WireContent<'a> {
    Text(&'a str),
    Binary { base64: String },
}

/// Lets the bytes share the request's own text.
struct SharedText(Text);

impl AsRef<[u8]> for SharedText {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{} bytes>", self.0.len())
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let binary = |_| WireContent::Binary { base64: BASE64.encode(&self.0) };
        std::str::from_utf8(&self.0).map_or_else(binary, WireContent::Text).serialize(out)
    }
}

impl Item for Content {
    const SPELLING: Spelling = Spelling::File;

    fn decode(field: &Field<'_>) -> Result<Self> {
        match &field.node.value {
            Value::Text(text) => Ok(Self(Bytes::from_owner(SharedText(text.clone())))),
            Value::Map(_) => field.object(["base64"].into_iter())?.required("base64", |encoded| {
                // The `base64` program wraps its lines.
                let bytes = BASE64.decode(encoded.str()?.replace(['\r', '\n'], "").as_bytes());
                Ok(Self(bytes.map_err(|_| encoded.fault("is not valid base64"))?.into()))
            }),
            _ => Err(field.wrong_type("a file's text, or {\"base64\": \"…\"}")),
        }
    }

    fn describe(components: &mut Components) -> Json {
        reference::<WireContent<'_>>(components)
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

impl MapValue for Content {
    type Input = Vec<u8>;
}
