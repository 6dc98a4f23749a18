use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result, Violation, Warning, WarningCode};

/// A request's warnings, less those that it asked to drop.
pub(super) struct Warnings<'a> {
    kept: Vec<Warning>,
    ignored: &'a [WarningCode],
    budget: &'a Budget,
}

impl<'a> Warnings<'a> {
    pub fn new(ignored: &'a [WarningCode], budget: &'a Budget) -> Self {
        Self { kept: Vec::new(), ignored, budget }
    }

    /// A warning from a secret source gets words that quote nothing.
    pub fn add(&mut self, warnings: impl IntoIterator<Item = Warning>, label: &str, is_secret: bool) -> Result<()> {
        for mut warning in warnings.into_iter().filter(|warning| !self.ignored.contains(&warning.code)) {
            if is_secret {
                warning.detail = warning.code.summary().to_owned();
            }
            self.budget.charge_memory(2 * (warning.weight() + label.len()))?;
            self.kept.push(warning.in_source(label));
        }
        Ok(())
    }

    pub fn finish(self, strict: bool) -> Result<Vec<Warning>> {
        let violation = |warning: &Warning| Violation {
            code: warning.code.to_string(),
            place: warning.place.clone(),
            detail: warning.code.summary().to_owned(),
        };
        let covered = self.kept.iter().filter(|warning| strict && WarningCode::STRICT.contains(&warning.code));
        let violations: Vec<Violation> = covered.map(violation).collect();
        let Some(first) = violations.first() else { return Ok(self.kept) };
        let detail = format!(
            "the request is strict, and has {} warning(s), the first being {}: {}",
            violations.len(),
            first.code,
            first.detail
        );
        Err(Error::new(ErrorCode::StrictViolation, detail).with_place(first.place.clone()).with_violations(violations))
    }
}
