//! Helm and helmfile as readers of valuesd's replies.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Service, folder, stdout, valuesd, write};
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

#[test]
fn a_pasted_line_gives_what_helm_renders() {
    let files = folder(&[
        ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("shop/values.yaml", "a: chart\nb: {c: chart, d: chart}\n"),
        ("shop/templates/values.yaml", "{{ toJson .Values }}"),
        ("one.yaml", "a: one\nb: {c: null}\n---\nlater: true\n"),
        ("two.yaml", "a: two\n"),
    ]);
    for helm in ["helm", "helm3"] {
        for line in [
            "template shop",
            "template -gfone.yaml ./shop --version 9 --wait --dry-run --timeout 1m",
            "-n apps template web shop --set-string=a=1 --set a=2 -f=two.yaml,one.yaml --set-file b.d=two.yaml",
            "template --set-literal a=x,y --description --set --set-json e=[1] --values one.yaml -- web shop",
        ] {
            let rendered = stdout(Command::new(helm).current_dir(files.path()).args(line.split(' ')));
            let expected: Value = serde_json::from_str(rendered.trim_end().lines().last().unwrap()).unwrap();
            let mut pasted = valuesd();
            pasted.current_dir(files.path()).args(["merge", "-o", "json", "--", helm]).args(line.split(' '));
            assert_eq!(serde_json::from_str::<Value>(&stdout(&mut pasted)).unwrap(), expected, "{helm} {line}");
        }
    }
}

#[test]
fn every_flag_in_helms_help_is_known_with_its_value() {
    let files = folder(&[("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")]);
    let flag = regex::Regex::new(r"(?m)^ +(?:(-\w), )?(--[a-z-]+)( \w+)?(\[=)?").unwrap();
    for helm in ["helm", "helm3"] {
        for command in ["install", "upgrade", "template"] {
            let help = stdout(Command::new(helm).args([command, "--help"]));
            let flags: Vec<_> = flag.captures_iter(help.split_once("\nFlags:").unwrap().1).collect();
            assert!(flags.len() > 50, "{help}");
            for found in flags.iter().filter(|found| &found[2] != "--help") {
                let value = (found.get(3).is_some() && found.get(4).is_none()).then_some("a=1");
                for name in [found.get(1), found.get(2)].into_iter().flatten().map(|name| name.as_str()) {
                    let mut pasted = valuesd();
                    pasted.current_dir(files.path()).args(["merge", "--", helm, command, name]).args(value);
                    let errors = String::from_utf8(pasted.args(["web", "shop"]).output().unwrap().stderr).unwrap();
                    let is_misplaced = name.ends_with("reuse-values") && command != "upgrade";
                    assert_eq!(errors.contains("the helm line"), is_misplaced, "{name}: {errors}");
                }
            }
        }
    }
}
