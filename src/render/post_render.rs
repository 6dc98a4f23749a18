//! Hands a release's objects to its tool's patches, and takes them back.

use super::head::{Head, Role};
use super::{Manifest, Rendering};
use crate::budget::Budget;
use crate::json::Output;
use crate::report::{Result, Warning};
use crate::value::Node;

/// From documents to the objects that are left, each with the position of the document that it came from.
type Run<'a> = dyn Fn(&[Node]) -> Result<(Vec<(usize, Node)>, Vec<Warning>)> + 'a;

#[derive(Clone, Copy)]
pub(crate) struct PostRenderer<'a> {
    pub sees_hooks: bool,
    pub sees_crds: bool,
    pub run: &'a Run<'a>,
}

impl PostRenderer<'_> {
    pub(super) fn sees(&self, role: Role) -> bool {
        match role {
            Role::Ordinary => true,
            Role::Crd => self.sees_crds,
            Role::Hook | Role::Test | Role::UnknownHook => self.sees_hooks,
        }
    }

    /// The text of each object that it sees is written anew.
    pub(super) fn apply(&self, rendering: &mut Rendering, budget: &Budget) -> Result<()> {
        let (seen, unseen): (Vec<_>, _) = rendering.manifests.drain(..).partition(|manifest| self.sees(manifest.role));
        rendering.manifests = unseen;
        let documents: Vec<Node> = seen.iter().map(|manifest| manifest.tree.clone()).collect();
        let (objects, warnings) = (self.run)(&documents)?;
        rendering.warnings.extend(warnings);
        for (position, tree) in objects {
            let Manifest { template, role, .. } = &seen[position];
            let mut head = Head::of(&tree).map_err(|error| error.in_source(template))?;
            if *role == Role::Crd {
                head.role = Role::Crd;
            }
            let mut out = Output::new(budget);
            crate::yaml::write(&tree.value, &mut out)?;
            let text = out.finish()?;
            let without_last_break = text.slice(..text.len() - 1);
            rendering.manifests.push(Manifest::new(template.clone(), without_last_break, head, tree));
        }
        Ok(())
    }
}
