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
