//! The git generator: one set of parameters for each folder, or for each object in a file.

use std::collections::BTreeMap;

use super::generators::as_map;
use super::parameters::as_decoded;
use super::state::{Set, Style};
use crate::folder::{self, EntryKind};
use crate::project::argo::control_plane::{HIDDEN_FOLDERS, NEW_FILE_GLOBBING};
use crate::project::argo::links;
use crate::project::argo::patterns::{self, Loose};
use crate::project::argo::repositories::repository;
use crate::project::objects::embedded;
use crate::project::objects::fields::{self, fault};
use crate::report::{Result, excerpt};
use crate::source::SourcePath;
use crate::value::{Node, Value};

impl Set<'_, '_> {
    pub(super) fn git(&self, settings: &Node) -> Result<Vec<Node>> {
        let folder_items = fields::list(settings, "directories")?;
        let file_items = fields::list(settings, "files")?;
        if folder_items.is_empty() && file_items.is_empty() {
            return Err(fault(settings, "a git generator needs `directories` or `files`"));
        }
        let top = repository(settings, "revision", self.context)?;
        let mut all = Vec::new();
        if folder_items.is_empty() {
            for (path, item) in chosen(file_items, |pattern, item| self.matching_files(&top, pattern, item))? {
                for mut parameters in self.objects_in(&top, &path)? {
                    self.add_path(
                        &mut parameters,
                        &folder::parent(&path),
                        Some(folder::base_name(&path)),
                        item,
                        settings,
                    )?;
                    all.push(parameters);
                }
            }
        }
        for (path, item) in chosen(folder_items, |pattern, item| self.matching_folders(&top, pattern, item))? {
            let mut parameters = item.sibling(Value::empty_map());
            self.add_path(&mut parameters, &path, None, item, settings)?;
            all.push(parameters);
        }
        for parameters in &mut all {
            self.add_values(parameters, settings)?;
        }
        Ok(all)
    }

    fn matching_folders(&self, top: &SourcePath, pattern: &str, item: &Node) -> Result<Vec<String>> {
        let budget = self.context.budget();
        let takes_hidden = self.context.is_on(&HIDDEN_FOLDERS);
        let mut paths = Vec::new();
        for path in patterns::folders(top, pattern, item, budget)? {
            let is_hidden = path.split('/').any(|part| part.starts_with('.'));
            if (is_hidden && !takes_hidden) || links::has_link(top, &path, budget)? {
                tracing::debug!("skipping {}, since it is hidden or linked", top.join(&path).label());
            } else {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    fn matching_files(&self, top: &SourcePath, pattern: &str, item: &Node) -> Result<Vec<String>> {
        let budget = self.context.budget();
        // No file's path ends in a slash.
        if patterns::has_wildcard(pattern) && pattern.ends_with('/') {
            return Ok(Vec::new());
        }
        let pattern = folder::clean(pattern);
        if folder::escapes(&pattern) || pattern.starts_with(':') {
            return Err(fault(item, "this must be a relative path within the repository, without git's `:` magic"));
        }
        if self.context.is_on(&NEW_FILE_GLOBBING) {
            return patterns::expand(top, &pattern, item, budget);
        }
        let start = match patterns::has_wildcard(&pattern) && top.join(&pattern).kind(budget)?.is_none() {
            true => patterns::fixed_folder(&pattern),
            false => pattern.clone(),
        };
        let Some(kind) = top.join(&start).kind(budget)? else { return Ok(Vec::new()) };
        if links::has_link(top, &folder::parent(&start), budget)? {
            return Ok(Vec::new());
        }
        let listed = match kind == EntryKind::File || links::target_at(top, &start, budget)?.is_some() {
            true => vec![(".".to_owned(), kind)],
            false => links::walk(&top.join(&start), budget)?,
        };
        let pathspec = Loose::pathspec(&pattern, item)?;
        let mut found = Vec::new();
        for (path, kind) in listed {
            budget.take_turn()?;
            let path = folder::join(&start, &path);
            if path != pattern && !pathspec.matches(&path) {
                continue;
            }
            if kind == EntryKind::Directory {
                let detail = format!(
                    "this matches {}, a link to a folder, which Argo CD fails to read as a file",
                    excerpt(&path)
                );
                return Err(fault(item, detail));
            }
            found.push(path);
        }
        Ok(found)
    }

    /// A file holds one map, a list of them, or nothing.
    fn objects_in(&self, top: &SourcePath, path: &str) -> Result<Vec<Node>> {
        let budget = self.context.budget();
        let root = embedded::first(&self.context.reader().text(&top.join(path))?, budget)?;
        let objects = root.value.as_list().unwrap_or(std::slice::from_ref(&root));
        let parameters = |object: &Node| match object.value {
            Value::Null => Ok(object.sibling(Value::empty_map())),
            _ => self.in_style(as_decoded(as_map(object)?)),
        };
        objects.iter().map(parameters).collect()
    }

    /// The parameters that describe a path. Their origin is the pattern that matched it.
    fn add_path(
        &self,
        parameters: &mut Node,
        path: &str,
        file: Option<&str>,
        item: &Node,
        settings: &Node,
    ) -> Result<()> {
        let text = |text: &str| item.sibling(Value::text(text));
        let mut names = vec![("basename", text(folder::base_name(path)))];
        names.extend(file.map(|name| ("filename", text(name))));
        let mut described = Vec::new();
        for (key, name) in names {
            described.push((format!("{key}Normalized"), self.normalized(&name)?));
            described.push((key.to_owned(), name));
        }
        let segments = path.split('/').map(text);
        let prefix = fields::text(settings, "pathParamPrefix")?;
        if self.style == Style::Plain {
            let name = prefix.map_or("path".to_owned(), |prefix| format!("{prefix}.path"));
            let described = described.into_iter().map(|(key, node)| (format!("{name}.{key}"), node));
            let segments = segments.enumerate().map(|(index, node)| (format!("{name}[{index}]"), node));
            for (key, node) in described.chain(segments).chain([(name.clone(), text(path))]) {
                fields::set(parameters, &[&key], node);
            }
            return Ok(());
        }
        let mut tree =
            fields::map_like(item, [("path", text(path)), ("segments", item.sibling(Value::list(segments.collect())))]);
        for (key, node) in described {
            fields::set(&mut tree, &[&key], node);
        }
        match prefix {
            Some(prefix) => fields::set(parameters, &[prefix], fields::map_like(item, [("path", tree)])),
            None => fields::set(parameters, &["path"], tree),
        }
        Ok(())
    }
}

/// The paths that some item matches and none excludes, each with its item.
fn chosen(items: &[Node], matching: impl Fn(&str, &Node) -> Result<Vec<String>>) -> Result<BTreeMap<String, &Node>> {
    let mut included = BTreeMap::new();
    let mut excluded = Vec::new();
    for item in items {
        let paths = matching(fields::required(item, "path")?, item)?;
        if fields::flag(item, "exclude")? {
            excluded.extend(paths);
        } else {
            included.extend(paths.into_iter().map(|path| (path, item)));
        }
    }
    for path in excluded {
        included.remove(&path);
    }
    Ok(included)
}
