# An environment's files, globs, templates and strategies, and the flags for state values.
files:
  helmfile.yaml.gotmpl: |
    values:
      - {replicas: 1, zones: [a, b, c], owner: top}
    environments:
      default:
        missingFileHandler: Info
        values:
          - env/*.yaml
          - absent.yaml
          - {cleared: null, shape: {now: map}}
          - derived.yaml.gotmpl
      fallback:
        mergeStrategy: fallback
        values:
          - {enabled: false, cleared: null, ports: [null, 2]}
          - env/*.yaml
          - derived.yaml.gotmpl
      strict:
        values: [absent.yaml]
    ---
    releases:
      - name: app
        chart: repo/app
        values:
          - inPart: {{ toJson .Values }}
            environmentInPart: {{ toJson .Environment.Values }}
          - app.yaml.gotmpl
  last-part.yaml: |
    environments:
      default:
        values: [{owner: environment}]
    helmfiles: [nested.yaml]
    bases: [nested.yaml]
  nested.yaml: |
    releases:
      - {name: '{{ .Values | get "owner" "nobody" }}', chart: repo/app, values: [app.yaml.gotmpl]}
  env/1.yaml: "{replicas: 2, enabled: true, cleared: one, shape: text, country: NO, ports: [8, 9, 10]}"
  env/2.yaml: "{replicas: 3, large: 12345678, version: 1.20}"
  derived.yaml.gotmpl: |
    saw: {{ keys .Values | sortAlpha | toJson }}
    name: {{ .Environment.Name }}
    namespace: "{{ .Namespace }}"
  app.yaml.gotmpl: |
    inFile: {{ toJson .Values }}
    environmentInFile: {{ toJson .Environment.Values }}
    country: {{ .Values | get "country" "none" }}
  state.yaml: "{replicas: 7, zones: [z], owner: file}"
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "app", "namespace": "", "values": {"country": false, "environmentInFile": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "ports": [8, 9, 10], "replicas": 3, "saw": [], "shape": {"now": "map"}, "version": 1.2}, "environmentInPart": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "ports": [8, 9, 10], "replicas": 3, "saw": [], "shape": {"now": "map"}, "version": 1.2}, "inFile": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "top", "ports": [8, 9, 10], "replicas": 3, "saw": [], "shape": {"now": "map"}, "version": 1.2, "zones": ["a", "b", "c"]}, "inPart": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "top", "ports": [8, 9, 10], "replicas": 3, "saw": [], "shape": {"now": "map"}, "version": 1.2, "zones": ["a", "b", "c"]}}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "fallback"}
    releases:
      - {"name": "app", "namespace": "", "values": {"country": false, "environmentInFile": {"cleared": "one", "country": "NO", "enabled": false, "large": 12345678, "name": "fallback", "namespace": "", "ports": [8, 2, 10], "replicas": 2, "saw": ["cleared", "country", "enabled", "large", "ports", "replicas", "shape", "version"], "shape": "text", "version": 1.2}, "environmentInPart": {"cleared": "one", "country": "NO", "enabled": false, "large": 12345678, "name": "fallback", "namespace": "", "ports": [8, 2, 10], "replicas": 2, "saw": ["cleared", "country", "enabled", "large", "ports", "replicas", "shape", "version"], "shape": "text", "version": 1.2}, "inFile": {"cleared": "one", "country": "NO", "enabled": false, "large": 12345678, "name": "fallback", "namespace": "", "owner": "top", "ports": [8, 2, 10], "replicas": 2, "saw": ["cleared", "country", "enabled", "large", "ports", "replicas", "shape", "version"], "shape": "text", "version": 1.2, "zones": ["a", "b", "c"]}, "inPart": {"cleared": "one", "country": "NO", "enabled": false, "large": 12345678, "name": "fallback", "namespace": "", "owner": "top", "ports": [8, 2, 10], "replicas": 2, "saw": ["cleared", "country", "enabled", "large", "ports", "replicas", "shape", "version"], "shape": "text", "version": 1.2, "zones": ["a", "b", "c"]}}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "strict"}
    refused: {code: source_not_found, cause: "no file at absent.yaml"}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "stateValuesFile": ["state.yaml"], "namespace": "given"}
    releases:
      - {"name": "app", "namespace": "given", "values": {"country": false, "environmentInFile": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "file", "ports": [8, 9, 10], "replicas": 7, "saw": ["owner", "replicas", "zones"], "shape": {"now": "map"}, "version": 1.2, "zones": ["z"]}, "environmentInPart": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "file", "ports": [8, 9, 10], "replicas": 7, "saw": ["owner", "replicas", "zones"], "shape": {"now": "map"}, "version": 1.2, "zones": ["z"]}, "inFile": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "file", "ports": [8, 9, 10], "replicas": 7, "saw": ["owner", "replicas", "zones"], "shape": {"now": "map"}, "version": 1.2, "zones": ["z"]}, "inPart": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "file", "ports": [8, 9, 10], "replicas": 7, "saw": ["owner", "replicas", "zones"], "shape": {"now": "map"}, "version": 1.2, "zones": ["z"]}}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "stateValuesSet": ["zones[1]=x,replicas=9", "tag=1"], "stateValuesSetString": ["tag=2,code=007"]}
    releases:
      - {"name": "app", "namespace": "", "values": {"country": false, "environmentInFile": {"cleared": null, "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "ports": [8, 9, 10], "replicas": 3, "saw": ["code", "replicas", "tag", "zones"], "shape": {"now": "map"}, "version": 1.2}, "environmentInPart": {"cleared": null, "code": "007", "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "ports": [8, 9, 10], "replicas": 9, "saw": ["code", "replicas", "tag", "zones"], "shape": {"now": "map"}, "tag": 1, "version": 1.2, "zones": [null, "x"]}, "inFile": {"cleared": null, "code": "007", "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "top", "ports": [8, 9, 10], "replicas": 9, "saw": ["code", "replicas", "tag", "zones"], "shape": {"now": "map"}, "tag": 1, "version": 1.2, "zones": ["a", "x", "c"]}, "inPart": {"cleared": null, "code": "007", "country": "NO", "enabled": true, "large": 12345678, "name": "default", "namespace": "", "owner": "top", "ports": [8, 9, 10], "replicas": 9, "saw": ["code", "replicas", "tag", "zones"], "shape": {"now": "map"}, "tag": 1, "version": 1.2, "zones": ["a", "x", "c"]}}}
  - request: {"helmfile": "last-part.yaml", "stateValuesFile": ["state.yaml"]}
    releases:
      - {"name": "environment", "namespace": "", "values": {"country": "none", "environmentInFile": {"owner": "environment", "replicas": 7, "zones": ["z"]}, "inFile": {"owner": "environment", "replicas": 7, "zones": ["z"]}}}
      - {"name": "nobody", "namespace": "", "values": {"country": "none", "environmentInFile": {}, "inFile": {}}}
  - request: {"helmfile": "last-part.yaml", "stateValuesSet": ["owner=flag"]}
    releases:
      - {"name": "flag", "namespace": "", "values": {"country": "none", "environmentInFile": {"owner": "environment"}, "inFile": {"owner": "flag"}}}
      - {"name": "nobody", "namespace": "", "values": {"country": "none", "environmentInFile": {}, "inFile": {}}}
  - request: {"helmfile": "nested.yaml", "environment": "any", "stateValuesSet": ["owner=flag"]}
    releases:
      - {"name": "flag", "namespace": "", "values": {"country": "none", "environmentInFile": {}, "inFile": {"owner": "flag"}}}
