//! Functions of lists, sets and objects.

use std::cmp::Ordering;

use crate::budget::Budget;
use crate::hcl::data::{Data, Entries, Item, override_entry};
use crate::hcl::failure::{fatal, invalid};
use crate::hcl::unify::unified;
use crate::report::Result;

pub(super) fn call(name: &str, arguments: &[Item], budget: &Budget) -> Result<Option<Item>> {
    let all_empty = || invalid("every argument is null or empty");
    Ok(Some(match (name, arguments) {
        ("length", [collection]) => {
            let length = collection.entries().map(Entries::len).or_else(|_| collection.items().map(<[Item]>::len))?;
            Item::number(length as u64)?
        }
        ("coalesce", _) => unified(arguments)?.into_iter().find(|item| !item.is_null()).ok_or_else(all_empty)?,
        ("coalescelist", _) => {
            arguments.iter().find(|list| list.children().next().is_some()).cloned().ok_or_else(all_empty)?
        }
        ("compact", [list]) => {
            let texts = list.items()?.iter().filter(|item| !item.is_null()).map(Item::to_text);
            Item::list(texts.collect::<Result<Vec<_>>>()?.into_iter().filter(|text| !text.is_empty()).map(Item::text))
        }
        ("concat", [_, ..]) => Item::list(arguments.iter().map(Item::items).collect::<Result<Vec<_>>>()?.concat()),
        ("contains", [list, wanted]) => Item::flag(list.items()?.contains(wanted)),
        ("distinct", [list]) => Item::list(distinct(unified(list.items()?)?, budget)?),
        ("element", [list, index]) => {
            let items = list.items()?;
            let index = index.to_integer()?.checked_rem_euclid(items.len() as i64);
            items[index.ok_or_else(|| invalid("the list is empty"))? as usize].clone()
        }
        ("chunklist", [list, size]) => {
            let size = Some(size.to_count()?).filter(|size| *size > 0).unwrap_or(usize::MAX);
            Item::list(unified(list.items()?)?.chunks(size).map(|chunk| Item::list(chunk.to_vec())))
        }
        ("flatten", [list]) => Item::list(flattened(list.items()?)),
        ("reverselist", [list]) => Item::list(list.items()?.iter().rev().cloned()),
        ("slice", [list, start, end]) => {
            let part = list.items()?.get(start.to_count()?..end.to_count()?);
            Item::list(part.ok_or_else(|| invalid("these indexes do not fit the list"))?.to_vec())
        }
        ("sort", [list]) => {
            let mut texts = list.items()?.iter().map(Item::to_text).collect::<Result<Vec<_>>>()?;
            texts.sort();
            Item::list(texts.into_iter().map(Item::text))
        }
        ("keys", [object]) => Item::list(object.entries()?.keys().map(Item::text)),
        ("values", [object]) => Item::list(object.entries()?.values().cloned()),
        ("lookup", [object, key, default]) => object.entries()?.get(&*key.to_text()?).unwrap_or(default).clone(),
        ("merge", _) => {
            let mut merged = Entries::new();
            for object in arguments.iter().filter(|object| !object.is_null()) {
                for (key, item) in object.entries()? {
                    override_entry(&mut merged, key.clone(), item.clone(), budget)?;
                }
            }
            Item::map(merged)
        }
        ("zipmap", [keys, values]) => {
            let keys = keys.items()?;
            let values = values.items()?;
            if keys.len() != values.len() {
                return Err(invalid("the lists must have one length"));
            }
            let entries = keys.iter().zip(values).map(|(key, value)| Ok((key.to_text()?.to_string(), value.clone())));
            Item::map(entries.collect::<Result<_>>()?)
        }
        ("setunion", [_, ..]) => set(arguments, |holders| holders.contains(&true))?,
        ("setintersection", [_, ..]) => set(arguments, |holders| !holders.contains(&false))?,
        ("setsubtract", [_, _]) => set(arguments, |holders| holders == [true, false])?,
        _ => return Ok(None),
    }))
}

fn distinct(items: Vec<Item>, budget: &Budget) -> Result<Vec<Item>> {
    let mut kept = Vec::new();
    for item in items {
        budget.template_steps(kept.len())?;
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(kept)
}

fn flattened(items: &[Item]) -> Vec<Item> {
    items.iter().flat_map(|item| item.items().map_or_else(|_| vec![item.clone()], flattened)).collect()
}

/// The members of the lists for which `keeps` holds, given which of the lists have that member.
fn set(lists: &[Item], keeps: impl Fn(&[bool]) -> bool) -> Result<Item> {
    let lists = lists.iter().map(Item::items).collect::<Result<Vec<_>>>()?;
    let owners = lists.iter().enumerate().flat_map(|(index, list)| std::iter::repeat_n(index, list.len()));
    let mut members: Vec<(Item, usize)> = unified(&lists.concat())?.into_iter().zip(owners).collect();
    if members.iter().any(|(member, _)| !matches!(member.data, Data::Text(_) | Data::Number(_))) {
        return Err(fatal("sets are implemented for strings and numbers alone"));
    }
    members.sort_by(|(left, _), (right, _)| match (&left.data, &right.data) {
        (Data::Text(left), Data::Text(right)) => left.cmp(right),
        (Data::Number(left), Data::Number(right)) => left.cmp(right),
        _ => Ordering::Equal,
    });
    let mut kept = Vec::new();
    for repeats in members.chunk_by(|left, right| left.0 == right.0) {
        let mut holders = vec![false; lists.len()];
        for (_, owner) in repeats {
            holders[*owner] = true;
        }
        if keeps(&holders) {
            kept.push(repeats[0].0.clone());
        }
    }
    Ok(Data::Set(kept.into()).into())
}
