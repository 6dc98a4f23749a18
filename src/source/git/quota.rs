//! The disk that all commits take together, whether they are being fetched, in use or kept.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::budget::Limits;
use crate::report::{Error, ErrorCode, Result};

/// Space for this many commits of the largest size.
const LARGEST_COMMITS: usize = 6;

#[derive(Clone, Default)]
pub(super) struct DiskQuota(Arc<AtomicUsize>);

/// A part of the quota, which is returned when this is dropped.
pub(super) struct Reservation {
    quota: DiskQuota,
    bytes: usize,
}

impl DiskQuota {
    pub fn reserve(&self, bytes: usize, limits: &Limits) -> Result<Reservation> {
        let total = limits.max_git_bytes.saturating_mul(LARGEST_COMMITS);
        let fit = |taken: usize| taken.checked_add(bytes).filter(|&all| all <= total);
        let detail = "the commits in use fill the disk that --max-git-bytes allows; try again shortly, or raise it";
        self.0.fetch_update(Relaxed, Relaxed, fit).map_err(|_| Error::new(ErrorCode::Overloaded, detail))?;
        Ok(Reservation { quota: self.clone(), bytes })
    }
}

impl Reservation {
    pub fn shrink_to(&mut self, bytes: usize) {
        let spare = self.bytes.saturating_sub(bytes);
        self.quota.0.fetch_sub(spare, Relaxed);
        self.bytes -= spare;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_are_bounded_together_and_returned() {
        let quota = DiskQuota::default();
        let limits = Limits { max_git_bytes: 100, ..Limits::default() };
        let mut reservations: Vec<_> = (0..6).map(|_| quota.reserve(100, &limits).unwrap()).collect();
        reservations[0].shrink_to(50);
        assert_eq!(quota.reserve(100, &limits).err().map(|error| error.code()), Some(ErrorCode::Overloaded));
        reservations[1].shrink_to(50);
        drop(quota.reserve(100, &limits).unwrap());
        assert!(quota.reserve(100, &limits).is_ok());
    }
}
