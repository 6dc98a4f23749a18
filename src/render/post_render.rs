//! Hands a release's objects to its tool's patches, and takes them back.

use super::head::{Head, Role};
use super::{Manifest, Outcome, with_secret_data};
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::json::Output;
use crate::report::{Result, Warning};
use crate::value::Node;

/// From documents to the objects that are left, each with the position of the document that it came from.
type Run<'a> = dyn Fn(&[Node]) -> Result<(Vec<(usize, Node)>, Vec<Warning>)> + 'a;

#[derive(Clone, Copy)]
pub(crate) struct PostRenderer<'a> {
    pub patched: Patched,
    pub run: &'a Run<'a>,
}

/// What a release's patches are given beside its ordinary objects, and how they read it.
#[derive(Clone, Copy)]
pub(crate) struct Patched {
    pub hooks: bool,
    pub crds: bool,
    pub typing: Typing,
    /// Helm 4 reads each document without its final line break before it hands it to a post-renderer.
    pub loses_final_break: bool,
}

impl PostRenderer<'_> {
    pub(super) fn sees(&self, role: Role) -> bool {
        match role {
            Role::Ordinary => true,
            Role::Crd => self.patched.crds,
            Role::Hook | Role::Test | Role::UnknownHook => self.patched.hooks,
        }
    }

    /// The text of each object that it sees is written anew.
    pub(super) fn apply(&self, outcome: &mut Outcome, budget: &Budget) -> Result<()> {
        let (seen, unseen): (Vec<_>, _) = outcome.manifests.drain(..).partition(|manifest| self.sees(manifest.role));
        outcome.manifests = unseen;
        // A patch may copy a Secret's data elsewhere.
        let documents: Vec<Node> = seen.iter().map(|manifest| with_secret_data(&manifest.tree)).collect();
        let (objects, warnings) = (self.run)(&documents)?;
        outcome.warnings.extend(warnings);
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
            outcome.manifests.push(Manifest::new(template.clone(), without_last_break, head, tree));
        }
        Ok(())
    }
}
