//! Maps that can stand in two places at once.
//!
//! Helm hands nested globals and imported values on by reference, and then goes on filling them. So a
//! subchart's default for `global.a.b.c` shows up in its parent and its siblings. Templates see that, so
//! the maps that Helm would touch are lifted out of the tree into tables with an identity.

use std::collections::BTreeMap;

use crate::budget::{Budget, NODE_BYTES};
use crate::report::Result;
use crate::value::{Map, Node, Text, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct TableId(usize);

#[derive(Clone)]
struct Table {
    /// The map's place and history.
    shell: Node,
    entries: Map,
    /// The entries that are tables themselves. For these, `entries` holds only a stand-in.
    lifted: BTreeMap<Text, TableId>,
}

pub(super) struct Tables<'a> {
    tables: Vec<Table>,
    pub budget: &'a Budget,
}

impl<'a> Tables<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { tables: Vec::new(), budget }
    }

    /// Makes a table of a map. Anything else gives an empty one.
    pub fn add(&mut self, mut shell: Node) -> Result<TableId> {
        let entries = std::mem::replace(&mut shell.value, Value::Null).as_map().cloned().unwrap_or_default();
        self.push(Table { shell, entries, lifted: BTreeMap::new() })
    }

    /// A new table with the same entries, which shares the maps among them with the original.
    pub fn shallow_copy(&mut self, table: TableId) -> Result<TableId> {
        for (key, _) in self.entries(table).iter() {
            self.child(table, key)?;
        }
        self.push(self.tables[table.0].clone())
    }

    /// The entries as they are now. Of a map among them, only the type can be relied on.
    pub fn entries(&self, table: TableId) -> Map {
        self.tables[table.0].entries.clone()
    }

    pub fn get(&self, table: TableId, key: &str) -> Option<&Node> {
        self.tables[table.0].entries.get(key)
    }

    /// The table at a key, if a map is there.
    pub fn child(&mut self, table: TableId, key: &str) -> Result<Option<TableId>> {
        if let Some(&child) = self.tables[table.0].lifted.get(key) {
            return Ok(Some(child));
        }
        let Some(node) = self.get(table, key).filter(|node| node.value.as_map().is_some()) else { return Ok(None) };
        let child = self.add(node.clone())?;
        self.tables[table.0].lifted.insert(key.into(), child);
        Ok(Some(child))
    }

    /// The table at a key, made if the key is absent. There is none if something else is there.
    pub fn child_or_new(&mut self, table: TableId, key: &str) -> Result<Option<TableId>> {
        if self.get(table, key).is_none() {
            self.insert(table, key.into(), Value::empty_map().into());
        }
        self.child(table, key)
    }

    pub fn link(&mut self, table: TableId, key: Text, child: TableId) {
        self.tables[table.0].entries.insert(key.clone(), Value::empty_map().into());
        self.tables[table.0].lifted.insert(key, child);
    }

    pub fn insert(&mut self, table: TableId, key: Text, node: Node) {
        self.tables[table.0].lifted.remove(&key);
        self.tables[table.0].entries.insert(key, node);
    }

    /// Removes an entry that is not a map.
    pub fn remove(&mut self, table: TableId, key: &str) -> Option<Node> {
        self.tables[table.0].entries.remove(key)
    }

    /// The node that carries the table's history.
    pub fn shell(&mut self, table: TableId) -> &mut Node {
        &mut self.tables[table.0].shell
    }

    /// The node that carries an entry's history.
    pub fn entry_mut(&mut self, table: TableId, key: &str) -> Option<&mut Node> {
        match self.tables[table.0].lifted.get(key) {
            Some(&child) => Some(self.shell(child)),
            None => self.tables[table.0].entries.get_mut(key),
        }
    }

    /// The table as a plain tree, which later changes do not reach.
    pub fn tree(&self, table: TableId) -> Result<Node> {
        self.tree_at(table, 1)
    }

    /// Imports can put a table inside itself, which the limit on depth then stops.
    fn tree_at(&self, table: TableId, depth: usize) -> Result<Node> {
        self.budget.check_depth(depth)?;
        let Table { shell, entries, lifted } = &self.tables[table.0];
        let mut node = shell.clone();
        let mut entries = entries.clone();
        if !lifted.is_empty() {
            self.charge(entries.len())?;
        }
        for (key, &child) in lifted {
            entries.insert(key.clone(), self.tree_at(child, depth + 1)?);
        }
        node.value = Value::Map(entries);
        Ok(node)
    }

    /// Pays for one copy of a map with this many entries.
    pub fn charge(&self, entries: usize) -> Result<()> {
        self.budget.take_turn()?;
        self.budget.charge_memory(NODE_BYTES + entries * size_of::<(Text, Node)>())
    }

    fn push(&mut self, table: Table) -> Result<TableId> {
        self.charge(table.entries.len())?;
        self.tables.push(table);
        Ok(TableId(self.tables.len() - 1))
    }
}
