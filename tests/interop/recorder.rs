//! Puts a case's request to the real tool that it stands for.

use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::support::{folder, write};
use crate::tools::{PROBE, probed_in, tool};

/// The tool's values or the text of its manifests, or what it said as it refused.
pub type Answer = Result<Value, String>;

pub fn record(route: &str, request: &Value) -> Answer {
    let scratch = folder(&[]);
    let mut job = Job { fields: request.as_object().unwrap().clone(), folder: scratch.path() };
    for (name, content) in job.fields.remove("files").unwrap_or(json!({})).as_object().unwrap() {
        write(&job.folder.join(name), as_bytes(content));
    }
    let dialect = job.text("dialect");
    let answer = match (route, dialect.as_deref()) {
        ("/merge", None | Some("helm4")) => job.helm("helm"),
        ("/merge", Some("helm3")) => job.helm("helm3"),
        ("/render", Some("helm4")) => job.manifests("helm"),
        ("/render", Some("helm3")) => job.manifests("helm3"),
        ("/merge", Some("helmfile")) => job.helmfile(),
        ("/envfile", None | Some("kubectl")) => job.kubectl(),
        ("/envfile", Some("dotenv")) => job.compose(),
        other => panic!("no tool stands for {other:?}"),
    };
    assert!(job.fields.is_empty(), "the tool was not given {:?}", job.fields);
    answer
}

/// Each field is taken out as it is used, so that one which no tool was given shows.
struct Job<'a> {
    fields: Map<String, Value>,
    folder: &'a Path,
}

impl Job<'_> {
    fn helm(&mut self, program: &str) -> Answer {
        let chart = self.text("chart").unwrap_or_else(|| {
            write(&self.folder.join("probe/Chart.yaml"), "apiVersion: v2\nname: probe\nversion: 1.0.0\n");
            "probe".to_owned()
        });
        write(&self.folder.join(&chart).join("templates/probe.yaml"), PROBE);
        let mut helm = tool(program, self.folder);
        helm.args(["template", "--kube-version=1.34.0"]).arg(format!("./{chart}"));
        Ok(probed_in(&run(self.add_values(&mut helm))?))
    }

    fn manifests(&mut self, program: &str) -> Answer {
        let mut helm = tool(program, self.folder);
        helm.env("TZ", "UTC").arg("template").arg(self.text("releaseName").unwrap_or_else(|| "release-name".into()));
        helm.arg(format!("./{}", self.text("chart").unwrap()));
        for (field, flag) in [
            ("namespace", "--namespace"),
            ("kubeVersion", "--kube-version"),
            ("apiVersions", "--api-versions"),
            ("showOnly", "--show-only"),
        ] {
            helm.args(self.flags(field, flag));
        }
        for (field, flag) in [
            ("includeCrds", "--include-crds"),
            ("noHooks", "--no-hooks"),
            ("skipTests", "--skip-tests"),
            ("isUpgrade", "--is-upgrade"),
        ] {
            helm.args(self.fields.remove(field).map(|is_on| format!("{flag}={is_on}")));
        }
        Ok(run(self.add_values(&mut helm))?.into())
    }

    fn add_values<'c>(&mut self, helm: &'c mut Command) -> &'c mut Command {
        helm.args(self.files("sources").iter().map(|path| format!("--values={path}")));
        helm.args(self.flags("set", "--set"));
        helm.args(self.flags("setString", "--set-string"));
        helm.args(self.flags("setJson", "--set-json"));
        helm.args(self.flags("setFile", "--set-file"));
        helm.args(self.flags("setLiteral", "--set-literal"))
    }

    fn helmfile(&mut self) -> Answer {
        let sources = self.list("sources").into_iter().enumerate();
        let entry = |(index, source): (usize, Value)| match source.get("values") {
            Some(inline) => inline.clone(),
            None => self.file(index, &source).into(),
        };
        let mut environment = json!({"values": sources.map(entry).collect::<Value>()});
        for option in ["missingFileHandler", "mergeStrategy"] {
            if let Some(word) = self.text(option) {
                environment[option] = word.into();
            }
        }
        let name = self.text("environment").unwrap_or_else(|| "default".to_owned());
        write(&self.folder.join("helmfile.yml"), format!("environments:\n  {name}: {environment}\n"));
        let mut helmfile = tool("helmfile", self.folder);
        helmfile.env("TZ", "UTC").envs(self.map("env"));
        helmfile.args(["--file=helmfile.yml", "--environment", &name, "print-env", "--output=json"]);
        helmfile.args(self.flags("namespace", "--namespace"));
        helmfile.args(self.flags("set", "--state-values-set"));
        helmfile.args(self.flags("setString", "--state-values-set-string"));
        Ok(run_for_json(&mut helmfile)?[0]["values"].take())
    }

    fn kubectl(&mut self) -> Answer {
        let kind = self.text("kind");
        let is_secret = kind.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case("secret"));
        let mut kubectl = tool("kubectl", self.folder);
        kubectl.envs(self.map("env")).arg("create");
        kubectl.args(if is_secret { &["secret", "generic"][..] } else { &["configmap"] });
        kubectl.args(["--dry-run=client", "--output=json"]);
        kubectl.args(self.files("envFile").iter().map(|path| format!("--from-env-file={path}")));
        kubectl.args(self.flags("namespace", "--namespace"));
        kubectl.arg(self.text("name").unwrap_or_else(|| "probe".to_owned()));
        let manifest = run_for_json(&mut kubectl)?;
        Ok(if kind.is_some() { manifest } else { manifest.get("data").cloned().unwrap_or(json!({})) })
    }

    fn compose(&mut self) -> Answer {
        let project =
            json!({"name": "probe", "services": {"app": {"image": "app", "env_file": self.files("envFile")}}});
        write(&self.folder.join("compose.yaml"), project.to_string());
        let mut compose = tool("docker-compose", self.folder);
        compose.envs(self.map("env")).args(["config", "--format=json"]);
        // Compose doubles each dollar, so that what it prints can be read again.
        let printed: Value = serde_json::from_str(&run(&mut compose)?.replace("$$", "$")).unwrap();
        Ok(printed["services"]["app"].get("environment").cloned().unwrap_or(json!({})))
    }

    fn text(&mut self, field: &str) -> Option<String> {
        self.fields.remove(field).map(|value| as_text(&value))
    }

    /// One item may stand for a list.
    fn list(&mut self, field: &str) -> Vec<Value> {
        match self.fields.remove(field) {
            Some(Value::Array(items)) => items,
            one => one.into_iter().collect(),
        }
    }

    fn map(&mut self, field: &str) -> Vec<(String, String)> {
        let map = self.fields.remove(field).unwrap_or(json!({}));
        map.as_object().unwrap().iter().map(|(name, value)| (name.clone(), as_text(value))).collect()
    }

    fn flags(&mut self, field: &str, flag: &str) -> Vec<String> {
        self.list(field).iter().map(|item| format!("{flag}={}", as_text(item))).collect()
    }

    fn files(&mut self, field: &str) -> Vec<String> {
        self.list(field).iter().enumerate().map(|(index, source)| self.file(index, source)).collect()
    }

    /// A source's path. One that the request holds is written out first.
    fn file(&self, index: usize, source: &Value) -> String {
        let Some(options) = source.as_object() else { return as_text(source) };
        let is_plain = options.keys().all(|key| matches!(key.as_str(), "name" | "content" | "values"));
        assert!(is_plain, "no tool takes the options of {source}");
        let name = options.get("name").map_or_else(|| format!("source-{index}.yaml"), as_text);
        write(&self.folder.join(&name), options.get("content").map_or_else(|| source["values"].to_string(), as_text));
        name
    }
}

fn as_bytes(content: &Value) -> Vec<u8> {
    match content.get("base64") {
        Some(encoded) => data_encoding::BASE64.decode(as_text(encoded).as_bytes()).unwrap(),
        None => as_text(content).into_bytes(),
    }
}

fn as_text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.code().is_some(), "{command:?} was killed, which is no refusal");
    if output.status.success() {
        Ok(String::from_utf8(output.stdout).unwrap())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

fn run_for_json(command: &mut Command) -> Answer {
    Ok(serde_json::from_str(&run(command)?).unwrap())
}
