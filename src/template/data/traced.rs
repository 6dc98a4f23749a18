//! A value with its trace.

use super::Value;
use crate::template::run::Run;
use crate::template::trace::{Lineage, Provenance, Taint, Trace};

#[derive(Clone, Default)]
pub(in crate::template) struct Traced<T = Value> {
    pub value: T,
    pub trace: Trace,
}

impl From<Value> for Traced {
    fn from(value: Value) -> Self {
        Self { value, trace: Trace::default() }
    }
}

impl<T> Traced<T> {
    pub fn inheriting(mut self, run: &Run<'_>, lineage: Lineage) -> Self {
        self.trace.lineage = run.join(self.trace.lineage, lineage);
        self
    }
}

impl Traced {
    /// The lineage of its type, its length or its keys. Here a list or a map of the values counts as one node, while
    /// its own lineage is empty, since each item has one.
    pub fn shape_lineage(&self, run: &Run<'_>) -> Lineage {
        let mut whole = run.full_lineage(&self.trace);
        if let Provenance::Copied(_, values) = self.trace.provenance {
            whole = run.join(whole, Lineage { values, ..Lineage::NONE });
        }
        if let Value::Dict(dict) = &self.value { run.join(whole, dict.keys_lineage(run)) } else { whole }
    }

    /// The lineage of its being true or false. That a secret is there at all is no secret.
    pub fn truth_lineage(&self, run: &Run<'_>) -> Lineage {
        let lineage = self.shape_lineage(run);
        match (&self.value, &self.trace.provenance) {
            (Value::Bool(_) | Value::Int(..) | Value::Uint(_) | Value::Float(_), _) => lineage,
            (_, Provenance::Copied(..)) => lineage.without_taint(),
            // Nor does random text come out empty on some runs.
            _ => Lineage { taint: Taint { varies: false, ..lineage.taint }, ..lineage },
        }
    }
}
