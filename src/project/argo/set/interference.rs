//! Finds the Applications that a template's change to shared parameters would alter.
//!
//! Each string is rendered here with the parameters as the generators gave them. Argo CD lets `set`, `merge` and their
//! like change those for the strings that follow, in an order that is partly random. So a string that would render
//! differently after the others' changes is refused.

use super::sharing::Shared;
use super::state::{Rendering, Set};
use crate::project::objects::fields::fault;
use crate::report::{Error, Result};
use crate::value::Node;

/// The strings that were rendered for one Application.
pub(super) struct Renderings {
    pub parameters: Shared,
    pub strings: Vec<Rendering>,
}

impl Set<'_, '_> {
    /// For each of a generator's Applications, the error if it is altered.
    pub(super) fn interference(&self, all: &[Renderings]) -> Result<Vec<Option<Error>>> {
        let mut changers = Vec::new();
        for application in all {
            let strings = application.strings.iter().filter(|string| !string.changes.is_empty());
            changers.extend(strings.map(|string| (application, string)));
        }
        all.iter().map(|application| self.first_altered(application, &changers)).collect()
    }

    fn first_altered(&self, own: &Renderings, changers: &[(&Renderings, &Rendering)]) -> Result<Option<Error>> {
        if changers.is_empty() {
            return Ok(None);
        }
        let budget = self.context.budget();
        let given = own.parameters.tree();
        let patch = self.spec.get("templatePatch");
        for string in own.strings.iter().filter(|string| !string.varies) {
            let mut parameters = given.clone();
            let mut cause: Option<&Node> = None;
            for &(application, changer) in changers {
                budget.take_turn()?;
                // An Application's patch is rendered after all its other strings.
                let is_own_patch = std::ptr::eq(application, own) && patch == Some(&changer.template);
                if is_own_patch || std::ptr::eq(changer, string) {
                    continue;
                }
                for change in
                    changer.changes.iter().filter(|change| own.parameters.sees(change, &application.parameters))
                {
                    change.apply_to(&mut parameters);
                    cause.get_or_insert(&changer.template);
                }
            }
            let Some(cause) = cause else { continue };
            let is_same = match self.render_unnoted(&string.template, &parameters) {
                Ok(again) => again.text() == string.text,
                Err(error) if error.ends_request() => return Err(error),
                Err(_) => false,
            };
            if !is_same {
                let detail = "this template changes parameters that another field or Application reads, and Argo CD \
                    lets that change leak there; change a copy, as in `$values := mergeOverwrite (deepCopy .base) .own`";
                return Ok(Some(fault(cause, detail)));
            }
        }
        Ok(None)
    }
}
