//! An ArtifactGenerator's copies. No file is read for them: an artifact only says which file stands where.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::artifact_files::Artifact;
use super::ignore::{PathPattern, relative};
use super::inventory::Applied;
use super::state::{Flux, Generator};
use crate::folder::{self, EntryKind};
use crate::project::objects::Reader;
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::source::glob::Part;
use crate::value::{Node, Text};
use crate::wildcard::Matcher;

impl Flux<'_> {
    fn read_generator(&self, generator: &Applied) -> Result<Arc<Generator>> {
        let object = self.substituted(generator, &["spec"])?.object;
        let spec = object.known(&["spec"])?.unwrap_or(&object.root);
        if let Some(pattern) = fields::at(spec, &["pathPattern"]) {
            return Err(fault(pattern, "`pathPattern` is not implemented"));
        }
        let mut copies: HashMap<Text, Vec<Node>> = HashMap::new();
        for artifact in fields::list(spec, "artifacts")? {
            let name = fields::required(artifact, "name")?;
            copies.entry(name.into()).or_default().extend_from_slice(fields::list(artifact, "copy")?);
        }
        Ok(Arc::new(Generator { spec: spec.clone(), copies }))
    }

    pub(super) fn copy_artifact(&self, generator: &Applied, name: &str, depth: usize) -> Result<SourcePath> {
        let key = generator.sibling(generator.object.kind(), generator.object.name());
        let Generator { spec, copies } = &*self.sources.generators.once(&key, || self.read_generator(generator))?;
        let mut artifact = Artifact { name: name.to_owned(), files: BTreeMap::new() };
        for operation in copies.get(name).into_iter().flatten() {
            let misspelt =
                || fault(operation, "write `from` as @ALIAS/PATH of one of the `sources`, and `to` as @artifact/PATH");
            let from = fields::required(operation, "from")?.strip_prefix('@').and_then(|from| from.split_once('/'));
            let (alias, pattern) = from.ok_or_else(misspelt)?;
            let to = fields::required(operation, "to")?.strip_prefix("@artifact/").ok_or_else(misspelt)?;
            let source = fields::list(spec, "sources")?.iter().find(|source| has_text(source, "alias", alias));
            let key = generator.referent(source.ok_or_else(misspelt)?)?;
            let copy = Copy {
                reader: &self.kustomizer.reader,
                top: self.source_files(&key, &generator.owner, depth + 1)?,
                excluded: excluded(operation)?,
                merges: merges(operation)?,
                artifact: &mut artifact,
            };
            copy.run(pattern, to).map_err(|error| fields::placed(error, operation))?;
        }
        Ok(SourcePath::top_of(Arc::new(artifact)))
    }
}

fn is_wild(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', ']'])
}

fn has_text(node: &Node, key: &str, text: &str) -> bool {
    node.get(key).is_some_and(|found| found.value.as_str() == Some(text))
}

fn merges(operation: &Node) -> Result<bool> {
    match fields::text(operation, "strategy")? {
        None | Some("Overwrite") => Ok(false),
        Some("Merge") => Ok(true),
        Some(_) => Err(fault(operation, "of the strategies, only Overwrite and Merge are implemented")),
    }
}

/// A pattern without a slash fits a name at any depth.
fn excluded(operation: &Node) -> Result<Vec<PathPattern>> {
    let parse = |node| {
        let text = fields::as_text(node)?;
        let pattern = PathPattern::parse(&if text.contains('/') { text.to_owned() } else { format!("**/{text}") });
        let pattern = pattern.filter(|_| !text.contains('{'));
        pattern.ok_or_else(|| fault(node, "this pattern is malformed, or has {…}, which is not implemented"))
    };
    fields::list(operation, "exclude")?.iter().map(parse).collect()
}

/// One operation. Its paths are from the top of the source, and of the artifact.
struct Copy<'c, 'a> {
    reader: &'c Reader<'a>,
    top: SourcePath,
    excluded: Vec<PathPattern>,
    merges: bool,
    artifact: &'c mut Artifact,
}

impl Copy<'_, '_> {
    fn run(mut self, pattern: &str, to: &str) -> Result<()> {
        let names_folder = to.is_empty() || to.ends_with('/');
        let to = folder::clean(to);
        if !is_wild(pattern) {
            let from = folder::clean(pattern);
            let is_folder = self.top.below(&from).kind(self.reader.budget())? == Some(EntryKind::Directory);
            let goes_inside = is_folder || names_folder || self.artifact.below(&to).next().is_some();
            let to = if goes_inside { folder::join(&to, folder::base_name(&from)) } else { to };
            return self.copy(&from, &to, if is_folder { &from } else { "." });
        }
        let base = folder::clean(&pattern.split('/').take_while(|part| !is_wild(part)).collect::<Vec<_>>().join("/"));
        for from in self.matches(pattern)? {
            // Only `DIR/**` drops the folder's own path.
            let kept = pattern.strip_suffix("/**").and_then(|folder| relative(&from, folder)).unwrap_or(&from);
            self.copy(&from, &folder::join(&to, kept), &base)?;
        }
        Ok(())
    }

    /// Here `**` is no more than `*`. A folder that matches is copied whole.
    fn matches(&self, pattern: &str) -> Result<Vec<String>> {
        let part = |text: &str| match is_wild(text) {
            true => Matcher::parse(text).map(Part::Pattern),
            false => Some(Part::Name(if text == ".." { "." } else { text }.to_owned())),
        };
        let parts: Option<Vec<Part>> = pattern.split('/').map(part).collect();
        let parts = parts.ok_or_else(|| Error::invalid_source("`from` is a malformed glob"))?;
        let found = self.top.walk(&parts, self.reader.budget())?;
        if found.is_empty() {
            return Err(Error::not_found("no file matches `from`; check it, and --repository-root"));
        }
        Ok(found.into_iter().map(|(path, _)| path).collect())
    }

    fn copy(&mut self, from: &str, to: &str, base: &str) -> Result<()> {
        let path = self.top.below(from);
        let kind = path
            .kind(self.reader.budget())?
            .ok_or_else(|| Error::not_found(format!("there is no {}", path.label())))?;
        // Files that come with their folder overwrite, whatever the strategy.
        self.copy_entry((from, kind), to, base, self.merges)
    }

    fn copy_entry(&mut self, (from, kind): (&str, EntryKind), to: &str, base: &str, merges: bool) -> Result<()> {
        let budget = self.reader.budget();
        budget.nodes(2)?;
        budget.check_depth(from.matches('/').count())?;
        let is_excluded = |path: &str| self.excluded.iter().any(|pattern| pattern.matches(path));
        if is_excluded(from) || relative(from, base).is_some_and(is_excluded) || folder::base_name(from) == ".git" {
            return Ok(());
        }
        let path = self.top.below(from);
        if kind == EntryKind::Directory {
            for entry in path.list(budget)? {
                let [from, to] = [from, to].map(|parent| folder::join(parent, &entry.name));
                self.copy_entry((&from, entry.kind), &to, base, false)?;
            }
        } else {
            let originals = self.artifact.files.entry(to.to_owned()).or_default();
            if !merges {
                originals.clear();
            }
            originals.extend(path.originals(budget)?);
        }
        Ok(())
    }
}
