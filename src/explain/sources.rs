use super::object;
use crate::report::Place;
use crate::source::Digest;
use crate::value::{Node, SourceId, Stamp, Text, Value};

/// One file, inline map or override of a request.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceInfo {
    pub name: Text,
    /// Of the source's bytes. An override has none, and is not listed among an explanation's sources.
    pub digest: Option<Digest>,
    pub revision: Option<String>,
    /// The higher rank wins.
    pub rank: i64,
    pub is_secret: bool,
}

impl SourceInfo {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// The request's labels for the stamps on its nodes. It stays empty unless origins are being recorded.
#[derive(Debug)]
pub(crate) struct SourceTable {
    sources: Vec<SourceInfo>,
    is_recording: bool,
}

impl SourceTable {
    pub fn new(is_recording: bool) -> Self {
        Self { sources: Vec::new(), is_recording }
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    pub fn len(&self) -> usize {
        self.sources.len()
    }

    pub fn add(&mut self, source: SourceInfo) -> Stamp {
        Stamp(self.is_recording.then(|| {
            self.sources.push(source);
            SourceId(self.sources.len() - 1)
        }))
    }

    pub fn mark_secret(&mut self, stamp: Stamp) {
        if let Stamp(Some(SourceId(index))) = stamp {
            self.sources[index].is_secret = true;
        }
    }

    pub fn get(&self, SourceId(index): SourceId) -> &SourceInfo {
        &self.sources[index]
    }

    pub fn has_secrets(&self) -> bool {
        self.sources.iter().any(|source| source.is_secret)
    }

    /// Where a node was set. Of the sources that merged into a map or a list, it names the highest.
    pub fn place_of(&self, node: &Node) -> Place {
        let mut place = Place::default();
        if let Some((source, mark)) = node.writers().max_by_key(|(source, _)| self.get(*source).rank) {
            place.source = Some(self.get(source).name.to_string());
            place.set_mark(mark);
        }
        place
    }

    pub(super) fn to_value(&self) -> Value {
        let listed = self.sources.iter().filter_map(|source| {
            let (digest, name) = (Value::text(source.digest?.to_string()), Value::Text(source.name.clone()));
            let revision = source.revision.as_ref().map_or(Value::Null, Value::text);
            Some(object([("digest", digest), ("name", name), ("revision", revision)]).into())
        });
        Value::list(listed.collect())
    }
}
