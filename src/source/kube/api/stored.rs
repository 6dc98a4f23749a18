//! A release as Helm stores it: JSON, compressed with gzip, in base64.

use std::io::Read;

use bytes::Bytes;
use data_encoding::BASE64;
use flate2::bufread::MultiGzDecoder;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::budget::Budget;
use crate::json::{self, Output};
use crate::report::{Error, Result};
use crate::source::kube::release::Part;
use crate::value::{Node, Value};
use crate::yaml;

/// How much is inflated between two charges to the budget.
const STEP_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Release<'a> {
    #[serde(borrow)]
    config: Option<&'a RawValue>,
    #[serde(borrow)]
    chart: Chart<'a>,
}

#[derive(Deserialize)]
struct Chart<'a> {
    #[serde(borrow)]
    values: Option<&'a RawValue>,
}

/// One part of a release, as a values file.
pub(super) fn values(packed: &[u8], part: Part, budget: &Budget) -> Result<Bytes> {
    // The release as a whole is no source, and the tree is counted when the file is read.
    let scratch = budget.detached();
    scratch.charge_memory(packed.len())?;
    let json = inflate(&BASE64.decode(packed).map_err(|_| damaged())?, &scratch)?;
    let release: Release<'_> = serde_json::from_slice(&json).map_err(|_| damaged())?;
    let text = match part {
        Part::Values => release.config,
        Part::ChartDefaults => release.chart.values,
    };
    let document = json::read(text.map_or("{}", RawValue::get), &scratch)?;
    let mut output = Output::new(budget);
    yaml::write(&as_helm_reads(&document.root).value, &mut output)?;
    output.finish()
}

fn inflate(compressed: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let mut decoder = MultiGzDecoder::new(compressed);
    let mut json = Vec::new();
    loop {
        budget.take_turn()?;
        // A growing vector may take twice what it holds.
        budget.charge_memory(2 * STEP_BYTES)?;
        if decoder.by_ref().take(STEP_BYTES as u64).read_to_end(&mut json).map_err(|_| damaged())? == 0 {
            return Ok(json);
        }
    }
}

/// Helm stores a `--set` integer exactly, but reads every number back as a float, which it prints with the fewest digits.
fn as_helm_reads(node: &Node) -> Node {
    let rounded = |float: f64| {
        let digits = float.to_string();
        digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::unsigned)).unwrap_or(Value::Float(float))
    };
    Node::from(match &node.value {
        Value::Int(number) => rounded(*number as f64),
        Value::Uint(number) => rounded(*number as f64),
        other => other.map_children(as_helm_reads),
    })
}

fn damaged() -> Error {
    Error::invalid_source("this revision's Secret does not hold a release as Helm 3 and 4 store one")
}
