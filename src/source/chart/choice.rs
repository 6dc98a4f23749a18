use crate::report::{Error, Result, excerpt};
use crate::version::{Range, Version};

/// Chooses among versions as Helm does: the one that is spelled as asked, or else the highest in the range.
pub(super) struct Choice<T> {
    wanted: String,
    range: Range,
    best: Option<((bool, Version), T)>,
}

impl<T> Choice<T> {
    /// Without a version, it takes the highest that is not a prerelease.
    pub fn new(wanted: Option<&str>) -> Result<Self> {
        let wanted = wanted.unwrap_or("*").to_owned();
        let malformed = || Error::invalid_request("`version` must be a version or a range, such as 1.2.3 or ^1.2");
        Ok(Self { range: Range::parse(&wanted).ok_or_else(malformed)?, wanted, best: None })
    }

    pub fn offer(&mut self, spelled: &str, item: T) {
        let Some(version) = Version::parse(spelled).filter(|version| self.range.contains(version)) else { return };
        let merit = (spelled == self.wanted, version);
        if self.best.as_ref().is_none_or(|(best, _)| merit > *best) {
            self.best = Some((merit, item));
        }
    }

    pub fn finish(self) -> Result<T> {
        let none = || {
            let wanted = excerpt(&self.wanted);
            Error::not_found(format!("no version of the chart matches `{wanted}`; to take prereleases too, add -0"))
        };
        self.best.map(|(_, item)| item).ok_or_else(none)
    }
}
