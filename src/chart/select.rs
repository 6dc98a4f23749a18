//! Which subcharts take part, and under which names: `alias`, `condition` and `tags`.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::coalesce::coalesce;
use super::metadata::Dependency;
use super::working::{Declaration, WorkingChart, shared};
use super::{Behaviour, TAGS, invalid, steps};
use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Node, Step, Text, Value, pointer};

#[derive(Clone, Debug)]
pub(crate) enum Switch {
    /// Its path from the top of the values.
    Condition(String),
    Tag(Text),
}

/// The boolean that turned a subchart on or off.
#[derive(Clone, Debug)]
pub(crate) struct Decider {
    pub switch: Switch,
    pub flag: Node,
}

/// How one dependency was judged.
pub(super) struct Choice<'c> {
    pub dependency: &'c Dependency,
    /// The top chart's values, as they stood then.
    pub values: Node,
    pub decider: Option<Decider>,
    /// How many conditions were passed over.
    undecided: usize,
}

/// By the pointer of each dependency's section.
#[derive(Default)]
pub(super) struct Choices<'c>(HashMap<String, Choice<'c>>);

impl Decider {
    pub fn path(&self) -> String {
        match &self.switch {
            Switch::Condition(path) => path.clone(),
            Switch::Tag(tag) => format!("{TAGS}.{tag}"),
        }
    }

    fn is_on(&self) -> bool {
        self.flag.value == Value::Bool(true)
    }
}

impl<'c> Choice<'c> {
    /// The first condition that leads to a boolean decides. Failing that, any true tag beats any false one.
    fn new(dependency: &'c Dependency, values: &Node, section: &[Step]) -> Self {
        let decider = |switch, flag: Option<&Node>| {
            flag.filter(|flag| matches!(flag.value, Value::Bool(_))).map(|flag| Decider { switch, flag: flag.clone() })
        };
        let mut undecided = 0;
        for condition in dependency.conditions() {
            let path = section.iter().map(|step| format!("{step}.")).collect::<String>() + condition;
            let flag = path.split('.').try_fold(values, Node::get);
            if let Some(decider) = decider(Switch::Condition(path), flag) {
                return Self { dependency, values: values.clone(), decider: Some(decider), undecided };
            }
            undecided += 1;
        }
        let by_tag = |tag: &Text| decider(Switch::Tag(tag.clone()), values.get(TAGS)?.get(tag));
        let tags: Vec<Decider> = dependency.tags.iter().filter_map(by_tag).collect();
        let decider = tags.iter().find(|tag| tag.is_on()).or(tags.first()).cloned();
        Self { dependency, values: values.clone(), decider, undecided }
    }

    pub fn is_on(&self) -> bool {
        self.decider.as_ref().is_none_or(Decider::is_on)
    }

    /// The conditions that Helm has tried in vain.
    pub fn undecided_conditions(&self) -> impl Iterator<Item = &'c str> {
        self.dependency.conditions().take(self.undecided)
    }
}

impl<'c> Choices<'c> {
    pub fn of(&self, section: &[Step]) -> Option<&Choice<'c>> {
        self.0.get(&pointer(section))
    }
}

impl<'c> WorkingChart<'c> {
    /// `section` is the path of the chart's values. At every depth Helm lays the chart's defaults under the top
    /// chart's `values`, not under that section, which is how a subchart's own `tags` come to count.
    pub fn select(
        &mut self,
        values: &Node,
        section: &[Step],
        choices: &mut Choices<'c>,
        behaviour: Behaviour,
        budget: &Budget,
    ) -> Result<()> {
        let Some(declared) = self.declarations.borrow().clone() else { return Ok(()) };
        self.name_subcharts(&declared, behaviour, budget)?;
        let values = coalesce(&self.instance(budget)?, values, behaviour, budget)?;
        let mut on = Vec::new();
        let mut off = HashSet::new();
        for declaration in declared {
            let choice = Choice::new(declaration.dependency, &values, section);
            let name = declaration.name();
            if choice.is_on() {
                on.push(declaration);
            } else {
                off.insert(name);
            }
            choices.0.insert(pointer(&steps(section, name)), choice);
        }
        self.subcharts.retain(|subchart| !off.contains(&subchart.borrow().name));
        self.declarations.replace(Some(on).filter(|on| !on.is_empty()));
        for subchart in &self.subcharts {
            let section = [section, &[Step::Key(subchart.borrow().name.clone())]].concat();
            subchart.borrow_mut().select(&values, &section, choices, behaviour, budget)?;
        }
        Ok(())
    }

    /// Keeps the subcharts that no declaration matches, and then a copy of its match for each declaration.
    fn name_subcharts(
        &mut self,
        declared: &[Rc<Declaration<'c>>],
        behaviour: Behaviour,
        budget: &Budget,
    ) -> Result<()> {
        let present = self.subcharts.clone();
        let mut copies = Vec::new();
        for declaration in declared {
            budget.take_turn()?;
            let name = declaration.name();
            let range = declaration.dependency.range.as_ref();
            let range = range.filter(|range| !(behaviour.limits_ranges && range.is_oversized()));
            let fits = |subchart: &Self| {
                subchart.name == *name && range.is_some_and(|range| range.contains(&subchart.chart.metadata.version))
            };
            declaration.is_renamed.set(true);
            let mut fitting = present.iter().filter(|subchart| fits(&subchart.borrow()));
            if let Some(found) = fitting.next() {
                for other in fitting {
                    self.refuse_rivals(&found.borrow(), &other.borrow())?;
                }
                copies.push(shared(found.borrow().copy_as(declaration.name(), behaviour, budget)?));
            }
            self.subcharts.retain(|subchart| !fits(&subchart.borrow()));
        }
        self.subcharts.append(&mut copies);
        Ok(())
    }

    /// Helm would take either, as it happens to load them. One that only an alias gave the name is no rival.
    fn refuse_rivals(&self, first: &Self, second: &Self) -> Result<()> {
        let first = first.chart;
        let second = second.chart;
        if std::ptr::eq(first, second) || first.metadata.name != second.metadata.name || first.is_copy_of(second) {
            return Ok(());
        }
        let detail =
            format!("{} and {} fit the same dependency; remove one", first.manifest.label, second.manifest.label);
        Err(invalid(detail).in_source(&self.chart.manifest.label))
    }
}
