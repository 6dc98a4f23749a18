# Each part is rendered with the values so far. A later part's list replaces an earlier one's.
files:
  helmfile.yaml.gotmpl: |
    values:
      - {level: top, kept: top, list: [a, b], whole: 2.0}
    environments:
      default:
      prod:
        kubeContext: east
        values: [{level: first, gone: first, sparse: [a, b, c]}]
    ---
    environments:
      default:
      prod:
        values:
          - level: second-after-{{ .Values.level }}
            gone: null
            sparse: [null, x]
    ---
    releases:
      - {name: lost, chart: repo/app}
    ---
    releases:
      - name: app
        chart: repo/app
        values:
          - all: {{ toJson .Values }}
            own: {{ toJson .Environment.Values }}
            defaults: {{ toJson .Environment.Defaults }}
            context: "{{ .Environment.Name }} {{ .Environment.KubeContext }}"
            kind: {{ kindOf .Values.whole }}
    --- # a second document of the same part
    releases:
      - {name: joined, chart: repo/app}
  plain.yaml: |
    releases:
      - name: app
        chart: repo/app
        values: [{text: '{{ .Environment.Name }}'}]
  together.yaml: |
    environments:
      default:
    releases:
      - {name: app, chart: repo/app}
  late.yaml: |
    releases:
      - {name: app, chart: repo/app}
    ---
    environments:
      default:
  misspelt.yaml: |
    releases:
      - {name: app, chart: repo/app, vaules: [a.yaml]}
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "app", "namespace": "", "values": {"all": {"kept": "top", "level": "top", "list": ["a", "b"], "whole": 2}, "context": "default ", "defaults": {"kept": "top", "level": "top", "list": ["a", "b"], "whole": 2}, "kind": "int", "own": {}}}
      - {"name": "joined", "namespace": "", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "prod"}
    releases:
      - {"name": "app", "namespace": "", "values": {"all": {"gone": "first", "kept": "top", "level": "second-after-first", "list": ["a", "b"], "sparse": ["a", "x", "c"], "whole": 2}, "context": "prod east", "defaults": {"kept": "top", "level": "top", "list": ["a", "b"], "whole": 2}, "kind": "int", "own": {"gone": "first", "level": "second-after-first", "sparse": ["a", "x", "c"]}}}
      - {"name": "joined", "namespace": "", "values": {}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "other"}
    refused: {code: source_not_found, cause: "no environment `other`"}
  - request: {"helmfile": "plain.yaml"}
    releases:
      - {"name": "app", "namespace": "", "values": {"text": "{{ .Environment.Name }}"}}
  - request: {"helmfile": "plain.yaml", "env": {"HELMFILE_RENDER_YAML": "true"}}
    releases:
      - {"name": "app", "namespace": "", "values": {"text": "default"}}
  - request: {"helmfile": "plain.yaml", "environment": "prod"}
    refused: {code: source_not_found, cause: "no environment `prod`"}
  - request: {"helmfile": "together.yaml"}
    refused: {code: invalid_source, cause: "in two parts"}
  - request: {"helmfile": "late.yaml"}
    refused: {code: invalid_source, cause: "above `releases`"}
  - request: {"helmfile": "misspelt.yaml"}
    refused: {code: invalid_source, cause: "no field `vaules`"}
