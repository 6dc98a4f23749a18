//! What one rendering holds and spends.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::buffer::Buffer;
use super::data::{Heap, Str};
use super::functions::Patterns;
use super::syntax::{self, Definitions, Source};
use super::{Template, failed};
use crate::budget::{Budget, Limits};
use crate::folder::{self, EntryKind};
use crate::report::{ErrorCode, Result};

/// Levels of calls, blocks, brackets and data together. helmfile lets `include` nest 1,000 deep.
const DEEPEST: usize = 10_000;
const STACK_PER_LEVEL: usize = 2 << 10;
/// Free stack that is enough for one level, and to drop a template's tree.
const STACK_MARGIN: usize = 256 << 10;
/// Free stack that is enough for a parser of templates or of patterns, which limit their own depth.
const PARSER_STACK: usize = 1536 << 10;
/// What the YAML and JSON readers may take for a level of nesting, in a debug build.
const READER_STACK_PER_LEVEL: usize = 8 << 10;
const STACK_SEGMENT: usize = 4 << 20;
/// Reading or writing this many bytes counts as a step.
const BYTES_PER_STEP: usize = 32;

pub(super) struct Run<'a> {
    pub template: &'a Template<'a>,
    pub budget: &'a Budget,
    pub heap: Heap,
    pub patterns: Patterns,
    /// What the `_*.tpl` files define.
    pub helpers: Definitions,
    /// What the text being rendered defines. `tpl` has a set of its own.
    pub definitions: RefCell<Rc<Definitions>>,

    depth: Cell<usize>,
    deepest: Cell<usize>,
}

impl<'a> Run<'a> {
    pub fn new(template: &'a Template<'a>, budget: &'a Budget) -> Result<Self> {
        let (heap, patterns, helpers, definitions, depth, deepest) = Default::default();
        let mut run = Self { template, budget, heap, patterns, helpers, definitions, depth, deepest };
        for path in run.helper_paths()? {
            let label = if folder::escapes(&path) { folder::base_name(&path) } else { &path };
            let bytes = template.folder.read(&path, budget).map_err(|error| match error.code() {
                ErrorCode::SourceNotFound => failed(error.detail()).in_source(label),
                _ => error.in_source(label),
            })?;
            let text = crate::text::decode(&bytes);
            let text = text.map_err(|error| error.invalid_as(ErrorCode::TemplateFailed).in_source(label))?;
            let definitions = syntax::parse(&run, Source::new(&run, Some(label), &text)?)?;
            run.helpers.extend(definitions);
        }
        Ok(run)
    }

    fn helper_paths(&self) -> Result<Vec<String>> {
        let Template { folder, directory, .. } = self.template;
        let entries = match folder.list(&folder::clean(directory), self.budget) {
            Err(error) if matches!(error.code(), ErrorCode::SourceNotFound | ErrorCode::SourceForbidden) => Vec::new(),
            listed => listed?,
        };
        let files = entries.into_iter().filter(|entry| entry.kind == EntryKind::File).map(|entry| entry.name);
        let helpers = files.filter(|name| name.starts_with('_') && name.ends_with(".tpl"));
        Ok(helpers.map(|name| folder::join(directory, &name)).collect())
    }

    pub fn steps(&self, count: usize) -> Result<()> {
        self.budget.template_steps(count)
    }

    /// Charges for reading through text.
    pub fn scan(&self, bytes: usize) -> Result<()> {
        self.steps(bytes / BYTES_PER_STEP)
    }

    /// Charges for memory, and for filling it.
    pub fn allocate(&self, bytes: usize) -> Result<()> {
        self.budget.template_memory(bytes)?;
        self.scan(bytes / 4)
    }

    /// A string that `write` makes.
    pub fn build(&self, write: impl FnOnce(&mut Buffer<'_>) -> Result<()>) -> Result<Str> {
        let mut out = Buffer::new(self);
        write(&mut out)?;
        Ok(out.finish())
    }

    pub fn copy(&self, text: impl AsRef<[u8]>) -> Result<Str> {
        self.build(|out| out.push(text))
    }

    /// Gives stack to read, and to drop, the deepest YAML or JSON that the limits allow.
    pub fn with_reader_stack<T>(&self, read: impl FnOnce() -> T) -> T {
        let needed = STACK_MARGIN + self.budget.limits.max_depth.min(Limits::DEEPEST) * READER_STACK_PER_LEVEL;
        stacker::maybe_grow(needed, needed, read)
    }

    /// Does one step of work one level down. Every recursion passes through here.
    pub fn descend<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.steps(1)?;
        let depth = self.depth.get();
        if depth == DEEPEST {
            return Err(failed(format!(
                "this nests more than {DEEPEST} levels deep; look for a template that calls itself without end, \
                 or a dict that contains itself"
            )));
        }
        if depth == self.deepest.get() {
            self.budget.template_memory(STACK_PER_LEVEL)?;
            self.deepest.set(depth + 1);
        }
        self.depth.set(depth + 1);
        let result = stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, work);
        self.depth.set(depth);
        result
    }
}

/// Runs a recursive parser, however deep the template has gone already.
pub(super) fn with_parser_stack<T>(parse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK, STACK_SEGMENT, parse)
}
