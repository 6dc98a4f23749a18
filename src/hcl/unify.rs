//! Where HCL wants one type, as in the arms of a conditional, numbers and booleans beside a string become strings.

use std::collections::BTreeMap;

use super::data::{Data, Item};
use super::failure::invalid;
use crate::report::Result;

enum Shape {
    Unchanged,
    Text,
    Each(Box<Shape>),
    ByIndex(Vec<Shape>),
    ByKey(BTreeMap<String, Shape>),
}

/// The items, converted to the type that they have in common.
pub(super) fn unified(items: &[Item]) -> Result<Vec<Item>> {
    let shape = shape_of(items.iter().collect())?;
    items.iter().map(|item| convert(item, &shape)).collect()
}

fn shape_of(mut items: Vec<&Item>) -> Result<Shape> {
    items.retain(|item| !item.is_null());
    let [first, _, ..] = items[..] else { return Ok(Shape::Unchanged) };
    let each = || Ok(Shape::Each(Box::new(shape_of(items.iter().flat_map(|item| item.children()).collect())?)));
    if let Ok(lists) = items.iter().map(|item| item.items()).collect::<Result<Vec<_>>>() {
        if lists.iter().any(|list| list.len() != lists[0].len()) {
            return each();
        }
        let columns = (0..lists[0].len()).map(|index| shape_of(lists.iter().map(|list| &list[index]).collect()));
        return columns.collect::<Result<_>>().map(Shape::ByIndex);
    }
    if let Ok(maps) = items.iter().map(|item| item.entries()).collect::<Result<Vec<_>>>() {
        if maps.iter().any(|map| !map.keys().eq(maps[0].keys())) {
            return each();
        }
        let column = |key: &String| Ok((key.clone(), shape_of(maps.iter().map(|map| &map[key]).collect())?));
        return maps[0].keys().map(column).collect::<Result<_>>().map(Shape::ByKey);
    }
    if items.iter().all(|item| item.kind() == first.kind()) {
        return Ok(Shape::Unchanged);
    }
    let is_text = |item: &&Item| matches!(item.data, Data::Text(_));
    let is_scalar = |item: &&Item| matches!(item.data, Data::Text(_) | Data::Number(_) | Data::Bool(_));
    if items.iter().any(is_text) && items.iter().all(is_scalar) {
        return Ok(Shape::Text);
    }
    Err(invalid("these values must have one type, and they do not"))
}

fn convert(item: &Item, shape: &Shape) -> Result<Item> {
    let shape_at = |index: usize, key: &str| match shape {
        Shape::Each(each) => each,
        Shape::ByIndex(shapes) => shapes.get(index).unwrap_or(&Shape::Unchanged),
        Shape::ByKey(shapes) => shapes.get(key).unwrap_or(&Shape::Unchanged),
        Shape::Unchanged | Shape::Text => &Shape::Unchanged,
    };
    let converted = match (&item.data, shape) {
        (Data::Null, _) | (_, Shape::Unchanged) => return Ok(item.clone()),
        (Data::List(items) | Data::Set(items), _) => {
            let items = items.iter().enumerate().map(|(index, child)| convert(child, shape_at(index, "")));
            Item::list(items.collect::<Result<Vec<_>>>()?)
        }
        (Data::Map(entries), _) => {
            let entries = entries.iter().map(|(key, child)| Ok((key.clone(), convert(child, shape_at(0, key))?)));
            Item::map(entries.collect::<Result<_>>()?)
        }
        _ => Item::text(item.to_text()?),
    };
    Ok(converted.in_place_of(item))
}
