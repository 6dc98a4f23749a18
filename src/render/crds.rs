//! The files in `crds/`, which are no templates.

use super::head::{Head, Role};
use super::{Detail, Job, Manifest, split};
use crate::budget::Budget;
use crate::chart::Enabled;
use crate::dialect::Typing;
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Node, Stamp};
use crate::yaml;

/// Those of a chart, and then those of its subcharts.
pub(super) fn add(job: &Job<'_>, chart: &Enabled, manifests: &mut Vec<Manifest>, budget: &Budget) -> Result<()> {
    for file in chart.contents.crds() {
        let template = format!("{}/{}", chart.path, file.path);
        if job.detail == Detail::Text && !job.is_patched(Role::Crd) {
            let head = Head { role: Role::Crd, ..Head::default() };
            manifests.push(Manifest::new(template, file.bytes.clone(), head, Node::default()));
            continue;
        }
        let invalid = |error: Error| error.invalid_as(ErrorCode::InvalidChart).in_source(&file.label);
        let text = crate::text::decode(&file.bytes).map_err(invalid)?;
        let patcher = job.post_renderer.filter(|post_renderer| post_renderer.sees(Role::Crd));
        let typing = patcher.map_or(Typing::Helm, |post_renderer| post_renderer.patched.typing);
        let (mut counted, mut lines_above) = (0, 0);
        for part in split::documents(&text, job.input.helm) {
            lines_above += text[counted..part.start].matches('\n').count() as u32;
            counted = part.start;
            let own = &text[part];
            let documents = yaml::read_stream(&format!("{own}\n"), lines_above, typing, budget).map_err(invalid)?;
            if let Some(second) = documents.root.value.nodes().skip(1).find(|document| !document.value.is_null()) {
                let detail = "Kubernetes' tools do not see this document; put `---` after a line feed before it";
                return Err(invalid(Error::invalid_source(detail).at(second.mark)));
            }
            let mut tree = documents.root.value.nodes().next().cloned().unwrap_or_default();
            if job.detail == Detail::Origins {
                budget.charge_stamping(documents.nodes)?;
                tree = Stamp::new(&file.label).apply(tree);
            }
            let head = Head { role: Role::Crd, ..Head::of(&tree).map_err(invalid)? };
            budget.charge_memory(own.len())?;
            manifests.push(Manifest::new(template.clone(), own.to_owned().into(), head, tree));
        }
    }
    chart.subcharts.iter().try_for_each(|subchart| add(job, subchart, manifests, budget))
}
