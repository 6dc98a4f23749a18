//! `parameters` and `fileParameters`, which become `--set`, `--set-string` and `--set-file`.

use std::collections::BTreeMap;

use super::Build;
use crate::fold::Assignment;
use crate::overrides::SetKind;
use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::value::{Node, Value};

/// Stands for a file's path in a `--set-file` string, where the real one would need escaping.
const FILE: &str = "file";

impl Build<'_, '_> {
    pub(super) fn add_parameters(&mut self) -> Result<()> {
        let settings = self.settings.clone();
        for (kind, is_forced) in [(SetKind::Typed, false), (SetKind::String, true)] {
            let mut of_kind = Vec::new();
            for parameter in fields::list(&settings, "parameters")? {
                if fields::flag(parameter, "forceString")? == is_forced {
                    of_kind.push(parameter);
                }
            }
            for (name, parameter) in by_name(of_kind)? {
                let absent = parameter.sibling(Value::text(""));
                let value = fields::at(parameter, &["value"]).unwrap_or(&absent);
                let substituted = self.substitute(fields::as_text(value)?, value)?;
                let origin = substituted.via.map_or_else(|| value.clone(), |via| value.clone().with_via(&via));
                let text = format!("{name}={}", escape_commas(&substituted.text));
                self.supply.overrides.push(Assignment { kind, text, origin, files: BTreeMap::new() });
            }
        }
        Ok(())
    }

    pub(super) fn add_file_parameters(&mut self) -> Result<()> {
        let settings = self.settings.clone();
        for (name, parameter) in by_name(fields::list(&settings, "fileParameters")?)? {
            let path = fields::at(parameter, &["path"]).ok_or_else(|| fault(parameter, "this needs `path`"))?;
            if name.contains('=') {
                return Err(fault(parameter, "a file parameter's name cannot hold `=`"));
            }
            let target = self.target(path)?;
            let file = self.read(&target, path)?;
            let contents = file.stamp().apply(Value::text(String::from_utf8_lossy(&file.blob.bytes)));
            let origin = path.clone().with_via(&contents);
            let files = BTreeMap::from([(FILE.to_owned(), file)]);
            self.supply.overrides.push(Assignment {
                kind: SetKind::File,
                text: format!("{name}={FILE}"),
                origin,
                files,
            });
        }
        Ok(())
    }
}

/// Argo CD keeps the last of each name, and passes them in the random order of a Go map.
fn by_name<'n>(parameters: impl IntoIterator<Item = &'n Node>) -> Result<BTreeMap<&'n str, &'n Node>> {
    let mut named = BTreeMap::new();
    for parameter in parameters {
        named.insert(fields::required(parameter, "name")?, parameter);
    }
    for (name, parameter) in &named {
        let mut parents = name.match_indices(['.', '[']).map(|(end, _)| &name[..end]);
        if parents.any(|parent| named.contains_key(parent)) {
            let detail =
                "another parameter sets a parent of this key, and Argo CD passes the two in random order; keep one";
            return Err(fault(parameter, detail));
        }
    }
    Ok(named)
}

/// A comma is text, unless the whole value is a list in braces.
fn escape_commas(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    let mut escaped = String::with_capacity(value.len());
    for letter in value.chars() {
        if letter == ',' && !escaped.ends_with('\\') {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
