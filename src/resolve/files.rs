//! From a request's own sources to the files that they stand for.

use std::cell::Cell;

use super::planned_source::{Origin, PlannedSource};
use crate::inputs::Inputs;
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::request::{Format, Missing};
use crate::source::{File, SourcePath};
use crate::work::{self, Note, Reading};

/// Reads the sources of one fold, and counts their files against the limit.
pub(super) struct Files<'a> {
    pub inputs: &'a Inputs,
    count: Cell<usize>,
}

impl<'a> Files<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self { inputs, count: Cell::new(0) }
    }

    /// Gives `take` each file of a source, in order. A skipped source gives its warning, if any, instead.
    pub fn each(
        &self,
        source: &PlannedSource,
        missing: Missing,
        mut take: impl FnMut(File) -> Result<()>,
    ) -> Result<Option<Warning>> {
        let mut skipped = None;
        let mut excuse = |error: Error| match (error.code(), source.missing.unwrap_or(missing)) {
            (ErrorCode::SourceNotFound, Missing::Info | Missing::Debug) => Ok(()),
            (ErrorCode::SourceNotFound, Missing::Warn) => {
                let warning = Warning::new(WarningCode::SourceSkipped, WarningCode::SourceSkipped.summary());
                skipped = Some(warning.in_source(error.place().source.as_ref().unwrap_or(&source.label)));
                Ok(())
            }
            _ if source.is_secret || source.wants_plain_text => {
                self.inputs.secrets.skip_file(error.in_source(&source.label))
            }
            _ => Err(error.in_source(&source.label)),
        };
        let mut take_or_excuse = |file: Result<File>| file.map_or_else(&mut excuse, &mut take);
        match self.matches(source) {
            Err(error) => take_or_excuse(Err(error))?,
            Ok(None) => take_or_excuse(self.one(source))?,
            Ok(Some(paths)) => paths.iter().try_for_each(|path| take_or_excuse(self.matched(source, path)))?,
        }
        Ok(skipped)
    }

    /// The one file of a source whose path is not taken for a glob.
    pub fn one(&self, source: &PlannedSource) -> Result<File> {
        let read = || match (&source.origin, self.path(source)?) {
            (_, Some(path)) => path.read_as(source.label.clone(), self.inputs.budget()),
            (Origin::Content(bytes), None) => self.inputs.loader.inline(&source.label, bytes),
            _ => Err(Error::invalid_request("this needs a file, and `values` is a map; use `content`")),
        };
        read().and_then(|file| self.admit(source, file)).map_err(|error| error.in_source(&source.label))
    }

    /// Where a source is, unless it came with the request.
    pub fn path(&self, source: &PlannedSource) -> Result<Option<SourcePath>> {
        match &source.origin {
            Origin::Values(_) | Origin::Content(_) => Ok(None),
            Origin::Local(path) => Ok(Some(self.inputs.loader.local(path))),
            Origin::Remote(fetch) => self.inputs.loader.fetch(fetch).map(Some),
        }
    }

    fn matches(&self, source: &PlannedSource) -> Result<Option<Vec<SourcePath>>> {
        self.path(source)?.map_or(Ok(None), |path| path.matches(self.inputs.budget()))
    }

    fn matched(&self, source: &PlannedSource, path: &SourcePath) -> Result<File> {
        let label = if source.is_named { format!("{} ({})", source.label, path.path()) } else { path.label() };
        let file = path.read_as(label.clone(), self.inputs.budget())?;
        self.admit(source, file).map_err(|error| error.in_source(&label))
    }

    fn admit(&self, source: &PlannedSource, mut file: File) -> Result<File> {
        let budget = self.inputs.budget();
        self.count.set(self.count.get() + 1);
        budget.check_source_count(self.count.get())?;
        if file.is_secret {
            self.inputs.secrets.withhold(&file.label);
        }
        let is_secret = source.is_secret || (source.wants_plain_text && !self.inputs.sops.is_encrypted(&file)?);
        if is_secret {
            file.is_secret = true;
            self.inputs.secrets.conceal(&file.label);
        }
        if let Some(digest) = source.sha256 {
            budget.take_turn()?;
            digest.verify(&file.blob.bytes).map_err(|error| match is_secret {
                true => error.map_detail(|_| "this secret source does not have the required digest".to_owned()),
                false => error,
            })?;
        }
        let revision = file.path.revision().map(str::to_owned);
        work::note(Note::Layer(Reading { label: file.label.clone(), bytes: file.blob.bytes.clone(), revision }));
        if source.wants_plain_text && source.format == Format::Text {
            self.inputs.sops.plain_text(&file)
        } else {
            Ok(file)
        }
    }
}
