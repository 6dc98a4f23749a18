//! `helmDefaults.args`, which helmfile adds to every Helm command. Some of them give values.

use std::collections::BTreeMap;

use super::errors::reached_through;
use super::field::{fault, text_of};
use super::loaded::Helmfile;
use super::reader::Reader;
use crate::fold::Assignment;
use crate::overrides::SetKind;
use crate::project::Supply;
use crate::report::Result;
use crate::sops;
use crate::value::{Node, Value};

struct Flag<'a> {
    name: &'a str,
    value: &'a str,
    origin: &'a Node,
}

/// The values that the arguments give each release.
pub(super) fn supply(helmfile: &Helmfile, reader: &Reader<'_>) -> Result<Supply> {
    let mut supply = Supply::default();
    let defaults = &helmfile.state.helm_defaults;
    if let Some(flag) = value_flags(&defaults.sync_args).first().or(value_flags(&defaults.template_args).first()) {
        let detail =
            "values in `syncArgs` or `templateArgs` reach only some commands, and are not implemented; use `args`";
        return Err(fault(flag.origin, detail));
    }
    for Flag { name, value, origin } in value_flags(&defaults.args) {
        let read = |location| {
            let file =
                reader.locate(location, origin, &helmfile.working_folder).and_then(|path| path.read(reader.budget()));
            file.map_err(|error| reached_through(error, [origin]))
        };
        let kind = match name {
            "--set" => SetKind::Typed,
            "--set-string" => SetKind::String,
            "--set-json" => SetKind::Json,
            "--set-literal" => SetKind::Literal,
            "--set-file" => SetKind::File,
            _ => {
                for location in value.split(',') {
                    let document = reader.inputs.sops.undecrypted_values(&read(location)?, reader.options.dialect)?;
                    supply
                        .warnings
                        .extend(sops::not_decrypted(&document.root, "list it under each release's `secrets`"));
                    supply.layers.push(document.root);
                    supply.warnings.extend(document.warnings);
                }
                continue;
            }
        };
        let mut files = BTreeMap::new();
        if kind == SetKind::File {
            for (_, location) in value.split(',').filter_map(|statement| statement.split_once('=')) {
                files.insert(location.to_owned(), read(location)?);
            }
        }
        // One string holds the keys and the values, and nothing tells which of them a secret went into.
        let origin = if origin.spells_secret() { origin.clone().with_secret_key() } else { origin.clone() };
        supply.overrides.push(Assignment { kind, text: value.to_owned(), origin, files });
    }
    Ok(supply)
}

/// Where the first argument that gives values is written.
pub(super) fn first_with_values(helmfile: &Helmfile) -> Option<&Node> {
    value_flags(&helmfile.state.helm_defaults.args).first().map(|flag| flag.origin)
}

/// The words that give no values, each with its origin.
pub(super) fn without_values(helmfile: &Helmfile) -> Vec<Node> {
    split(&helmfile.state.helm_defaults.args).1
}

fn value_flags(arguments: &[Node]) -> Vec<Flag<'_>> {
    split(arguments).0
}

/// The flags that give values, and the other words. helmfile cuts the arguments at every space, and puts the repeats
/// of a flag beside its first use.
fn split(arguments: &[Node]) -> (Vec<Flag<'_>>, Vec<Node>) {
    const NAMES: [&str; 7] = ["-f", "--values", "--set", "--set-string", "--set-json", "--set-literal", "--set-file"];
    let words = arguments.iter().flat_map(|node| text_of(Some(node)).split(' ').map(move |word| (word, node)));
    let mut words = words.filter(|(word, _)| !word.is_empty()).peekable();
    let mut flags: Vec<Flag<'_>> = Vec::new();
    let mut others = Vec::new();
    while let Some((word, origin)) = words.next() {
        let flag = match word.split_once('=') {
            Some((name, value)) => Some(Flag { name, value, origin }),
            None if NAMES.contains(&word) => {
                let next = words.next_if(|(next, _)| !next.starts_with('-'));
                next.map(|(value, origin)| Flag { name: word, value, origin })
            }
            None => None,
        };
        if let Some(flag) = flag.filter(|flag| NAMES.contains(&flag.name)) {
            let last_repeat = flags.iter().rposition(|earlier| earlier.name == flag.name);
            flags.insert(last_repeat.map_or(flags.len(), |index| index + 1), flag);
        } else {
            others.push(origin.sibling(Value::text(word)));
        }
    }
    (flags, others)
}
