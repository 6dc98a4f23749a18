//! A flag as it stands on the command line.

/// One use of a flag.
#[derive(Clone)]
pub(super) struct FlagUse {
    /// The `--from` or `--to` that it follows.
    pub side: Option<&'static str>,
    /// The field's name.
    pub name: &'static str,
    pub text: String,
}

impl FlagUse {
    pub fn new(name: &'static str, text: impl Into<String>) -> Self {
        Self { side: None, name, text: text.into() }
    }
}

/// The values of one flag, in order.
pub(super) fn texts<'a>(uses: &'a [FlagUse], name: &'a str) -> impl Iterator<Item = &'a str> {
    uses.iter().filter(move |flag| flag.name == name).map(|flag| flag.text.as_str())
}

/// Helm reads `-f` as one CSV record. A JSON object stays whole.
pub(super) fn split_at_commas(joined: &str) -> Result<Vec<String>, &'static str> {
    if joined.is_empty() {
        return Ok(Vec::new());
    }
    if joined.starts_with('{') {
        return Ok(vec![joined.to_owned()]);
    }
    if !joined.contains('"') {
        return Ok(joined.split(',').map(String::from).collect());
    }
    let mut records = csv::ReaderBuilder::new().has_headers(false).from_reader(joined.as_bytes()).into_records();
    match (records.next(), records.next()) {
        (Some(Ok(record)), None) => Ok(record.iter().map(String::from).collect()),
        _ => Err("-f takes locations joined by commas, on one line"),
    }
}
