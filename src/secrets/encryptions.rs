//! The parts of a file of manifests that sops has encrypted at one time.
//!
//! Flux decrypts each object by itself, so a file may join the outputs of several runs of sops, and plain objects too.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::report::Result;
use crate::sops::Opened;
use crate::work::Once;

/// The documents that have the same MAC.
pub(super) struct Encryption {
    /// Their lines, counted from 0.
    documents: Vec<Range<usize>>,
    pub opened: Once<Result<Option<Arc<Opened>>>>,
}

impl Encryption {
    pub fn all_in(text: &str) -> Vec<Self> {
        let lines: Vec<&str> = text.split('\n').collect();
        let is_separator = |line: &str| {
            line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
        };
        let starts = (1..lines.len()).filter(|index| is_separator(lines[*index]));
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([lines.len()]).collect();
        let mut by_mac: BTreeMap<&str, Vec<Range<usize>>> = BTreeMap::new();
        for document in bounds.windows(2).map(|pair| pair[0]..pair[1]) {
            if let Some(mac) = mac_line(&lines[document.clone()]) {
                by_mac.entry(mac).or_default().push(document);
            }
        }
        by_mac.into_values().map(|documents| Self { documents, opened: Once::default() }).collect()
    }

    /// `line` is counted from 1.
    pub fn has_line(&self, line: u32) -> bool {
        (line as usize).checked_sub(1).is_some_and(|index| self.has_index(index))
    }

    /// The file's text with the other documents blank, so that each line keeps its number.
    pub fn cut_from(&self, text: &str) -> String {
        let lines = text.split('\n').enumerate().map(|(index, line)| if self.has_index(index) { line } else { "" });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn has_index(&self, index: usize) -> bool {
        let position = self.documents.partition_point(|document| document.end <= index);
        self.documents.get(position).is_some_and(|document| document.contains(&index))
    }
}

/// That of the document's own metadata, which stands at its top level, and not of a file that it holds.
fn mac_line<'t>(document: &[&'t str]) -> Option<&'t str> {
    let opens_metadata =
        |line: &&str| line.starts_with("sops:") || line.contains("sops_mac=") || line.contains("\"sops\":");
    let metadata = &document[document.iter().position(opens_metadata)?..];
    let is_mac =
        |line: &&str| ["mac:", "\"mac\"", "sops_mac="].iter().any(|key| line.contains(key)) && line.contains("ENC[");
    metadata.iter().copied().find(is_mac).map(str::trim)
}
