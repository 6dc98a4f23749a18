//! Helm's functions for YAML, JSON and TOML. Most give Go's error message as their result, and do not fail.

use bstr::ByteSlice;

use super::{Table, strings};
use crate::report::{Error, ErrorCode, Result};
use crate::template::data::{self, Dict, Element, List, Str, Traced, Value};
use crate::template::run::Run;
use crate::template::{failed, format};

const MAP_TYPE: &str = "map[string]interface {}";
const LIST_TYPE: &str = "[]interface {}";

pub(super) fn register(table: &mut Table) {
    table.add("toYaml", |run: &Run<'_>, item: Traced| or_else(to_yaml(run, &item), |_| Ok(Traced::default())));
    table.add("toYamlPretty", |run: &Run<'_>, item: Traced| {
        without_last_break(run, run.build_traced(|out| format::yaml::write(&item, out))?)
    });
    table.add("toToml", |run: &Run<'_>, item: Traced| {
        refuse_nil(&item)?;
        let text = run.build_traced(|out| format::toml::write(&item, out));
        or_else(text, |error| Ok(Traced { value: run.copy(error.detail())?, trace: Default::default() }))
    });

    table.add("fromYaml", |run: &Run<'_>, text: Traced<Str>| as_map(run, read_yaml(run, &text, MAP_TYPE)));
    table.add("fromYamlArray", |run: &Run<'_>, text: Traced<Str>| as_list(run, read_yaml(run, &text, LIST_TYPE)));
    table.add("fromJson", |run: &Run<'_>, text: Traced<Str>| as_map(run, read_json(run, &text, MAP_TYPE)));
    table.add("fromJsonArray", |run: &Run<'_>, text: Traced<Str>| as_list(run, read_json(run, &text, LIST_TYPE)));
    table.add("fromToml", |run: &Run<'_>, text: Str| as_map(run, data::from_toml(run, &text).map(Traced::from)));
}

pub(super) fn register_for_helm4(table: &mut Table) {
    table.add("mustToYaml", |run: &Run<'_>, item: Traced| to_yaml(run, &item));
    table.add("mustToToml", |run: &Run<'_>, item: Traced| {
        refuse_nil(&item)?;
        run.build_traced(|out| format::toml::write(&item, out))
    });
}

pub(super) fn to_yaml(run: &Run<'_>, item: &Traced) -> Result<Traced<Str>> {
    without_last_break(run, run.build_traced(|out| format::yaml::write_as_kubernetes(item, out))?)
}

fn without_last_break(run: &Run<'_>, text: Traced<Str>) -> Result<Traced<Str>> {
    strings::part(run, &text, text.value.strip_suffix(b"\n").unwrap_or(&text.value))
}

fn refuse_nil(item: &Traced) -> Result<()> {
    if item.value.is_nil() { Err(failed("nil cannot be written as TOML")) } else { Ok(()) }
}

/// Lets `recover` make a result of a fault in the data. A limit still ends the rendering.
fn or_else<T>(result: Result<T>, recover: impl FnOnce(Error) -> Result<T>) -> Result<T> {
    match result {
        Err(error) if error.code() == ErrorCode::TemplateFailed => recover(error),
        other => other,
    }
}

/// An empty document gives an empty map or list.
fn read_yaml(run: &Run<'_>, text: &Traced<Str>, wanted: &str) -> Result<Traced> {
    let read = or_else(data::from_yaml_as_json(run, text), |error| {
        let cause = crate::yaml::syntax_error_as_go(&text.value.to_str_lossy());
        Err(failed(format!("error converting YAML to JSON: {}", cause.as_deref().unwrap_or(error.detail()))))
    });
    let checked = read.and_then(|mut item| {
        item.value = match item.value {
            Value::Nil if wanted == MAP_TYPE => Value::Dict(Dict::new::<Value>(run, Element::Any, [])?),
            Value::Nil => Value::List(List::new(run, Element::Any, Vec::<Value>::new())?),
            other => of_type(other, wanted, "error unmarshaling JSON: while decoding JSON: ")?,
        };
        Ok(item)
    });
    checked.inspect_err(|_| run.add_lineage(run.full_lineage(&text.trace)))
}

/// `null` gives a nil map or list.
fn read_json(run: &Run<'_>, text: &Traced<Str>, wanted: &str) -> Result<Traced> {
    let read = or_else(data::from_json(run, text), |error| {
        Err(match text.value.trim_ascii_start().chars().next() {
            None => failed("unexpected end of JSON input"),
            Some(first) if !"{[\"-0123456789tfn".contains(first) => {
                failed(format!("invalid character {first:?} looking for beginning of value"))
            }
            Some(_) => error,
        })
    });
    let checked = read.and_then(|mut item| {
        item.value = match item.value {
            Value::Nil if wanted == MAP_TYPE => Value::Dict(Dict::nil(Element::Any)),
            Value::Nil => Value::List(List::nil(Element::Any)),
            other => of_type(other, wanted, "")?,
        };
        Ok(item)
    });
    checked.inspect_err(|_| run.add_lineage(run.full_lineage(&text.trace)))
}

fn of_type(value: Value, wanted: &str, prefix: &str) -> Result<Value> {
    let found = match &value {
        _ if value.type_name() == wanted => return Ok(value),
        Value::Dict(_) => "object",
        Value::List(_) => "array",
        Value::Float(_) => "number",
        other => other.kind(),
    };
    Err(failed(format!("{prefix}json: cannot unmarshal {found} into Go value of type {wanted}")))
}

fn as_map(run: &Run<'_>, read: Result<Traced>) -> Result<Traced> {
    or_else(read, |error| {
        let entry = (Str::from("Error"), Value::Str(run.copy(error.detail())?));
        Ok(Value::Dict(Dict::new(run, Element::Any, [entry])?).into())
    })
}

fn as_list(run: &Run<'_>, read: Result<Traced>) -> Result<Traced> {
    or_else(
        read,
        |error| Ok(Value::List(List::new(run, Element::Any, [Value::Str(run.copy(error.detail())?)])?).into()),
    )
}
