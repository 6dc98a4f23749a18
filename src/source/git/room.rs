//! The disk that all commits take together, whether they are being fetched, in use or kept.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::budget::Limits;
use crate::report::{Error, ErrorCode, Result};

/// Room for this many commits of the largest size.
const LARGEST_COMMITS: usize = 6;

#[derive(Clone, Default)]
pub(super) struct Room(Arc<AtomicUsize>);

/// A part of the room, which is returned when this is dropped.
pub(super) struct Share {
    room: Room,
    bytes: usize,
}

impl Room {
    /// Enough for a commit of the largest size.
    pub fn reserve(&self, limits: &Limits) -> Result<Share> {
        let bytes = limits.max_git_bytes;
        let fit = |taken: usize| taken.checked_add(bytes).filter(|&all| all <= bytes.saturating_mul(LARGEST_COMMITS));
        let detail = "the commits in use fill the disk that --max-git-bytes allows; try again shortly, or raise it";
        self.0.fetch_update(Relaxed, Relaxed, fit).map_err(|_| Error::new(ErrorCode::Overloaded, detail))?;
        Ok(Share { room: self.clone(), bytes })
    }
}

impl Share {
    pub fn shrink_to(&mut self, bytes: usize) {
        let spare = self.bytes.saturating_sub(bytes);
        self.room.0.fetch_sub(spare, Relaxed);
        self.bytes -= spare;
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_bounded_together_and_returned() {
        let (room, limits) = (Room::default(), Limits { max_git_bytes: 100, ..Limits::default() });
        let mut shares: Vec<_> = (0..6).map(|_| room.reserve(&limits).unwrap()).collect();
        shares[0].shrink_to(50);
        assert_eq!(room.reserve(&limits).err().map(|error| error.code()), Some(ErrorCode::Overloaded));
        shares[1].shrink_to(50);
        drop(room.reserve(&limits).unwrap());
        assert!(room.reserve(&limits).is_ok());
    }
}
