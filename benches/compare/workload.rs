use std::fmt::{self, Write};
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{folder, write};
use crate::tools::helm_values;

pub const FILES: [&str; 3] = ["values.yaml", "first.yaml", "second.yaml"];

/// A chart's defaults, two overlays and one `set`.
pub struct Workload {
    name: String,
    pub folder: TempDir,
    pub texts: [String; 3],
    /// The key that `set` changes.
    key: &'static str,
    /// Helm's answer when that key is `tag-0`.
    helms_answer: Value,
}

impl Workload {
    pub fn new(charts: Option<&Path>) -> Self {
        let (name, texts) = match charts {
            Some(charts) => ("kube-prometheus-stack".to_owned(), from_chart(&charts.join("kube-prometheus-stack"))),
            None => ("generated input".to_owned(), generated()),
        };
        let folder = folder(&[]);
        let key = "prometheus.prometheusSpec.image.tag";
        FILES.iter().zip(&texts).for_each(|(file, text)| write(&folder.path().join(file), text));
        let helms_answer =
            helm_values("helm", folder.path(), &["-f", &FILES.join(","), "--set", &format!("{key}=tag-0")]);
        Self { name, folder, texts, key, helms_answer }
    }

    pub fn set(&self, number: u64) -> String {
        format!("{}=tag-{number}", self.key)
    }

    pub fn key(&self) -> &str {
        self.key
    }

    #[track_caller]
    pub fn check(&self, who: &str, answer: &Value, number: u64) {
        let mut expected = self.helms_answer.clone();
        *self.key.split('.').fold(&mut expected, |value, key| &mut value[key]) = format!("tag-{number}").into();
        assert!(*answer == expected, "the answer of {who} is not Helm's");
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = self.texts.iter().map(String::len).sum::<usize>();
        let reply = self.helms_answer.to_string().len();
        write!(
            out,
            "Workload: {}, {} kB in three files and one set, for {} kB of JSON",
            self.name,
            input / 1000,
            reply / 1000
        )
    }
}

fn from_chart(chart: &Path) -> [String; 3] {
    let overlay = |prefix| {
        let mut files = std::fs::read_dir(chart.join("ci")).unwrap().map(|file| file.unwrap());
        files.find(|file| file.file_name().to_string_lossy().starts_with(prefix)).unwrap().path()
    };
    [chart.join("values.yaml"), overlay("03-"), overlay("05-")].map(|path| std::fs::read_to_string(path).unwrap())
}

/// Of about the real chart's size and shape: mostly comments, with nested maps of short values.
fn generated() -> [String; 3] {
    let mut defaults = "prometheus:\n  prometheusSpec:\n    image:\n      tag: v1\n".to_owned();
    for component in 0..30 {
        writeln!(defaults, "component{component}:").unwrap();
        for setting in 0..15 {
            let comment =
                "  ## What this setting does, when to change it, and where to read more about it.\n".repeat(4);
            let fields = format!(
                "    enabled: true\n    port: {}\n    labels: {{}}\n    name: part-{setting}\n",
                8000 + setting
            );
            write!(defaults, "{comment}  setting{setting}:\n{fields}\n").unwrap();
        }
    }
    let overlay =
        |step| (0..30).step_by(step).map(|n| format!("component{n}:\n  setting{step}:\n    port: {n}\n")).collect();
    [defaults, overlay(5), overlay(7)]
}
