//! Sprig's `merge` and `mergeOverwrite`, which change their first argument.

use super::Table;
use super::signature::Rest;
use crate::report::Result;
use crate::template::data::{Dict, Element, Value};
use crate::template::failed;
use crate::template::run::Run;
use crate::template::trace::Lineage;

pub(super) fn register(table: &mut Table) {
    table.add("merge mustMerge", |run: &Run<'_>, target: Dict, sources: Rest<Dict>| {
        merge_all(run, target, sources, false)
    });
    table.add("mergeOverwrite mustMergeOverwrite", |run: &Run<'_>, target: Dict, sources: Rest<Dict>| {
        merge_all(run, target, sources, true)
    });
}

fn merge_all(run: &Run<'_>, mut target: Dict, Rest(sources): Rest<Dict>, overwrites: bool) -> Result<Dict> {
    if target.is_nil() && !sources.iter().all(Dict::is_nil) {
        target = Dict::new::<Value>(run, Element::Any, [])?;
    }
    sources.iter().try_for_each(|source| merge(run, &target, source, overwrites))?;
    Ok(target)
}

/// Without `overwrites`, the target keeps only what is not empty: `false`, `0` and `""` give way.
fn merge(run: &Run<'_>, target: &Dict, source: &Dict, overwrites: bool) -> Result<()> {
    target.take_deciders_of(run, source)?;
    for (key, incoming) in source.snapshot(run)? {
        run.steps(1)?;
        run.scan(key.len())?;
        let held = target.get(run, &key)?.unwrap_or_default();
        let replaces = match (&held.value, &incoming.value) {
            (_, Value::Nil) => overwrites,
            (Value::Dict(inner), Value::Dict(other)) if !inner.is_nil() => {
                if inner.element() == Element::Str && other.element() != Element::Str {
                    return Err(failed("cannot merge a dict into the result of split"));
                }
                let (merged, _) = run.with_own_lineage(|| {
                    run.add_lineage(incoming.trace.lineage);
                    run.descend(|| merge(run, inner, other, overwrites))
                });
                merged?;
                held.value.is_empty()
            }
            _ => overwrites || held.value.is_empty(),
        };
        if replaces {
            let gave_way = if overwrites { Lineage::NONE } else { held.truth_lineage(run).without_taint() };
            target.set(run, key, incoming.inheriting(run, run.as_condition(gave_way)))?;
        }
    }
    Ok(())
}
