//! `postBuild`. Flux writes an object as YAML, substitutes in that text, and reads it again. A value holds no line
//! break, so it cannot reach beyond its own scalar, and here each scalar makes that trip alone and keeps its origin.

use super::envsubst;
use super::inventory::{Applied, holds_dollar};
use super::state::Flux;
use super::variables::{Variable, Variables};
use crate::budget::{Budget, Work};
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{DeferredError, Object, stop_if_fatal};
use crate::report::{Error, ErrorCode, Result, Warning, excerpt};
use crate::value::{Node, Stamp, Text, Value};
use crate::yaml::{self, Cursor, Draft, Holder, Placement, Spelled};

/// Variables whose values hold variables. More than this is a cycle.
const DEEPEST: usize = 8;
/// What such a variable costs in steps, so that those which multiply soon reach the limit.
const NESTED_COST: usize = 100;

pub(super) struct Substituted {
    pub object: Object,
    pub warnings: Vec<Warning>,
}

impl Flux<'_> {
    /// The object with variables in the part at `path`. What cannot be worked out there gets a deferred error.
    pub(super) fn substituted(&self, applied: &Applied, path: &[&str]) -> Result<Substituted> {
        let mut object = applied.object.clone();
        let mut warnings = Vec::new();
        if let Some(part) = applied.object.at(path)
            && let Some(mut substitution) = self.substitution(applied, part, 0)?
        {
            let cursor =
                Cursor { indent: 2 * path.len(), column: 2 * path.len() + path.last().map_or(0, |key| key.len()) };
            let changed = substitution.node(part, cursor, "k: ")?;
            fields::remove(&mut object.root, path);
            if path.is_empty() {
                object.root = changed
            } else {
                fields::set(&mut object.root, path, changed)
            }
            warnings = substitution.variables.warnings;
        }
        Ok(Substituted { object, warnings })
    }

    pub(super) fn with_final_name(&self, applied: &Applied) -> Result<Object> {
        let mut object = applied.object.clone();
        for path in [["metadata", "name"], ["metadata", "namespace"]] {
            if let Some(text) = self.substituted(applied, &path)?.object.at(&path) {
                fields::set(&mut object.root, &path, text.clone());
            }
        }
        Ok(object)
    }

    /// The value of one key in the data of a ConfigMap or a Secret.
    pub(super) fn substituted_entry(
        &self,
        applied: &Applied,
        key: &str,
        node: Node,
        depth: usize,
        warnings: &mut Vec<Warning>,
    ) -> Result<Node> {
        let Some(mut substitution) = self.substitution(applied, &node, depth)? else { return Ok(node) };
        if depth > DEEPEST {
            return Err(fault(&node, "this variable's value leads back to itself"));
        }
        substitution.budget.steps(Work::Flux, NESTED_COST)?;
        let changed = substitution.node(&node, Cursor { indent: 4, column: 4 + key.len() }, "k: ")?;
        warnings.append(&mut substitution.variables.warnings);
        Ok(changed)
    }

    fn substitution<'s>(
        &'s self,
        applied: &'s Applied,
        part: &Node,
        depth: usize,
    ) -> Result<Option<Substitution<'s, 's>>> {
        let is_disabled = ["labels", "annotations"].iter().any(|field| {
            applied.object.text(&["metadata", field, "kustomize.toolkit.fluxcd.io/substitute"]) == "disabled"
        });
        if applied.owner.post_build.is_none() || is_disabled || !holds_dollar(part) {
            return Ok(None);
        }
        let budget = self.kustomizer.reader.budget();
        Ok(Variables::of(&applied.owner, self, depth)?.map(|variables| Substitution { variables, budget }))
    }
}

struct Substitution<'v, 'a> {
    variables: Variables<'v, 'a>,
    budget: &'v Budget,
}

/// A scalar's text with its variables in.
struct Expansion {
    text: String,
    used: Vec<(Text, Node)>,
    /// Why a variable was left as it is written.
    unknown: Option<Error>,
}

impl Substitution<'_, '_> {
    /// `lead` is what stands before the node on its line: a key, or a list's dash.
    fn node(&mut self, node: &Node, cursor: Cursor, lead: &str) -> Result<Node> {
        let mut changed = node.clone();
        match &node.value {
            Value::Text(text) if text.contains('$') => match self.scalar(node, text, cursor, lead) {
                Ok(substituted) => changed = substituted,
                Err(error) => {
                    stop_if_fatal(&error, self.budget)?;
                    changed.defer_error(fields::placed(error, node));
                }
            },
            Value::List(items) if holds_dollar(node) => {
                // The dashes of a map's list stand below its key, and those of a list's list further in.
                let indent = cursor.indent + if lead == "- " { 2 } else { 0 };
                let items = items.iter().map(|item| self.node(item, Cursor { column: indent, indent }, "- "));
                changed.value = Value::list(items.collect::<Result<_>>()?);
            }
            Value::Map(map) if holds_dollar(node) => {
                let mut entries = Vec::with_capacity(map.len());
                for (key, child) in map.iter() {
                    let quotes = if yaml::is_written_plain(key) { 0 } else { 2 };
                    let indent = cursor.indent + 2;
                    let value =
                        self.node(child, Cursor { column: indent + key.chars().count() + quotes, indent }, "k: ")?;
                    match self.key(key, child) {
                        Ok((key, false)) => entries.push((key, value)),
                        Ok((key, true)) => entries.push((key, value.with_secret_key())),
                        Err(error) => {
                            stop_if_fatal(&error, self.budget)?;
                            changed.defer_error(fields::placed(error, child));
                        }
                    }
                }
                changed.value = Value::Map(entries.into_iter().collect());
            }
            _ => {}
        }
        Ok(changed)
    }

    /// The key with its variables in, and whether one of them is secret.
    fn key(&mut self, key: &Text, node: &Node) -> Result<(Text, bool)> {
        if !key.contains('$') {
            return Ok((key.clone(), false));
        }
        let expansion = self.expand(&yaml::write_as_go(key, Cursor { column: 0, indent: 2 }), node)?;
        if let Some(error) = expansion.unknown {
            return Err(error);
        }
        let entry = self.read(&format!("{}: 0", expansion.text), node, Stamp::default())?;
        let first = entry.value.as_map().and_then(|map| map.iter().next());
        let (key, _) = first.ok_or_else(|| broken(node))?;
        Ok((key.clone(), expansion.used.iter().any(|(_, variable)| variable.is_secret())))
    }

    fn scalar(&mut self, node: &Node, text: &str, cursor: Cursor, lead: &str) -> Result<Node> {
        let Expansion { text, used, unknown } = self.expand(&yaml::write_as_go(text, cursor), node)?;
        let is_secret = used.iter().any(|(_, variable)| variable.is_secret());
        let mut changed = node.clone().with_vias(used.iter().map(|(_, variable)| variable));
        let read = self.read(&format!("{lead}{text}\n"), node, Stamp::like(&changed));
        let read = read.map_err(|error| unknown.clone().unwrap_or(error))?;
        changed.value = read.value.nodes().next().ok_or_else(|| broken(node))?.value.clone();
        changed.respell(|spelling| spelling.text = None);
        // An error from before is not about these variables, and a draft must not narrow it down to them.
        if changed.deferred_error().is_none() || changed.annotation::<Draft>().is_some() {
            changed.annotate(Draft { node: node.clone(), variables: used });
        }
        if let Some(error) = unknown {
            changed.defer_error(error);
        }
        Ok(if is_secret { changed.into_secret().with_secret_keys_within() } else { changed })
    }

    fn expand(&mut self, written: &str, node: &Node) -> Result<Expansion> {
        self.variables.check_names()?;
        let mut used: Vec<(Text, Node)> = Vec::new();
        let mut unknown = None;
        let mut lookup = |name: &str, has_default: bool| {
            self.budget.steps(Work::Flux, 1)?;
            match self.variables.get(name)? {
                Variable::Unset if has_default => Ok(Some(String::new())),
                Variable::Unset => match self.variables.report_unset(name, node) {
                    Ok(()) => Ok(Some(String::new())),
                    Err(refusal) => {
                        unknown.get_or_insert(refusal);
                        Ok(None)
                    }
                },
                Variable::Set(variable) => {
                    let value = fields::as_text(&variable)?.replace('\n', "");
                    self.budget.charge_memory(4 * value.len())?;
                    if used.iter().all(|(known, _)| known != name) {
                        used.push((name.into(), variable));
                    }
                    Ok(Some(value))
                }
                Variable::Unknown(cause) => {
                    let detail = |detail: &str| format!("${{{}}} cannot be read: {detail}", excerpt(name));
                    unknown.get_or_insert_with(|| cause.map_detail(detail).with_place(node.place()));
                    Ok(None)
                }
            }
        };
        let (text, is_known) = envsubst::expand(written, &mut lookup)?;
        Ok(Expansion { text, used, unknown: unknown.filter(|_| !is_known) })
    }

    fn read(&self, text: &str, node: &Node, stamp: Stamp) -> Result<Node> {
        let holder = Holder { stamp, placement: Placement::Fixed(node.mark) };
        let read = yaml::read_held(text, &holder, self.budget);
        read.map_err(|error| if error.code() == ErrorCode::InvalidSource { broken(node) } else { error })
    }
}

fn broken(node: &Node) -> Error {
    fault(node, "this is not YAML once Flux has put its variables in; give a variable's value quotes of its own")
}
