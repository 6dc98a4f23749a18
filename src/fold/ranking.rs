//! Gives writers their precedence as their trees are folded.

use crate::value::{Node, Rank, Stamp, Tier};

/// Within a tier, each tree outranks those before it, whenever and however often it was read.
///
/// A [`Fold`](super::Fold) has one. So has a tool that folds layers by rules of its own before it hands them over.
#[derive(Default)]
pub(crate) struct Ranking {
    highest: usize,
}

impl Ranking {
    /// For a tree that is not stamped yet.
    pub fn stamp(&mut self, label: &str, tier: Tier) -> Stamp {
        self.highest += 1;
        Stamp::ranked(label, Rank { tier, position: self.highest })
    }

    /// A copy of a stamped tree, whose writers keep their order among themselves.
    pub fn rank(&mut self, tree: &Node, tier: Tier) -> Node {
        let own: Vec<Rank> = tree.ranks().into_iter().collect();
        let lowest = self.highest + 1;
        self.highest += own.len();
        tree.with_ranks(|rank| Rank { tier, position: lowest + own.partition_point(|lower| *lower < rank) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{merged, stamped};

    #[test]
    fn a_tree_goes_above_all_before_it_and_keeps_its_own_order() {
        let mut inner = Ranking::default();
        let tree = merged(["base", "patch"].map(|name| inner.rank(&stamped(name, "a: 1"), Tier::Sources)));
        let mut outer = Ranking::default();
        let before = ["x", "y", "z"].map(|name| outer.rank(&stamped(name, "a: 1"), Tier::Sources));
        let ranked = outer.rank(&tree, Tier::Sources);
        let winner = ranked.get("a").unwrap();
        let ranks = [&before[2], &winner.overrode()[0], winner].map(|node| node.writer().unwrap().rank());
        assert!(ranks[0] < ranks[1] && ranks[1] < ranks[2], "{ranks:?}");
    }
}
