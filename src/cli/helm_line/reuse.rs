//! The deployed release that an upgrade's line starts from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::json;

use crate::cli::flag_use::FlagUse;
use crate::request::helm::Words;
use crate::source::KubeContext;

/// Each flag with its field. The first that is on counts.
const FLAGS: [(&str, &str); 2] = [("reuse-values", "reuseValues"), ("reset-then-reuse-values", "resetThenReuseValues")];

/// The field that stands for the line's wish to reuse values, if it has one.
pub(super) fn field(words: &Words) -> Result<Option<FlagUse>, String> {
    for (flag, field) in FLAGS {
        if !words.is_on(flag)? || words.is_on("reset-values")? {
            continue;
        }
        let (true, [_, name, _]) = (words.is_upgrade(), words.command()) else {
            return Err(format!("--{flag} is only for `helm upgrade`, with a release's name"));
        };
        let namespace =
            namespace(words).map_err(|cause| format!("--{flag} reads the deployed release, but {cause}"))?;
        let missing = if words.is_on("install")? { "Info" } else { "Error" };
        let source = json!({"url": format!("helm://{namespace}/{name}"), "missing": missing});
        return Ok(Some(FlagUse::new(field, source.to_string())));
    }
    Ok(None)
}

/// Without those flags, an upgrade keeps the deployed values if its own are empty. The error is a note for the user.
pub(super) fn field_if_empty(words: &Words, uses: &[FlagUse]) -> Result<Option<FlagUse>, String> {
    let (true, [_, name, _]) = (words.is_upgrade(), words.command()) else { return Ok(None) };
    if words.is_on("reset-values")? || uses.iter().any(surely_gives_a_value) {
        return Ok(None);
    }
    let namespace = namespace(words).map_err(|cause| {
        format!("if the line's values are empty, Helm keeps a deployed release's; this answer is for a new one, since {cause}")
    })?;
    Ok(Some(FlagUse::new("reuseValuesIfEmpty", format!("helm://{namespace}/{name}"))))
}

/// Most lines plainly do, and then nothing need be said or asked about a cluster.
fn surely_gives_a_value(flag: &FlagUse) -> bool {
    match flag.name {
        _ if flag.side.is_some() => false,
        "set" | "setString" | "setFile" | "setLiteral" => {
            flag.text.split_once('=').is_some_and(|(key, _)| !key.is_empty())
        }
        "sources" => {
            let source: serde_json::Value = serde_json::from_str(&flag.text).unwrap_or_default();
            has_a_key(Path::new(source["path"].as_str().unwrap_or(&flag.text)))
        }
        _ => false,
    }
}

fn has_a_key(file: &Path) -> bool {
    // A pipe can be read only once.
    if !file.is_file() {
        return false;
    }
    let keys = serde_yaml::from_slice::<BTreeMap<String, IgnoredAny>>(&std::fs::read(file).unwrap_or_default());
    keys.is_ok_and(|keys| keys.keys().any(|key| key != "<<" && key != "sops"))
}

/// Where Helm would look for the release, if valuesd can look there too.
pub(super) fn namespace(words: &Words) -> Result<String, String> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let setting = |flag, name| words.value(flag).map(String::from).or_else(|| variable(name));
    if variable("HELM_DRIVER").is_some_and(|driver| driver != "secret" && driver != "secrets") {
        return Err("HELM_DRIVER keeps it elsewhere than in Secrets".to_owned());
    }
    if words.value("kubeconfig").is_some_and(|file| variable("KUBECONFIG").as_deref() != Some(file)) {
        return Err("--kubeconfig is not read; set KUBECONFIG to that file".to_owned());
    }
    if setting("kube-apiserver", "HELM_KUBEAPISERVER").is_some() {
        return Err("--kube-apiserver is not read; set KUBECONFIG to a file that names that server".to_owned());
    }
    let current = KubeContext::current();
    if setting("kube-context", "HELM_KUBECONTEXT").is_some_and(|name| Some(name) != current.name) {
        return Err("--kube-context is not the current context; run `kubectl config use-context` first".to_owned());
    }
    Ok(setting("namespace", "HELM_NAMESPACE").unwrap_or(current.namespace))
}
