//! Whole processes, from start to exit.

use serde_json::json;

use crate::support::{stdout, valuesd, write};
use crate::tools::{helmfile_values, tool};
use crate::workload::{FILES, Workload};
use crate::{ROUNDS, Target, median_times, report};

pub fn measure(workload: &Workload) {
    let folder = workload.folder.path();
    let files = FILES.join(",");
    let set = workload.set(0);
    let mut ours = valuesd();
    ours.current_dir(folder).args(["merge", "-f", &files, "--set", &set]);
    workload.check("valuesd merge", &serde_yaml::from_str(&stdout(&mut ours)).unwrap(), 0);

    let mut helm = tool("helm", folder);
    helm.args(["template", "./probe", "-f", &files, "--set", &set]);

    write(&folder.join("helmfile.yaml"), format!("environments: {}", json!({"default": {"values": FILES}})));
    workload.check("helmfile", &helmfile_values(folder, &["--state-values-set", &set], &[]), 0);
    let mut helmfile = tool("helmfile", folder);
    helmfile.args(["--state-values-set", &set, "print-env", "--output=json"]);

    let mut yq = tool("yq", folder);
    let expression = format!("(. as $file ireduce ({{}}; . * $file)) | .{} = \"tag-0\"", workload.key());
    yq.args(["eval-all", "--output-format=json", &expression]).args(FILES);
    workload.check("yq", &serde_json::from_str(&stdout(&mut yq)).unwrap(), 0);

    let [ours, helm, helmfile, yq] = median_times([ours, helm, helmfile, yq], ROUNDS * 5);
    for (peer, theirs, target) in [
        ("helm template", helm, Target::AtLeast(15.0)),
        ("helmfile print-env", helmfile, Target::None),
        ("yq", yq, Target::None),
    ] {
        report(
            "`valuesd merge`, whole process",
            &format!("{ours:.1} ms"),
            &format!("`{peer}` {theirs:.0} ms"),
            theirs / ours,
            target,
        );
    }
}
