//! A packaged chart, unpacked in memory.

use std::cell::Cell;
use std::io::{self, Read};

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;

use super::layout::{CHART_FILES, is_skipped};
use super::{Extent, invalid};
use crate::budget::{Budget, NODE_BYTES};
use crate::folder::{MemoryFolder, clean};
use crate::report::{Error, Result};

/// What an entry's headers may inflate to. The tar reader holds a long name in memory, whatever its size.
const HEADER_BYTES: u64 = 1 << 20;

/// Reads no more than it has been allowed.
struct Rationed<'a, R> {
    inner: R,
    allowed: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowed.get() == 0 && !buffer.is_empty() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.inner.by_ref().take(self.allowed.get()).read(buffer)?;
        self.allowed.set(self.allowed.get() - count as u64);
        Ok(count)
    }
}

/// What to do with one entry, given its path and size.
type Keep = fn(&str, &mut dyn Read, usize, &mut MemoryFolder, &Budget) -> Result<()>;

pub(super) fn unpack(packed: &[u8], extent: Extent, budget: &Budget) -> Result<MemoryFolder> {
    match extent {
        Extent::Values => unpack_with(packed, keep_if_needed, budget),
        Extent::Whole => unpack_whole(packed, budget),
    }
}

pub(crate) fn unpack_whole(packed: &[u8], budget: &Budget) -> Result<MemoryFolder> {
    unpack_with(packed, store, budget)
}

/// Paths are without the archive's top folder. Every entry is charged before it is inflated.
fn unpack_with(packed: &[u8], keep: Keep, budget: &Budget) -> Result<MemoryFolder> {
    if !packed.starts_with(&[0x1f, 0x8b]) {
        crate::text::refuse_html(&String::from_utf8_lossy(packed))?;
        return Err(invalid("this is not a packaged chart; name the chart's folder, or the .tgz from `helm package`"));
    }
    let allowed = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { inner: MultiGzDecoder::new(packed), allowed: &allowed });
    let mut folder = MemoryFolder::default();
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let size = usize::try_from(entry.size()).unwrap_or(usize::MAX);
        budget.shared_bytes(size.saturating_add((HEADER_BYTES - allowed.get()) as usize))?;
        budget.take_turn()?;
        allowed.set(entry.size());
        let kind = entry.header().entry_type();
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if !kind.is_dir() && !kind.is_pax_global_extensions() && !name.ends_with('/') {
            keep(&path_in_chart(&name)?, &mut entry, size, &mut folder, budget)?;
        }
        io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
        allowed.set(HEADER_BYTES);
    }
    // The checksum comes after the last entry's padding.
    allowed.set(HEADER_BYTES);
    io::copy(&mut archive.into_inner().take(HEADER_BYTES), &mut io::sink()).map_err(damaged)?;
    Ok(folder)
}

fn keep_if_needed(
    path: &str,
    entry: &mut dyn Read,
    size: usize,
    folder: &mut MemoryFolder,
    budget: &Budget,
) -> Result<()> {
    let mut rest = path;
    while let Some((name, below)) = rest.strip_prefix("charts/").and_then(|inside| inside.split_once('/')) {
        if is_skipped(name) {
            return Ok(());
        }
        rest = below;
    }
    let is_subchart = rest.strip_prefix("charts/").is_some_and(|name| name.ends_with(".tgz") && !is_skipped(name));
    if is_subchart || CHART_FILES.contains(&rest) {
        store(path, entry, size, folder, budget)?;
    } else if path.starts_with("charts/") {
        // Helm refuses anything under charts/ that is not a chart, so the name must be seen.
        budget.charge_memory(path.len() + NODE_BYTES)?;
        folder.insert(path, Bytes::new());
    }
    Ok(())
}

fn store(path: &str, entry: &mut dyn Read, size: usize, folder: &mut MemoryFolder, budget: &Budget) -> Result<()> {
    budget.check_source_size(size)?;
    budget.charge_memory(size + path.len() + NODE_BYTES)?;
    let mut bytes = vec![0; size];
    entry.read_exact(&mut bytes).map_err(damaged)?;
    folder.insert(path, bytes.into());
    Ok(())
}

fn path_in_chart(name: &str) -> Result<String> {
    let name = name.replace('\\', "/");
    let path = clean(name.split_once('/').map_or("", |(_, path)| path));
    if path == "." || path.starts_with('/') || path.starts_with("..") {
        return Err(invalid("the archive has a file outside the chart's folder; make it with `helm package`"));
    }
    Ok(path)
}

fn damaged(error: io::Error) -> Error {
    invalid(match error.kind() {
        io::ErrorKind::FileTooLarge => "the archive has a header of more than 1 MiB; make it with `helm package`",
        _ => "the archive is damaged or cut short; download it again, or make it with `helm package`",
    })
}
