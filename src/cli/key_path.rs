//! A key as a command's argument.

use super::failure::Failure;
use crate::value::{Step, parse_path, pointer};

/// What a diff writes in place of the index of a list item that has a name.
const BY_NAME: &str = "[name=";

/// The JSON Pointer of `image.tag`, `.Values.image.tag`, `env[name=MODE].value` or `/image/tag`.
pub(super) fn to_pointer(path: &str) -> Result<String, Failure> {
    let path = path.strip_prefix(".Values.").or(path.strip_prefix('.')).unwrap_or(path);
    if path.is_empty() || path.starts_with('/') {
        return Ok(path.to_owned());
    }
    let steps = steps(path).map_err(|cause| Failure::usage(format!("{path}: {cause}")))?;
    Ok(pointer(&steps))
}

fn steps(path: &str) -> Result<Vec<Step>, &'static str> {
    let (plain, names) = take_names(path)?;
    let mut names = names.into_iter();
    let mut steps = parse_path(&plain)?;
    for step in steps.iter_mut().filter(|step| matches!(step, Step::Index(_))) {
        if let Some(Some(name)) = names.next() {
            *step = Step::Key(format!("name={name}").into());
        }
    }
    Ok(steps)
}

/// The path in `set` syntax, with `[0]` for each item that is given by name, and the name, if any, of each index.
fn take_names(path: &str) -> Result<(String, Vec<Option<&str>>), &'static str> {
    let mut plain = String::new();
    let mut names = Vec::new();
    let mut rest = path.chars();
    loop {
        if let Some(inside) = rest.as_str().strip_prefix(BY_NAME) {
            let end = closing_bracket(inside).ok_or("a name lacks its closing ]")?;
            names.push(Some(&inside[..end]));
            plain.push_str("[0]");
            rest = inside[end + 1..].chars();
            continue;
        }
        match rest.next() {
            None => return Ok((plain, names)),
            Some('\\') => plain.extend(['\\'].into_iter().chain(rest.next())),
            // Here it is a key like any other, and no pattern.
            Some('*') => plain.push_str("\\*"),
            Some('[') => {
                names.push(None);
                plain.push('[');
            }
            Some(other) => plain.push(other),
        }
    }
}

/// A name may have brackets of its own, as `servers[0].host` does.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut open = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            ']' if open == 0 => return Some(offset),
            ']' => open -= 1,
            '[' => open += 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_as_a_diff_writes_it() {
        for (key, expected) in [
            ("env[name=MODE].value", "/env/name=MODE/value"),
            ("a[1][name=x.y/z].b[name=s[0].host][2]", "/a/1/name=x.y~1z/b/name=s[0].host/2"),
            (r"a\[name=b].c", "/a[name=b]/c"),
            (r"hosts.*.a\.b", "/hosts/*/a.b"),
        ] {
            assert_eq!(to_pointer(key).unwrap(), expected);
        }
        assert!(["a[name=b", "[name=b]", "a[name=b]c"].iter().all(|key| to_pointer(key).is_err()));
    }
}
