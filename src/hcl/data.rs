//! HCL's values. Numbers are decimal, so that `0.1 + 0.2` is 0.3, as it is for helmfile.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::failure::{fatal, invalid};
use crate::budget::Budget;
use crate::report::{Error, Mark, Result};
use crate::value::{Node, Stamp, Value};

/// What one item weighs, besides its text.
pub(super) const ITEM_BYTES: usize = 64;
/// Digits and exponents beyond this are refused, which keeps arithmetic cheap.
const MOST_DIGITS: u64 = 300;
/// A number with more digits than this comes from a division, whose last digits HCL rounds in binary.
const MOST_PRINTED_DIGITS: u64 = 60;

pub(super) type Entries = BTreeMap<String, Item>;

#[derive(Clone, Default, PartialEq)]
pub(super) enum Data {
    #[default]
    Null,
    Bool(bool),
    Number(Rc<BigDecimal>),
    Text(Rc<str>),
    List(Rc<[Item]>),
    /// Sorted, and without repeats.
    Set(Rc<[Item]>),
    Map(Rc<Entries>),
}

#[derive(Clone, Default)]
pub(super) struct Item {
    pub data: Data,
    /// The index of its file, and the place of its key.
    pub origin: Option<(usize, Mark)>,
    /// Whether it, and all within it, depends on a secret.
    pub is_secret: bool,
    /// A secret may have gone into the key under which a map holds it.
    pub has_secret_key: bool,
    /// The items that it took the place of, oldest first. Their own are moved here, so that the list stays flat.
    overrode: Option<Rc<[Item]>>,
    /// What lies within it, with shared parts expanded.
    inner_weight: usize,
    height: usize,
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl From<Data> for Item {
    fn from(data: Data) -> Self {
        let mut item = Self { data, ..Self::default() };
        let own = match &item.data {
            Data::Text(text) => text.len(),
            Data::Map(entries) => entries.keys().map(String::len).sum(),
            _ => 0,
        };
        item.inner_weight = item.children().map(Self::weight).fold(own, usize::saturating_add);
        item.height = item.children().map(|child| child.height + 1).max().unwrap_or(0);
        item
    }
}

impl Item {
    pub fn text(text: impl AsRef<str>) -> Self {
        Data::Text(text.as_ref().into()).into()
    }

    pub fn flag(flag: bool) -> Self {
        Data::Bool(flag).into()
    }

    pub fn number(number: impl Into<BigDecimal>) -> Result<Self> {
        let number: BigDecimal = number.into();
        if number.digits() > MOST_DIGITS || number.fractional_digit_count().unsigned_abs() > MOST_DIGITS {
            return Err(fatal(format!("a number of more than {MOST_DIGITS} digits is not implemented")));
        }
        Ok(Data::Number(Rc::new(number.normalized())).into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Data::List(items.into_iter().collect()).into()
    }

    pub fn map(entries: Entries) -> Self {
        Data::Map(Rc::new(entries)).into()
    }

    /// With the origin, the secrecy and the history of `other`.
    pub fn in_place_of(self, other: &Self) -> Self {
        Self { origin: other.origin, is_secret: other.is_secret, ..self }.with_history_of(other)
    }

    /// As the value of the key at this place, where it has overridden nothing so far.
    pub fn placed_at(self, file: usize, mark: Mark) -> Self {
        Self { origin: Some((file, mark)), overrode: None, ..self }
    }

    /// Remembers that this won over `older`, and over all that `older` overrode.
    pub fn overriding(self, older: &Self) -> Self {
        self.remembering(older, [Self { overrode: None, ..older.clone() }]).with_history_of(older)
    }

    /// Remembers what `other` overrode, as older than all that this overrode itself.
    pub fn with_history_of(self, other: &Self) -> Self {
        self.remembering(other, other.history().iter().cloned())
    }

    /// The `older` items are secret if their `holder` is. One that arrives by two routes is listed once.
    fn remembering(mut self, holder: &Self, older: impl IntoIterator<Item = Self>) -> Self {
        let mut older = older.into_iter().peekable();
        if older.peek().is_none() {
            return self;
        }
        let known: BTreeSet<_> = self.history().iter().chain([&self]).map(|item| item.origin).collect();
        let mut history = Vec::new();
        for mut item in older.filter(|item| !known.contains(&item.origin)) {
            item.is_secret |= holder.is_secret;
            self.height = self.height.max(item.height);
            history.push(item);
        }
        history.extend_from_slice(self.history());
        self.overrode = Some(history.into());
        self
    }

    fn history(&self) -> &[Self] {
        self.overrode.as_deref().unwrap_or_default()
    }

    /// With all that it overrode.
    pub fn weight(&self) -> usize {
        self.history()
            .iter()
            .map(Self::weight)
            .fold(self.inner_weight.saturating_add(ITEM_BYTES), usize::saturating_add)
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (items, entries) = match &self.data {
            Data::List(items) | Data::Set(items) => (&items[..], None),
            Data::Map(entries) => (&[][..], Some(entries.values())),
            _ => (&[][..], None),
        };
        items.iter().chain(entries.into_iter().flatten())
    }

    pub fn holds_secret(&self) -> bool {
        self.is_secret || self.children().any(Self::holds_secret)
    }

    pub fn kind(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Number(_) => "a number",
            Data::Text(_) => "a string",
            Data::List(_) => "a list",
            Data::Set(_) => "a set",
            Data::Map(_) => "an object",
        }
    }

    pub fn wrong_type(&self, wanted: &str) -> Error {
        invalid(format!("{wanted} is needed here, and this is {}", self.kind()))
    }

    pub fn to_text(&self) -> Result<Rc<str>> {
        match &self.data {
            Data::Text(text) => Ok(Rc::clone(text)),
            Data::Bool(flag) => Ok(flag.to_string().into()),
            Data::Number(number) if number.digits() > MOST_PRINTED_DIGITS => {
                Err(fatal("printing a fraction that does not end is not implemented; round it first"))
            }
            Data::Number(number) => Ok(number.to_plain_string().into()),
            _ => Err(self.wrong_type("a string")),
        }
    }

    pub fn to_number(&self) -> Result<Rc<BigDecimal>> {
        match &self.data {
            Data::Number(number) => Ok(Rc::clone(number)),
            Data::Text(text) => parse_number(text)?.to_number(),
            _ => Err(self.wrong_type("a number")),
        }
    }

    pub fn to_integer(&self) -> Result<i64> {
        let number = self.to_number()?;
        number.to_i64().filter(|_| number.is_integer()).ok_or_else(|| invalid("a whole number is needed here"))
    }

    pub fn to_count(&self) -> Result<usize> {
        usize::try_from(self.to_integer()?).map_err(|_| invalid("this number must not be negative"))
    }

    pub fn to_flag(&self) -> Result<bool> {
        match &self.data {
            Data::Bool(flag) => Ok(*flag),
            Data::Text(text) if matches!(&**text, "true" | "1") => Ok(true),
            Data::Text(text) if matches!(&**text, "false" | "0") => Ok(false),
            _ => Err(self.wrong_type("a boolean")),
        }
    }

    pub fn items(&self) -> Result<&[Self]> {
        match &self.data {
            Data::List(items) | Data::Set(items) => Ok(items),
            _ => Err(self.wrong_type("a list")),
        }
    }

    pub fn entries(&self) -> Result<&Entries> {
        if let Data::Map(entries) = &self.data { Ok(entries) } else { Err(self.wrong_type("an object")) }
    }

    pub fn from_value(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Null => Self::default(),
            Value::Bool(flag) => Self::flag(*flag),
            Value::Int(number) => Self::number(*number)?,
            Value::Uint(number) => Self::number(*number)?,
            Value::Float(number) => parse_number(&format!("{number:e}"))?,
            Value::Text(text) => Self::text(text),
            Value::List(items) => {
                Self::list(items.iter().map(|item| Self::from_value(&item.value)).collect::<Result<Vec<_>>>()?)
            }
            Value::Map(map) => {
                let entries = map.iter().map(|(key, node)| Ok((key.to_string(), Self::from_value(&node.value)?)));
                Self::map(entries.collect::<Result<_>>()?)
            }
        })
    }

    #[must_use]
    pub fn with_secret_key(self, has_secret_key: bool) -> Self {
        Self { has_secret_key, ..self }
    }

    /// A map with all its keys secret.
    #[must_use]
    pub fn with_secret_keys(self) -> Self {
        let Data::Map(entries) = &self.data else { return self };
        Self::map(entries.iter().map(|(key, item)| (key.clone(), item.clone().with_secret_key(true))).collect())
    }

    /// As helmfile gets it through JSON, where every number is a float.
    pub fn to_node(&self, stamps: &[Stamp], within_secret: bool) -> Node {
        let is_secret = within_secret || self.is_secret;
        // What a function made has no place of its own, and takes that of its key.
        let child =
            |child: &Self| Self { origin: child.origin.or(self.origin), ..child.clone() }.to_node(stamps, is_secret);
        let value = match &self.data {
            Data::Null => Value::Null,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Number(number) => {
                Value::Float(number.to_string().parse::<f64>().unwrap_or_default().clamp(f64::MIN, f64::MAX))
            }
            Data::Text(text) => Value::text(text),
            Data::List(items) | Data::Set(items) => Value::list(items.iter().map(child).collect()),
            Data::Map(entries) => Value::Map(entries.iter().map(|(key, item)| (key.into(), child(item))).collect()),
        };
        let (file, mark) = self.origin.unwrap_or_default();
        let stamp = stamps.get(file).cloned().unwrap_or_default().secret_if(is_secret);
        let mut node = Node::from(value).with_writer(&stamp, mark);
        // A function's result that was overridden within one expression has no line to name.
        let mut history = self.history().iter().filter(|older| older.origin.is_some()).map(child);
        if let Some(mut older) = history.next() {
            history.for_each(|newer| older.replace_with(newer));
            node.shadow(older);
        }
        if self.has_secret_key { node.with_secret_key() } else { node }
    }
}

pub(super) fn parse_number(text: &str) -> Result<Item> {
    let is_short = text.len() as u64 <= MOST_DIGITS && !text.contains('_');
    let number = is_short.then(|| text.parse::<BigDecimal>().ok()).flatten();
    Item::number(number.ok_or_else(|| invalid("a number is needed here, and this text is not one"))?)
}

/// Sets a key. What it held becomes the history of the new item.
pub(super) fn override_entry(entries: &mut Entries, key: String, mut item: Item, budget: &Budget) -> Result<()> {
    if let Some(older) = entries.get(&key) {
        budget.template_steps(older.history().len())?;
        item = item.overriding(older);
    }
    entries.insert(key, item);
    Ok(())
}
