//! What no recorded case can show: errors, limits, chance and the clock.

mod catalogue;
mod data;
mod errors;
mod limits;
mod origins;
mod outside;
mod robustness;
mod secrecy;

use std::collections::BTreeMap;

use super::{Data, Environment, Input, Rendered, Renderer, Text};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::folder::{Folder, MemoryFolder};
use crate::report::Result;
use crate::testing::{from_yaml, stamped};
use crate::value::{Node, parse_path};

const NAME: &str = "env/v.yaml.gotmpl";

fn file(text: &str) -> Text<'_> {
    Text::File { label: NAME, text, first_line: 1, is_secret: false }
}

fn environment(values: &Node) -> Environment<'_> {
    Environment { name: "prod", kube_context: None, values, defaults: values, overrides: values }
}

fn data(values: &Node) -> Data<'_> {
    Data::Environment { environment: environment(values), namespace: "shop", values }
}

fn render_with(values: &Node, folder: &dyn Folder, text: &str, budget: &Budget) -> Result<Rendered> {
    let env = &BTreeMap::from([("REGION".to_owned(), "eu".to_owned())]);
    Renderer::default().render(file(text), &Input { folder, directory: "env", env, ..Input::new(data(values)) }, budget)
}

fn render_in(folder: &dyn Folder, text: &str, budget: &Budget) -> Result<String> {
    let values = from_yaml("{password: hunter2, nested: {list: [1, two, null]}}");
    Ok(render_with(&values, folder, text, budget)?.text)
}

fn rendered(text: &str) -> Result<String> {
    render_in(&MemoryFolder::default(), text, &Budget::default())
}

/// The stamped tree of a template, with other files beside it.
fn tree(values: &Node, files: &[(&str, &'static str)], text: &str) -> Result<Node> {
    let mut folder = MemoryFolder::default();
    for (name, contents) in files {
        folder.insert(&format!("env/{name}"), (*contents).into());
    }
    let budget = Budget::default();
    Ok(render_with(values, &folder, text, &budget)?.values(Dialect::Helm4, &budget)?.root)
}

fn at<'a>(root: &'a Node, path: &str) -> &'a Node {
    root.find(&parse_path(path).unwrap()).unwrap_or_else(|| panic!("there is no {path}"))
}

/// As `file:line`.
fn place(node: &Node) -> String {
    format!("{}:{}", node.place().source.unwrap(), node.place().line.unwrap())
}

#[test]
fn a_template_sees_the_request_and_not_the_process() {
    let text =
        r#"{{ .Environment.Name }} {{ .Namespace }} {{ env "REGION" }} [{{ env "PATH" }}{{ expandenv "$PATH" }}]"#;
    assert_eq!(rendered(text).unwrap(), "prod shop eu []");
}
