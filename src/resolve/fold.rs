//! Folds a request's layers, in order, into one tree.
//!
//! Precedence, lowest first: a chart, the sources (reversed under `fallback`), helmfile's state values, and then
//! Helm's `set` kinds in Helm's order. `/merge` and `/explain` differ only in whether nodes are stamped.

use super::layer::{self, Context};
use super::loader::{File, Loader};
use super::plan::{MergePlan, Origin, PlannedSource};
use super::resolved::Resolved;
use super::warnings::Warnings;
use crate::budget::{Budget, NODE_BYTES};
use crate::chart::Replacement;
use crate::explain::{SourceInfo, SourceTable};
use crate::overrides::{self, Notes, Override, SetKind};
use crate::report::{Error, ErrorCode, Result, Warning};
use crate::request::MergeStrategy;
use crate::source::Digest;
use crate::value::{Document, MergeStyle, Merger, Node, Stamp, Step, Value, pointer};

/// The rank of the first override. Sources rank from 0 up, or down under `fallback`.
const OVERRIDES_RANK: i64 = 1 << 32;

pub(super) struct Fold<'a> {
    pub plan: &'a MergePlan,
    pub loader: &'a Loader<'a>,
    pub root: Node,
    pub sources: SourceTable,
    pub warnings: Warnings<'a>,
    /// The lists that a `set` index brought into being, each with the label of its string.
    pub new_lists: Vec<(String, Vec<Step>)>,
    pub replacements: Vec<Replacement<'a>>,
    /// Whether anything folded so far came from a Secret.
    pub has_secrets: bool,
    layers: i64,
    /// In all the layers so far.
    nodes: usize,
}

pub(super) struct Folded {
    pub root: Node,
    pub sources: SourceTable,
    pub warnings: Vec<Warning>,
    has_secrets: bool,
}

impl Folded {
    pub fn into_resolved(self, budget: &Budget) -> Resolved {
        Resolved::new(self.root.value, self.warnings, self.has_secrets, budget)
    }
}

impl<'a> Fold<'a> {
    pub fn run(plan: &'a MergePlan, loader: &'a Loader<'a>, record: bool) -> Result<Folded> {
        let Self { root, sources, warnings, has_secrets, .. } = Self::with_chart_and_schema(plan, loader, record)?;
        Ok(Folded { root, sources, warnings: warnings.finish(plan.request.strict)?, has_secrets })
    }

    /// Folds the sources and the overrides.
    pub fn layers(plan: &'a MergePlan, loader: &'a Loader<'a>, record: bool) -> Result<Self> {
        let mut fold = Self {
            plan,
            loader,
            root: Value::empty_map().into(),
            sources: SourceTable::new(record),
            warnings: Warnings::new(&plan.request.ignore_warnings, loader.budget),
            new_lists: Vec::new(),
            replacements: Vec::new(),
            has_secrets: false,
            layers: 0,
            nodes: 0,
        };
        let state_values = fold.state_values()?;
        for source in &plan.sources {
            fold.add_source(source, state_values.as_ref())?;
        }
        if let Some(state_values) = &state_values {
            fold.add_state_values(state_values)?;
        }
        fold.add_overrides()?;
        Ok(fold)
    }

    fn add_source(&mut self, source: &'a PlannedSource, state_values: Option<&Node>) -> Result<()> {
        let (request, loader) = (&self.plan.request, self.loader);
        if let Origin::Values(document) = &source.origin {
            loader.budget.shared_nodes(document.nodes).map_err(|error| error.in_source(&source.label))?;
            layer::refuse_encrypted(&document.root).map_err(|error| error.in_source(&source.label))?;
            let mut info = SourceInfo::named(&source.label);
            if self.sources.is_recording() {
                info.digest = Some(Digest::of(super::write(&document.root.value, super::Syntax::Json, loader.budget)?));
            }
            return self.add_layer(source, document, info).map_err(|error| error.in_source(&source.label));
        }
        let skipped = loader.each_file(source, request.missing_file_handler, |file| {
            self.add_file(source, &file, state_values).map_err(|error| error.in_source(&file.label))
        })?;
        self.warnings.add(skipped, &source.label, false)
    }

    fn add_file(&mut self, source: &'a PlannedSource, file: &File<'_>, state_values: Option<&Node>) -> Result<()> {
        let request = &self.plan.request;
        let seen = if file.is_template() { self.seen_by_templates(state_values)? } else { Value::Null };
        let (environment, namespace) = (request.environment.as_deref(), request.namespace.as_deref());
        let context = Context {
            values: &seen,
            state_values: state_values.map(|tree| &tree.value),
            environment,
            namespace,
            env: &request.env,
        };
        // A template can copy any earlier value into its own.
        let is_secret = file.is_secret || (self.has_secrets && file.is_template());
        let document = file.read(source.format, request.dialect, &context, self.loader);
        let document = document.map_err(|error| layer::withhold_cause(error, is_secret && !request.reveal))?;
        drop(seen);
        let info = SourceInfo {
            digest: self.sources.is_recording().then(|| Digest::of(&file.blob.bytes)),
            revision: file.revision.map(str::to_owned),
            is_secret,
            ..SourceInfo::named(&file.label)
        };
        self.add_layer(source, &document, info)
    }

    /// helmfile shows a template the state values, and earlier sources only under `fallback`.
    fn seen_by_templates(&self, state_values: Option<&Node>) -> Result<Value> {
        match (state_values, self.plan.request.merge_strategy) {
            (None, _) => Ok(self.root.value.clone()),
            (Some(state_values), MergeStrategy::Override) => Ok(state_values.value.clone()),
            (Some(state_values), MergeStrategy::Fallback) => {
                let mut seen = self.root.clone();
                Merger::new(MergeStyle::LAYER).merge(&mut seen, state_values)?;
                Ok(seen.value)
            }
        }
    }

    fn add_layer(&mut self, source: &'a PlannedSource, document: &Document, info: SourceInfo) -> Result<()> {
        let (budget, list_rules) = (self.loader.budget, &self.plan.list_rules);
        let later_wins = self.plan.request.merge_strategy == MergeStrategy::Override;
        let (label, is_secret) = (info.name.clone(), info.is_secret);
        self.layers += 1;
        self.has_secrets |= is_secret;
        budget.check_time()?;
        let placed = layer::place(document.root.clone(), &source.at, budget)?;
        let style = if later_wins { MergeStyle::LAYER } else { MergeStyle::SPARSE };
        let own = self.replacements.last().filter(|last| std::ptr::eq(last.paths, source.replace.as_slice()));
        let own = own.map(|own| own.tree.clone());
        let (replace, placed_at) = (&source.replace, &source.at);
        let mut merger = Merger { list_rules, replace, own: own.as_ref(), placed_at, ..Merger::new(style) };
        merger.charge(self.nodes, document.nodes, budget)?;
        self.nodes += document.nodes;
        list_rules.check(&placed, &mut Vec::new())?;
        self.note_replacement(source, own.is_some(), &placed)?;

        let rank = if later_wins { self.layers } else { -self.layers };
        let stamp = self.admit(SourceInfo { rank, ..info }, document.nodes)?;
        let mut tree = match stamp {
            Stamp(Some(_)) if !document.pieces.is_empty() => layer::place_pieces(document, &source.at, stamp, budget)?,
            _ => stamp.apply(placed),
        };
        if !later_wins {
            std::mem::swap(&mut self.root, &mut tree);
        }
        let is_plain = later_wins && replace.is_empty() && list_rules.0.is_empty() && !self.sources.is_recording();
        match is_plain.then(|| self.loader.cache.merged(&self.root.value, &tree.value, budget)).flatten() {
            Some((merged, conflicts)) => (self.root.value, merger.conflicts) = (Value::Map(merged), conflicts),
            None => merger.merge(&mut self.root, &tree)?,
        }

        let at = pointer(&source.at);
        let own = document.warnings.iter().cloned().map(|mut warning| {
            warning.place.pointer.iter_mut().for_each(|pointer| pointer.insert_str(0, &at));
            warning
        });
        self.warnings.add(
            own.chain(merger.conflicts.iter().map(|conflict| conflict.warning(later_wins))),
            &label,
            is_secret,
        )
    }

    /// A chart's defaults are replaced too, so what each replacing source has set is kept for later.
    fn note_replacement(&mut self, source: &'a PlannedSource, is_further_file: bool, placed: &Node) -> Result<()> {
        match self.replacements.last_mut() {
            Some(own) if is_further_file => Merger::new(MergeStyle::LAYER).merge(&mut own.tree, placed)?,
            _ if source.replace.is_empty() => {}
            _ => self.replacements.push(Replacement { paths: &source.replace, tree: placed.clone() }),
        }
        Ok(())
    }

    /// Enters a source of `nodes` nodes in the table, and returns what stamps its tree.
    pub fn admit(&mut self, info: SourceInfo, nodes: usize) -> Result<Stamp> {
        if self.sources.is_recording() {
            self.loader.budget.charge_memory((nodes + 2) * 2 * NODE_BYTES)?;
        }
        Ok(self.sources.add(info))
    }

    /// Under helmfile, the tree of `setString` and then `set`.
    fn state_values(&mut self) -> Result<Option<Node>> {
        if !self.plan.request.dialect.rules().state_values {
            return Ok(None);
        }
        let mut merged = Node::from(Value::empty_map());
        for kind in [SetKind::String, SetKind::Typed] {
            let mut tree = Node::from(Value::empty_map());
            self.each_override(kind, |_, input| overrides::apply_state_value(input, &mut tree))?;
            Merger::new(MergeStyle::SPARSE).merge(&mut merged, &tree)?;
        }
        Ok(Some(merged))
    }

    fn add_state_values(&mut self, state_values: &Node) -> Result<()> {
        let mut merger = Merger::new(MergeStyle::BY_INDEX);
        merger.merge(&mut self.root, state_values)?;
        self.warnings.add(merger.conflicts.iter().map(|conflict| conflict.warning(true)), "set", false)
    }

    fn add_overrides(&mut self) -> Result<()> {
        let are_state_values = self.plan.request.dialect.rules().state_values;
        for kind in SetKind::IN_ORDER {
            if are_state_values && matches!(kind, SetKind::Typed | SetKind::String) {
                continue;
            }
            self.each_override(kind, |fold, input| {
                let (plan, loader, mut is_secret) = (fold.plan, fold.loader, false);
                let notes = input.apply(&mut fold.root, &mut |location| {
                    let unplanned = || Error::new(ErrorCode::Internal, "a setFile location was not planned");
                    let file = loader.one_file(plan.set_files.get(location).ok_or_else(unplanned)?)?;
                    is_secret |= file.is_secret;
                    exact_text(&file, loader.budget).map_err(|error| error.in_source(&file.label))
                })?;
                if is_secret {
                    fold.has_secrets = true;
                    fold.sources.mark_secret(input.stamp);
                }
                Ok(notes)
            })?;
        }
        Ok(())
    }

    fn each_override(
        &mut self,
        kind: SetKind,
        mut apply: impl FnMut(&mut Self, Override<'_>) -> Result<Notes>,
    ) -> Result<()> {
        let (request, budget) = (&self.plan.request, self.loader.budget);
        for (index, text) in request.overrides(kind).iter().enumerate() {
            let label = format!("{}[{index}]", kind.field());
            budget.charge_memory(text.len())?;
            let info = SourceInfo { rank: OVERRIDES_RANK + self.sources.len() as i64, ..SourceInfo::named(&label) };
            // No node of an override is shorter than two bytes, padding aside.
            let stamp = self.admit(info, text.len().min(1 << 16) / 2)?;
            let input = Override { kind, text, dialect: request.dialect, stamp, budget };
            let notes = apply(self, input).map_err(|error| error.in_source(&label))?;
            self.warnings.add(notes.warnings, &label, false)?;
            let is_padded = |path: &&Vec<Step>| {
                let first = self.root.find(path).and_then(|list| list.value.as_list()?.first());
                self.plan.chart.is_some()
                    && self.plan.list_rules.at(path).is_some()
                    && first.is_some_and(|item| item.value.is_null())
            };
            if let Some(path) = notes.new_lists.iter().find(is_padded) {
                let detail = "an index counts only the sources' items, so the list rule would add its padding of nulls to \
                    the chart's; count from 0, or give the item in a source";
                return Err(Error::new(ErrorCode::InvalidOverride, detail).in_source(&label).at_pointer(pointer(path)));
            }
            self.new_lists.extend(notes.new_lists.into_iter().map(|path| (label.clone(), path)));
        }
        Ok(())
    }
}

/// `setFile` keeps every byte, as Helm does, a byte-order mark too.
fn exact_text(file: &File<'_>, budget: &Budget) -> Result<Value> {
    budget.charge_memory(file.blob.bytes.len())?;
    std::str::from_utf8(&file.blob.bytes).map(Value::text).map_err(|_| {
        Error::invalid_source("a value can hold only UTF-8, and this file is binary, UTF-16 or Latin-1; convert it")
    })
}
