//! Versions and constraints in the dialect of Masterminds/semver, which is looser than the standard.

use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use semver::{BuildMetadata, Prerelease};

const LONGEST_VERSION: usize = 256;
const LONGEST_CONSTRAINT: usize = 512;
const MOST_ALTERNATIVES: usize = 32;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Version {
    pub parts: semver::Version,
    pub original: String,
}

impl Version {
    pub fn zero() -> Self {
        Self { parts: semver::Version::new(0, 0, 0), original: String::new() }
    }

    /// Takes a leading `v`, leading zeros, and fewer than three numbers.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST_VERSION || text.ends_with('+') {
            return None;
        }
        let bare = text.strip_prefix('v').unwrap_or(text);
        let (bare, build) = bare.split_once('+').unwrap_or((bare, ""));
        let (numbers, pre) = match bare.split_once('-') {
            Some((_, "")) => return None,
            split => split.unwrap_or((bare, "")),
        };
        let mut numbers = numbers.splitn(3, '.');
        let mut next = || numbers.next().map_or(Some(0), |number| number.parse().ok());
        let (pre, build) = (Prerelease::new(pre).ok()?, BuildMetadata::new(build).ok()?);
        let parts = semver::Version { major: next()?, minor: next()?, patch: next()?, pre, build };
        Some(Self { parts, original: text.to_owned() })
    }

    /// Another version, which keeps this one's `v`.
    pub fn with(&self, parts: &semver::Version) -> Option<Self> {
        Self::parse(&format!("{}{parts}", if self.original.starts_with('v') { "v" } else { "" }))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.parts.cmp_precedence(&other.parts)
    }

    /// Gives nothing if the constraint is malformed.
    pub fn satisfies(&self, constraint: &str) -> Option<bool> {
        if constraint.len() > LONGEST_CONSTRAINT || constraint.split("||").count() > MOST_ALTERNATIVES {
            return None;
        }
        let mut is_met = false;
        for alternative in GRAMMAR.span.replace_all(constraint, ">= $1, <= $2 ").split("||") {
            let found = GRAMMAR.bound.captures_iter(Some(alternative).filter(|text| GRAMMAR.bounds.is_match(text))?);
            let bounds: Vec<Bound<'_>> = found.map(|found| Bound::new(found.extract().1)).collect::<Option<_>>()?;
            let is_eligible = self.parts.pre.is_empty() || bounds.iter().any(|bound| !bound.version.pre.is_empty());
            is_met |= is_eligible && bounds.iter().all(|bound| bound.admits(&self.parts));
        }
        Some(is_met)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.fmt(out)
    }
}

struct Grammar {
    /// `1.2 - 1.4`.
    span: Regex,
    bound: Regex,
    bounds: Regex,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let (space, labels) = (r"[ \t\n\f\r]", r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*");
    let version = format!(r"v?[0-9xX*]+(?:\.[0-9xX*]+){{0,2}}(?:-{labels})?(?:\+{labels})?");
    let bound = format!(r"(!=|>=|=>|<=|=<|~>|[=><~^]|){space}*({version})");
    let compile = |pattern: &str| Regex::new(pattern).expect("the pattern is valid");
    Grammar {
        span: compile(&format!("{space}*({version}){space}+-{space}+({version}){space}*")),
        bounds: compile(&format!("^{space}*{bound}{space}*(?:(?:{space}|,){space}*{bound}{space}*)*$")),
        bound: compile(&bound),
    }
});

struct Bound<'a> {
    operator: &'a str,
    /// With zeros for the numbers that are left open.
    version: semver::Version,
    /// How many of the three numbers come before a wildcard or the end.
    given: usize,
}

impl<'a> Bound<'a> {
    fn new([operator, text]: [&'a str; 2]) -> Option<Self> {
        let (numbers, labels) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let numbers = numbers.trim_start_matches('v').split('.');
        let given: Vec<&str> = numbers.take_while(|number| !matches!(*number, "x" | "X" | "*")).collect();
        let numbers = if given.is_empty() { "0".to_owned() } else { given.join(".") };
        Some(Self { operator, version: Version::parse(&(numbers + labels))?.parts, given: given.len() })
    }

    fn admits(&self, version: &semver::Version) -> bool {
        let numbers = |version: &semver::Version| [version.major, version.minor, version.patch];
        let (bound, order) = (numbers(&self.version), version.cmp_precedence(&self.version));
        let order_of_first = |count: usize| numbers(version)[..count].cmp(&bound[..count]);
        let shares_first = |count: usize| order_of_first(count).is_eq();
        match (self.operator, self.given) {
            ("" | "=", 3) => order.is_eq(),
            ("" | "=" | "~" | "~>", 0 | 3) if bound == [0; 3] => order.is_ge(),
            ("" | "=" | "~" | "~>", given) => order.is_ge() && shares_first(given.min(2)),
            ("!=", 1) => !shares_first(1),
            ("!=", 2) => !shares_first(2) || version.pre != self.version.pre,
            ("!=", _) => order.is_ne(),
            (">", given @ (1 | 2)) => order_of_first(given).is_gt(),
            (">", _) => order.is_gt(),
            ("<", _) => order.is_lt(),
            (">=" | "=>", _) => order.is_ge(),
            ("<=" | "=<", 3) => order.is_le(),
            ("<=" | "=<", given) => order_of_first(if given == 1 { 1 } else { 2 }).is_le(),
            // A caret fixes the numbers up to the first that is not zero.
            (_, given) => {
                let fixed = bound.iter().position(|number| *number > 0).map_or(3, |position| position + 1);
                order.is_ge() && shares_first(if given == 0 { 3 } else { fixed.min(given) })
            }
        }
    }
}
