//! The charts of a release while their dependencies are being worked out.
//!
//! Helm copies a subchart for each alias, but not all the way down, and it edits what the copies still
//! share. So the second alias can get other subcharts and imports than the first. Templates see that, so
//! the same parts are shared here.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::metadata::Dependency;
use super::{Behaviour, Chart, GLOBAL, Instance, invalid};
use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Node, Text};

pub(super) type Shared<T> = Rc<RefCell<T>>;

/// The top chart or a subchart, as selection and imports edit it.
#[derive(Clone)]
pub(super) struct WorkingChart<'c> {
    pub chart: &'c Chart,
    pub name: Text,
    own_defaults: Node,
    pub defaults: Node,
    pub declarations: Shared<Option<Vec<Rc<Declaration<'c>>>>>,
    pub subcharts: Vec<Shared<WorkingChart<'c>>>,
}

#[derive(Clone)]
pub(super) struct Declaration<'c> {
    pub dependency: &'c Dependency,
    /// Once it has been matched, it goes by its alias, and a second match looks for a chart of that name.
    pub is_renamed: Cell<bool>,
    /// Its imports happen once.
    pub has_imported: Cell<bool>,
}

pub(super) fn shared<T>(value: T) -> Shared<T> {
    Rc::new(RefCell::new(value))
}

impl<'c> Declaration<'c> {
    fn new(dependency: &'c Dependency) -> Rc<Self> {
        Rc::new(Self { dependency, is_renamed: Cell::new(false), has_imported: Cell::new(false) })
    }

    pub fn name(&self) -> &'c Text {
        if self.is_renamed.get() { self.dependency.key() } else { &self.dependency.name }
    }
}

impl<'c> WorkingChart<'c> {
    pub fn new(instance: &Instance<'c>) -> Self {
        let declared = instance.chart.metadata.dependencies.as_ref();
        Self {
            chart: instance.chart,
            name: instance.name.clone(),
            own_defaults: instance.own_defaults.clone(),
            defaults: instance.defaults.clone(),
            declarations: shared(declared.map(|all| all.iter().map(Declaration::new).collect())),
            subcharts: instance.subcharts.iter().map(|subchart| shared(Self::new(subchart))).collect(),
        }
    }

    /// The copy that a declaration gets.
    pub fn copy_as(&self, name: &Text, behaviour: Behaviour, budget: &Budget) -> Result<Self> {
        budget.nodes(2 + 2 * self.subcharts.len() + self.chart.declared().len())?;
        let mut copy = self.clone();
        let mut declarations = self.declarations.borrow().clone();
        if behaviour.copies_aliases_deeper {
            for declaration in declarations.iter_mut().flatten() {
                *declaration = Rc::new(Declaration::clone(declaration));
            }
            copy.subcharts = self.subcharts.iter().map(|subchart| shared(subchart.borrow().clone())).collect();
        }
        copy.name = name.clone();
        copy.declarations = shared(declarations);
        Ok(copy)
    }

    /// The chart and its subcharts as they are now.
    pub fn instance(&self, budget: &Budget) -> Result<Instance<'c>> {
        budget.nodes(2)?;
        if self.subcharts.iter().any(|subchart| subchart.borrow().name == GLOBAL) {
            return Err(invalid(
                "a subchart named global would share its values with every other chart; give it an alias",
            ));
        }
        Ok(Instance {
            chart: self.chart,
            name: self.name.clone(),
            own_defaults: self.own_defaults.clone(),
            defaults: self.defaults.clone(),
            subcharts: self.subcharts.iter().map(|one| one.borrow().instance(budget)).collect::<Result<_>>()?,
        })
    }
}
