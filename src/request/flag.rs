//! How a command spells a field.

/// The part of `--help` that lists a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Sides,
    Values,
    Project,
    Chart,
    Rendering,
    Templates,
    Manifest,
    Secrets,
    Warnings,
}

impl Subject {
    pub const fn heading(self) -> &'static str {
        match self {
            Self::Sides => "Sides",
            Self::Values => "Values",
            Self::Project => "Projects",
            Self::Chart => "Charts and schemas",
            Self::Rendering => "Rendering",
            Self::Templates => "Templates",
            Self::Manifest => "Manifest",
            Self::Secrets => "Secrets",
            Self::Warnings => "Warnings",
        }
    }
}

/// A field's flag. Unless it says otherwise, its name is the field's in kebab case, and its help is the field's doc.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flag {
    pub subject: Subject,
    pub value_name: &'static str,
    pub long: Option<&'static str>,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    pub help: Option<&'static str>,
    /// The commands that have it. Empty means all.
    pub commands: &'static [&'static str],
    pub is_positional: bool,
    pub splits_at_commas: bool,
    pub takes_hyphens: bool,
}

impl Flag {
    /// A flag that takes a value, which the help calls `value_name`.
    pub const fn new(subject: Subject, value_name: &'static str) -> Self {
        Self {
            subject,
            value_name,
            long: None,
            short: None,
            alias: None,
            help: None,
            commands: &[],
            is_positional: false,
            splits_at_commas: false,
            takes_hyphens: false,
        }
    }

    /// The flag of a `bool`.
    pub const fn switch(subject: Subject) -> Self {
        Self::new(subject, "")
    }

    pub const fn long(self, long: &'static str) -> Self {
        Self { long: Some(long), ..self }
    }

    pub const fn short(self, short: char) -> Self {
        Self { short: Some(short), ..self }
    }

    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub const fn only(self, commands: &'static [&'static str]) -> Self {
        Self { commands, ..self }
    }

    pub const fn positional(self) -> Self {
        Self { is_positional: true, ..self }
    }

    /// One value may hold several, as a CSV record.
    pub const fn commas(self) -> Self {
        Self { splits_at_commas: true, ..self }
    }

    /// The value may start with a hyphen.
    pub const fn hyphens(self) -> Self {
        Self { takes_hyphens: true, ..self }
    }
}
