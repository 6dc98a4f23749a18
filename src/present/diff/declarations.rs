//! Tells whether a release itself has changed, apart from its values.

use std::collections::BTreeMap;

use super::sides::ListedRelease;
use super::{ChangeKind, Declaration, ReleaseChange};
use crate::project::{ChartDetail, Release};
use crate::value::MASK;

type Details = BTreeMap<&'static str, ChartDetail>;

const LOADED_VERSION: &str = "loadedVersion";

pub(super) fn change(id: &str, from: Option<&ListedRelease>, to: Option<&ListedRelease>) -> Option<ReleaseChange> {
    let (Some(from), Some(to)) = (from, to) else {
        let change = if from.is_none() { ChangeKind::Added } else { ChangeKind::Removed };
        let alone = |entry: Option<&ListedRelease>| Some(declaration(entry?.release.as_ref()?, BTreeMap::new()));
        return Some(ReleaseChange { release: id.to_owned(), change, from: alone(from), to: alone(to) });
    };
    let old = from.release.as_ref()?;
    let new = to.release.as_ref()?;
    let mut old_details = old.chart_details.clone();
    let mut new_details = new.chart_details.clone();
    // A folder or a range can stand for another version than before.
    if let (true, Some(before), Some(after)) = (old.chart == new.chart, loaded_version(from), loaded_version(to)) {
        old_details.insert(LOADED_VERSION, before);
        new_details.insert(LOADED_VERSION, after);
    }
    (old.chart != new.chart || old.real_id() != new.real_id() || old_details != new_details).then(|| ReleaseChange {
        release: id.to_owned(),
        change: ChangeKind::Changed,
        from: Some(declaration(old, unlike(&old_details, &new_details))),
        to: Some(declaration(new, unlike(&new_details, &old_details))),
    })
}

fn loaded_version(entry: &ListedRelease) -> Option<ChartDetail> {
    let keys = entry.outcome.as_ref().ok()?.chart_keys.as_ref()?;
    Some(ChartDetail { text: keys.version.clone(), is_secret: false })
}

fn unlike(own: &Details, other: &Details) -> BTreeMap<String, String> {
    let shown = |detail: &ChartDetail| if detail.is_secret { MASK.to_owned() } else { detail.text.clone() };
    let differing = own.iter().filter(|(name, detail)| other.get(*name) != Some(detail));
    differing.map(|(name, detail)| ((*name).to_owned(), shown(detail))).collect()
}

fn declaration(release: &Release, details: BTreeMap<String, String>) -> Declaration {
    let Release { chart, source, line, .. } = release.masked();
    Declaration { release: release.id(), chart, details, source, line }
}
