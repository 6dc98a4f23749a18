# Which releases are deployed, under which names, and what their templates see.
files:
  helmfile.yaml: |
    values:
      - {on: {enabled: true}, off: {enabled: false}, text: {enabled: "true"}, bare: {}, suffix: blue, count: {n: 1}}
    helmDefaults: {kubeContext: east, wait: true}
    repositories:
      - {name: repo, url: https://charts.example.com}
    commonLabels: {team: '{{ .Values.suffix }}'}
    releases:
      - name: ' {{ .Release.Labels.app }}-{{ .Values.suffix }} '
        namespace: '{{ .Release.Name }}'
        chart: 'repo/{{ .Release.Labels.app }}'
        version: ~1.2
        labels: {app: shop, team: lost, number: 1.10}
        values: ['{{ .Release.Labels.app }}.yaml.gotmpl']
      - {name: enabled, chart: other/app, condition: on.enabled}
      - {name: disabled, chart: other/app, condition: off.enabled}
      - {name: text, chart: other/app, condition: text.enabled}
      - {name: bare, chart: other/app, condition: bare.enabled}
      - {name: removed, chart: other/app, installed: no}
      - {name: wanted, chart: other/app, installed: false, installedTemplate: '{{ eq .Release.Name "wanted" }}'}
      - {name: unwanted, chart: other/app, installedTemplate: '{{ eq .Release.Name "wanted" }}'}
      - name: changing
        chart: other/app
        values: [change.yaml.gotmpl, changed.yaml.gotmpl]
  helmfile.lock: |
    version: 1.5.2
    dependencies:
      - {name: shop, repository: https://charts.example.com, version: 2.0.0}
      - {name: shop, repository: https://charts.example.com, version: 1.2.7}
  shop.yaml.gotmpl: |
    release: {{ toJson .Release }}
    overrides: "{{ .Namespace }}|{{ .KubeContext }}|{{ .Chart }}"
    helped: {{ include "shout" .StateValues.suffix }}
  _helpers.tpl: '{{ define "shout" }}{{ upper . }}{{ end }}'
  change.yaml.gotmpl: '{{ $_ := set .Values.count "n" 2 }}'
  changed.yaml.gotmpl: 'count: {{ .Values.count.n }}'
  no-condition.yaml: |
    releases: [{name: app, chart: repo/app, condition: absent.enabled}]
  twice.yaml: |
    releases:
      - {name: app, chart: repo/app, labels: {copy: one}}
      - {name: app, chart: repo/app, labels: {copy: two}, set: [{name: copy, value: two}]}
  endless.yaml: |
    releases: [{name: 'a{{ .Release.Name }}', chart: repo/app}]
  no-chart.yaml: |
    releases: [{name: app}]
runs:
  - request: {"helmfile": "helmfile.yaml"}
    releases:
      - {"name": "changing", "namespace": "", "values": {"count": 2}}
      - {"name": "enabled", "namespace": "", "values": {}}
      - {"name": "wanted", "namespace": "", "values": {}}
      - {"name": "shop-blue", "namespace": "shop-blue", "values": {"helped": "BLUE", "overrides": "||", "release": {"Chart": "repo/shop", "ChartVersion": "1.2.7", "KubeContext": "east", "Labels": {"app": "shop", "chart": "shop", "name": "shop-blue", "namespace": "shop-blue", "number": "1.10", "team": "blue"}, "Name": "shop-blue", "Namespace": "shop-blue"}}}
  - request: {"helmfile": "helmfile.yaml", "namespace": "given", "selector": ["app=shop"]}
    releases:
      - {"name": "shop-blue", "namespace": "given", "values": {"helped": "BLUE", "overrides": "given||", "release": {"Chart": "repo/shop", "ChartVersion": "1.2.7", "KubeContext": "east", "Labels": {"app": "shop", "chart": "shop", "name": "shop-blue", "namespace": "given", "number": "1.10", "team": "blue"}, "Name": "shop-blue", "Namespace": "given"}}}
  - request: {"helmfile": "no-condition.yaml"}
    refused: {code: invalid_source, cause: "needs a map `absent`"}
  - request: {"helmfile": "twice.yaml"}
    refused: {code: invalid_source, cause: "two releases with one name"}
  - request: {"helmfile": "twice.yaml", "selector": ["copy=two"]}
    releases:
      - {"name": "app", "namespace": "", "values": {"copy": "two"}}
  - request: {"helmfile": "endless.yaml"}
    refused: {code: invalid_source, cause: "change each time that they are rendered"}
  - request: {"helmfile": "no-chart.yaml"}
    refused: {code: invalid_source, cause: "has no chart"}
