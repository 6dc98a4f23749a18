//! Finds the releases of a diff that no changed file touches, which need to be folded on one side only.
//!
//! A release is untouched if all that one side read for it looks the same on the other side. Flux also finds objects
//! by their names, wherever they are written. So for each name that a release asked for, the same must hold of the
//! files behind the objects of that name, on both sides.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::project::OpenProject;
use crate::budget::Budget;
use crate::source::SourcePath;
use crate::value::Text;
use crate::work::{Note, Record};

/// One side's project, and the local files of the other side.
pub(super) struct Crossing<'a> {
    open: &'a OpenProject<'a>,
    other_files: SourcePath,
    /// By the record's address.
    verdicts: HashMap<usize, Verdict>,
}

#[derive(Clone)]
enum Verdict {
    /// This path looks different on the other side.
    Changed(Rc<str>),
    /// All its files are the same, and it asked for objects of these names.
    Same(Rc<HashSet<Text>>),
}

impl<'a> Crossing<'a> {
    pub fn new(open: &'a OpenProject<'a>, other_files: SourcePath) -> Self {
        Self { open, other_files, verdicts: HashMap::new() }
    }

    /// Many releases share most of their records, so each is judged once.
    fn judge(&mut self, record: &Record, budget: &Budget) -> Verdict {
        if let Some(verdict) = self.verdicts.get(&record.address()) {
            return verdict.clone();
        }
        let verdict = self.judge_anew(record, budget);
        self.verdicts.insert(record.address(), verdict.clone());
        verdict
    }

    fn judge_anew(&mut self, record: &Record, budget: &Budget) -> Verdict {
        let mut names = HashSet::new();
        for note in record.own_notes() {
            match note {
                Note::Look(look) if !look.holds_in(self.other_files.folder(), budget) => {
                    return Verdict::Changed(look.path.as_str().into());
                }
                Note::ObjectName(name) => drop(names.insert(name.clone())),
                Note::Look(_) | Note::Layer(_) | Note::File(_) | Note::Warning(_) => {}
            }
        }
        for part in record.parts() {
            match self.judge(part, budget) {
                Verdict::Same(more) => names.extend(more.iter().cloned()),
                changed => return changed,
            }
        }
        Verdict::Same(Rc::new(names))
    }
}

/// A changed path that touches a release. `records` has what each of the `sides` has read for it so far.
pub(super) fn changed_path(sides: &mut [Crossing<'_>; 2], records: [&Record; 2], budget: &Budget) -> Option<Rc<str>> {
    let mut pending: Vec<(usize, &Record)> = records.into_iter().enumerate().collect();
    let mut asked = HashSet::new();
    let mut visited = HashSet::new();
    let projects = [sides[0].open, sides[1].open];
    while let Some((side, record)) = pending.pop() {
        if !visited.insert(record.address()) {
            continue;
        }
        let names = match sides[side].judge(record, budget) {
            Verdict::Changed(path) => return Some(path),
            Verdict::Same(names) => names,
        };
        for name in names.iter().filter(|name| asked.insert(Text::clone(name))) {
            for (side, open) in projects.iter().enumerate() {
                pending.extend(open.project.records_of_objects(name).iter().map(|record| (side, record)));
            }
        }
    }
    None
}
