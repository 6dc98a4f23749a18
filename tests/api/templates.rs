//! Templates as sources: their origins, their secrets, and the programs that they run.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Service, failure, folder, stdout, valuesd};

#[tokio::test]
async fn an_origin_is_the_templates_line_and_leads_to_what_was_copied() {
    let files = json!({
        "base.yaml": "# the image\ntag: '1.4'\n",
        "env/_names.tpl": "{{ define `image` -}}\ntag: {{ .Values.tag | quote }}\n{{- end }}",
        "env/v.yaml.gotmpl": "{{ range until 5 }}k{{ . }}: 1\n{{ end -}}\nimage: {{- include `image` . | nindent 2 }}\n",
    });
    let request = json!({"files": files, "sources": ["base.yaml", "env/v.yaml.gotmpl"]});
    let origins = &Service::start(&[]).post("/explain", &request).await.ok()["origins"];
    let via = json!({"source": "base.yaml", "line": 2, "column": 1, "value": "1.4"});
    let copy =
        json!({"source": "env/_names.tpl", "line": 2, "column": 1, "renderedLine": 7, "value": "1.4", "via": via});
    assert_eq!(origins["/image/tag"], json!([copy]));
    assert_eq!((&origins["/k4"][0]["line"], &origins["/k4"][0]["renderedLine"]), (&json!(1), &json!(5)));
}

#[tokio::test]
async fn only_what_a_template_computes_from_a_secret_is_masked() {
    let service = Service::start(&[]);
    let secret = json!({"name": "db.yaml", "content": "password: hunter2", "secret": true});
    let hidden = json!("********");
    for (format, text, plain) in [
        ("yaml", "URL: db://ann:{{ .Values.password }}@db\nUSER: ann\n", json!("ann")),
        ("env", "URL=db://ann:{{ .Values.password }}@db\nUSER=ann\n", json!("ann")),
        ("dotenv", "USER={{ .Values.password }}\nURL=db://${USER}@db\n", hidden.clone()),
    ] {
        let template = json!({"name": "v.gotmpl", "content": text, "format": format});
        let reply = service.post("/explain", &json!({"sources": [secret, template]})).await;
        assert_eq!(reply.ok()["values"], json!({"URL": hidden, "USER": plain, "password": hidden}), "{format}");
        assert!(!reply.text.contains("hunter2"), "{}", reply.text);
    }
}

#[tokio::test]
async fn many_templates_over_many_values_fit_the_default_limits() {
    let values: serde_json::Map<_, _> = (0..20_000).map(|number| (format!("key{number}"), json!(number))).collect();
    let template =
        |number| json!({"name": format!("{number}.gotmpl"), "content": format!("copy: {{{{ .Values.key{number} }}}}")});
    let sources: Value = std::iter::once(json!({"values": values})).chain((0..75).map(template)).collect();
    assert_eq!(Service::start(&[]).merge(json!({"sources": sources})).await.ok()["copy"], 74);
}

#[test]
fn a_program_runs_only_with_the_flag_and_in_the_templates_folder() {
    let text = r#"v: {{ envExec (dict "OWN" "a") "./tool" (list "b c") "input" | quote }}"#;
    let script = "#!/bin/sh\ntouch ran; printf '%s|' \"$OWN\" \"$GIVEN\" \"$1\"; cat; echo noise >&2\n";
    let root = folder(&[("env/v.yaml.gotmpl", text), ("env/tool", script)]);
    std::fs::set_permissions(root.path().join("env/tool"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut merge = valuesd();
    merge.current_dir(root.path()).env("GIVEN", "g").args(["merge", "-f", "env/v.yaml.gotmpl", "-o", "json"]);

    let (_, message) = failure(&mut merge);
    assert!(message.contains("env/v.yaml.gotmpl:1:7") && message.contains("--allow-exec"), "{message}");
    assert!(!root.path().join("env/ran").exists());

    let printed: Value = serde_json::from_str(&stdout(merge.arg("--allow-exec"))).unwrap();
    assert_eq!(printed, json!({"v": "a|g|b c|input"}));
    assert!(root.path().join("env/ran").exists());
}

#[test]
fn a_program_that_fails_or_prints_without_end_is_an_error() {
    for (call, cause) in [
        (r#"exec "sh" (list "-c" "echo partial; exit 3")"#, "exit status: 3"),
        (r#"exec "./absent" (list)"#, "there is no such program"),
        (r#"exec "yes" (list)"#, "--max-template-bytes"),
    ] {
        let root = folder(&[("v.yaml.gotmpl", &format!("v: {{{{ {call} }}}}"))]);
        let (_, message) =
            failure(valuesd().current_dir(root.path()).args(["merge", "--allow-exec", "-f", "v.yaml.gotmpl"]));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_template_reads_secret_references() {
    let text = "{{ dict `a` `ref+file://token` `b` `plain` | expandSecretRefs | toYaml }}\
                c: {{ fetchSecretValue `ref+file://token` | upper }}";
    let root = folder(&[("env/v.yaml.gotmpl", text), ("token", "hunter2")]);
    let run = |command| -> Value {
        let printed =
            stdout(valuesd().current_dir(root.path()).args([command, "-f", "env/v.yaml.gotmpl", "-o", "json"]));
        serde_json::from_str(&printed).unwrap()
    };
    assert_eq!(run("merge"), json!({"a": "hunter2", "b": "plain", "c": "HUNTER2"}));
    assert_eq!(run("explain")["values"], json!({"a": "********", "b": "plain", "c": "********"}));
}
