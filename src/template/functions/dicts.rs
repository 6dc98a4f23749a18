//! Sprig's dict functions. Where Go's order of keys is random, these use byte order.

use super::Table;
use super::signature::Rest;
use crate::report::Result;
use crate::template::data::{Dict, Element, List, Str, Struct, Value};
use crate::template::run::Run;
use crate::template::trace::Traced;
use crate::template::{failed, format};
use crate::version::Version;

pub(super) fn register(table: &mut Table) {
    table.add("dict", |run: &Run<'_>, Rest(items): Rest<Traced>| {
        Dict::try_new(run, Element::Any, items.chunks(2).map(|pair| entry(run, &pair[0], pair.get(1))))
    });
    table.add("hasKey", |run: &Run<'_>, dict: Dict, key: Str| dict.get(run, &key).map(|found| found.is_some()));
    table.add("set", |run: &Run<'_>, dict: Dict, key: Traced<Str>, mut item: Traced| {
        run.add_taint(key.trace.full_taint());
        item.trace.key_secret = key.trace.via_secret();
        dict.set(run, key.value, item).map(|()| dict)
    });
    table.add("unset", |run: &Run<'_>, dict: Dict, key: Str| dict.remove(run, &key).map(|()| dict));
    table.add("pluck", |run: &Run<'_>, key: Str, Rest(dicts): Rest<Dict>| {
        run.scan(key.len() * dicts.len())?;
        List::try_new(run, Element::Any, dicts.iter().filter_map(|dict| dict.get(run, &key).transpose()))
    });
    table.add("keys", |run: &Run<'_>, Rest(dicts): Rest<Dict>| {
        let dicts = dicts.iter().map(|dict| dict.entries(run)).collect::<Result<Vec<_>>>()?;
        let key = |(key, item): (&Str, &Traced)| Traced::from(Value::Str(key.clone())).tainted(item.trace.key_taint);
        List::new(run, Element::Str, dicts.iter().flat_map(|entries| entries.iter().map(key)))
    });
    table.add("values", |run: &Run<'_>, dict: Dict| List::new(run, Element::Any, dict.entries(run)?.values().cloned()));
    table.add("pick", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Str>| {
        let picked = |key: Str| dict.get(run, &key).map(|found| found.map(|item| (key, item))).transpose();
        Dict::try_new(run, Element::Any, keys.into_iter().filter_map(picked))
    });
    table.add("omit", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Str>| {
        let copy = Dict::new(run, Element::Any, dict.snapshot(run)?)?;
        keys.iter().try_for_each(|key| copy.remove(run, key)).map(|()| copy)
    });
    table.add("dig", dig);
    table.add("deepCopy mustDeepCopy", |run: &Run<'_>, item: Traced| match item.value {
        Value::Nil => Err(failed("cannot copy nil")),
        _ => deep_copy(run, &item),
    });
}

/// Sprig's `get`, which helmfile calls `sprigGet`.
pub(super) fn get(run: &Run<'_>, dict: Dict, key: Str) -> Result<Traced> {
    Ok(dict.get(run, &key)?.unwrap_or(Value::Str(Str::new()).into()))
}

fn entry(run: &Run<'_>, key: &Traced, item: Option<&Traced>) -> Result<(Str, Traced)> {
    let text = format::to_str(run, &key.value)?;
    let mut item = item.cloned().unwrap_or(Value::Str(Str::new()).into());
    item.trace.key_taint = key.trace.full_taint();
    item.trace.key_secret = key.trace.via_secret();
    if key.value.is_container() {
        item.trace.key_taint |= run.taint_within(vec![key.value.clone()])?;
    }
    Ok((text, item))
}

fn dig(run: &Run<'_>, Rest(arguments): Rest<Traced>) -> Result<Traced> {
    let [keys @ .., default, root] = arguments.as_slice() else { return Err(failed("too few arguments")) };
    if keys.is_empty() || !keys.iter().all(|key| matches!(key.value, Value::Str(_))) {
        return Err(failed("the arguments are one or more strings, a default, and a dict"));
    }
    let mut current = root.clone();
    for key in keys {
        run.add_taint(key.trace.full_taint() | current.trace.taint);
        current = match (&current.value, &key.value) {
            (Value::Dict(dict), Value::Str(key)) if dict.element() == Element::Any => match dict.get(run, key)? {
                Some(found) => found,
                None => return Ok(default.clone()),
            },
            (other, _) => {
                return Err(failed(format!("the keys lead through {}, which is not a dict", other.type_name())));
            }
        };
    }
    Ok(current)
}

fn copy_dict(run: &Run<'_>, dict: &Dict) -> Result<Dict> {
    let entry = |(key, item): (&Str, &Traced)| Ok((key.clone(), deep_copy(run, item)?));
    Dict::try_new(run, dict.element(), dict.entries(run)?.iter().map(entry))
}

fn deep_copy(run: &Run<'_>, item: &Traced) -> Result<Traced> {
    let value = run.descend(|| match &item.value {
        value if value.is_any_nil() => Ok(value.clone()),
        Value::List(list) => {
            List::try_new(run, list.element(), list.items().iter().map(|item| deep_copy(run, item))).map(Value::List)
        }
        Value::Dict(dict) => copy_dict(run, dict).map(Value::Dict),
        Value::Struct(Struct { kind, fields }) => {
            Ok(Value::Struct(Struct { kind: *kind, fields: copy_dict(run, fields)? }))
        }
        // Sprig copies only a struct's public fields, and a version has none.
        Value::Version { is_pointer, .. } => {
            Ok(Value::Version { version: Version::zero().into(), is_pointer: *is_pointer })
        }
        value => Ok(value.clone()),
    })?;
    Ok(Traced { value, trace: item.trace.clone() })
}
