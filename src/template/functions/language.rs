//! Go's built-in functions, and Sprig's for defaults and reflection.

use super::signature::Rest;
use super::{Body, Table};
use crate::report::Result;
use crate::template::data::{Element, IntType, Str, Value};
use crate::template::run::Run;
use crate::template::{failed, format};

pub(super) fn register(table: &mut Table) {
    table.insert("and", || Body::ShortCircuit { stops_at: false });
    table.insert("or", || Body::ShortCircuit { stops_at: true });
    table.add("not empty", |value: Value| value.is_empty());
    table.add("eq", equals_any);
    table.add("ne", |a: Value, b: Value| a.equals(&b).map(|equal| !equal));
    table.add("lt", |a: Value, b: Value| a.is_less(&b));
    table.add("le", is_at_most);
    table.add("gt", |a: Value, b: Value| is_at_most(a, b).map(|at_most| !at_most));
    table.add("ge", |a: Value, b: Value| a.is_less(&b).map(|less| !less));
    table.add("len", |value: Value| {
        value.len().map(Value::count).ok_or_else(|| failed(format!("{} has no length", value.type_name())))
    });
    table.add("index", index);
    table.add("call", |_: Rest<Value>| Err::<Value, _>(failed("no value in a template is a function")));

    table.add("print", |run: &Run<'_>, Rest(values): Rest<Value>| run.build(|out| format::print(&values, out)));
    table.add("printf", |run: &Run<'_>, text: Str, Rest(values): Rest<Value>| {
        run.build(|out| format::printf(&text, &values, out))
    });
    table.add("println", |run: &Run<'_>, Rest(values): Rest<Value>| {
        run.build(|out| out.join(" ", &values, |out, value| format::write(value, out)).and_then(|()| out.push("\n")))
    });

    table.add("default", |default: Value, Rest(given): Rest<Value>| {
        given.into_iter().next().filter(is_set).unwrap_or(default)
    });
    table.add("coalesce", |Rest(values): Rest<Value>| values.into_iter().find(is_set).unwrap_or_default());
    table.add("all", |Rest(values): Rest<Value>| values.iter().all(is_set));
    table.add("any", |Rest(values): Rest<Value>| values.iter().any(is_set));
    table.add("ternary", |yes: Value, no: Value, condition: bool| if condition { yes } else { no });

    table.add("typeOf", |value: Value| value.type_name());
    table.add("typeIs", |name: Str, value: Value| name == value.type_name());
    table.add("typeIsLike", |name: Str, value: Value| {
        name == value.type_name() || name == value.type_name().trim_start_matches('*')
    });
    table.add("kindOf", |value: Value| value.kind());
    table.add("kindIs", |name: Str, value: Value| name == value.kind());
    table.add("deepEqual", |run: &Run<'_>, a: Value, b: Value| a.deep_equals(&b, run));
}

fn is_set(value: &Value) -> bool {
    !value.is_empty()
}

fn equals_any(value: Value, first: Value, Rest(others): Rest<Value>) -> Result<bool> {
    others.iter().try_fold(value.equals(&first)?, |found, other| Ok(found || value.equals(other)?))
}

fn is_at_most(a: Value, b: Value) -> Result<bool> {
    Ok(a.is_less(&b)? || a.equals(&b)?)
}

fn index(collection: Value, Rest(keys): Rest<Value>) -> Result<Value> {
    if collection.is_nil() {
        return Err(failed("cannot index nil"));
    }
    keys.iter().try_fold(collection, |collection, key| item(&collection, key))
}

fn item(collection: &Value, key: &Value) -> Result<Value> {
    let position = key.integer().map(|position| usize::try_from(position).unwrap_or(usize::MAX));
    let found = match (collection, key, position) {
        (Value::Dict(dict), Value::Str(key), _) => {
            let absent = if dict.element() == Element::Str { Value::Str(Str::new()) } else { Value::Nil };
            Some(dict.get(key).unwrap_or(absent))
        }
        (Value::List(list), _, Some(position)) => list.items().get(position).cloned(),
        (Value::Str(text), _, Some(position)) => {
            text.get(position).map(|byte| Value::Int((*byte).into(), IntType::Byte))
        }
        _ => return Err(failed(format!("cannot index {} with {}", collection.type_name(), key.type_name()))),
    };
    found.ok_or_else(|| failed(format!("the index is out of range for a length of {}", collection.len().unwrap_or(0))))
}
