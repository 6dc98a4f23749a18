//! `hv.NAME` and `local.NAME`: each is evaluated once, when something first needs it.

use std::collections::{BTreeMap, HashMap};

use super::data::{Data, Entries, ITEM_BYTES, Item};
use super::failure::{fatal, invalid};
use super::syntax::{Attribute, File};
use crate::budget::Budget;
use crate::report::{ErrorCode, Result, excerpt};

pub(crate) struct Source<'a> {
    pub label: &'a str,
    pub text: &'a str,
    pub is_secret: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name<'a> {
    text: &'a str,
    /// For a local, the index of its file.
    local_of: Option<usize>,
}

pub(super) struct Scope<'a> {
    sources: &'a [Source<'a>],
    files: &'a [File],
    definitions: BTreeMap<&'a str, Vec<(usize, &'a Attribute)>>,
    /// `None` while it is being evaluated.
    known: HashMap<Name<'a>, Option<Item>>,
    pub budget: &'a Budget,
    pub frame: Frame<'a>,
    pub depth: usize,
}

/// The definition that is being evaluated.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub file: usize,
    /// The variables of the enclosing `for`s.
    pub bindings: Vec<(&'a str, Item)>,
    is_local: bool,
    pub used_secret: bool,
}

impl<'a> Scope<'a> {
    pub fn new(sources: &'a [Source<'a>], files: &'a [File], budget: &'a Budget) -> Self {
        let mut definitions: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (index, file) in files.iter().enumerate() {
            for (name, attribute) in file.values.iter().flatten() {
                definitions.entry(name).or_default().push((index, attribute));
            }
        }
        Self { sources, files, definitions, known: HashMap::new(), budget, frame: Frame::default(), depth: 0 }
    }

    pub fn all_values(mut self) -> Result<Item> {
        for file in 0..self.files.len() {
            self.frame.file = file;
            self.all_locals()?;
        }
        let names: Vec<&str> = self.definitions.keys().copied().collect();
        let values = names.into_iter().map(|name| Ok((name.to_owned(), self.value(name)?)));
        Ok(Item::map(values.collect::<Result<_>>()?))
    }

    pub fn all_locals(&mut self) -> Result<Item> {
        let names = self.files[self.frame.file].locals.keys();
        Ok(Item::map(names.map(|name| Ok((name.clone(), self.local(name)?))).collect::<Result<_>>()?))
    }

    pub fn local(&mut self, name: &'a str) -> Result<Item> {
        let file = self.frame.file;
        let missing = || invalid(format!("this file has no local `{}`", excerpt(name)));
        let attribute = self.files[file].locals.get(name).ok_or_else(missing)?;
        self.once(Name { text: name, local_of: Some(file) }, &[(file, attribute)])
    }

    pub fn value(&mut self, name: &'a str) -> Result<Item> {
        if self.frame.is_local {
            return Err(fatal("a local cannot use `hv`; move it to a `values` block"));
        }
        let missing = || fatal(format!("no `values` block defines `{}`", excerpt(name)));
        let definitions = self.definitions.get(name).ok_or_else(missing)?.clone();
        self.once(Name { text: name, local_of: None }, &definitions)
    }

    fn once(&mut self, name: Name<'a>, definitions: &[(usize, &'a Attribute)]) -> Result<Item> {
        let item = match self.known.get(&name) {
            Some(Some(item)) => item.clone(),
            Some(None) => return Err(fatal(format!("`{}` depends on itself", excerpt(name.text)))),
            None => {
                self.known.insert(name, None);
                let mut merged = Item::default();
                for (index, (file, attribute)) in definitions.iter().enumerate() {
                    let item = self.define(*file, attribute, name.local_of.is_some())?;
                    self.budget.template_steps(merged.weight() / ITEM_BYTES)?;
                    merged = if index == 0 { item } else { overlay(&merged, item) };
                }
                self.known.insert(name, Some(merged.clone()));
                merged
            }
        };
        if self.sources.iter().any(|source| source.is_secret) {
            self.budget.template_steps(item.weight() / ITEM_BYTES)?;
            self.frame.used_secret |= item.holds_secret();
        }
        Ok(item)
    }

    fn define(&mut self, file: usize, attribute: &'a Attribute, is_local: bool) -> Result<Item> {
        let source = &self.sources[file];
        let frame = Frame { file, bindings: Vec::new(), is_local, used_secret: source.is_secret };
        let outer = std::mem::replace(&mut self.frame, frame);
        let evaluated = self.evaluate(&attribute.value);
        let frame = std::mem::replace(&mut self.frame, outer);
        // helmfile evaluates every definition, so a `try` around its use catches nothing.
        let item = evaluated.map_err(|error| error.invalid_as(ErrorCode::TemplateFailed).in_source(source.label))?;
        let mut item = item.placed_at(file, attribute.mark);
        item.is_secret |= frame.used_secret;
        Ok(item)
    }
}

/// Objects merge by key, a null changes nothing, and anything else replaces.
fn overlay(lower: &Item, upper: Item) -> Item {
    let (Data::Map(below), Data::Map(above)) = (&lower.data, &upper.data) else {
        return if upper.is_null() { lower.clone() } else { upper.overriding(lower) };
    };
    let within = |parent: &Item, child: &Item| {
        let mut child = child.clone();
        child.origin = child.origin.or(parent.origin);
        child.is_secret |= parent.is_secret;
        child
    };
    let mut entries: Entries = below.iter().map(|(key, child)| (key.clone(), within(lower, child))).collect();
    for (key, child) in above.iter() {
        let child = within(&upper, child);
        let merged = match entries.get(key) {
            Some(held) => overlay(held, child),
            None => child,
        };
        entries.insert(key.clone(), merged);
    }
    let mut merged = Item::map(entries);
    merged.origin = upper.origin;
    merged.with_history_of(&upper).with_history_of(lower)
}
