//! The integers that valuesd keeps exact and that Helm, which reads numbers as doubles, does not.

use super::{Node, Step, Value, pointer};
use crate::report::{Warning, WarningCode};

/// One tree gives no more warnings than this, which bounds their memory.
const MOST_WARNINGS: usize = 100;
/// Up to here a double holds every integer.
const LARGEST_EXACT: u64 = 1 << 53;

/// A warning for each of them in `value`, which stands at `path`.
pub(crate) fn inexact_integers(node: &Node, path: &[Step]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    // Nearly every tree has none, and this first pass builds no paths.
    if holds_one(node) {
        collect(node, &mut path.to_vec(), &mut warnings);
    }
    warnings
}

fn holds_one(node: &Node) -> bool {
    is_inexact(&node.value) || node.value.nodes().any(holds_one)
}

fn collect(node: &Node, path: &mut Vec<Step>, warnings: &mut Vec<Warning>) {
    if is_inexact(&node.value) && warnings.len() < MOST_WARNINGS {
        let detail = "Helm rounds this integer, which is above 2^53, and valuesd keeps it exact; quote it, so that the \
            chart gets every digit";
        warnings.push(Warning::new(WarningCode::DiffersFromTool, detail).at(node.mark).at_pointer(pointer(path)));
    }
    for (step, child) in node.value.children() {
        path.push(step);
        collect(child, path, warnings);
        path.pop();
    }
}

fn is_inexact(value: &Value) -> bool {
    let magnitude = match value {
        Value::Int(number) => number.unsigned_abs(),
        Value::Uint(number) => *number,
        _ => return false,
    };
    magnitude > LARGEST_EXACT && (magnitude as f64).to_string() != magnitude.to_string()
}
