//! History for defaults. Helm lays the same default under a value several times, and it must be listed once.

use crate::value::Node;

/// Remembers that `winner` won over `loser`, and over all that `loser` overrode.
pub(super) fn outrank(winner: &mut Node, loser: &Node) {
    if winner.writer().is_none() {
        return;
    }
    for older in loser.overrode().iter().chain([loser]).rev() {
        let is_same = |known: &Node| (known.writer(), known.mark) == (older.writer(), older.mark) && known == older;
        if !is_same(winner) && !winner.overrode().iter().any(is_same) {
            winner.shadow(older.sibling(older.value.clone()));
        }
    }
}

/// Remembers that the map `other` merged into `map`.
pub(super) fn join(map: &mut Node, other: &Node) {
    if other.writers().next().is_some_and(|writer| map.writers().all(|known| known != writer)) {
        map.absorb(other);
    }
}
