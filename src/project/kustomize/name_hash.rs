//! The hash at the end of the names that generators make.

use std::collections::BTreeMap;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use crate::project::objects::Object;
use crate::value::Value;

/// Ten characters from the hash of an object's content as Go's JSON, in an alphabet that spells no words.
pub(super) fn name_hash(object: &Object) -> String {
    let mut content = BTreeMap::from([("kind", Value::text(object.kind())), ("name", Value::text(""))]);
    content.insert("data", object.at(&["data"]).map_or(Value::text(""), |data| data.value.clone()));
    let is_secret = object.kind() == "Secret";
    let extra: &[&str] = if is_secret { &["type", "stringData"] } else { &["binaryData"] };
    content.extend(extra.iter().filter_map(|field| Some((*field, object.at(&[field])?.value.clone()))));
    let mut json = serde_json::to_string(&content).unwrap_or_default();
    for letter in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        json = json.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    let respell = |digit| "013ae".find(digit).map_or(digit, |found| char::from(b"ghkmt"[found]));
    HEXLOWER.encode(&Sha256::digest(json)[..5]).chars().map(respell).collect()
}
