//! An index in JSON, as `helm repo index --json` writes it. YAML cannot read all of JSON's escapes.
//! It builds nothing but the entries of one chart, one at a time.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::choice::Choice;
use super::index::{ChartVersion, LONGEST_FIELD, malformed, no_chart, no_entries};
use crate::report::Result;

const LONGEST_ENTRY: usize = 1 << 20;

pub(super) fn find(index: &RawValue, name: &str, version: Option<&str>) -> Result<ChartVersion> {
    let entries = index.deserialize_map(FieldNamed("entries")).ok().flatten().ok_or_else(no_entries)?;
    let versions =
        entries.deserialize_map(FieldNamed(name)).map_err(|_| no_entries())?.ok_or_else(|| no_chart(name))?;
    let mut choice = Choice::new(version)?;
    let offered = versions.deserialize_seq(Versions(&mut choice));
    offered.map_err(|_| malformed("an entry's version, digest or URLs are not text, or are too long"))?;
    choice.finish()
}

/// Picks one field of an object.
struct FieldNamed<'a>(&'a str);

impl<'de> Visitor<'de> for FieldNamed<'_> {
    type Value = Option<&'de RawValue>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some(name) = members.next_key::<String>()? {
            if name == self.0 {
                found = members.next_value()?;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(found)
    }
}

/// Offers each entry of a list.
struct Versions<'a>(&'a mut Choice<ChartVersion>);

impl<'de> Visitor<'de> for Versions<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<&RawValue>()? {
            let entry = read_entry(item).ok_or_else(|| serde::de::Error::custom("unusable entry"))?;
            self.0.offer(&entry.version.clone(), entry);
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
struct Listed {
    version: Option<String>,
    digest: Option<String>,
    urls: Option<Vec<String>>,
}

fn read_entry(item: &RawValue) -> Option<ChartVersion> {
    if item.get().len() > LONGEST_ENTRY {
        return None;
    }
    let listed = Option::<Listed>::deserialize(item).ok()?.unwrap_or_default();
    let entry = ChartVersion {
        version: listed.version.unwrap_or_default(),
        digest: listed.digest.unwrap_or_default(),
        url: listed.urls.into_iter().flatten().next().unwrap_or_default(),
    };
    let fits = [&entry.version, &entry.digest, &entry.url].iter().all(|field| field.len() <= LONGEST_FIELD);
    fits.then_some(entry)
}
