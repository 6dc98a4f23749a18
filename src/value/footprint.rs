//! How much memory a tree holds.

use std::sync::Arc;

use super::node::{Node, Trace};
use super::{Text, Value};

/// An allocation's own bookkeeping, with the counts of an `Arc`.
const BLOCK_BYTES: usize = 32;
const MAP_BYTES: usize = 160;

impl Node {
    /// An estimate in bytes. Shared maps and texts count in full, and a history counts if no other node has it.
    pub fn footprint(&self) -> usize {
        let below = match &self.value {
            Value::Text(text) => text_bytes(text),
            Value::List(items) => 2 * BLOCK_BYTES + items.iter().map(Self::footprint).sum::<usize>(),
            Value::Map(map) => {
                let entry = |(key, node): (&Text, &Self)| size_of::<Text>() + text_bytes(key) + node.footprint();
                MAP_BYTES + map.iter().map(entry).sum::<usize>()
            }
            _ => 0,
        };
        let own_trace = self.trace.as_ref().filter(|trace| Arc::strong_count(trace) == 1);
        size_of::<Self>() + below + own_trace.map_or(0, |_| self.history_bytes())
    }

    fn history_bytes(&self) -> usize {
        let removed = self.removed().iter().map(|(_, null)| null);
        let older: usize = self.overrode().iter().chain(removed).map(Self::footprint).sum();
        // An input's own children belong to the tree that it is from.
        let inputs = self.vias().len() + self.conditions().len();
        BLOCK_BYTES + size_of::<Trace>() + older + inputs * (3 * BLOCK_BYTES + size_of::<Self>())
    }
}

fn text_bytes(text: &Text) -> usize {
    if text.is_heap_allocated() { BLOCK_BYTES + text.len() } else { 0 }
}

impl Value {
    /// The bytes that an edit of this map or list will copy, since another tree shares it.
    pub fn bytes_to_unshare(&self) -> usize {
        match self {
            Self::List(items) if Arc::strong_count(items) > 1 => 2 * BLOCK_BYTES + items.len() * size_of::<Node>(),
            Self::Map(map) if map.is_shared() => MAP_BYTES + map.len() * size_of::<(Text, Node)>(),
            _ => 0,
        }
    }
}
