//! Versions and ranges as Helm reads them, which is more loosely than SemVer and Cargo do.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;
use semver::Prerelease;

/// `1.2.3-rc.1`, also `v1.2` and `2024.01`. Build metadata takes no part in the order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version {
    numbers: [u64; 3],
    prerelease: Prerelease,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (version, _) = Self::parse_partial(text, &[])?;
        Some(version)
    }

    /// Also gives how many numbers stand before the first wildcard or the end.
    fn parse_partial(text: &str, wildcards: &[&str]) -> Option<(Self, usize)> {
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        semver::BuildMetadata::new(build).ok().filter(|build| !build.is_empty())?;
        let (core, prerelease) = match text.split_once('-') {
            Some((core, label)) => (core, Prerelease::new(label).ok().filter(|label| !label.is_empty())?),
            None => (text, Prerelease::EMPTY),
        };
        let (mut numbers, mut given) = ([0; 3], 0);
        for (index, part) in core.strip_prefix('v').unwrap_or(core).split('.').enumerate() {
            let slot = numbers.get_mut(index)?;
            if !wildcards.contains(&part) {
                let number = part.parse().ok()?;
                if given == index {
                    (*slot, given) = (number, index + 1);
                }
            }
        }
        Some((Self { numbers, prerelease }, given))
    }
}

/// Alternatives joined by `||`, each a list of comparisons that must all hold.
#[derive(Clone, Debug)]
pub(crate) struct Range(Vec<Vec<Comparison>>);

#[derive(Clone, Debug)]
struct Comparison {
    operator: Operator,
    bound: Version,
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

static HYPHEN_RANGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9A-Za-z.*+-]+) +- +").expect("the pattern is a valid constant"));

impl Range {
    pub fn parse(text: &str) -> Option<Self> {
        let text = if text.contains(" - ") { HYPHEN_RANGE.replace_all(text, " >=$1 <=") } else { text.into() };
        text.split("||").map(comparisons).collect::<Option<_>>().map(Self)
    }

    /// A prerelease matches only an alternative that itself names a prerelease.
    pub fn contains(&self, version: &Version) -> bool {
        self.0.iter().any(|all| {
            (version.prerelease.is_empty() || all.iter().any(|one| !one.bound.prerelease.is_empty()))
                && all.iter().all(|one| one.holds(version))
        })
    }
}

fn comparisons(text: &str) -> Option<Vec<Comparison>> {
    let (mut all, mut rest) = (Vec::new(), text.trim());
    loop {
        let written = OPERATORS.iter().find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?)));
        let (operator, after) = written.unwrap_or((Operator::Is, rest));
        let after = after.trim_start();
        let (bound, after) = after.split_at(after.find([' ', ',']).unwrap_or(after.len()));
        let (bound, given) = Version::parse_partial(bound, &["x", "X", "*"])?;
        all.push(Comparison { operator, bound, given });
        if after.is_empty() {
            return Some(all);
        }
        rest = after.trim_start();
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
}

impl Comparison {
    fn holds(&self, version: &Version) -> bool {
        let order = version.cmp(&self.bound);
        let leading = |count: usize| version.numbers[..count].cmp(&self.bound.numbers[..count]);
        let within = |count: usize| order.is_ge() && leading(count) == Ordering::Equal;
        match (self.operator, self.given) {
            (Operator::Is, 3) => order.is_eq(),
            (Operator::Tilde, 3) if self.bound.numbers == [0; 3] => order.is_ge(),
            (Operator::Is | Operator::Tilde, given) => within(given.min(2)),
            (Operator::Caret, given @ 1..) => {
                let first_nonzero = self.bound.numbers.iter().position(|number| *number > 0);
                within(first_nonzero.map_or(given, |index| index + 1))
            }
            (Operator::Caret, _) => within(3),
            (Operator::IsNot, 1) => leading(1).is_ne(),
            (Operator::IsNot, 2) => leading(2).is_ne() || version.prerelease != self.bound.prerelease,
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
        ] {
            let holds = |version| Range::parse(range).unwrap().contains(&Version::parse(version).unwrap());
            assert!(holds(inside) && !holds(outside), "{range}");
        }
    }

    #[test]
    fn malformed_text_is_neither_a_version_nor_a_range() {
        for text in ["", "latest", "1.2.3.4", "1..2", "1.2.3-", "1.2.3+", ">=", "1.0,", "1 ||"] {
            assert!(Version::parse(text).is_none() && Range::parse(text).is_none(), "{text}");
        }
    }
}
