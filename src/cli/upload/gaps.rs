//! What a helmfile would find on this machine and not on the server. It may do without, and then differs in silence.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::bundle::Bundle;
use crate::cli::output;
use crate::folder::{self, EntryKind};
use crate::request::MergeRequest;
use crate::text::{decode, one_line};

/// Only names that are written out can be seen without rendering.
pub(super) fn tell(request: &MergeRequest, bundle: &Bundle<'_>) {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\benv\s+["`](\w+)"#).expect("it is constant"));
    static FILE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w./@+-]+\.ya?ml(\.gotmpl)?").expect("it is constant"));
    let mut variables = BTreeSet::new();
    let mut files = BTreeSet::new();
    for (path, content) in &bundle.files {
        let may_name_some = path.ends_with(".gotmpl") || path.contains("/helmfile");
        let Some(text) = may_name_some.then(|| decode(&content.0).ok()).flatten() else { continue };
        variables.extend(VARIABLE.captures_iter(&text).map(|found| found[1].to_owned()));
        files.extend(FILE.find_iter(&text).map(|found| folder::join(&folder::parent(path), found.as_str())));
    }
    variables.retain(|name| !request.env.contains_key(name) && std::env::var_os(name).is_some());
    files.retain(|path| !bundle.files.contains_key(path) && bundle.kind(path) == Some(EntryKind::File));
    for (names, flag) in [(variables, "--env"), (files, "--upload")] {
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(", ");
            output::tell(&[one_line(&format!("note: the project names these, and only {flag} sends them: {names}"))]);
        }
    }
}
