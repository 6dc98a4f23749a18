//! Helm and helmfile as readers of valuesd's replies.

use serde_json::{Value, json};

use crate::support::{Service, folder, write};
use crate::tools::{helm_values, helmfile_values};

#[tokio::test]
async fn both_forms_of_a_reply_read_back_unchanged() {
    let words =
        "yes No off y ~ null << = 1_000 0x1F 0o7 0b-1 1e3 .5 .inf 2001-01-01 12:30 --- ... - ? #x a: *a &a !t |";
    let others = ["", " a ", "a: b", "a #b", "\u{7f}", "\u{85}", "\u{2028}", "\u{feff}", "\0", "😀", "/", "\\", "'\""];
    let lines = ["a\nb", "a\n", "a\n\n", "\na", " a\nb", "a \nb", "a\r\nb", "a\n---\nb\n", "a\n\tb\n\n c\n"];
    let texts = words.split(' ').chain(others).chain(lines);
    let mut values: Value = texts.map(|text| (text, json!([text, {text: text}]))).collect();
    values["numbers"] = json!([0, -1, 1.5, 1e21, 1e-7, 9_007_199_254_740_991_u64, null, true, [], {}]);
    let (service, scratch) =
        (Service::start(&[]), folder(&[("helmfile.yaml", "environments: {default: {values: [v.yaml]}}")]));
    for output in ["json", "yaml"] {
        let reply = service.post(&format!("/merge?output={output}"), &json!({"sources": [{"values": values}]})).await;
        write(&scratch.path().join("v.yaml"), reply.text);
        for helm in ["helm", "helm3"] {
            assert_eq!(helm_values(helm, scratch.path(), &["-f", "v.yaml"]), values, "{helm} {output}");
        }
        assert_eq!(helmfile_values(scratch.path(), &[], &[]), values, "helmfile {output}");
    }
}

#[test]
fn helm_sees_the_same_values_through_a_url_as_from_the_files() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop");
    let service = Service::run(Service::command().args(["--root", examples]).env("VALUESD_TOKEN", "t0ken"));
    let url = service.url.replace("://", "://ci:t0ken@") + "/merge?f=base.yaml&f=env/prod/*.yaml&set=image.tag=1.4.2";
    let files =
        ["base.yaml", "env/prod/10-scale.yaml", "env/prod/20-ingress.yaml"].map(|file| format!("{examples}/{file}"));
    let scratch = folder(&[]);
    for helm in ["helm", "helm3"] {
        let direct = helm_values(helm, scratch.path(), &["-f", &files.join(","), "--set", "image.tag=1.4.2"]);
        assert_eq!(helm_values(helm, scratch.path(), &["-f", &url]), direct);
    }
}
