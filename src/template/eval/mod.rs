//! Walks a template's tree.

mod pipeline;

use std::sync::Arc;

use super::buffer::Buffer;
use super::data::{Str, Traced, Value};
use super::run::Run;
use super::syntax::{Branch, Definitions, MAIN, Node, NodeKind, Pipeline, Source};
use super::trace::Site;
use super::{failed, format};
use crate::report::Result;
use crate::value::Text;

/// Renders a parsed text. It sees the helpers' definitions and its own.
pub(super) fn render(run: &Run<'_>, definitions: Arc<Definitions>, dot: &Traced) -> Result<Traced<Str>> {
    let outer = run.definitions.replace(definitions);
    let rendered = run.build_traced(|out| execute(MAIN, String::new, dot, out));
    run.definitions.replace(outer);
    rendered
}

/// Writes the template of that name, which `shown` gives for a message.
pub(super) fn execute(name: &[u8], shown: impl FnOnce() -> String, dot: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    let run = out.run;
    run.scan(name.len())?;
    let Some(definition) = run.definitions.borrow().find(name, &run.helpers) else {
        let name = shown();
        return Err(failed(format!(
            "there is no template {name}; define it here, or in a _*.tpl file beside this one"
        )));
    };
    run.note_lineage(definition.source.taint.into());
    let mut frame = Frame { run, source: &definition.source, variables: vec![("$".into(), dot.clone())] };
    frame.block(&definition.body, dot, out).map(drop)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

/// One call of a template.
struct Frame<'a> {
    run: &'a Run<'a>,
    source: &'a Source,
    variables: Vec<(Text, Traced)>,
}

impl Frame<'_> {
    fn block(&mut self, nodes: &[Node], dot: &Traced, out: &mut Buffer<'_>) -> Result<Flow> {
        self.scoped(|frame| {
            for node in nodes {
                let flow = frame.run.descend(|| frame.node(node, dot, out));
                match flow.map_err(|error| frame.source.locate(frame.run, node.offset, error))? {
                    Flow::Onward => {}
                    jump => return Ok(jump),
                }
            }
            Ok(Flow::Onward)
        })
    }

    /// The variables that `work` declares, and the conditions that it tests, end with it.
    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<Flow>) -> Result<Flow> {
        let outer = self.variables.len();
        let (flow, _) = self.run.with_own_lineage(|| work(self));
        self.variables.truncate(outer);
        flow
    }

    fn node(&mut self, node: &Node, dot: &Traced, out: &mut Buffer<'_>) -> Result<Flow> {
        match &node.kind {
            NodeKind::Text(part) => {
                let start = out.position();
                out.push_part(self.source.text.as_bytes(), &self.source.trace, part.clone())?;
                out.attribute(start, None, self.run.lineage())?;
            }
            NodeKind::Action(pipeline) => self.action(pipeline, node.offset, dot, out)?,
            NodeKind::Choice { moves_dot, branches, otherwise } => {
                return self.scoped(|frame| frame.choice(branches, otherwise, *moves_dot, dot, out));
            }
            NodeKind::Range { branch, otherwise } => {
                return self.scoped(|frame| frame.range(branch, otherwise, dot, out));
            }
            NodeKind::Template { name, argument } => {
                let argument = argument.as_ref().map(|pipeline| self.pipeline(pipeline, dot)).transpose()?;
                let shown = || self.source.quoted(&String::from_utf8_lossy(name));
                execute(name, shown, &argument.unwrap_or_default(), out)?;
            }
            NodeKind::Break => return Ok(Flow::Break),
            NodeKind::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Onward)
    }

    fn choice(
        &mut self,
        branches: &[Branch],
        otherwise: &[Node],
        moves_dot: bool,
        dot: &Traced,
        out: &mut Buffer<'_>,
    ) -> Result<Flow> {
        for Branch { pipeline, body } in branches {
            let tested = self.pipeline(pipeline, dot)?;
            self.run.add_condition(tested.truth_lineage(self.run));
            if !tested.value.is_empty() {
                return self.block(body, if moves_dot { &tested } else { dot }, out);
            }
        }
        let start = out.position();
        let flow = self.block(otherwise, dot, out)?;
        if !out.has_grown_since(start) && branches.iter().any(|branch| self.continues_line(&branch.body)) {
            out.note_omission(self.run.lineage())?;
        }
        Ok(flow)
    }

    /// Whether a block would add to the value before it, and not start a line of its own.
    fn continues_line(&self, body: &[Node]) -> bool {
        match body.first().map(|node| &node.kind) {
            Some(NodeKind::Text(part)) => !self.source.text[part.clone()].starts_with(['\r', '\n']),
            first => first.is_some(),
        }
    }

    fn action(&mut self, pipeline: &Pipeline, offset: usize, dot: &Traced, out: &mut Buffer<'_>) -> Result<()> {
        let site = self.source.site(offset).map(Site::into_action);
        let outer_site = self.run.site.borrow().clone();
        self.run.site.replace(site.clone().or_else(|| outer_site.clone()));
        let result = self.pipeline(pipeline, dot);
        self.run.site.replace(outer_site);
        let Traced { value, trace } = result?;
        if !pipeline.declaration.variables.is_empty() {
            return Ok(());
        }
        let start = out.position();
        let mut lineage = self.run.join(self.run.lineage(), self.source.lineage_at(self.run, offset));
        match &value {
            Value::Str(text) => out.push_part(text, &trace, 0..text.len())?,
            Value::Nil => out.write_value(&trace, |out| out.push(format::NO_VALUE))?,
            _ => out.write_value(&trace, |out| format::write(&value, out))?,
        }
        if value.is_container() {
            lineage = self.run.join(lineage, self.run.lineage_within(vec![value])?);
        }
        out.attribute(start, site.as_ref(), lineage)
    }

    fn range(&mut self, branch: &Branch, otherwise: &[Node], dot: &Traced, out: &mut Buffer<'_>) -> Result<Flow> {
        let names = &branch.pipeline.declaration.variables;
        let collection = self.pipeline(&branch.pipeline, dot)?;
        // The items pass on any secret among them, so the body's own text stays readable.
        self.run.add_condition(collection.shape_lineage(self.run).without_taint());
        let lineage = collection.trace.lineage;
        let mut entries = entries(self.run, collection.value, names.len() == 2)?.peekable();
        if entries.peek().is_none() {
            // In Go, a range also catches a break from its own else.
            return self.block(otherwise, dot, out).map(|flow| if flow == Flow::Break { Flow::Onward } else { flow });
        }
        for (key, mut item) in entries {
            self.run.steps(1)?;
            let key_lineage = self.run.join(std::mem::take(&mut item.trace.key_lineage), lineage);
            let key = Traced::from(key).inheriting(self.run, key_lineage);
            let item = item.inheriting(self.run, lineage);
            for (name, value) in names.iter().rev().zip([&item, &key]) {
                *self.variable(name)? = value.clone();
            }
            if self.block(&branch.body, &item, out)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Onward)
    }

    fn variable(&mut self, name: &str) -> Result<&mut Traced> {
        let found = self.variables.iter().rposition(|(held, _)| held == name);
        let undefined = || failed(format!("the variable {} is not defined here", self.source.shown(name)));
        let found = found.ok_or_else(undefined)?;
        self.run.scan((self.variables.len() - found) * name.len())?;
        Ok(&mut self.variables[found].1)
    }
}

/// The keys and items that `range` visits.
fn entries(run: &Run<'_>, collection: Value, wants_keys: bool) -> Result<Box<dyn Iterator<Item = (Value, Traced)>>> {
    Ok(match collection {
        Value::Nil => Box::new(std::iter::empty()),
        Value::List(list) => {
            let length = list.items().len();
            Box::new((0..length).map(move |index| (Value::count(index), list.items()[index].clone())))
        }
        Value::Dict(dict) => Box::new(dict.snapshot(run)?.into_iter().map(|(key, item)| (Value::Str(key), item))),
        Value::Int(..) | Value::Uint(_) if wants_keys => return Err(failed("a range over a number has one variable")),
        Value::Int(count, kind) => Box::new((0..count).map(move |index| (Value::Nil, Value::Int(index, kind).into()))),
        Value::Uint(count) => Box::new((0..count).map(|index| (Value::Nil, Value::Uint(index).into()))),
        other => return Err(failed(format!("range cannot iterate over {}", other.type_name()))),
    })
}
