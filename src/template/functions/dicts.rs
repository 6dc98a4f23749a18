//! Sprig's dict functions. Where Go's order of keys is random, these use byte order.

use super::Table;
use super::signature::Rest;
use crate::report::Result;
use crate::template::data::{Context, Dict, Element, List, Str, Value};
use crate::template::run::Run;
use crate::template::{failed, format};
use crate::version::Version;

pub(super) fn register(table: &mut Table) {
    table.add("dict", |run: &Run<'_>, Rest(items): Rest<Value>| {
        let entry = |pair: &[Value]| {
            Ok((format::to_str(run, &pair[0])?, pair.get(1).cloned().unwrap_or(Value::Str(Str::new()))))
        };
        Dict::try_new(run, Element::Any, items.chunks(2).map(entry))
    });
    table.add("sprigGet", |dict: Dict, key: Str| dict.get(&key).unwrap_or(Value::Str(Str::new())));
    table.add("hasKey", |dict: Dict, key: Str| dict.get(&key).is_some());
    table.add("set", |run: &Run<'_>, dict: Dict, key: Str, value: Value| dict.set(run, key, value).map(|()| dict));
    table.add("unset", |dict: Dict, key: Str| {
        dict.remove(&key);
        dict
    });
    table.add("pluck", |run: &Run<'_>, key: Str, Rest(dicts): Rest<Dict>| {
        run.scan(key.len() * dicts.len())?;
        List::new(run, Element::Any, dicts.iter().filter_map(|dict| dict.get(&key)))
    });
    table.add("keys", |run: &Run<'_>, Rest(dicts): Rest<Dict>| {
        let dicts: Vec<_> = dicts.iter().map(Dict::entries).collect();
        List::new(run, Element::Str, dicts.iter().flat_map(|entries| entries.keys().cloned().map(Value::Str)))
    });
    table.add("values", |run: &Run<'_>, dict: Dict| List::new(run, Element::Any, dict.entries().values().cloned()));
    table.add("pick", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Str>| {
        Dict::new(run, Element::Any, keys.into_iter().filter_map(|key| dict.get(&key).map(|value| (key, value))))
    });
    table.add("omit", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Str>| {
        Dict::new(run, Element::Any, dict.snapshot(run)?).inspect(|copy| keys.iter().for_each(|key| copy.remove(key)))
    });
    table.add("dig", dig);
    table.add("deepCopy mustDeepCopy", |run: &Run<'_>, value: Value| match value {
        Value::Nil => Err(failed("cannot copy nil")),
        _ => deep_copy(run, &value),
    });
}

fn dig(Rest(arguments): Rest<Value>) -> Result<Value> {
    let [keys @ .., default, root] = arguments.as_slice() else { return Err(failed("too few arguments")) };
    if keys.is_empty() || !keys.iter().all(|key| matches!(key, Value::Str(_))) {
        return Err(failed("the arguments are one or more strings, a default, and a dict"));
    }
    let mut current = root.clone();
    for key in keys {
        current = match (&current, key) {
            (Value::Dict(dict), Value::Str(key)) if dict.element() == Element::Any => match dict.get(key) {
                Some(found) => found,
                None => return Ok(default.clone()),
            },
            _ => return Err(failed(format!("the keys lead through {}, which is not a dict", current.type_name()))),
        };
    }
    Ok(current)
}

fn copy_dict(run: &Run<'_>, dict: &Dict) -> Result<Dict> {
    let entry = |(key, item): (&Str, &Value)| Ok((key.clone(), deep_copy(run, item)?));
    Dict::try_new(run, dict.element(), dict.entries().iter().map(entry))
}

fn deep_copy(run: &Run<'_>, value: &Value) -> Result<Value> {
    run.descend(|| match value {
        _ if value.is_any_nil() => Ok(value.clone()),
        Value::List(list) => {
            List::try_new(run, list.element(), list.items().iter().map(|item| deep_copy(run, item))).map(Value::List)
        }
        Value::Dict(dict) => copy_dict(run, dict).map(Value::Dict),
        Value::Context(context) => {
            Ok(Value::Context(Context { part: context.part, made: copy_dict(run, &context.complete(run)?)? }))
        }
        // Sprig copies only a struct's public fields, and a version has none.
        Value::Version { is_pointer, .. } => {
            Ok(Value::Version { version: Version::zero().into(), is_pointer: *is_pointer })
        }
        _ => Ok(value.clone()),
    })
}
