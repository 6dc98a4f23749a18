//! The file that holds a YAML text, which may be all of that file or one string in it.

use super::spelling::Spelling;
use crate::report::Mark;
use crate::value::{Node, Stamp, Value};

/// Where a text stands in the file that holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placement {
    /// Line for line, below and to the right of this offset.
    Shifted(Mark),
    /// Its lines are not the file's, so all of it is at this mark.
    Fixed(Mark),
}

/// The file that a text is read from.
pub(crate) struct Holder {
    pub stamp: Stamp,
    pub placement: Placement,
}

impl Holder {
    pub fn whole_file(stamp: Stamp) -> Self {
        Self { stamp, placement: Placement::Shifted(Mark::NONE) }
    }

    /// The reader counts the file's lines, so that its messages can name them.
    pub(super) fn lines_above(&self) -> u32 {
        match self.placement {
            Placement::Shifted(offset) => offset.line,
            Placement::Fixed(_) => 0,
        }
    }

    pub(super) fn place(&self, mark: Mark) -> Mark {
        match self.placement {
            Placement::Shifted(offset) => Mark { column: mark.column.saturating_add(offset.column), ..mark },
            Placement::Fixed(fixed) => fixed,
        }
    }

    pub(super) fn node(&self, value: Value, mark: Mark, spelling: Option<Box<Spelling>>) -> Node {
        let mut node = Node::from(value).with_writer(&self.stamp, self.place(mark));
        if let Some(mut spelling) = spelling {
            let keeps_lines = matches!(self.placement, Placement::Shifted(_));
            spelling.offset = spelling.offset.filter(|_| keeps_lines).map(|offset| self.place(offset));
            node.annotate(*spelling);
        }
        node
    }
}
