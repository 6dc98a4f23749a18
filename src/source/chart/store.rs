//! A command's downloaded charts on disk, each in a file named by its digest.
//!
//! A file appears whole or not at all, and is checked when it is read. So processes need no lock, anything here may
//! be deleted at any time, and a failure only means a download.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::SystemTime;

use bytes::Bytes;
use data_encoding::HEXLOWER;

use super::setup::cache_home;
use crate::budget::Budget;
use crate::report::Result;
use crate::source::Digest;

const USUAL_BYTES: u64 = 256 << 20;
/// What starts the name of a file, and of one that is being written. Nothing else in the folder is touched.
const WHOLE: &str = "sha256-";
const PARTIAL: &str = "sha256-partial-";

/// The default keeps nothing, and is what a server has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Store(Option<Directory>);

#[derive(Clone, Debug)]
struct Directory {
    folder: PathBuf,
    most_bytes: u64,
}

impl Store {
    /// The error says which variable is malformed.
    pub fn from_environment() -> Result<Self, &'static str> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let most_bytes = match variable("VALUESD_CHART_CACHE_BYTES") {
            None => USUAL_BYTES,
            Some(size) => {
                let size = size.to_string_lossy().parse::<bytesize::ByteSize>();
                size.map_err(|_| "VALUESD_CHART_CACHE_BYTES must be a size, such as 64MiB or 0")?.0
            }
        };
        let usual = || Some(cache_home()?.join("valuesd/charts"));
        let folder = variable("VALUESD_CHART_CACHE").map(PathBuf::from).or_else(usual);
        Ok(Self(folder.filter(|_| most_bytes > 0).map(|folder| Directory { folder, most_bytes })))
    }

    /// The bytes that have this digest, from the disk or else from `download`. The caller checks a download.
    pub(super) async fn get_or(
        &self,
        digest: Option<Digest>,
        budget: &Budget,
        download: impl Future<Output = Result<Bytes>>,
    ) -> Result<Bytes> {
        let (Some(directory), Some(digest)) = (&self.0, digest) else { return download.await };
        let reader = directory.clone();
        let largest = budget.limits.max_source_bytes as u64;
        if let Ok(Some(bytes)) = tokio::task::spawn_blocking(move || reader.read(digest, largest)).await {
            budget.bytes(bytes.len())?;
            return Ok(bytes);
        }
        let bytes = download.await?;
        let writer = directory.clone();
        let copy = bytes.clone();
        tokio::task::spawn_blocking(move || writer.write(digest, &copy)).await.ok();
        Ok(bytes)
    }
}

impl Directory {
    fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(format!("{WHOLE}{}", HEXLOWER.encode(digest.as_bytes())))
    }

    fn read(&self, digest: Digest, largest: u64) -> Option<Bytes> {
        let file = File::open(self.path(digest)).ok()?;
        let mut bytes = Vec::new();
        (&file).take(largest).read_to_end(&mut bytes).ok()?;
        digest.verify(&bytes).ok()?;
        file.set_modified(SystemTime::now()).ok();
        Some(bytes.into())
    }

    fn write(&self, digest: Digest, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > self.most_bytes || Digest::of(bytes) != digest {
            return Ok(());
        }
        // Charts may be private.
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut file = tempfile::Builder::new().prefix(PARTIAL).tempfile_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.path(digest))?;
        self.trim()
    }

    /// Removes those that were used longest ago. What a killed process left behind goes in its turn.
    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if let Ok(status) = entry.metadata()
                && is_own(&entry.file_name().to_string_lossy())
            {
                files.push((status.modified()?, status.len(), entry.path()));
            }
        }
        files.sort();
        let mut total = 0;
        for (_, size, path) in files.iter().rev() {
            total += size;
            if total > self.most_bytes {
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

fn is_own(name: &str) -> bool {
    name.starts_with(PARTIAL) || name.strip_prefix(WHOLE).and_then(Digest::parse).is_some()
}
