# Nested helmfiles get only the values and selectors that they are given, and are skipped without the environment.
files:
  helmfile.yaml.gotmpl: |
    environments:
      default:
        values: [{secretToParent: 1}]
      prod:
    ---
    missingFileHandler: Warn
    helmfiles:
      - apps/*/helmfile.yaml
      - absent/*.yaml
      - path: shared/helmfile.yaml.gotmpl
        values: [given.yaml, {name: one, list: [x]}]
      - path: shared/helmfile.yaml.gotmpl
        values: [{name: two}]
        selectors: [tier=web]
      - path: shared/helmfile.yaml.gotmpl
        values: [{name: three}]
        selectors: []
      - path: folder
        selectorsInherited: true
  given.yaml: "{from: parent, list: [p, q]}"
  apps/a/helmfile.yaml: |
    releases:
      - {name: a, chart: repo/app, values: [values.yaml.gotmpl]}
  apps/a/values.yaml.gotmpl: "seen: {{ toJson .Values }}"
  apps/b/helmfile.yaml: |
    environments:
      prod:
    ---
    namespace: forced
    releases:
      - {name: b, namespace: own, chart: repo/app, labels: {tier: db}}
  shared/helmfile.yaml.gotmpl: |
    values:
      - {from: own, list: [a, b, c]}
    ---
    releases:
    {{- range list "web" "db" }}
      - name: {{ $.Values.name }}-{{ . }}
        chart: repo/app
        labels: {tier: {{ . }}}
        values: [{{ toJson $.Values }}]
    {{- end }}
  folder/1.yaml: |
    releases: [{name: first, chart: repo/app, labels: {tier: db}}]
  folder/2.yml.gotmpl: |
    releases: [{name: {{ "second" }}, chart: other/tool}]
  folder/README.md: no helmfile
  strict.yaml: |
    helmfiles: [absent.yaml]
  itself.yaml: |
    helmfiles: [itself.yaml]
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "a", "namespace": "", "values": {"seen": {}}}
      - {"name": "first", "namespace": "", "values": {}}
      - {"name": "one-db", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "one-web", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "second", "namespace": "", "values": {}}
      - {"name": "three-db", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "three-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "two-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "two"}}
      - {"name": "b", "namespace": "forced", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "prod"}
    releases:
      - {"name": "one-db", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "one-web", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "three-db", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "three-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "two-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "two"}}
      - {"name": "b", "namespace": "forced", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "selector": ["tier=db"]}
    releases:
      - {"name": "first", "namespace": "", "values": {}}
      - {"name": "one-db", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "three-db", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "three-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "b", "namespace": "forced", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "selector": ["tier!=db,chart=app", "namespace=forced"]}
    releases:
      - {"name": "a", "namespace": "", "values": {"seen": {}}}
      - {"name": "one-web", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "three-db", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "three-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "two-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "two"}}
      - {"name": "b", "namespace": "forced", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "selector": ["name=second"], "env": {"HELMFILE_EXPERIMENTAL": "true"}}
    releases:
      - {"name": "a", "namespace": "", "values": {"seen": {}}}
      - {"name": "one-db", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "one-web", "namespace": "", "values": {"from": "parent", "list": ["x"], "name": "one"}}
      - {"name": "second", "namespace": "", "values": {}}
      - {"name": "three-db", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "three-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "three"}}
      - {"name": "two-web", "namespace": "", "values": {"from": "own", "list": ["a", "b", "c"], "name": "two"}}
      - {"name": "b", "namespace": "forced", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "selector": ["tier"]}
    refused: {code: invalid_request, cause: "the selector `tier` is malformed"}
  - request: {"helmfile": "folder"}
    releases:
      - {"name": "first", "namespace": "", "values": {}}
      - {"name": "second", "namespace": "", "values": {}}
  - request: {"helmfile": "apps/b/helmfile.yaml", "namespace": "given"}
    refused: {code: invalid_source, cause: "`namespace` together with --namespace"}
  - request: {"helmfile": "strict.yaml"}
    refused: {code: source_not_found, cause: "no file at absent.yaml"}
  - request: {"helmfile": "itself.yaml"}
    refused: {code: invalid_source, cause: "includes itself"}
