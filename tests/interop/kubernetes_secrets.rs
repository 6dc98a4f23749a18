//! Without `reveal`, a Secret's value shows in no explanation, warning, error or log line.

use serde_json::{Value, json};

use crate::cluster::{Namespace, admin_kubeconfig};
use crate::support::Service;

/// Every value below holds it. It also reads as a number, which several warnings would quote.
const MARK: &str = "7654321";

const KEYS: [(&str, &str); 14] = [
    (
        "values.yaml",
        "db: {password: pw7654321, pin: 07654321, big: 7654321999, hosts: [h7654321], twice: 1, twice: 7654321}",
    ),
    ("password", "pw7654321"),
    ("quoted.env", "PASSWORD=\"pw7654321\"\n"),
    ("dollar.env", "PASSWORD=a${pw7654321}b$pw7654321\n"),
    ("required.env", "PASSWORD=a${NAME?pw7654321}\n"),
    ("unclosed.env", "PASSWORD='pw7654321\n"),
    ("wrapped.env", "KEY=first\npw7654321/second==\n"),
    ("alias.yaml", "password: *pw7654321"),
    ("tag.yaml", "password: !!int pw7654321"),
    ("broken.yaml", "password: \"pw7654321\\q"),
    ("documents.yaml", "a: 1\n---\npassword: pw7654321"),
    ("call.gotmpl", "password: a{{pw7654321}}"),
    ("field.gotmpl", "password: {{ .pw7654321 }}"),
    ("list.yaml", "users: [{name: pw7654321}, {name: pw7654321}, pw7654321]"),
];

fn requests() -> Vec<Value> {
    let secret = "secret://masks/db";
    let at = |key: &str| format!("secret://masks/db/{key}");
    let mut requests = Vec::new();
    for (key, _) in KEYS {
        let formats =
            if key.ends_with(".env") || key == "password" { &["env", "dotenv", "yaml"][..] } else { &["yaml"] };
        requests.extend(formats.iter().map(|format| json!({"sources": [{"url": at(key), "format": format}]})));
    }
    for action in ["{{ . }}", "{{ fail . }}", "{{ get . dict }}", "{{ requiredEnv . }}", "{{ readFile . }}", "*{{ . }}"]
    {
        let content = format!("copy: {{{{ with .Values.db.password }}}}{action}{{{{ end }}}}");
        requests.push(json!({"sources": [secret, {"name": "a.gotmpl", "content": content}]}));
    }
    let schema = json!({"properties": {"db": {"additionalProperties": {"type": "boolean", "enum": [true]}}}});
    let chart =
        json!({"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/values.yaml": "db: {password: {a: 1}}"});
    requests.extend([
        json!({"sources": [secret, {"values": {"db": "replaced"}}]}),
        json!({"sources": [secret], "set": ["db.password=replaced,db.hosts[1]=b"]}),
        json!({"sources": [secret], "set": ["db.password.below=1"]}),
        json!({"sources": [{"values": {"db": {"pin": {}}}}, secret], "mergeStrategy": "fallback", "dialect": "helmfile"}),
        json!({"sources": [secret, secret], "lists": [{"path": "db.hosts", "merge": "append"}]}),
        json!({"sources": [at("list.yaml"), at("list.yaml")], "lists": [{"path": "users", "merge": "key", "key": "name"}]}),
        json!({"sources": [{"url": at("password"), "format": "text", "at": "a[1]", "name": "renamed"}]}),
        json!({"setFile": [format!("a={}", at("password"))]}),
        json!({"sources": [secret], "schema": {"content": schema.to_string()}}),
        json!({"sources": [secret], "chart": "c", "files": chart}),
        json!({"sources": [secret], "chart": "c", "files": chart, "view": "overrides"}),
        json!({"schema": secret}),
        json!({"chart": at("password")}),
    ]);
    requests
}

#[tokio::test]
async fn a_secrets_value_shows_only_in_the_merged_values_or_with_reveal() {
    Namespace::create("masks").put("Secret", "db", &KEYS);
    let service = Service::run(Service::command().env("KUBECONFIG", admin_kubeconfig()).arg("--kube-namespace=masks"));
    let mut replies = Vec::new();
    for mut request in requests() {
        replies.push((request.clone(), service.post("/explain", &request).await));
        replies.push((request.clone(), service.post("/explain?output=text", &request).await));
        request["strict"] = true.into();
        let strict = service.post("/merge", &request).await;
        replies.extend((strict.status != 200).then_some((request, strict)));
    }
    for ((key, _), dialect) in KEYS.iter().flat_map(|key| [(key, "kubectl"), (key, "dotenv")]) {
        let request = json!({"envFile": format!("secret://masks/db/{key}"), "dialect": dialect, "strict": true});
        let reply = service.post("/envfile", &request).await;
        replies.extend((reply.status != 200).then_some((request, reply)));
    }
    let is_wrong = |status: u16, text: &str| text.contains(MARK) || !matches!(status, 200 | 403 | 422);
    let wrong = replies.iter().filter(|(_, reply)| is_wrong(reply.status, &reply.text));
    let wrong: String = wrong.map(|(request, reply)| format!("{request}\n    {}\n", reply.text.trim())).collect();
    assert!(wrong.is_empty(), "{wrong}");
    assert!(!service.log().contains(MARK));

    let mut request = json!({"sources": ["secret://masks/db"]});
    assert_eq!(service.post("/explain", &request).await.ok()["values"]["db"]["password"], "********");
    assert_eq!(service.post("/merge", &request).await.ok()["db"]["password"], "pw7654321");
    request["reveal"] = true.into();
    assert_eq!(service.post("/explain", &request).await.ok()["values"]["db"]["password"], "pw7654321");
    request["sources"] = json!(["secret://masks/db/call.gotmpl"]);
    service.post("/explain", &request).await.refused(422, "template_failed", "no function pw7654321");
}
