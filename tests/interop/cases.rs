//! The recorded cases, put to the installed tools again. A sample runs by default. `CASES=all` runs them all, and
//! `CASES=PREFIX` those whose id starts so. A case that differs, or has no answer yet, is printed with the tool's.

use serde_json::Value;

use crate::recorder::record;
use crate::support::cases::{by_file, same};

/// From each file, this many cases with values and as many refused ones.
const SAMPLE: usize = 4;
/// It is written by rule, for where valuesd departs from the tools.
const NOT_RECORDED: &str = "differences.jsonl";

fn chosen(cases: Vec<Value>) -> Vec<Value> {
    match std::env::var("CASES").as_deref() {
        Ok("all") => cases,
        Ok(prefix) => cases.into_iter().filter(|case| case["id"].as_str().unwrap().starts_with(prefix)).collect(),
        Err(_) => {
            let (refused, answered): (Vec<_>, Vec<_>) = cases.into_iter().partition(|case| case["refused"] == true);
            [answered, refused].into_iter().flat_map(spread).collect()
        }
    }
}

fn spread(cases: Vec<Value>) -> impl Iterator<Item = Value> {
    let step = cases.len().div_ceil(SAMPLE).max(1);
    cases.into_iter().step_by(step)
}

/// The tool's answer, if it is not the recorded one.
fn difference(case: &Value) -> Option<String> {
    match record(case["path"].as_str().unwrap(), &case["request"]) {
        Ok(values) if case.get("values").is_some_and(|recorded| same(&values, recorded, false)) => None,
        Ok(text) if case.get("text") == Some(&text) => None,
        Ok(answer) => Some(format!("\"{}\": {answer}", if answer.is_string() { "text" } else { "values" })),
        Err(_) if case["refused"] == true => None,
        Err(message) => Some(format!("\"refused\": true, since {:.300}", message.trim())),
    }
}

#[test]
fn the_tools_still_give_the_recorded_answers() {
    let recorded = by_file().into_iter().filter(|(file, _)| file != NOT_RECORDED);
    let cases: Vec<Value> = recorded.flat_map(|(_, cases)| chosen(cases)).collect();
    assert!(!cases.is_empty(), "CASES fits no id");
    let faults: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case["id"], difference(case)?))).collect();
    assert!(faults.is_empty(), "{} of {} cases differ:\n{}", faults.len(), cases.len(), faults.join("\n"));
    println!("{} cases agree", cases.len());
}
