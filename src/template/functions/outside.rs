//! The functions that ask the host: programs and secret references.

use super::Table;
use super::signature::{AnyList, Rest};
use crate::report::Result;
use crate::template::data::{self, Dict, Element, Str, Traced, Value};
use crate::template::run::Run;
use crate::template::trace::{Lineage, Provenance, Taint, Trace};
use crate::template::{Program, failed};

/// Starting a program costs about as much as this many steps.
const STEPS_PER_PROGRAM: usize = 2000;

pub(super) fn register(table: &mut Table) {
    table.add("exec", |run: &Run<'_>, command: Str, arguments: AnyList, input: Rest<Str>| {
        execute(run, Dict::nil(Element::Any), command, arguments, input)
    });
    table.add("envExec", execute);
    table.add("expandSecretRefs", |run: &Run<'_>, map: Dict| expand(run, Value::Dict(map)));
    table.add("fetchSecretValue", fetch);
    table.refuse("getHostByName", "templates cannot use the network; pass the address in env or as a source");
}

fn execute(run: &Run<'_>, env: Dict, command: Str, AnyList(arguments): AnyList, Rest(input): Rest<Str>) -> Result<Str> {
    run.steps(STEPS_PER_PROGRAM)?;
    let mut variables: Vec<_> = run.input.env.clone().into_iter().collect();
    for (name, item) in env.entries(run)?.iter() {
        variables.push((utf8(name)?, word(run, item)?));
    }
    let program = Program {
        command: utf8(&command)?,
        arguments: arguments.items().iter().map(|item| word(run, item)).collect::<Result<_>>()?,
        env: variables,
        input: input.first().map(|text| text.to_vec()).unwrap_or_default(),
    };
    let printed = run.input.host.run(&program)?;
    if run.input.host.is_secret_output() {
        run.add_lineage(Taint::SECRET);
    }
    run.copy(printed)
}

/// A string out of a list or a dict, on which the call's result depends.
pub(super) fn word(run: &Run<'_>, item: &Traced) -> Result<String> {
    run.add_lineage(run.entry_lineage(&item.trace));
    match &item.value {
        Value::Str(text) => utf8(text),
        other => Err(failed(format!("each item must be a string, and one is {}", other.type_name()))),
    }
}

pub(super) fn utf8(text: &[u8]) -> Result<String> {
    str::from_utf8(text).map(str::to_owned).map_err(|_| failed("an argument is not UTF-8"))
}

fn expand(run: &Run<'_>, map: Value) -> Result<Traced> {
    let tree = data::export(run, &map.into())?;
    let expanded = run.input.host.expand_references(&tree);
    if expanded.is_err() && tree.holds_secret() {
        run.add_lineage(Taint::SECRET);
    }
    data::import(run, &expanded?)
}

fn fetch(run: &Run<'_>, reference: Str) -> Result<Traced> {
    const KEY: &[u8] = b"key";
    let map = Dict::new(run, Element::Any, [(Str::from(KEY), Value::Str(reference))])?;
    let found = match expand(run, Value::Dict(map))?.value {
        Value::Dict(expanded) => expanded.get(run, KEY)?.unwrap_or_default(),
        _ => Traced::default(),
    };
    // A text that is no reference comes back as it was, and has no origin in the call.
    let lineage = if found.trace.lineage.taint.is_secret() { found.trace.lineage } else { Lineage::NONE };
    match found.value {
        Value::Str(_) => Ok(Traced { value: found.value, trace: Trace::of(Provenance::Computed, lineage) }),
        other => Err(failed(format!("the secret must be a string, and it is {}", other.type_name()))),
    }
}
