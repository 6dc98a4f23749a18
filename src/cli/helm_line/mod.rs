//! A pasted `helm install`, `upgrade` or `template` line, as valuesd's own flags.
//!
//! A flag that could change the answer is honoured or refused here. Every other known flag is ignored.

mod chart;
mod render;
mod reuse;

use std::path::{Path, PathBuf};

use super::flag_use::{FlagUse, split_at_commas, texts};
use crate::request::Source;
use crate::request::helm::Words;
use chart::ChartFlags;

/// Helm's flags that give values, each with its field.
const VALUE_FLAGS: [(&str, &str); 6] = [
    ("values", "sources"),
    ("set", "set"),
    ("set-string", "setString"),
    ("set-json", "setJson"),
    ("set-file", "setFile"),
    ("set-literal", "setLiteral"),
];

pub(super) struct HelmLine {
    /// The line's flags, and then the command's own, which thus win.
    pub uses: Vec<FlagUse>,
    pub ca_file: Option<PathBuf>,
    /// What the user should know of the answer.
    pub caveat: Option<String>,
}

impl HelmLine {
    pub fn read(line: &[String], own: Vec<FlagUse>, renders: bool) -> Result<Self, String> {
        let program = line.first().and_then(|word| Path::new(word).file_name()?.to_str());
        let program = program.filter(|name| name.starts_with("helm") && *name != "helmfile");
        let words = Words::split(if program.is_some() { &line[1..] } else { line });
        let words = words.map_err(|cause| format!("{cause}; valuesd's own flags go before the `--`"))?;
        let plain: Vec<&str> = words.command().iter().map(String::as_str).collect();
        // The helm-secrets plugin decrypts the values files.
        let is_behind_plugin = plain.len() < words.plain.len();
        if is_behind_plugin && words.flags.iter().any(|(flag, _)| flag.ends_with("set-file")) {
            return Err("leave `secrets` out, and write an encrypted file as --set-file KEY=secrets://FILE".to_owned());
        }
        let chart = match plain[..] {
            ["install" | "template", chart] | ["install" | "template" | "upgrade", _, chart] => chart,
            ["install" | "template" | "upgrade", ..] => return Err("it needs a release's name and a chart".to_owned()),
            _ => return Err("it must be `helm install`, `helm upgrade` or `helm template`".to_owned()),
        };

        let mut uses = Vec::new();
        for (flag, value) in &words.flags {
            if *flag == "values" && !is_behind_plugin {
                for location in split_at_commas(value)? {
                    uses.push(FlagUse::new("sources", undecrypted(location)));
                }
            } else if let Some((_, field)) = VALUE_FLAGS.iter().find(|(known, _)| known == flag) {
                uses.push(FlagUse::new(field, value));
            }
        }
        let is_own = |name: &str| own.iter().any(|flag| flag.side.is_none() && flag.name == name);
        let mut caveat = None;
        if !["reuseValues", "resetThenReuseValues", "reuseValuesIfEmpty"].into_iter().any(is_own) {
            match reuse::field(&words)? {
                Some(field) => uses.push(field),
                None => match reuse::field_if_empty(&words, &[&uses[..], &own].concat()) {
                    Ok(field) => uses.extend(field),
                    Err(note) => caveat = Some(note),
                },
            }
        }

        let dialect = program.is_some_and(|name| name.starts_with("helm3")).then_some("helm3");
        let is_helm3 = texts(&own, "dialect").next().or(dialect).is_some_and(|name| name.eq_ignore_ascii_case("helm3"));
        let mut singles = vec![
            ("dialect", dialect.map(String::from)),
            ("namespace", words.value("namespace").map(String::from)),
            ("skipSchemaValidation", words.is_on("skip-schema-validation")?.then(|| "true".to_owned())),
        ];
        if !is_own("chart") {
            let ChartFlags { chart, repo, version } = ChartFlags::of(chart, &words, is_helm3)?;
            singles.extend([("chart", Some(chart)), ("repo", repo), ("version", version)]);
        }
        for (name, value) in singles {
            if let Some(value) = value
                && !is_own(name)
            {
                uses.push(FlagUse::new(name, value));
            }
        }
        if renders {
            uses.extend(render::flags(&words, is_own)?);
        }
        uses.extend(own);
        Ok(Self { uses, ca_file: words.value("ca-file").map(PathBuf::from), caveat })
    }
}

/// A values file as plain Helm takes it. A source that is written as a JSON object keeps its own options.
fn undecrypted(location: String) -> String {
    if location.starts_with('{') {
        location
    } else {
        serde_json::json!(Source::location(location).decrypt(false)).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<String, String> {
        let line = HelmLine::read(&line.split(' ').map(String::from).collect::<Vec<_>>(), Vec::new(), false)?;
        Ok(line.uses.iter().map(|flag| format!("{}:{}", flag.name, flag.text)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_line_becomes_flags() {
        for (line, flags) in [
            (
                "helm secrets -n apps upgrade -ifa.yaml shop --wait repo/shop --server-side auto --set=a=1 -f=b --timeout 5m",
                "sources:a.yaml set:a=1 sources:b namespace:apps chart:repo/shop",
            ),
            ("/bin/helm3 template --server-side ./shop --version 2 --set -x", "set:-x dialect:helm3 chart:./shop"),
            ("install -g shop --devel --repo https://host", "chart:shop repo:https://host version:>0.0.0-0"),
            (
                "helm install shop oci://host/shop --plain-http --username a --password p@%s --version 1 --version 2",
                "chart:oci+http://a:p%40%25s@host/shop version:2",
            ),
            ("helm template . -f a.yaml", r#"sources:{"decrypt":false,"path":"a.yaml"} chart:."#),
            ("helm install shop https://host/shop.tgz --version 2", "chart:https://host/shop.tgz"),
            ("helm upgrade shop . --reuse-values --reset-values --skip-schema-validation=false", "chart:."),
        ] {
            assert_eq!(read(line).unwrap(), flags, "{line}");
        }
    }

    #[test]
    fn what_could_change_a_value_is_refused_by_name() {
        for (line, cause) in [
            ("helm template shop . --reuse-values", "only for `helm upgrade`"),
            ("helm upgrade shop . --reset-then-reuse-values=T --kubeconfig other", "--kubeconfig"),
            ("helm secrets upgrade shop . --reuse-values --kubeconfig other", "--kubeconfig"),
            ("helm install shop repo/shop --repository-config other.yaml", "--repository-config"),
            ("helm install shop . --set-new=hunter2", "--set-new is not"),
            ("helm install shop . -f", "--values needs a value"),
            ("helm upgrade .", "name and a chart"),
            ("helm install shop . extra", "name and a chart"),
            ("helm list", "`helm install`"),
        ] {
            assert!(read(line).unwrap_err().contains(cause), "{line}");
        }
    }
}
