//! Text of a command line that has slipped into a `set` string.

use crate::report::{Warning, WarningCode};
use crate::value::{Step, Value, pointer};

pub(super) fn warning(path: &[Step], value: Option<&Value>) -> Option<Warning> {
    let mut keys = path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
    let holds_flag = |text: &str| [" --set ", " --set=", " --set-string "].iter().any(|flag| text.contains(flag));
    // Further down, a key such as `extraArgs.--verbose` is meant.
    let detail = if keys.clone().next()?.starts_with("--") {
        "this key starts with `--`, as if a flag had become part of it; give only key=value"
    } else if keys.clone().any(|key| key.trim() != key) {
        "a space stays in this key; remove the spaces beside commas, dots and the ="
    } else if keys.any(|key| key.starts_with(['"', '\'', '“', '‘'])) {
        "a quote stays in this key, since no shell has removed it; leave the quotes out, and write a dot in a key as \\."
    } else if value.and_then(Value::as_str).is_some_and(holds_flag) {
        "a further --set has become part of this value; give each flag as an argument of its own"
    } else {
        return None;
    };
    Some(Warning::new(WarningCode::StrayText, detail).at_pointer(pointer(path)))
}
