//! What a template's calls will be given, as far as its text tells before it runs.

use super::{Command, Definitions, Literal, Node, NodeKind, Operand, Pipeline, Term};
use crate::template::data::Str;

struct Search<'a> {
    function: &'a str,
    position: usize,
    found: Vec<Str>,
}

impl Definitions {
    /// The string literals that stand at this position, from 0, among the arguments of a function.
    pub fn literal_arguments(&self, function: &str, position: usize) -> Vec<Str> {
        let mut search = Search { function, position, found: Vec::new() };
        for definition in self.0.values() {
            search.block(&definition.body);
        }
        search.found
    }
}

impl Search<'_> {
    fn block(&mut self, nodes: &[Node]) {
        for node in nodes {
            if let NodeKind::Action(pipeline) | NodeKind::Template { argument: Some(pipeline), .. } = &node.kind {
                self.pipeline(pipeline);
            }
            let (branches, otherwise) = node.kind.branches();
            for branch in branches {
                self.pipeline(&branch.pipeline);
                self.block(&branch.body);
            }
            self.block(otherwise);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for Command { head, arguments } in &pipeline.commands {
            if matches!(head.term, Term::Function(function) if function.name == self.function)
                && let Some(Operand { term: Term::Literal(Literal::Str(text)), .. }) = arguments.get(self.position)
            {
                self.found.push(text.clone());
            }
            for operand in std::iter::once(head).chain(arguments) {
                if let Term::Pipeline(inner) = &operand.term {
                    self.pipeline(inner);
                }
            }
        }
    }
}
