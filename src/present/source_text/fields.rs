//! Which scalars of a document are secret: a Secret's data, a generator's literals, and a repository's password.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::budget::Budget;
use crate::report::Result;
use crate::yaml::{Outline, PartId, Written};

/// Of YAML within a string within YAML, as in a patch that adds a patch.
const DEEPEST: usize = 4;

/// What a text says of the object that it describes or patches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Unknown,
    Secret,
    Other,
}

pub(super) fn secret_ranges(text: &str, budget: &Budget) -> Result<Vec<Range<usize>>> {
    ranges_in(text, Target::Unknown, 0, budget)
}

fn ranges_in(text: &str, target: Target, depth: usize, budget: &Budget) -> Result<Vec<Range<usize>>> {
    if !may_hold_secret(text) && target != Target::Secret {
        return Ok(Vec::new());
    }
    let outline = if depth < DEEPEST { Outline::read(text, budget)? } else { None };
    let Some(outline) = outline else {
        // Nothing tells which part of it is the secret.
        let is_suspect = target == Target::Secret || speaks_of_secret(text);
        return Ok(is_suspect.then_some(0..text.len()).into_iter().collect());
    };
    let mut search = Search { outline: &outline, text, masked: HashSet::new(), ranges: Vec::new() };
    let mut targets = HashMap::new();
    for part in outline.all() {
        budget.take_turn()?;
        search.in_map(part, target);
        targets.extend(outline.values_of(part, "patch").into_iter().map(|patch| (patch, search.target_of(part))));
    }
    for document in &outline.documents {
        search.in_top_level(*document, target);
    }
    for part in outline.all() {
        if let Some(written) = outline.scalar(part).filter(|_| !outline.documents.contains(&part)) {
            search.in_string(written, targets.get(&part).copied(), depth, budget)?;
        }
    }
    Ok(search.ranges)
}

/// Whether the text, less its comment lines, has the keys that any secret field needs. One may follow an escaped line break.
fn may_hold_secret(text: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let keys = r#"(?:\b|\\n)(?:data|stringData|literals|repositories)["']?\s*:|\bpath["']?\s*:\s*["']?/(?:data|stringData)\b"#;
        Regex::new(keys).expect("it is constant")
    });
    without_comments(text).any(|line| KEY.is_match(line))
}

fn speaks_of_secret(text: &str) -> bool {
    let words = ["Secret", "secretGenerator", "stringData", "password", "/data"];
    without_comments(text).any(|line| words.iter().any(|word| line.contains(word)))
}

fn without_comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with('#'))
}

struct Search<'a> {
    outline: &'a Outline,
    text: &'a str,
    masked: HashSet<PartId>,
    ranges: Vec<Range<usize>>,
}

impl Search<'_> {
    fn in_map(&mut self, map: PartId, target: Target) {
        let outline = self.outline;
        let kinds = outline.texts_of(map, "kind");
        let items_of = |key| outline.values_of(map, key).into_iter().flat_map(|list| outline.children(list));
        if kinds.contains(&"Secret") {
            self.mask_key(map, "data");
            self.mask_key(map, "stringData");
        }
        for generator in items_of("secretGenerator").chain(kinds.contains(&"SecretGenerator").then_some(map)) {
            self.mask_key(generator, "literals");
        }
        for repository in items_of("repositories") {
            self.mask_key(repository, "password");
        }
        // A JSON patch in a file of its own does not say what kind of object it is for.
        let is_data = |path: &&str| matches!(path.split('/').nth(1), Some("data" | "stringData"));
        if target != Target::Other && outline.texts_of(map, "path").iter().any(is_data) {
            self.mask_key(map, "value");
        }
    }

    /// A merge patch with a `target` may call itself any kind.
    fn in_top_level(&mut self, document: PartId, target: Target) {
        let kinds = self.outline.texts_of(document, "kind");
        let may_patch_secret = target == Target::Unknown && !kinds.is_empty() && !kinds.contains(&"ConfigMap");
        if target == Target::Secret || may_patch_secret {
            self.mask_key(document, "data");
            self.mask_key(document, "stringData");
        }
    }

    /// A patch or a manifest can stand within a string. `target` is that of a patch.
    fn in_string(&mut self, written: &Written, target: Option<Target>, depth: usize, budget: &Budget) -> Result<()> {
        // Any other string is judged only if it reads as YAML, since it may as well be a script.
        if target.is_none() && !(may_hold_secret(&written.text) && Outline::read(&written.text, budget)?.is_some()) {
            return Ok(());
        }
        let target = target.unwrap_or(Target::Unknown);
        let head = self.text[written.range.clone()].find('\n').filter(|_| written.is_literal_block);
        if let Some(head) = head {
            let start = written.range.start + head;
            let inner = ranges_in(&self.text[start..written.range.end], target, depth + 1, budget)?;
            self.ranges.extend(inner.into_iter().map(|range| start + range.start..start + range.end));
        } else if !ranges_in(&written.text, target, depth + 1, budget)?.is_empty() {
            self.ranges.push(written.range.clone());
        }
        Ok(())
    }

    fn target_of(&self, patch: PartId) -> Target {
        let targets = self.outline.values_of(patch, "target");
        let kinds: Vec<&str> = targets.into_iter().flat_map(|target| self.outline.texts_of(target, "kind")).collect();
        // A kind is a regular expression.
        let is_other = |kind: &&str| *kind != "Secret" && !kind.is_empty() && kind.chars().all(char::is_alphanumeric);
        match kinds[..] {
            [] => Target::Unknown,
            _ if kinds.iter().all(is_other) => Target::Other,
            _ => Target::Secret,
        }
    }

    /// Masks every scalar in the value of a key. The keys within it stay readable.
    fn mask_key(&mut self, map: PartId, key: &str) {
        let mut pending = self.outline.values_of(map, key);
        while let Some(part) = pending.pop() {
            if self.masked.insert(part) {
                self.ranges.extend(self.outline.scalar(part).map(|written| written.range.clone()));
                pending.extend(self.outline.children(part));
            }
        }
    }
}
