//! Passes a block's test on to all that the block could have changed.

use super::{Frame, Variable};
use crate::report::Result;
use crate::template::data::{Dict, Traced, Value};
use crate::template::syntax::{Change, Effects};
use crate::template::trace::Lineage;

impl Frame<'_> {
    /// `decided` is the lineage of the block's tests. The variables that it has declared are gone by now.
    /// There is no `dot` where that has moved to something that is not known.
    pub(super) fn apply_effects(&mut self, effects: &Effects, decided: Lineage, dot: Option<&Traced>) -> Result<()> {
        let run = self.run;
        run.scan((effects.assigned.len() + effects.changed.len()) * self.variables.len() * 8)?;
        for name in &effects.assigned {
            if let Some(Variable { item, .. }) = self.variables.iter_mut().rfind(|variable| variable.name == *name) {
                item.trace.lineage = run.join(item.trace.lineage, decided);
            }
        }
        for change in &effects.changed {
            if let Some(dict) = self.target_of(change, dot)? {
                dict.add_decider(run, change.key.as_ref(), decided)?;
            }
        }
        for inner in &effects.inner {
            run.descend(|| self.apply_effects(&inner.effects, decided, dot.filter(|_| !inner.has_moved_dot)))?;
        }
        Ok(())
    }

    fn target_of(&self, change: &Change, dot: Option<&Traced>) -> Result<Option<Dict>> {
        let start = match &change.variable {
            Some(name) => self.variables.iter().rfind(|variable| variable.name == *name).map(|variable| &variable.item),
            None => dot,
        };
        let mut current = start.map(|item| item.value.clone());
        for field in &change.fields {
            let Some(Value::Dict(dict)) = current else { return Ok(None) };
            current = dict.get(self.run, field.as_bytes())?.map(|item| item.value);
        }
        Ok(if let Some(Value::Dict(dict)) = current { Some(dict) } else { None })
    }
}
