//! The SOPS ciphertext that Argo CD hands to Helm. Only a `secrets://` file is decrypted, by helm-secrets.

use crate::project::Supply;
use crate::report::{Warning, WarningCode};
use crate::sops;
use crate::value::Node;

/// One for each encrypted file, and one for each layer or parameter that a generator has copied ciphertext into.
pub(super) fn warnings(supply: &Supply) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for layer in &supply.layers {
        let of_file = sops::not_decrypted(layer, "list it in `valueFiles` as secrets://PATH");
        warnings.extend(of_file.or_else(|| first_stray(layer).map(stray)));
    }
    warnings.extend(supply.overrides.iter().filter_map(|parameter| first_stray(&parameter.origin)).map(stray));
    warnings
}

/// An encrypted object among the values is left for an operator to decrypt, and a secret is one that was skipped.
fn first_stray(node: &Node) -> Option<&Node> {
    if sops::is_ciphertext(&node.value) && !node.is_secret() {
        return Some(node);
    }
    if sops::mac_of(node).is_some() {
        return None;
    }
    node.value.nodes().find_map(first_stray)
}

fn stray(node: &Node) -> Warning {
    let detail = "this is SOPS ciphertext, which Argo CD hands to Helm as it is; move it to a secrets:// values file";
    Warning::new(WarningCode::NotDecrypted, detail).with_place(node.place())
}
