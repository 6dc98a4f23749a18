//! The functions that read the template's folder.

use std::rc::Rc;

use bstr::ByteSlice;

use super::Table;
use super::helmfile::shown;
use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind, Folder};
use crate::report::{ErrorCode, Result};
use crate::template::data::{Element, List, Str, Value};
use crate::template::failed;
use crate::template::run::Run;

/// A look at the file system costs about as much as this many steps.
const STEPS_PER_ACCESS: usize = 100;
const LONGEST_PATH: usize = 4096;

pub(super) fn register(table: &mut Table) {
    table.add("readFile", |run: &Run<'_>, path: Str| access(run, &path, Folder::read));
    table.add("isFile", |run: &Run<'_>, path: Str| {
        access(run, &path, Folder::kind).map(|kind| kind == Some(EntryKind::File))
    });
    table.add("isDir", |run: &Run<'_>, path: Str| {
        access(run, &path, Folder::kind).map(|kind| kind == Some(EntryKind::Directory))
    });
    table.add("readDir", |run: &Run<'_>, path: Str| {
        let files = list(run, &path)?.into_iter().filter(|entry| entry.kind == EntryKind::File);
        let paths = files.map(|file| run.copy(folder::join(&path.to_str_lossy(), &file.name)).map(Value::Str));
        List::try_new(run, Element::Str, paths).map(List::nil_if_empty)
    });
    table.add("readDirEntries", |run: &Run<'_>, path: Str| {
        List::new(run, Element::DirEntry, list(run, &path)?.into_iter().map(|entry| Value::DirEntry(Rc::new(entry))))
    });
    table.add("DirEntry.Name", |entry: Rc<DirEntry>| entry.name.clone());
    table.add("DirEntry.IsDir", |entry: Rc<DirEntry>| entry.kind == EntryKind::Directory);
}

fn list(run: &Run<'_>, path: &[u8]) -> Result<Vec<DirEntry>> {
    let entries = access(run, path, Folder::list)?;
    run.steps(entries.len())?;
    run.allocate(entries.iter().map(|entry| size_of::<DirEntry>() + entry.name.len()).sum())?;
    Ok(entries)
}

fn access<'a, T>(run: &Run<'a>, path: &[u8], read: fn(&(dyn Folder + 'a), &str, &Budget) -> Result<T>) -> Result<T> {
    run.steps(STEPS_PER_ACCESS)?;
    let relative =
        path.to_str().ok().filter(|path| path.len() <= LONGEST_PATH).ok_or_else(|| failed("this is not a path"))?;
    read(run.template.folder, &folder::join(run.template.directory, relative), run.budget).map_err(|error| match error
        .code()
    {
        // As `source_not_found`, this would let `missing` excuse the whole template.
        ErrorCode::SourceNotFound | ErrorCode::InvalidSource => failed(format!("{}: {}", shown(path), error.detail())),
        _ => error,
    })
}
