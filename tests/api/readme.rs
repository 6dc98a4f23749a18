//! The docs' examples give what they show.

use std::process::Command;

use crate::support::{Service, stdout};

#[test]
fn every_console_example_prints_what_the_docs_say() {
    let project = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let service = Service::on_root(&project.join("examples"));
    let pages = ["README.md", "docs/cli.md"].map(|page| std::fs::read_to_string(project.join(page)).unwrap()).concat();
    let examples: Vec<&str> =
        pages.split("```console\n$ ").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 5);
    for (line, shown) in examples.iter().map(|example| example.split_once('\n').unwrap()) {
        let line = line.replace("localhost:8080", &service.url).replace("valuesd ", "\"$0\" ");
        let mut shell = Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_valuesd")]).current_dir(project).env("no_proxy", "*");
        assert_eq!(stdout(&mut shell), shown, "{line}");
    }
}
