# With patches, transformers or `forceNamespace`, helmfile renders the chart beforehand, and only with some of the values.
# So these runs have real charts, and record all of `.Values`.
files:
  chart/Chart.yaml: |
    {apiVersion: v2, name: shop, version: 1.0.0}
  chart/templates/probe.yaml: &probe |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: probe}
    data:
      release: {{ dict "name" .Release.Name "namespace" .Release.Namespace "values" .Values | mustToJson | b64enc }}
  defaults/Chart.yaml: |
    {apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: cache, version: 1.0.0}]}
  defaults/values.yaml: |
    ports: [{name: http, port: 80}, {name: admin, port: 81}]
    nothing: null
    nested: {nothing: null, kept: 1, removed: 1}
    replaced: {inner: 1}
    cache: {size: null}
  defaults/charts/cache/Chart.yaml: |
    {apiVersion: v2, name: cache, version: 1.0.0}
  defaults/charts/cache/values.yaml: |
    {size: 1, kept: 1}
  defaults/templates/probe.yaml: *probe
  patch.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: probe, labels: {patched: "yes"}}}
  given.yaml: |
    {values: given, onlyGiven: 1}
  args.yaml: |
    {fromArgsFile: 1}
  note.txt: text
  own.yaml.gotmpl: |
    seen: {{ .Release.Namespace }} {{ .Release.Labels | toJson }}
  helmfile.yaml: |
    helmDefaults:
      args: [--set fromArgs=1, --values args.yaml]
    templates:
      app:
        chart: ./chart
        namespace: apps
        values: [{values: own}]
        set: [{name: set, value: own}, {name: file, file: note.txt}, {name: list, values: [a, b]}]
        setTemplate: [{name: template, value: "{{ .Release.Name }}"}]
        setString: [{name: string, value: "1"}, {name: set, value: string}]
        env: [{name: variable, value: SHOP}]
      patched:
        strategicMergePatches: [patch.yaml]
    releases:
      - {name: plain, inherit: [{template: app}]}
      - {name: empty, inherit: [{template: app}], jsonPatches: [], transformers: null, forceNamespace: ""}
      - {name: inherited, inherit: [{template: app}, {template: patched}]}
      - {name: forced, inherit: [{template: app}], forceNamespace: other}
      - {name: skipped, inherit: [{template: app}], strategicMergePatches: [absent.yaml], missingFileHandler: Warn}
      - name: json
        inherit: [{template: app}]
        jsonPatches:
          - target: {version: v1, kind: ConfigMap, name: probe}
            patch: [{op: add, path: /metadata/labels, value: {patched: "yes"}}]
      - name: transformed
        inherit: [{template: app}]
        transformers:
          - apiVersion: builtin
            kind: LabelTransformer
            metadata: {name: labels}
            labels: {patched: "yes"}
            fieldSpecs: [{path: metadata/labels, create: true}]
  defaults.yaml: |
    templates:
      app:
        chart: ./defaults
        namespace: apps
        values: [{nested: {removed: null}, replaced: null}, {replaced: {own: 1}}]
        set: [{name: "ports[0].port", value: 8080}]
    releases:
      - {name: plain, inherit: [{template: app}]}
      - {name: patched, inherit: [{template: app}], strategicMergePatches: [patch.yaml]}
  overridden.yaml: |
    namespace: top
    releases:
      - {name: patched, chart: ./chart, namespace: apps, values: [own.yaml.gotmpl], strategicMergePatches: [patch.yaml]}
  space.yaml: |
    releases:
      - {name: app, chart: ./chart, set: [{name: motto, value: two words}], forceNamespace: other}
  kustomization/kustomization.yaml: |
    resources: []
  kustomized.yaml: |
    releases:
      - {name: app, chart: ./kustomization, set: [{name: namePrefix, value: a}]}
  absent-patch.yaml: |
    releases:
      - {name: app, chart: ./chart, strategicMergePatches: [absent.yaml]}
runs:
  - request: {"helmfile": "helmfile.yaml", "view": "computed", "env": {"SHOP": "1"}}
    releases:
      - {"name": "empty", "namespace": "apps", "values": {"file": "text", "fromArgs": 1, "fromArgsFile": 1, "list": ["a", "b"], "set": "string", "string": "1", "template": "empty", "values": "own", "variable": 1}}
      - {"name": "forced", "namespace": "apps", "values": {"file": "text", "list": ["a", "b"], "set": "own", "template": "forced", "values": "own"}}
      - {"name": "inherited", "namespace": "apps", "values": {"file": "text", "list": ["a", "b"], "set": "own", "template": "inherited", "values": "own"}}
      - {"name": "json", "namespace": "apps", "values": {"file": "text", "list": ["a", "b"], "set": "own", "template": "json", "values": "own"}}
      - {"name": "plain", "namespace": "apps", "values": {"file": "text", "fromArgs": 1, "fromArgsFile": 1, "list": ["a", "b"], "set": "string", "string": "1", "template": "plain", "values": "own", "variable": 1}}
      - {"name": "skipped", "namespace": "apps", "values": {"file": "text", "fromArgs": 1, "fromArgsFile": 1, "list": ["a", "b"], "set": "string", "string": "1", "template": "skipped", "values": "own", "variable": 1}}
      - {"name": "transformed", "namespace": "apps", "values": {"file": "text", "list": ["a", "b"], "set": "own", "template": "transformed", "values": "own"}}
  - request: {"helmfile": "helmfile.yaml", "view": "computed", "env": {"SHOP": "1"}, "selector": ["name=plain", "name=forced"], "sources": ["given.yaml"], "set": ["set=given,string=given"]}
    releases:
      - {"name": "forced", "namespace": "apps", "values": {"file": "text", "list": ["a", "b"], "onlyGiven": 1, "set": "given", "string": "given", "template": "forced", "values": "own"}}
      - {"name": "plain", "namespace": "apps", "values": {"file": "text", "fromArgs": 1, "fromArgsFile": 1, "list": ["a", "b"], "onlyGiven": 1, "set": "string", "string": "1", "template": "plain", "values": "given", "variable": 1}}
  - request: {"helmfile": "helmfile.yaml", "view": "computed", "selector": ["name=forced"]}
    refused: {code: invalid_source, cause: "the variable `SHOP` is not set"}
  - request: {"helmfile": "defaults.yaml", "view": "computed"}
    releases:
      - {"name": "patched", "namespace": "apps", "values": {"cache": {"global": {}, "kept": 1}, "nested": {"kept": 1, "nothing": null}, "ports": [{"name": "http", "port": 8080}, {"name": "admin", "port": 81}], "replaced": {"inner": 1, "own": 1}}}
      - {"name": "plain", "namespace": "apps", "values": {"cache": {"global": {}, "kept": 1, "size": 1}, "nested": {"kept": 1}, "ports": [{"port": 8080}], "replaced": {"inner": 1, "own": 1}}}
  - request: {"helmfile": "overridden.yaml", "view": "computed"}
    releases:
      - {"name": "patched", "namespace": "top", "values": {"seen": "top {\"chart\":\"chart\",\"name\":\"patched\",\"namespace\":\"top\"}"}}
  - request: {"helmfile": "space.yaml", "view": "computed"}
    refused: {code: invalid_source, cause: "fails on a space"}
  - request: {"helmfile": "absent-patch.yaml", "view": "computed"}
    refused: {code: source_not_found, cause: "no file at absent.yaml"}
  - request: {"helmfile": "kustomized.yaml", "view": "computed"}
    refused: {code: invalid_source, cause: "no `set` for a kustomization"}
