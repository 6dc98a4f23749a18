//! `semver`, `semverCompare`, and the methods of a version.

use std::rc::Rc;

use bstr::ByteSlice;
use semver::{BuildMetadata, Prerelease};

use super::Table;
use crate::report::Result;
use crate::template::data::{Str, Value};
use crate::template::failed;
use crate::template::run::Run;
use crate::version::{Range, Version};

type Receiver = Rc<Version>;

pub(super) fn register(table: &mut Table) {
    table.add("semver", |run: &Run<'_>, text: Str| keep(run, parse(&text)?, true));
    table.add("semverCompare", |run: &Run<'_>, constraint: Str, version: Str| {
        run.steps(4 * constraint.len())?;
        let version = parse(&version)?;
        let range = Range::parse(&constraint.to_str_lossy()).filter(|range| !range.is_oversized());
        range.map(|range| range.contains(&version)).ok_or_else(|| failed("the constraint is malformed"))
    });
    table.add("Version.String", |version: Receiver| version.to_string());
    table.add("Version.Original", |version: Receiver| version.original.clone());
    table.add("Version.Major", |version: Receiver| Value::Uint(version.parts.major));
    table.add("Version.Minor", |version: Receiver| Value::Uint(version.parts.minor));
    table.add("Version.Patch", |version: Receiver| Value::Uint(version.parts.patch));
    table.add("Version.Prerelease", |version: Receiver| version.parts.pre.to_string());
    table.add("Version.Metadata", |version: Receiver| version.parts.build.to_string());
    table.add("Version.Compare", |a: Receiver, b: Receiver| Value::int(a.cmp(&b) as i64));
    table.add("Version.Equal", |a: Receiver, b: Receiver| a == b);
    table.add("Version.LessThan", |a: Receiver, b: Receiver| a < b);
    table.add("Version.LessThanEqual", |a: Receiver, b: Receiver| a <= b);
    table.add("Version.GreaterThan", |a: Receiver, b: Receiver| a > b);
    table.add("Version.GreaterThanEqual", |a: Receiver, b: Receiver| a >= b);
    table.add("Version.IncMajor", |run: &Run<'_>, version: Receiver| {
        derive(run, &version, |old| Some(semver::Version::new(old.major.checked_add(1)?, 0, 0)))
    });
    table.add("Version.IncMinor", |run: &Run<'_>, version: Receiver| {
        derive(run, &version, |old| Some(semver::Version::new(old.major, old.minor.checked_add(1)?, 0)))
    });
    table.add("Version.IncPatch", |run: &Run<'_>, version: Receiver| {
        derive(run, &version, |old| {
            Some(semver::Version::new(old.major, old.minor, old.patch.checked_add(old.pre.is_empty().into())?))
        })
    });
    table.add("Version.SetPrerelease", |run: &Run<'_>, version: Receiver, text: Str| {
        derive(run, &version, |old| Some(semver::Version { pre: Prerelease::new(text.to_str().ok()?).ok()?, ..old }))
    });
    table.add("Version.SetMetadata", |run: &Run<'_>, version: Receiver, text: Str| {
        derive(run, &version, |old| {
            Some(semver::Version { build: BuildMetadata::new(text.to_str().ok()?).ok()?, ..old })
        })
    });
}

fn parse(text: &[u8]) -> Result<Version> {
    text.to_str().ok().and_then(Version::parse).ok_or_else(|| failed("this is not a version such as 1.2.3"))
}

fn keep(run: &Run<'_>, version: Version, is_pointer: bool) -> Result<Value> {
    run.allocate(size_of::<Version>() + 2 * version.original.len())?;
    Ok(Value::Version { version: Rc::new(version), is_pointer })
}

fn derive(
    run: &Run<'_>,
    version: &Version,
    change: impl FnOnce(semver::Version) -> Option<semver::Version>,
) -> Result<Value> {
    let changed = change(version.parts.clone()).and_then(|parts| version.with(&parts));
    keep(run, changed.ok_or_else(|| failed("the result is not a valid version"))?, false)
}
