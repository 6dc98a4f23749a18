# Bases join their lists, keep the paths of the helmfile that names them, and do not see one another.
files:
  helmfile.yaml.gotmpl: |
    bases:
      - bases/environments.yaml
      - bases/more.yaml.gotmpl
    environments:
      default:
        values: [{winner: own}]
      fallback:
        mergeStrategy: fallback
        values: [{winner: own}]
    ---
    bases:
      - bases/releases.yaml.gotmpl
    commonLabels: {team: own}
    releases:
      - name: own
        inherit: [{template: app}]
  bases/environments.yaml: |
    environments:
      default:
        values: [env.yaml]
      fallback:
        values: [env.yaml]
  bases/more.yaml.gotmpl: |
    values:
      - firstPart: 1
    ---
    values:
      - sawOtherBase: {{ hasKey .Values "file" }}
        sawOwnPart: {{ hasKey .Values "firstPart" }}
        read: {{ readFile "note.txt" }}
  bases/releases.yaml.gotmpl: |
    commonLabels: {team: base, tier: base}
    templates:
      app:
        chart: repo/app
        values: [app.yaml.gotmpl]
    releases:
      - name: from-{{ .Values.winner }}
        inherit: [{template: app}]
  env.yaml: "{winner: base, file: top}"
  bases/env.yaml: "{winner: wrong, file: beside}"
  note.txt: top
  bases/note.txt: beside
  app.yaml.gotmpl: |
    values: {{ toJson .Values }}
    labels: {{ toJson .Release.Labels }}
  within.yaml: |
    bases: [helmfile.yaml.gotmpl]
  itself.yaml: |
    bases: [itself.yaml]
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "from-own", "namespace": "", "values": {"labels": {"chart": "app", "name": "from-own", "namespace": "", "team": "own", "tier": "base"}, "values": {"file": "top", "read": "top", "sawOtherBase": false, "sawOwnPart": true, "winner": "own"}}}
      - {"name": "own", "namespace": "", "values": {"labels": {"chart": "app", "name": "own", "namespace": "", "team": "own", "tier": "base"}, "values": {"file": "top", "read": "top", "sawOtherBase": false, "sawOwnPart": true, "winner": "own"}}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "fallback"}
    releases:
      - {"name": "from-own", "namespace": "", "values": {"labels": {"chart": "app", "name": "from-own", "namespace": "", "team": "own", "tier": "base"}, "values": {"file": "top", "read": "top", "sawOtherBase": false, "sawOwnPart": true, "winner": "own"}}}
      - {"name": "own", "namespace": "", "values": {"labels": {"chart": "app", "name": "own", "namespace": "", "team": "own", "tier": "base"}, "values": {"file": "top", "read": "top", "sawOtherBase": false, "sawOwnPart": true, "winner": "own"}}}
  - request: {"helmfile": "within.yaml"}
    refused: {code: invalid_source, cause: "no bases within a base"}
  - request: {"helmfile": "itself.yaml"}
    refused: {code: invalid_source, cause: "no bases within a base"}
