//! From a location in a helmfile to the files that it names, and `missingFileHandler`.

use super::errors::reached_through;
use super::field::{fault, text_of};
use super::reader::Reader;
use crate::report::{Error, Result, Warning, WarningCode};
use crate::source::{SourcePath, glob};
use crate::value::Node;

/// What to do about a location that names no file.
#[derive(Clone, Copy, Default)]
pub(super) struct Missing<'a> {
    pub handler: Option<&'a Node>,
    /// Whether a git ref that does not exist counts as a missing file.
    pub ignores_branch: bool,
}

impl Missing<'_> {
    pub fn is_error(self) -> bool {
        self.handler.is_none() || text_of(self.handler) == "Error"
    }
}

/// Whether helmfile would fetch this. To it, a URL with any other scheme is a path.
pub(super) fn is_remote(location: &str) -> bool {
    let Some((scheme, _)) = location.split_once("://") else { return false };
    scheme.contains("::") || ["http", "https", "s3"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
}

impl Reader<'_> {
    /// `named` is where the location is written. If a secret went into that, no label or error spells it.
    pub fn locate(&self, location: &str, named: &Node, directory: &SourcePath) -> Result<SourcePath> {
        if is_remote(location) {
            return self.inputs.loader.locate_as(location, directory, self.alias(named).as_deref());
        }
        Ok(self.named_by(directory.join(location), named))
    }

    fn named_by(&self, path: SourcePath, named: &Node) -> SourcePath {
        if let Some(alias) = self.alias(named) {
            path.hide_name(&alias);
        }
        path
    }

    fn alias(&self, named: &Node) -> Option<String> {
        named.alias().filter(|_| !self.options.reveal)
    }

    /// Fetches the remote ones among these at the same time. A secret one waits until it is located under its alias.
    pub fn prefetch<'n>(&self, locations: impl IntoIterator<Item = &'n Node>) {
        let locations =
            locations.into_iter().filter(|node| !node.spells_secret()).filter_map(|node| node.value.as_str());
        self.inputs.loader.prefetch(locations.filter(|location| is_remote(location) && !location.contains("{{")));
    }

    /// The paths that a path, a glob or a remote location stands for. `named` is where it is written.
    pub fn find(
        &self,
        location: &str,
        named: &Node,
        directory: &SourcePath,
        missing: Missing<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<SourcePath>> {
        let through = |error| reached_through(error, [named]);
        let path = match self.locate(location, named, directory) {
            Err(error) if missing.ignores_branch && error.lacks_revision() => None,
            located => Some(located.map_err(through)?),
        };
        let found = match &path {
            Some(path) => self.matches(path, location).map_err(through)?,
            None => Vec::new(),
        };
        if !found.is_empty() {
            return Ok(found.into_iter().map(|path| self.named_by(path, named)).collect());
        }
        let label = match path {
            Some(path) if !named.is_secret() => path.label(),
            _ => "this location".to_owned(),
        };
        match (missing.handler, text_of(missing.handler)) {
            (None, _) | (_, "Error") => {
                let detail = format!("there is no file at {label}; create it, or set missingFileHandler to Warn");
                return Err(Error::not_found(detail).with_place(named.place()));
            }
            (_, "Warn") => {
                let detail = format!("there is no file at {label}, so it is left out");
                warnings.push(Warning::new(WarningCode::SourceSkipped, detail).with_place(named.place()));
            }
            (_, "Info" | "Debug") if location.contains("{{") => {
                let detail = format!(
                    "there is no file at {label}, whose name is still a template; helmfile renders a file only if its \
                     name ends in .gotmpl, or with HELMFILE_RENDER_YAML=true"
                );
                warnings.push(Warning::new(WarningCode::PassedOver, detail).with_place(named.place()));
            }
            (_, "Info" | "Debug") => {}
            (Some(other), _) => return Err(fault(other, "`missingFileHandler` is Error, Warn, Info or Debug")),
        }
        tracing::debug!("skipping {label}, since there is no file, which `missingFileHandler` allows");
        Ok(Vec::new())
    }

    fn matches(&self, path: &SourcePath, location: &str) -> Result<Vec<SourcePath>> {
        let is_glob = !is_remote(location) && location.contains(['*', '?', '[']);
        if !is_glob {
            let exists = path.kind(self.budget())?.is_some();
            return Ok(if exists { vec![path.clone()] } else { Vec::new() });
        }
        let found = glob::matches_in_project(path.path(), path.folder(), self.budget());
        Ok(match found.map_err(|error| error.in_source(&path.label()))? {
            Some(found) => found.into_iter().map(|found| path.with_path(found)).collect(),
            None => vec![path.clone()],
        })
    }
}
