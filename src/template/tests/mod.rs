//! What no recorded case can show: errors, limits, chance and the clock.

mod catalogue;
mod errors;
mod limits;
mod robustness;

use std::collections::BTreeMap;

use super::{Template, render};
use crate::budget::Budget;
use crate::folder::{Folder, MemoryFolder};
use crate::report::Result;

const NAME: &str = "env/v.yaml.gotmpl";

fn render_in(folder: &dyn Folder, text: &str, budget: &Budget) -> Result<String> {
    let values = crate::testing::from_yaml("{password: hunter2, nested: {list: [1, two, null]}}").value;
    let env = BTreeMap::from([("REGION".to_owned(), "eu".to_owned())]);
    let (directory, environment, namespace) = ("env", "prod", "shop");
    render(
        &Template {
            name: NAME,
            text,
            folder,
            directory,
            values: &values,
            state_values: None,
            environment,
            namespace,
            env: &env,
        },
        budget,
    )
}

fn rendered(text: &str) -> Result<String> {
    render_in(&MemoryFolder::default(), text, &Budget::default())
}

#[test]
fn a_template_sees_the_request_and_not_the_process() {
    let text =
        r#"{{ .Environment.Name }} {{ .Namespace }} {{ env "REGION" }} [{{ env "PATH" }}{{ expandenv "$PATH" }}]"#;
    assert_eq!(rendered(text).unwrap(), "prod shop eu []");
}
