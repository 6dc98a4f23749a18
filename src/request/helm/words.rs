//! Splits a Helm command line into its flags and its other words, as Helm's own parser does.
//!
//! Errors name a flag and never its value, which may be a password.

use super::known::{self, Known};
use crate::report::excerpt;

#[derive(Default)]
pub(crate) struct Words {
    /// The subcommand, and then its arguments.
    pub plain: Vec<String>,
    /// By long name, in order. A switch without a value has "true".
    pub flags: Vec<(&'static str, String)>,
}

impl Words {
    pub fn split(words: &[String]) -> Result<Self, String> {
        let mut line = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                line.plain.extend(words.by_ref().cloned());
            } else if let Some(flag) = word.strip_prefix("--") {
                let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
                let known = known::long(name, line.is_upgrade()).ok_or_else(|| unknown(&format!("--{name}")))?;
                line.add(known, value, &mut words)?;
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                line.add_letters(letters, &mut words)?;
            } else {
                line.plain.push(word.clone());
            }
        }
        Ok(line)
    }

    pub fn is_upgrade(&self) -> bool {
        self.command().first().is_some_and(|command| command == "upgrade")
    }

    /// Helm's own subcommand and arguments, also behind the helm-secrets plugin.
    pub fn command(&self) -> &[String] {
        match self.plain.split_first() {
            Some((first, rest)) if first == "secrets" => rest,
            _ => &self.plain,
        }
    }

    /// The last value of a flag, unless that is empty.
    pub fn value(&self, name: &str) -> Option<&str> {
        let (_, value) = self.flags.iter().rfind(|(known, _)| *known == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> Result<bool, String> {
        match self.value(name) {
            Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Ok(true),
            None | Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Ok(false),
            Some(_) => Err(format!("--{name} must be true or false")),
        }
    }

    /// Switches may be run together, and the last letter may have its value attached, as in `-ifprod.yaml`.
    fn add_letters<'a>(&mut self, letters: &str, words: &mut impl Iterator<Item = &'a String>) -> Result<(), String> {
        let mut letters = letters.chars();
        while let Some(letter) = letters.next() {
            let known = known::short(letter).ok_or_else(|| unknown(&format!("-{letter}")))?;
            let rest = letters.as_str();
            match rest.strip_prefix('=') {
                Some(value) => return self.add(known, Some(value), words),
                None if known.takes_value && !rest.is_empty() => return self.add(known, Some(rest), words),
                None => self.add(known, None, words)?,
            }
        }
        Ok(())
    }

    fn add<'a>(
        &mut self,
        known: Known,
        attached: Option<&str>,
        words: &mut impl Iterator<Item = &'a String>,
    ) -> Result<(), String> {
        let value = match attached {
            Some(value) => value,
            None if known.takes_value => words.next().ok_or_else(|| format!("--{} needs a value", known.name))?,
            None => "true",
        };
        self.flags.push((known.name, value.to_owned()));
        Ok(())
    }
}

fn unknown(flag: &str) -> String {
    format!("{} is not a flag of Helm 3.19 or 4.2", excerpt(flag))
}
