//! Lays one tree over those before it.

use std::cmp::Reverse;

use super::Fold;
use crate::budget::Budget;
use crate::chart::Replacement;
use crate::overrides::pad;
use crate::report::{Mark, Result};
use crate::request::MergeStrategy;
use crate::value::{Document, Map, MergeStyle, Merger, Node, Pattern, Stamp, Step, Tier, Value, pointer};

/// A loaded source.
pub(crate) struct Layer<'l, 'a> {
    pub label: &'l str,
    /// One that is stamped already keeps its own writers, as a patched manifest or a secret must.
    pub document: &'l Document,
    /// The path under which it is placed.
    pub at: &'a [Step],
    /// Paths whose earlier value it replaces whole.
    pub replace: &'a [Pattern],
    /// Whether the layer before is of the same glob, which replaces what came before it, and not itself.
    pub continues_glob: bool,
}

impl<'l> Layer<'l, '_> {
    pub fn plain(label: &'l str, document: &'l Document) -> Self {
        Self { label, document, at: &[], replace: &[], continues_glob: false }
    }
}

impl<'a> Fold<'a> {
    pub fn add_layer(&mut self, layer: &Layer<'_, 'a>) -> Result<()> {
        self.merge_layer(layer).map_err(|error| error.in_source(layer.label))
    }

    fn merge_layer(&mut self, layer: &Layer<'_, 'a>) -> Result<()> {
        let later_wins = self.settings.strategy == MergeStrategy::Override;
        let list_rules = self.settings.list_rules;
        self.budget.take_turn()?;
        self.layers += 1;
        let placed = place(self.ranked(layer)?, layer.at, self.budget)?;
        self.budget.charge_merge(self.nodes, layer.document.nodes)?;
        self.nodes += layer.document.nodes;
        list_rules.check(&placed, &mut Vec::new()).map_err(|error| placed.mask_keys_in_error(error))?;
        let own = self.note_replacement(layer, &placed)?;

        let mut merger = Merger {
            list_rules,
            replace: layer.replace,
            own: own.as_ref(),
            placed_at: layer.at,
            key_indexes: std::mem::take(&mut self.key_indexes),
            ..Merger::new(if later_wins { MergeStyle::LAYER } else { MergeStyle::SPARSE })
        };
        let upper = if later_wins { placed.clone() } else { std::mem::replace(&mut self.root, placed.clone()) };
        self.merges
            .merge(&mut merger, &mut self.root, &upper, self.budget)
            .map_err(|error| placed.mask_keys_in_error(error))?;
        self.key_indexes = merger.key_indexes;

        let at = pointer(layer.at);
        let of_reading = layer.document.warnings.iter().cloned().map(|mut warning| {
            if let Some(pointer) = &mut warning.place.pointer {
                pointer.insert_str(0, &at);
            }
            warning
        });
        let of_merging = merger.conflicts.iter().map(|conflict| conflict.warning(later_wins));
        self.warnings.add_about(&placed, of_reading.chain(of_merging), layer.label)?;
        if placed.writer().is_some() {
            self.warnings.mask_keys(&placed);
        }
        Ok(())
    }

    /// The layer's tree. If origins are being recorded, its writers have the layer's precedence.
    fn ranked(&mut self, layer: &Layer<'_, '_>) -> Result<Node> {
        let document = layer.document;
        if !self.settings.is_recording {
            return Ok(document.root.clone());
        }
        let tier = match self.settings.strategy {
            MergeStrategy::Override => Tier::Sources,
            MergeStrategy::Fallback => Tier::Fallback(Reverse(self.layers)),
        };
        if document.root.writer().is_none() {
            return Ok(document.stamped(&self.ranking.stamp(layer.label, tier), self.budget)?.root);
        }
        self.budget.charge_stamping(document.nodes)?;
        Ok(self.ranking.rank(&document.root, tier))
    }

    /// A chart's defaults are replaced too, so what each replacing source has set is kept for later.
    /// Returns what the earlier files of the same glob have set.
    fn note_replacement(&mut self, layer: &Layer<'_, 'a>, placed: &Node) -> Result<Option<Node>> {
        if layer.replace.is_empty() {
            return Ok(None);
        }
        let Some(own) = self.replacements.last_mut().filter(|_| layer.continues_glob) else {
            self.replacements.push(Replacement {
                label: layer.label.to_owned(),
                paths: layer.replace,
                tree: placed.clone(),
            });
            return Ok(None);
        };
        let earlier = own.tree.clone();
        Merger::new(MergeStyle::LAYER).merge(&mut own.tree, placed)?;
        Ok(Some(earlier))
    }
}

/// Wraps a tree so that it stands at `path`.
fn place(mut node: Node, path: &[Step], budget: &Budget) -> Result<Node> {
    if path.is_empty() {
        return Ok(node);
    }
    budget.check_depth(path.len() + node.value.height())?;
    let mut blank = node.sibling(Value::Null);
    blank.mark = Mark::NONE;
    for step in path.iter().rev() {
        node = blank.sibling(match step {
            Step::Key(key) => Value::Map(Map::from_sorted(vec![(key.clone(), node)])),
            Step::Index(index) => {
                let mut items = Vec::new();
                pad(&mut items, *index, &Stamp::like(&blank), budget)?;
                items.push(node);
                Value::list(items)
            }
        });
    }
    Ok(node)
}
