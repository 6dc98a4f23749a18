//! The bytes that `helm template` prints.

use bstr::ByteSlice;

use super::{Manifest, split};
use crate::dialect::Dialect;
use crate::json::Output;
use crate::report::Result;
use crate::wildcard::{LONGEST, Matcher};

const SOURCE: &str = "# Source: ";

/// With `show_only`, it has what each of those patterns matches, in their order.
pub(crate) fn as_helm_prints(
    manifests: &[Manifest],
    show_only: &[String],
    helm: Dialect,
    out: &mut Output<'_>,
) -> Result<()> {
    if show_only.is_empty() {
        return whole(manifests, out);
    }
    // Helm cuts its own output apart again, which decides the white space at each end.
    let mut all = Output::new(out.budget());
    whole(manifests, &mut all)?;
    let all = all.finish()?;
    let all = all.to_str_lossy();
    let documents = split::documents(&all, helm);
    for pattern in show_only {
        for document in documents.iter().map(|part| &all[part.clone()]) {
            let template = document.lines().next().and_then(|line| line.strip_prefix(SOURCE));
            if template.is_some_and(|template| is_shown(template, pattern)) {
                ["---\n", document, "\n"].into_iter().for_each(|part| out.push(part));
                out.charge()?;
            }
        }
    }
    Ok(())
}

/// For a choice of manifests that Helm has no flag for.
pub(crate) fn separately(manifests: &[Manifest], out: &mut Output<'_>) -> Result<()> {
    manifests.iter().try_for_each(|manifest| document(manifest, manifest.text.trim_ascii_end(), out))
}

/// Whether a pattern of `--show-only` matches a template. It starts below the top chart's name.
pub(crate) fn is_shown(template: &str, pattern: &str) -> bool {
    let mut names = template.split('/').skip(1);
    let matches = |part| Matcher::parse(part).zip(names.next()).is_some_and(|(matcher, name)| matcher.matches(name));
    pattern.len().max(template.len()) <= LONGEST && pattern.split('/').all(matches) && names.next().is_none()
}

fn whole(manifests: &[Manifest], out: &mut Output<'_>) -> Result<()> {
    let (ordinary, hooks) = manifests.split_at(manifests.partition_point(|manifest| !manifest.is_hook()));
    match ordinary.split_last() {
        Some((last, others)) => {
            others.iter().try_for_each(|manifest| document(manifest, &manifest.text, out))?;
            document(last, last.text.trim_end_with(char::is_whitespace), out)?;
            // An empty file of CRDs leaves only its heading.
            out.truncate(out.len() - usize::from(last.text.trim_ascii().is_empty()));
        }
        None => out.push("\n"),
    }
    hooks.iter().try_for_each(|hook| document(hook, &hook.text, out))
}

fn document(manifest: &Manifest, text: &[u8], out: &mut Output<'_>) -> Result<()> {
    ["---\n", SOURCE, &crate::text::one_line(&manifest.template), "\n"].into_iter().for_each(|part| out.push(part));
    out.push(text);
    out.push("\n");
    out.charge()
}
