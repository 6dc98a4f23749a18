//! The text of a template, and the places of its errors.

use std::sync::Arc;

use crate::report::{Error, ErrorCode, Mark, Result, excerpt};
use crate::template::data::{Str, Traced};
use crate::template::failed;
use crate::template::run::Run;
use crate::template::trace::{self, File, Lineage, Provenance, Site, Taint, Trace};

pub(in crate::template) struct Source {
    pub text: Box<str>,
    /// The text given to `tpl` may be a value, or be put together from several files.
    pub trace: Trace,
    pub taint: Taint,
    /// No value is part of the text, so an error may quote the names in it.
    pub is_quotable: bool,
}

impl Source {
    /// What an error says in place of a name that a value gave.
    pub const WITHHELD: &str = "(not shown, since a value names it)";

    pub fn file(run: &Run<'_>, label: &str, text: &str, first_line: u32, taint: Taint) -> Result<Arc<Self>> {
        let value = run.copy(text)?;
        let site = Site::Text(File::new(label.to_owned(), value.clone(), first_line), 0);
        Self::new(run, Traced { value, trace: Trace::written_at(site, text.len(), taint) })
    }

    pub fn new(run: &Run<'_>, Traced { value, trace }: Traced<Str>) -> Result<Arc<Self>> {
        run.allocate(value.len())?;
        let text = str::from_utf8(&value).map_err(|_| failed("the text given to tpl is not UTF-8"))?;
        let written = trace.spans().iter().filter(|span| matches!(span.site, Some(Site::Text(..) | Site::Node(_))));
        let is_written = written.map(|span| span.range.len()).sum::<usize>() == text.len();
        let is_quotable = is_written || matches!(trace.provenance, Provenance::Literal);
        Ok(Arc::new(Self { text: text.into(), taint: trace.full_taint(), trace, is_quotable }))
    }

    pub fn site(&self, offset: usize) -> Option<Site> {
        let offset = offset.min(self.text.len().saturating_sub(1));
        trace::site_at(self.trace.spans(), offset)
    }

    /// What an action takes on from the text that it stands in, which may be a value.
    pub fn lineage_at(&self, run: &Run<'_>, offset: usize) -> Lineage {
        let of_part = trace::span_at(self.trace.spans(), offset).map_or(Lineage::NONE, |span| span.lineage);
        Lineage { taint: self.taint, ..run.join(self.trace.lineage, of_part) }
    }

    /// A name from this text, for a message.
    pub fn shown(&self, name: &str) -> String {
        if self.is_quotable { excerpt(name) } else { Self::WITHHELD.to_owned() }
    }

    pub fn quoted(&self, name: &str) -> String {
        if self.is_quotable { format!("{:?}", excerpt(name)) } else { Self::WITHHELD.to_owned() }
    }

    /// Places an error at a byte of this text, unless it has a more exact place. In text that stands in no
    /// file, the line is kept for the message of the action that called `tpl`.
    pub fn locate(&self, run: &Run<'_>, offset: usize, mut error: Error) -> Error {
        if error.place().source.is_some() {
            return error;
        }
        if self.taint.is_secret() && error.code() == ErrorCode::TemplateFailed {
            error = run.withhold(error);
        }
        let Some(site) = self.site(offset) else {
            let line = || Mark::after(&self.text[..self.text.floor_char_boundary(offset)]).line;
            run.failed_tpl_line.set(Some(run.failed_tpl_line.get().unwrap_or_else(line)));
            return error;
        };
        if let Some(line) = run.failed_tpl_line.take() {
            error = error.map_detail(|detail| format!("in the text given to tpl, line {line}: {detail}"));
        }
        error.with_place(site.place())
    }
}
