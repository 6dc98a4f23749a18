//! A [`Version`], and a [`Range`] of them, as Helm, helmfile and Flux read them. They share Masterminds/semver, which
//! is looser than the standard and than Cargo.

mod range;

use std::cmp::Ordering;
use std::fmt;

use semver::{BuildMetadata, Prerelease};

pub(crate) use range::Range;

const LONGEST_VERSION: usize = 256;

/// `1.2.3-rc.1`, also `v1.2` and `2024.01`. Neither spelling nor build metadata takes part in a comparison.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub parts: semver::Version,
    pub original: String,
}

impl Version {
    pub fn zero() -> Self {
        Self { parts: semver::Version::new(0, 0, 0), original: String::new() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST_VERSION {
            return None;
        }
        let spelling = Spelling::of(text)?;
        Some(Self { parts: spelling.version(spelling.numbers.len())?, original: text.to_owned() })
    }

    /// Another version, which keeps this one's `v`.
    pub fn with(&self, parts: &semver::Version) -> Option<Self> {
        let prefix = if self.original.starts_with('v') { "v" } else { "" };
        Self::parse(&format!("{prefix}{parts}"))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.parts.cmp_precedence(&other.parts)
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.fmt(out)
    }
}

/// A version or a range's bound, taken apart.
struct Spelling<'a> {
    /// One to three. In a bound they can be wildcards.
    numbers: Vec<&'a str>,
    pre: Prerelease,
    build: BuildMetadata,
}

impl<'a> Spelling<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = split_label(text, '+')?;
        let (text, pre) = split_label(text, '-')?;
        let numbers: Vec<&str> = text.split('.').collect();
        let is_number = |number: &&str| {
            !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit() || b"xX*".contains(&byte))
        };
        if numbers.len() > 3 || !numbers.iter().all(is_number) {
            return None;
        }
        Some(Self { numbers, pre: Prerelease::new(pre).ok()?, build: BuildMetadata::new(build).ok()? })
    }

    /// The version with the first `count` numbers, and zeros for the others.
    fn version(&self, count: usize) -> Option<semver::Version> {
        let number = |index: usize| if index < count { self.numbers[index].parse().ok() } else { Some(0) };
        Some(semver::Version {
            major: number(0)?,
            minor: number(1)?,
            patch: number(2)?,
            pre: self.pre.clone(),
            build: self.build.clone(),
        })
    }
}

/// A label may be absent, but not empty.
fn split_label(text: &str, sign: char) -> Option<(&str, &str)> {
    match text.split_once(sign) {
        Some((_, "")) => None,
        Some(split) => Some(split),
        None => Some((text, "")),
    }
}
