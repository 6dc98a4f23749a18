//! The recorded cases: one request a line, with the real tool's `values` or `text`, or `refused` and valuesd's `code`.

use std::collections::BTreeMap;

use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

/// Every file with its number of cases, so that none can vanish unnoticed.
const COUNTS: &[(&str, usize)] = &[
    ("chart-more.jsonl", 306),
    ("chart.jsonl", 120),
    ("differences.jsonl", 10),
    ("dotenv.jsonl", 72),
    ("envfile-more.jsonl", 20),
    ("envfile.jsonl", 49),
    ("helm-set.jsonl", 171),
    ("helm-values.jsonl", 303),
    ("helmfile-templates.jsonl", 180),
    ("helmfile-values.jsonl", 299),
    ("render.jsonl", 290),
    ("reports-more.jsonl", 15),
    ("reports.jsonl", 48),
    ("template-edges.jsonl", 215),
    ("template-functions.jsonl", 288),
    ("template-language.jsonl", 116),
];

/// The cases, by the name of their file.
pub fn by_file() -> BTreeMap<String, Vec<Value>> {
    let mut files = BTreeMap::new();
    for file in std::fs::read_dir(FOLDER).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        files.insert(file.file_name().into_string().unwrap(), cases);
    }
    let found: BTreeMap<&str, usize> = files.iter().map(|(name, cases)| (name.as_str(), cases.len())).collect();
    assert_eq!(found, COUNTS.iter().copied().collect(), "tests/cases differs from COUNTS in tests/support/cases.rs");
    files
}

pub fn all() -> Vec<Value> {
    by_file().into_values().flatten().collect()
}

/// Helm rounds numbers to doubles, so they are compared as doubles unless the case is exact.
pub fn same(got: &Value, want: &Value, exact: bool) -> bool {
    match (got, want) {
        (Value::Object(got), Value::Object(want)) => {
            got.keys().eq(want.keys()) && got.values().zip(want.values()).all(|(got, want)| same(got, want, exact))
        }
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| same(got, want, exact))
        }
        (Value::Number(got), Value::Number(want)) if !exact => got.as_f64() == want.as_f64(),
        _ => got == want,
    }
}
