//! A source's options, and files as people save them.

use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::support::{Service, folder};

fn bytes(bytes: &[u8]) -> Value {
    json!({"content": {"base64": BASE64.encode(bytes)}, "name": "v.yaml"})
}

#[tokio::test]
async fn files_as_people_save_them_give_the_clean_result() {
    let service = Service::start(&[]);
    let clean = "a:\n  b: é\nc: |\n  x\n  y\nd: 1\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let tabbed_json = "{\n\t\"a\": {\n\t\t\"b\": \"é\"\n\t},\n\t\"c\": \"x\\ny\\n\",\n\t\"d\": 1\n}";
    for saved in [
        windows.as_bytes(),
        &utf16(u16::to_le_bytes),
        &utf16(u16::to_be_bytes),
        clean.trim_end().as_bytes(),
        tabbed_json.as_bytes(),
    ] {
        for dialect in ["helm4", "helm3", "helmfile"] {
            let request = json!({"dialect": dialect, "sources": [bytes(saved), bytes(b""), bytes(b"# nothing")]});
            assert_eq!(service.merge(request).await.ok(), json!({"a": {"b": "é"}, "c": "x\ny\n", "d": 1}));
        }
    }
}

#[tokio::test]
async fn a_file_that_is_not_values_is_refused_by_its_cause() {
    let service = Service::start(&[]);
    for (saved, line, cause) in [
        (&b"a:\n\tb: s3cret\n"[..], Some(2), "tab"),
        (b"a: s3cret\nb: caf\xe9\n", Some(2), "Latin-1"),
        (b"a\0:\0 \x001\0", Some(1), "UTF-16"),
        (b"a: {{ .s3cret }}\n", Some(1), "{{"),
        (b"\n<!DOCTYPE html>\n<style>a: s3cret</style>", None, "HTML"),
        (b"a: ENC[s3cret]\nsops:\n  mac: ENC[x]\n", Some(3), "SOPS"),
        (b"A=s3cret\n", Some(1), "env-file"),
    ] {
        let reply = service.merge(json!({"sources": [bytes(saved)], "missingFileHandler": "Warn"})).await;
        let problem = reply.refused(422, "invalid_source", cause);
        assert_eq!((&problem["source"], problem["line"].as_u64()), (&json!("v.yaml"), line), "{cause}");
        assert!(!reply.text.contains("s3cret"));
    }
    service.merge(json!({"sources": [{"content": "a: 1", "name": "v.hcl"}]})).await.refused(
        422,
        "invalid_source",
        "HCL",
    );
}

#[tokio::test]
async fn at_places_a_source_and_keeps_its_order() {
    let sources = json!([
        {"values": {"app": {"env": {"A": "0", "KEPT": "k"}}, "l": [{"x": 1}, {"x": 2}]}},
        {"content": "A=\"1\"\nB=1\n", "format": "env", "at": "app.env"},
        {"content": "export B=\"2\"\n", "format": "dotenv", "at": "app.env"},
        {"content": "one\ntwo\n", "format": "text", "at": "files.app\\.ini"},
        {"content": "z: 3", "at": "l[1]"},
    ]);
    let expected = json!({
        "app": {"env": {"A": "\"1\"", "B": "2", "KEPT": "k"}},
        "files": {"app.ini": "one\ntwo\n"},
        "l": [{"x": 1}, {"x": 2, "z": 3}],
    });
    assert_eq!(Service::start(&[]).merge(json!({"sources": sources})).await.ok(), expected);
}

#[tokio::test]
async fn sha256_pins_the_bytes() {
    let service = Service::start(&[]);
    let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    assert_eq!(service.merge(json!({"sources": [{"content": "", "sha256": empty}]})).await.ok(), json!({}));
    let changed = json!({"sources": [{"content": "a: 1", "sha256": format!("sha256:{empty}"), "missing": "Warn"}]});
    service.merge(changed).await.refused(422, "digest_mismatch", empty);
}

#[tokio::test]
async fn only_warn_warns_of_a_missing_source() {
    let root = folder(&[("a.yaml", "a: 1")]);
    let service = Service::on_root(root.path());
    for (handler, warnings) in [("warn", "2"), ("Info", "0"), ("DEBUG", "0")] {
        let reply =
            service.merge(json!({"sources": ["no.yaml", "a.yaml", "no/*.yaml"], "missingFileHandler": handler})).await;
        assert_eq!((reply.ok(), reply.header("valuesd-warnings")), (json!({"a": 1}), warnings));
    }
    let required =
        json!({"sources": [{"path": "no.yaml", "missing": "Error", "name": "prod"}], "missingFileHandler": "Info"});
    assert_eq!(service.merge(required).await.refused(422, "source_not_found", "no such file")["source"], "prod");
}

#[tokio::test]
async fn list_rules_and_replace_change_only_what_they_name() {
    let service = Service::start(&[]);
    let base = json!({"values": {"web": {"args": [1], "env": [{"name": "A", "v": 1}, {"name": "B", "v": 1}], "other": [1], "m": {"a": 1}}}});
    let over = json!({"values": {"web": {"args": [2], "env": [{"name": "C"}, {"name": "A", "w": 2}], "other": [2], "m": {"b": 2}}}, "replace": ["web.m"]});
    let lists = json!([{"path": "web.env", "merge": "key", "key": "name"}, {"path": "*.args", "merge": "append"}]);
    let env = json!([{"name": "A", "v": 1, "w": 2}, {"name": "B", "v": 1}, {"name": "C"}]);
    let merged = service.merge(json!({"sources": [base, over], "lists": lists})).await.ok();
    assert_eq!(merged["web"], json!({"args": [1, 2], "env": env, "other": [2], "m": {"b": 2}}));

    let files = json!({"g/1.yaml": "web: {m: {x: 1}}", "g/2.yaml": "web: {m: {z: 1}}"});
    let globbed = json!({"sources": [base, {"path": "g/*", "replace": ["web.m"]}], "files": files});
    assert_eq!(service.merge(globbed).await.ok()["web"]["m"], json!({"x": 1, "z": 1}));

    let keyless = json!({"content": "web:\n  env:\n  - name: A\n  - v: 1\n", "name": "bad.yaml"});
    let problem = service.merge(json!({"sources": [keyless, base], "lists": lists})).await.refused(
        422,
        "invalid_source",
        "`name`",
    );
    assert_eq!(
        (&problem["source"], &problem["line"], &problem["pointer"]),
        (&json!("bad.yaml"), &json!(4), &json!("/web/env/1"))
    );
}

#[tokio::test]
async fn a_fault_in_rendered_text_says_so() {
    let request = json!({"sources": [{"content": "{{ \"a: 1\\nb: 2\\nc: [\" }}", "name": "v.yaml.gotmpl"}]});
    Service::start(&[]).merge(request).await.refused(422, "invalid_source", "rendered text");
}
