//! Tells what a change has broken or mended from what cannot be read on either side.

use std::collections::{BTreeSet, HashMap};

use super::{Diff, Side, SideFailure};
use crate::report::{Error, ErrorCode};

/// The release, unless a part of the project has failed, and the error with its side in its words.
pub(super) type Failure = (Option<String>, Error);

impl Diff {
    /// Those that both sides share, once each, and then those of one side.
    pub(super) fn sorted_failures(&self) -> (Vec<Failure>, Vec<Failure>) {
        let (old, new): (Vec<_>, Vec<_>) = self.errors.iter().partition(|failure| failure.side == Side::From);
        let mut unmatched: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, failure) in old.iter().enumerate() {
            unmatched.entry(failure.subject()).or_default().push(position);
        }
        let mut shared = Vec::new();
        let mut own_of_to = Vec::new();
        for failure in new {
            match unmatched.get_mut(&failure.subject()).and_then(Vec::pop) {
                Some(_) => {
                    let error = Error::from(failure.error.clone()).map_detail(|detail| format!("both sides: {detail}"));
                    shared.push((failure.release.clone(), error));
                }
                None => own_of_to.push(failure),
            }
        }
        let own_of_from: BTreeSet<usize> = unmatched.into_values().flatten().collect();
        let own = own_of_from.into_iter().map(|position| old[position]).chain(own_of_to);
        (
            shared,
            own.map(|failure| (failure.release.clone(), failure.side.claim(failure.error.clone().into()))).collect(),
        )
    }
}

impl SideFailure {
    /// Its words can name a line that has shifted, and its file's label can hold the side's own git ref.
    fn subject(&self) -> (Option<&str>, ErrorCode, Option<String>) {
        let error = Error::from(self.error.clone());
        let file = error.place().source.as_deref().and_then(|label| label.split('?').next()).map(str::to_owned);
        (self.release.as_deref(), error.code(), file)
    }
}
