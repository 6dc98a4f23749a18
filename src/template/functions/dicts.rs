//! Sprig's dict functions. Where Go's order of keys is random, these use byte order.

use super::Table;
use super::signature::{Name, Rest};
use crate::report::Result;
use crate::template::data::{Dict, Element, List, Str, Struct, Traced, Value};
use crate::template::run::Run;
use crate::template::{failed, format};
use crate::version::Version;

pub(super) fn register(table: &mut Table) {
    table.add("dict", |run: &Run<'_>, Rest(items): Rest<Traced>| {
        Dict::try_new(run, Element::Any, items.chunks(2).map(|pair| entry(run, &pair[0], pair.get(1))))
    });
    table.add("hasKey", has_key);
    table.add("set", set);
    table.add("unset", |run: &Run<'_>, dict: Dict, key: Name| -> Result<Dict> {
        dict.remove(run, &key.text)?;
        Ok(dict)
    });
    table.add("pluck", |run: &Run<'_>, key: Name, Rest(dicts): Rest<Dict>| {
        run.scan(key.text.len() * dicts.len())?;
        List::try_new(run, Element::Any, dicts.iter().filter_map(|dict| dict.get(run, &key.text).transpose()))
    });
    table.add("keys", keys);
    table.add("values", |run: &Run<'_>, dict: Dict| List::new(run, Element::Any, dict.entries(run)?.values().cloned()));
    table.add("pick", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Name>| {
        let picked = |key: Name| dict.get(run, &key.text).map(|found| found.map(|item| (key.text, item))).transpose();
        Dict::try_new(run, Element::Any, keys.into_iter().filter_map(picked))
    });
    table.add("omit", |run: &Run<'_>, dict: Dict, Rest(keys): Rest<Name>| -> Result<Dict> {
        let copy = Dict::new(run, Element::Any, dict.snapshot(run)?)?;
        keys.iter().try_for_each(|key| copy.remove(run, &key.text))?;
        copy.take_deciders_of(run, &dict)?;
        Ok(copy)
    });
    table.add("dig", dig);
    table.add("deepCopy mustDeepCopy", |run: &Run<'_>, item: Traced| match item.value {
        Value::Nil => Err(failed("cannot copy nil")),
        _ => deep_copy(run, &item),
    });
}

/// Sprig's `get`, which helmfile calls `sprigGet`.
pub(super) fn get(run: &Run<'_>, dict: Dict, key: Name) -> Result<Traced> {
    Ok(dict
        .get(run, &key.text)?
        .unwrap_or_else(|| Traced::from(Value::Str(Str::new())).inheriting(run, dict.absence(run, &key.text))))
}

fn has_key(run: &Run<'_>, dict: Dict, key: Name) -> Result<bool> {
    let found = dict.get(run, &key.text)?;
    let lineage = found.as_ref().map_or_else(|| dict.absence(run, &key.text), |found| found.shape_lineage(run));
    run.add_condition(lineage.without_taint());
    Ok(found.is_some())
}

fn set(run: &Run<'_>, dict: Dict, key: Traced<Str>, mut item: Traced) -> Result<Dict> {
    item.trace.key_lineage = run.full_lineage(&key.trace);
    run.add_lineage(item.trace.key_lineage.taint.as_condition());
    dict.set(run, key.value, item)?;
    Ok(dict)
}

fn keys(run: &Run<'_>, Rest(dicts): Rest<Traced<Dict>>) -> Result<List> {
    for dict in &dicts {
        run.add_lineage(dict.trace.lineage);
        run.add_condition(
            Traced { value: Value::Dict(dict.value.clone()), trace: dict.trace.clone() }.shape_lineage(run),
        );
    }
    let dicts = dicts.iter().map(|dict| dict.value.entries(run)).collect::<Result<Vec<_>>>()?;
    let key =
        |(key, item): (&Str, &Traced)| Traced::from(Value::Str(key.clone())).inheriting(run, item.trace.key_lineage);
    List::new(run, Element::Str, dicts.iter().flat_map(|entries| entries.iter().map(key)))
}

fn entry(run: &Run<'_>, key: &Traced, item: Option<&Traced>) -> Result<(Str, Traced)> {
    let text = format::to_str(run, &key.value)?;
    let mut item = item.cloned().unwrap_or(Value::Str(Str::new()).into());
    item.trace.key_lineage = run.full_lineage(&key.trace);
    if key.value.is_container() {
        item.trace.key_lineage = run.join(item.trace.key_lineage, run.lineage_within(vec![key.value.clone()])?);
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
        run.add_lineage(current.trace.lineage);
        run.add_condition(run.full_lineage(&key.trace));
        current = match (&current.value, &key.value) {
            (Value::Dict(dict), Value::Str(key)) if dict.element() == Element::Any && dict.values_type.is_none() => {
                match dict.get(run, key)? {
                    Some(found) => found,
                    None => return Ok(default.clone().inheriting(run, run.as_condition(dict.absence(run, key)))),
                }
            }
            (Value::Dict(dict), _) if dict.values_type.is_some() => {
                return Err(failed("Sprig takes only a plain dict; write .Values.AsMap in place of .Values"));
            }
            (other, _) => {
                return Err(failed(format!("the keys lead through {}, which is not a dict", other.type_name())));
            }
        };
    }
    Ok(current)
}

fn copy_dict(run: &Run<'_>, dict: &Dict) -> Result<Dict> {
    dict.copy_with(run, |item| deep_copy(run, item))
}

fn deep_copy(run: &Run<'_>, item: &Traced) -> Result<Traced> {
    let value = run.descend(|| match &item.value {
        value if value.is_any_nil() => Ok(value.clone()),
        Value::List(list) => {
            List::try_new(run, list.element(), list.items().iter().map(|item| deep_copy(run, item))).map(Value::List)
        }
        Value::Dict(dict) => copy_dict(run, dict).map(Value::Dict),
        Value::Struct(Struct { kind, fields }) => Ok(Value::Struct(Struct { kind, fields: copy_dict(run, fields)? })),
        // Sprig copies only a struct's public fields, and a version has none.
        Value::Version { is_pointer, .. } => {
            Ok(Value::Version { version: Version::zero().into(), is_pointer: *is_pointer })
        }
        value => Ok(value.clone()),
    })?;
    Ok(Traced { value, trace: item.trace.clone() })
}
