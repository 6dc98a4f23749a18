//! What a block could do beside writing text. Its test decides all that, also where the block is not run.

use std::sync::Arc;

use super::{Command, Literal, Node, NodeKind, Operand, Pipeline, Source, Term};
use crate::template::data::Str;
use crate::template::run::with_parser_stack;
use crate::template::trace::Omission;
use crate::value::Text;

/// Of all the branches of an `if`, a `with` or a `range`. It does not follow an `include`.
#[derive(Default)]
pub(in crate::template) struct Effects {
    pub assigned: Vec<Text>,
    pub changed: Vec<Change>,
    pub inner: Vec<Inner>,
    /// It holds a `break` or a `continue` of the loop around it, or of itself if it is a loop.
    pub breaks: bool,
    pub continues: bool,
    /// How its text would start, unless it can write none.
    pub omission: Option<Omission>,
}

/// A dict that `set`, `unset` or a merge is given.
pub(in crate::template) struct Change {
    /// Without one, the fields start at the dot.
    pub variable: Option<Text>,
    pub fields: Vec<Text>,
    /// If the text tells which entry changes.
    pub key: Option<Str>,
}

/// A block within another, which assigns or changes something.
pub(in crate::template) struct Inner {
    pub effects: Arc<Effects>,
    /// Its dot is not that of the outer block.
    pub has_moved_dot: bool,
}

impl Effects {
    /// Those of a block are worked out once. Any other node has none.
    pub fn of<'n>(block: &'n Node, source: &Source) -> Option<&'n Arc<Self>> {
        let (NodeKind::Choice { effects, .. } | NodeKind::Range { effects, .. }) = &block.kind else { return None };
        Some(effects.get_or_init(|| with_parser_stack(|| Arc::new(Self::work_out(block, source)))))
    }

    fn work_out(block: &Node, source: &Source) -> Self {
        let mut effects = Self { omission: opening(block, source), ..Self::default() };
        let (branches, otherwise) = block.kind.branches();
        let moves_dot = !matches!(block.kind, NodeKind::Choice { moves_dot: false, .. });
        for branch in branches {
            effects.add_pipeline(&branch.pipeline, false);
            effects.add_nodes(&branch.body, moves_dot, source);
        }
        effects.add_nodes(otherwise, false, source);
        effects
    }

    fn add_nodes(&mut self, nodes: &[Node], has_moved_dot: bool, source: &Source) {
        for node in nodes {
            match &node.kind {
                NodeKind::Action(pipeline) => self.add_pipeline(pipeline, has_moved_dot),
                NodeKind::Break => self.breaks = true,
                NodeKind::Continue => self.continues = true,
                _ => {}
            }
            let Some(effects) = Self::of(node, source) else { continue };
            if matches!(node.kind, NodeKind::Choice { .. }) {
                self.breaks |= effects.breaks;
                self.continues |= effects.continues;
            }
            if !effects.assigned.is_empty() || !effects.changed.is_empty() || !effects.inner.is_empty() {
                self.inner.push(Inner { effects: Arc::clone(effects), has_moved_dot });
            }
        }
    }

    fn add_pipeline(&mut self, pipeline: &Pipeline, has_moved_dot: bool) {
        if pipeline.declaration.assigns {
            self.assigned.extend_from_slice(&pipeline.declaration.variables);
        }
        for command in &pipeline.commands {
            self.changed.extend(Change::of(command).filter(|change| change.variable.is_some() || !has_moved_dot));
            for operand in std::iter::once(&command.head).chain(&command.arguments) {
                if let Term::Pipeline(inner) = &operand.term {
                    self.add_pipeline(inner, has_moved_dot);
                }
            }
        }
    }
}

impl Change {
    fn of(command: &Command) -> Option<Self> {
        let key = match (function_name(command)?, command.arguments.get(1)) {
            ("set" | "unset", Some(Operand { term: Term::Literal(Literal::Str(key)), .. })) => Some(key.clone()),
            ("set" | "unset" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite", _) => None,
            _ => return None,
        };
        let target = command.arguments.first()?;
        let variable = match &target.term {
            Term::Variable(name) => Some(name.clone()),
            Term::Dot => None,
            _ => return None,
        };
        Some(Self { variable, fields: target.fields.clone(), key })
    }
}

fn function_name(command: &Command) -> Option<&'static str> {
    if let Term::Function(function) = command.head.term { Some(function.name) } else { None }
}

/// How the first text that a node can write would start.
fn opening(node: &Node, source: &Source) -> Option<Omission> {
    match &node.kind {
        NodeKind::Text(part) => Some(Omission::of_text(&source.text[part.clone()])),
        NodeKind::Action(pipeline) if !pipeline.declaration.variables.is_empty() => None,
        NodeKind::Action(pipeline) => Some(pipeline.commands.last().map_or(Omission::InLine, of_command)),
        NodeKind::Template { .. } => Some(Omission::InLine),
        NodeKind::Choice { .. } | NodeKind::Range { .. } => {
            let (branches, otherwise) = node.kind.branches();
            let bodies = branches.iter().map(|branch| branch.body.as_slice()).chain([otherwise]);
            bodies.filter_map(|body| body.iter().find_map(|node| opening(node, source))).max()
        }
        NodeKind::Break | NodeKind::Continue => None,
    }
}

fn of_command(command: &Command) -> Omission {
    match (function_name(command), command.arguments.first().map(|operand| &operand.term)) {
        (Some("nindent"), Some(Term::Literal(Literal::Int(width)))) => {
            Omission::Lines { indent: u16::try_from(*width).unwrap_or(u16::MAX) }
        }
        _ => Omission::InLine,
    }
}
