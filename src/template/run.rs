//! What one rendering holds and spends.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::buffer::Buffer;
use super::data::{self, Heap, Str, Value};
use super::functions::{Patterns, Table};
use super::syntax::Definitions;
use super::trace::{Site, Taint, Traced};
use super::{Input, Renderer, failed};
use crate::budget::{Budget, Limits};
use crate::report::{Error, Result};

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
    pub renderer: &'a Renderer,
    pub input: &'a Input<'a>,
    pub budget: &'a Budget,
    pub functions: &'static Table,
    pub heap: Heap,
    pub patterns: Patterns,
    /// What the `_*.tpl` files define.
    pub helpers: Arc<Definitions>,
    /// What the text being rendered defines. `tpl` has a set of its own.
    pub definitions: RefCell<Arc<Definitions>>,
    /// The action under way.
    pub site: RefCell<Option<Site>>,
    /// Where an error on its way up arose in the text given to `tpl`.
    pub failed_tpl_line: Cell<Option<u32>>,
    /// Of the conditions around the work under way, and of what the call under way has read.
    taint: Cell<Taint>,
    has_met_taint: Cell<bool>,
    depth: Cell<usize>,
    deepest: Cell<usize>,
}

impl<'a> Run<'a> {
    pub fn new(renderer: &'a Renderer, input: &'a Input<'a>, budget: &'a Budget) -> Self {
        Self {
            renderer,
            input,
            budget,
            functions: Table::for_data(&input.data),
            heap: Heap::default(),
            patterns: Patterns::default(),
            helpers: Arc::default(),
            definitions: RefCell::default(),
            site: RefCell::default(),
            failed_tpl_line: Cell::default(),
            taint: Cell::default(),
            has_met_taint: Cell::default(),
            depth: Cell::default(),
            deepest: Cell::default(),
        }
    }

    pub fn taint(&self) -> Taint {
        self.taint.get()
    }

    /// Taints the result of the call under way, or all that the block under way writes.
    pub fn add_taint(&self, taint: Taint) {
        self.note_taint(taint);
        self.taint.set(self.taint.get() | taint);
    }

    /// Notes that some value may have this taint.
    pub fn note_taint(&self, taint: Taint) {
        if taint != Taint::NONE {
            self.has_met_taint.set(true);
        }
    }

    /// Gives the result of `work` with the taint that it gathered, which does not outlast it.
    pub fn with_own_taint<T>(&self, work: impl FnOnce() -> T) -> (T, Taint) {
        let outer = self.taint.get();
        let result = work();
        (result, self.taint.replace(outer))
    }

    /// The taint of what has been read from these lists and dicts.
    pub fn taint_within(&self, containers: Vec<Value>) -> Result<Taint> {
        if self.has_met_taint.get() { data::taint_within(self, containers) } else { Ok(Taint::NONE) }
    }

    /// Takes the words from an error that could quote a secret.
    pub fn withhold(&self, error: Error) -> Error {
        if self.input.reveal {
            return error;
        }
        error.map_detail(|_| {
            "the template fails here; its message could quote a Secret, so only a merge with `reveal` shows it".into()
        })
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

    /// As [`Self::build`], for text whose parts keep their origins.
    pub fn build_traced(&self, write: impl FnOnce(&mut Buffer<'_>) -> Result<()>) -> Result<Traced<Str>> {
        let mut out = Buffer::new(self);
        write(&mut out)?;
        Ok(out.finish_traced())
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
