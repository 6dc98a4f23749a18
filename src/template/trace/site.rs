//! Places in the files that a user can open.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use bytes::Bytes;

use crate::report::{Error, Mark, Place};
use crate::value::{Node, Stamp, Value};

/// Columns are counted only this far into a line, so that one long line with many keys stays cheap.
const WIDEST: usize = 4096;

/// A template, a helper, or a file that one of them read.
pub(in crate::template) struct File {
    label: String,
    text: Bytes,
    first_line: u32,
    line_ends: OnceLock<Vec<usize>>,
}

impl File {
    pub fn new(label: String, text: Bytes, first_line: u32) -> Arc<Self> {
        Arc::new(Self { label, text, first_line, line_ends: OnceLock::new() })
    }

    fn mark(&self, offset: usize) -> Mark {
        let line_ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', &self.text).collect());
        let lines_before = line_ends.partition_point(|end| *end < offset);
        let start = line_ends[..lines_before].last().map_or(0, |end| end + 1);
        let before = self.text.get(start..offset).filter(|before| before.len() <= WIDEST);
        Mark::new(self.first_line as usize + lines_before, before.map_or(0, |before| before.chars().count() + 1))
    }
}

#[derive(Clone)]
pub(in crate::template) enum Site {
    /// Text that stands in the file byte for byte, from this offset on.
    Text(Arc<File>, usize),
    /// The action at this offset.
    Action(Arc<File>, usize),
    /// A value that is itself a template.
    Node(Arc<Node>),
}

impl Site {
    pub fn advanced(&self, bytes: usize) -> Self {
        match self {
            Self::Text(file, offset) => Self::Text(Arc::clone(file), offset + bytes),
            other => other.clone(),
        }
    }

    /// The site of all that the action which stands here writes.
    pub fn into_action(self) -> Self {
        match self {
            Self::Text(file, offset) => Self::Action(file, offset),
            other => other,
        }
    }

    /// Gives an error this site's source, unless it names one. It has a line only if a value is the site.
    pub fn claim(&self, error: Error) -> Error {
        match self {
            _ if error.place().source.is_some() => error,
            Self::Text(file, _) | Self::Action(file, _) => error.in_source(&file.label),
            Self::Node(node) => error.with_place(node.place()),
        }
    }

    pub fn place(&self) -> Place {
        match self {
            Self::Text(file, offset) | Self::Action(file, offset) => {
                let mut place = Place { source: Some(file.label.clone()), ..Place::default() };
                place.set_mark(file.mark(*offset));
                place
            }
            Self::Node(node) => node.place(),
        }
    }
}

/// Makes stamped nodes, with one writer for each file.
#[derive(Default)]
pub(in crate::template) struct Stamps(HashMap<String, Stamp>);

impl Stamps {
    pub fn node(&mut self, site: &Site, value: Value) -> Node {
        match site {
            Site::Text(file, offset) | Site::Action(file, offset) => {
                if !self.0.contains_key(&file.label) {
                    self.0.insert(file.label.clone(), Stamp::new(&file.label));
                }
                Node::from(value).with_writer(&self.0[&file.label], file.mark(*offset))
            }
            Site::Node(node) => node.sibling(value),
        }
    }
}
