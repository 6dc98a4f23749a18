//! Ranges, such as `^1.2` and `>=1.0.0-0, <2 || 3.x`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::{Spelling, Version};

const LONGEST_RANGE: usize = 512;
const MOST_ALTERNATIVES: usize = 32;
/// What Go's `\s` matches.
const SPACES: [char; 5] = [' ', '\t', '\n', '\x0c', '\r'];

#[derive(Clone, Debug)]
pub(crate) struct Range {
    /// They are joined by `||`. Each is a list of comparisons that must all hold.
    alternatives: Vec<Vec<Comparison>>,
    length: usize,
}

#[derive(Clone, Debug)]
struct Comparison {
    operator: Operator,
    /// With zeros for the numbers that are left open.
    bound: semver::Version,
    /// How many of the bound's numbers were written: 2 for `1.4` and `1.4.x`.
    given: usize,
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Is,
    IsNot,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::IsNot),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
    ("=", Operator::Is),
];

/// `1.2 - 1.4`.
static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let space = r"[ \t\n\f\r]";
    let labels = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*";
    let bound = format!(r"v?[0-9xX*]+(?:\.[0-9xX*]+){{0,2}}(?:-{labels})?(?:\+{labels})?");
    Regex::new(&format!("{space}*({bound}){space}+-{space}+({bound}){space}*")).expect("the pattern is valid")
});

impl Range {
    pub fn parse(text: &str) -> Option<Self> {
        // Few ranges have a span, and compiling the pattern would show in a command's time.
        let has_span = text.split(SPACES).any(|word| word == "-");
        let plain = if has_span { SPAN.replace_all(text, ">= $1, <= $2 ") } else { Cow::Borrowed(text) };
        let alternatives = plain.split("||").map(comparisons).collect::<Option<_>>()?;
        Some(Self { alternatives, length: text.len() })
    }

    /// Helm 4 and helmfile take such a range for a malformed one. Helm 3 has no limit.
    pub fn is_oversized(&self) -> bool {
        self.length > LONGEST_RANGE || self.alternatives.len() > MOST_ALTERNATIVES
    }

    /// A prerelease matches only an alternative that itself names a prerelease.
    pub fn contains(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|all| {
            let is_eligible = version.parts.pre.is_empty() || all.iter().any(|one| !one.bound.pre.is_empty());
            is_eligible && all.iter().all(|one| one.holds(&version.parts))
        })
    }
}

fn comparisons(text: &str) -> Option<Vec<Comparison>> {
    let mut all = Vec::new();
    let mut rest = text.trim_matches(SPACES);
    loop {
        let written = OPERATORS.iter().find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?)));
        let (operator, after) = written.unwrap_or((Operator::Is, rest));
        let after = after.trim_start_matches(SPACES);
        let end = after.find(|letter| letter == ',' || SPACES.contains(&letter));
        let (bound, after) = after.split_at(end.unwrap_or(after.len()));
        all.push(Comparison::new(operator, bound)?);
        if after.is_empty() {
            return Some(all);
        }
        rest = after.trim_start_matches(SPACES);
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start_matches(SPACES);
    }
}

impl Comparison {
    fn new(operator: Operator, bound: &str) -> Option<Self> {
        let spelling = Spelling::of(bound)?;
        let given = spelling.numbers.iter().take_while(|number| !matches!(**number, "x" | "X" | "*")).count();
        Some(Self { operator, bound: spelling.version(given)?, given })
    }

    fn holds(&self, version: &semver::Version) -> bool {
        let numbers = |version: &semver::Version| [version.major, version.minor, version.patch];
        let bound = numbers(&self.bound);
        let order = version.cmp_precedence(&self.bound);
        let leading = |count: usize| numbers(version)[..count].cmp(&bound[..count]);
        let within = |count: usize| order.is_ge() && leading(count).is_eq();
        match (self.operator, self.given) {
            (Operator::Is, 3) => order.is_eq(),
            (Operator::Tilde, 3) if bound == [0; 3] => order.is_ge(),
            (Operator::Is | Operator::Tilde, given) => within(given.min(2)),
            // A caret fixes the numbers up to the first that is not zero.
            (Operator::Caret, given @ 1..) => {
                let first_nonzero = bound.iter().position(|number| *number > 0);
                within(first_nonzero.map_or(given, |index| index + 1))
            }
            (Operator::Caret, _) => within(3),
            (Operator::IsNot, 1) => leading(1).is_ne(),
            (Operator::IsNot, 2) => leading(2).is_ne() || version.pre != self.bound.pre,
            (Operator::IsNot, _) => order.is_ne(),
            (Operator::Above, given @ (1 | 2)) => leading(given).is_gt(),
            (Operator::Above, _) => order.is_gt(),
            (Operator::AtMost, 0) => leading(2).is_le(),
            (Operator::AtMost, given @ (1 | 2)) => leading(given).is_le(),
            (Operator::AtMost, _) => order.is_le(),
            (Operator::AtLeast, _) => order.is_ge(),
            (Operator::Below, _) => order.is_lt(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_the_versions_that_helm_gives_them() {
        for (range, inside, outside) in [
            ("1.2.3", "v1.2.3+build", "1.2.4"),
            ("1.2", "1.2.9", "1.3.0"),
            ("0.12.*", "0.12.7", "0.13.0"),
            ("*", "0.0.1", "1.0.0-rc.1"),
            ("~1.2.3", "1.2.9", "1.3.0"),
            ("^1.2", "1.9.0", "2.0.0"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("> 1.2", "1.3.0", "1.2.9"),
            ("<=1.x", "1.9.9", "2.0.0"),
            (">=1.0.0-0, <2", "1.5.0-rc.1", "2.0.0"),
            ("1.0 - 1.4 || 3.x", "1.4.7", "2.0.0"),
            (">=1 !=1.4", "1.5", "1.4.2"),
            ("1\t-\t2", "2.9.0", "3.0.0"),
            (">=1\n<2", "1.1.0", "2.0.0"),
        ] {
            let holds = |version| Range::parse(range).unwrap().contains(&Version::parse(version).unwrap());
            assert!(holds(inside) && !holds(outside), "{range}");
        }
    }

    #[test]
    fn malformed_text_is_neither_a_version_nor_a_range() {
        for text in ["", "latest", "1.2.3.4", "1..2", "1.2.3-", "1.2.3+", ">=", "1.0,", "1 ||", ">1 2 - 3"] {
            assert!(Version::parse(text).is_none() && Range::parse(text).is_none(), "{text}");
        }
    }
}
