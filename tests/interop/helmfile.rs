//! `valuesd merge` beside `helmfile print-env`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::git::{Repository, location};
use crate::support::{folder, stdout, valuesd, write};
use crate::tools::helmfile_values;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/helmfile");

fn copy_example(to: &Path) {
    stdout(Command::new("cp").arg("-R").arg(format!("{EXAMPLE}/.")).arg(to));
}

/// The values of the prod environment, which both tools must agree on.
fn agreed(project: &Path) -> Value {
    let mut merge = valuesd();
    merge.current_dir(project).env("IMAGE_TAG", "1.10").args(["merge", "--request", "prod.request.yaml", "-o", "json"]);
    let merged: Value = serde_json::from_str(&stdout(&mut merge)).unwrap();
    assert_eq!(merged, helmfile_values(project, &["-e", "prod"], &[("IMAGE_TAG", "1.10")]));
    merged
}

#[test]
fn the_example_gives_what_helmfile_prints() {
    let project = folder(&[]);
    copy_example(project.path());
    let values = agreed(project.path());
    assert_eq!(values["database"], json!({"host": "db.prod.internal", "pool": 40}));
    assert_eq!((&values["replicas"], &values["image"]["tag"]), (&json!(6), &json!("1.10")));
    write(&project.path().join("local.yaml"), "replicas: 2\n");
    assert_eq!(agreed(project.path())["replicas"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn so_it_does_with_its_files_in_git() {
    let repository = Repository::new(&[]);
    copy_example(&repository.path());
    let first = repository.commit(&[("banner.txt", "first")]);
    repository.commit(&[("banner.txt", "tagged")]);
    repository.git(&["tag", "--annotate", "--message=release", "v1"]);
    repository.git(&["tag", "both"]);
    repository.commit(&[("banner.txt", "latest")]);
    repository.git(&["branch", "both"]);
    let host = repository.serve().await;
    let refs = [("main", "latest"), ("origin/main", "latest"), ("v1", "tagged"), ("both", "tagged")];
    for (name, banner) in refs.into_iter().chain([(&*first, "first"), (&first[..8], "first")]) {
        let project = folder(&[]);
        copy_example(project.path());
        for list in ["helmfile.yaml", "prod.request.yaml"].map(|list| project.path().join(list)) {
            let in_git = |text: String, file| text.replace(file, &location(&host, &format!("{file}?ref={name}")));
            let files = ["defaults.yaml", "local.yaml", "derived.yaml.gotmpl"];
            write(&list, files.into_iter().fold(std::fs::read_to_string(&list).unwrap(), in_git));
        }
        assert_eq!(agreed(project.path())["banner"], banner, "{name}");
    }
}
