//! Broken helmfiles: what fails, what still answers, and what the error says.

use serde_json::{Map, Value, json};

use crate::support::Service;

#[tokio::test]
async fn a_broken_release_or_helmfile_blocks_no_other() {
    let helmfile = [
        "helmfiles: [broken/helmfile.yaml]",
        "hooks: [{events: [prepare], command: 'false'}]",
        "releases:",
        "  - {name: fine, chart: repo/app, values: [{a: 1}]}",
        "  - {name: missing, chart: repo/app, values: [absent.yaml]}",
        "  - {name: program, chart: repo/app, values: [program.yaml.gotmpl]}",
        "  - {name: misspelt, chart: repo/app, vaules: []}",
        "  - {name: orphan, chart: repo/app, inherit: [{template: absent}]}",
        "  - {name: version, chart: repo/app, version: '{{ .Values.absent }}'}",
        "  - {name: condition, chart: repo/app, condition: absent.enabled}",
    ];
    let files = json!({
        "helmfile.yaml": helmfile.join("\n"),
        "broken/helmfile.yaml": "releases: [",
        "program.yaml.gotmpl": "\na: {{ exec \"true\" (list) }}",
    });
    let service = Service::start(&[]);
    let merge = async |release| service.merge(json!({"files": files, "helmfile": ".", "release": release})).await;
    assert_eq!(merge("fine").await.ok(), json!({"a": 1}));
    for (release, code, cause, source, line) in [
        ("missing", "source_not_found", "absent.yaml", "helmfile.yaml", 5),
        ("program", "template_failed", "(from helmfile.yaml:6)", "program.yaml.gotmpl", 2),
        ("misspelt", "invalid_source", "did you mean `values`?", "helmfile.yaml", 7),
        ("orphan", "invalid_source", "no template `absent`", "helmfile.yaml", 8),
        ("version", "template_failed", "absent", "helmfile.yaml", 9),
        ("condition", "invalid_source", "a map `absent`", "helmfile.yaml", 10),
    ] {
        let problem = merge(release).await.refused(422, code, cause);
        assert_eq!((&problem["source"], &problem["line"]), (&json!(source), &json!(line)), "{release}");
    }
    let all = service.post("/releases", &json!({"files": files, "helmfile": "."})).await;
    assert_eq!(all.status, 422, "{}", all.text);
    assert!(all.text.contains("broken/helmfile.yaml"), "{}", all.text);
}

#[tokio::test]
async fn an_error_names_its_line_and_the_helmfiles_that_led_there() {
    let files = json!({
        "helmfile.yaml": "# The top.\nhelmfiles: [team/helmfile.yaml]",
        "team/helmfile.yaml": "helmfiles:\n\n  - app/helmfile.yaml",
        "team/app/helmfile.yaml": "bases: [base.yaml.gotmpl]",
        "team/app/base.yaml.gotmpl": "values: []\n---\n\nnamespace: {{ .Values.absent }}",
    });
    let reply = Service::start(&[]).post("/releases", &json!({"files": files, "helmfile": "."})).await;
    let chain = "(from team/app/helmfile.yaml:1) (from team/helmfile.yaml:3) (from helmfile.yaml:2)";
    let problem = reply.refused(422, "template_failed", chain);
    assert_eq!((&problem["source"], &problem["line"]), (&json!("team/app/base.yaml.gotmpl"), &json!(4)));
}

#[tokio::test]
async fn an_unknown_environment_lists_the_known_ones() {
    let files = json!({"helmfile.yaml": "environments: {prod: {}, staging: {}}"});
    let reply = Service::start(&[]).merge(json!({"files": files, "helmfile": ".", "environment": "prdo"})).await;
    reply.refused(422, "source_not_found", "default, prod, staging");
}

#[tokio::test]
async fn cycles_and_fan_out_end_the_request() {
    let doubling = |line: fn(usize) -> String| (1..40).map(line).collect::<String>();
    let tree: Map<String, Value> = (0..30)
        .map(|level| (format!("{level}.yaml"), json!(format!("helmfiles: [{0}.yaml, {0}.yaml]", level + 1))))
        .chain([("30.yaml".to_owned(), json!("releases: []"))])
        .collect();
    let templates = doubling(|n| format!("  t{n}: {{inherit: [{{template: t{0}}}, {{template: t{0}}}]}}\n", n - 1));
    let templates = format!("templates:\n  t0: {{}}\n{templates}releases: [{{name: a, inherit: [{{template: t39}}]}}]");
    let hcl = format!("values {{\n v0 = 1\n{}}}", doubling(|n| format!(" v{n} = [hv.v{0}, hv.v{0}]\n", n - 1)));
    let deep = format!("values {{ a = {}1 }}", "(".repeat(100_000));
    let counting = "helmfiles:\n  - path: 0.yaml\n    values: [{n: {{ add1 (.Values | get \"n\" 0) }} }]";
    let service = Service::start(&[]);
    for (files, code, cause) in [
        (json!({"0.yaml": "helmfiles: [a/b.yaml]", "a/b.yaml": "helmfiles: [../0.yaml]"}), "invalid_source", "cycle"),
        (json!({"0.yaml": "bases: [1.yaml]", "1.yaml": "bases: [0.yaml]"}), "invalid_source", "within a base"),
        (json!({"0.yaml": counting}), "limit_exceeded", "32 deep"),
        (json!(tree), "limit_exceeded", "2000 times"),
        (json!({"0.yaml": templates}), "limit_exceeded", "max-nodes"),
        (json!({"0.yaml": "values: [a.hcl]", "a.hcl": hcl}), "limit_exceeded", "max-template-bytes"),
        (json!({"0.yaml": "values: [a.hcl]", "a.hcl": deep}), "limit_exceeded", "max-depth"),
    ] {
        let request = json!({"files": files, "helmfile": "0.yaml", "env": {"HELMFILE_RENDER_YAML": "true"}});
        service.post("/releases", &request).await.refused(422, code, cause);
    }
}

#[tokio::test]
async fn what_is_not_implemented_is_named_and_never_guessed() {
    let service = Service::start(&[]);
    let release = "releases: [{name: a, chart: repo/app}]";
    for (helmfile, code, cause) in [
        ("values: [a.hcl]".to_owned(), "template_failed", "`timeadd`"),
        ("helmfiles: [{path: b.yaml, inherits: [environments]}]".to_owned(), "invalid_source", "`inherits`"),
        (format!("helmDefaults: {{syncArgs: [--set, a=1]}}\n{release}"), "invalid_source", "`syncArgs`"),
        ("releases: [{name: a, chart: repo/app, moreValues: [b.yaml]}]".to_owned(), "invalid_source", "`moreValues`"),
    ] {
        let files =
            json!({"helmfile.yaml": helmfile, "a.hcl": "values { a = try(timeadd(1, 2), 3) }", "b.yaml": release});
        let request = json!({"files": files, "helmfile": "helmfile.yaml", "withValues": true});
        service.post("/releases", &request).await.refused(422, code, cause);
    }
}

#[tokio::test]
async fn a_thousand_releases_fit_the_default_limits() {
    let shared: String = (0..300).map(|n| format!("key{n}: {{a: {n}}}\n")).collect();
    let apps: Map<String, Value> = (0..1000).map(|n| (format!("app{n}"), json!({"tag": n, "replicas": 2}))).collect();
    let items = (0..1000).map(|n| format!("  - {{path: apps/{n}/helmfile.yaml, values: [apps.yaml, {{own: {n}}}]}}\n"));
    let nested = "bases: [../../base.yaml]\n---\nreleases:\n  - {name: appN, chart: repo/app, values: [../../shared.yaml, own.yaml.gotmpl]}";
    let mut files = json!({
        "helmfile.yaml": format!("helmfiles:\n{}", items.collect::<String>()),
        "base.yaml": "environments: {default: {values: [../../apps.yaml, {region: east}]}}",
        "apps.yaml": json!({"apps": apps}).to_string(),
        "shared.yaml": shared,
    });
    for n in 0..1000 {
        files[format!("apps/{n}/helmfile.yaml")] = json!(nested.replace('N', &n.to_string()));
        files[format!("apps/{n}/own.yaml.gotmpl")] =
            json!("host: {{ .Release.Name }}.{{ .Values.region }}{{ .Values.own }}");
    }
    let request = json!({"files": files, "helmfile": ".", "withValues": true});
    let listed = Service::start(&[]).post("/releases", &request).await.ok();
    assert_eq!(listed["releases"].as_array().unwrap().len(), 1000);
    assert_eq!(listed["releases"][999]["values"]["host"], "app999.east999");
}
