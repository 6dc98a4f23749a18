//! Slash-separated paths, by name alone.

use bstr::ByteSlice;

use super::Table;
use crate::folder;
use crate::report::Result;
use crate::template::data::Str;
use crate::template::run::Run;

pub(super) fn register(table: &mut Table) {
    table.add("base osBase", |path: Str| match path.rsplit_str("/").find(|name| !name.is_empty()) {
        Some(name) => path.slice_ref(name),
        None => Str::from(if path.is_empty() { "." } else { "/" }),
    });
    table.add("ext osExt", |path: Str| {
        path.slice(path.rfind_byteset("./").filter(|at| path[*at] == b'.').unwrap_or(path.len())..)
    });
    table.add("dir osDir", |run: &Run<'_>, path: Str| rewrite(run, &path, folder::parent));
    table.add("clean osClean", |run: &Run<'_>, path: Str| rewrite(run, &path, folder::clean));
    table.add("isAbs osIsAbs", |path: Str| path.starts_with(b"/"));
}

fn rewrite(run: &Run<'_>, path: &[u8], change: fn(&str) -> String) -> Result<Str> {
    run.allocate(path.len() + path.find_iter("/").count() * 2 * size_of::<&str>())?;
    run.copy(change(&path.to_str_lossy()))
}
