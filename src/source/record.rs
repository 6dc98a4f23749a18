//! Everything that one request has read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;

use crate::folder;

#[derive(Clone)]
pub(crate) struct Reading {
    pub label: String,
    pub bytes: Bytes,
    pub revision: Option<String>,
}

#[derive(Default)]
pub(super) struct Record(Mutex<Readings>);

#[derive(Default)]
struct Readings {
    layers: Vec<Reading>,
    others: BTreeMap<String, Reading>,
}

impl Record {
    /// Notes a file that the request names, or that holds a chart's defaults.
    pub fn add_layer(&self, reading: Reading) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).layers.push(reading);
    }

    /// Notes a file that something else led to, such as a helmfile's base or a template's helper.
    pub fn add_other(&self, reading: Reading) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).others.insert(reading.label.clone(), reading);
    }

    /// The layers in order, and then the other files by label, since threads may read those in any order.
    pub fn list(&self) -> Vec<Reading> {
        let readings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let layers: BTreeSet<String> = readings.layers.iter().map(|layer| folder::clean(&layer.label)).collect();
        let others = readings.others.values().filter(|other| !layers.contains(&folder::clean(&other.label)));
        readings.layers.iter().chain(others).cloned().collect()
    }
}
