# Templates add to a release's lists, and anchors replace them. `false` and `""` override nothing.
files:
  helmfile.yaml: |
    defaultInherit: common
    templates:
      common:
        chart: repo/app
        namespace: '{{ .Release.Name }}-ns'
        labels: {from: common}
        values: [show.yaml.gotmpl, {common: 1, winner: common}]
      web:
        inherit: [{template: common}]
        labels: {tier: web}
        values: [{winner: web}]
        set: [{name: port, value: 80}]
        setString: [{name: code, value: 007}]
      anchored: &anchored
        version: 1.10
        values: [{anchored: 1}]
        set: [{name: anchored, value: true}]
      idle: {installed: false}
      busy: {installed: true}
    releases:
      - name: plain
      - name: web
        inherit: [{template: web}]
        values: [{own: 1}]
      - name: excepted
        namespace: ""
        inherit: [{template: web, except: [set, labels, values]}]
      - name: single
        inherit: {template: web}
      - <<: *anchored
        name: anchored
        values: [{replaced: 1}]
      - {name: before, inherit: [{template: idle}]}
      - {name: woken, inherit: [{template: idle}], installed: true}
      - {name: after, inherit: [{template: idle}]}
      - {name: unstoppable, inherit: [{template: busy}], installed: false}
  show.yaml.gotmpl: |
    labels: {{ toJson .Release.Labels }}
    version: "{{ .Release.ChartVersion }}"
  cycle.yaml: |
    templates:
      a: {inherit: [{template: b}]}
      b: {inherit: [{template: a}]}
    releases:
      - {name: app, chart: repo/app, inherit: [{template: a}]}
  unknown.yaml: |
    releases:
      - {name: app, chart: repo/app, inherit: [{template: a}]}
runs:
  - request: {"helmfile": "helmfile.yaml"}
    releases:
      - {"name": "after", "namespace": "after-ns", "values": {"common": 1, "labels": {"chart": "app", "from": "common", "name": "after", "namespace": "after-ns"}, "version": "", "winner": "common"}}
      - {"name": "anchored", "namespace": "anchored-ns", "values": {"anchored": true, "common": 1, "labels": {"chart": "app", "from": "common", "name": "anchored", "namespace": "anchored-ns"}, "replaced": 1, "version": "1.10", "winner": "common"}}
      - {"name": "excepted", "namespace": "excepted-ns", "values": {"code": "007", "common": 1, "labels": {"chart": "app", "from": "common", "name": "excepted", "namespace": "excepted-ns"}, "version": "", "winner": "common"}}
      - {"name": "plain", "namespace": "plain-ns", "values": {"common": 1, "labels": {"chart": "app", "from": "common", "name": "plain", "namespace": "plain-ns"}, "version": "", "winner": "common"}}
      - {"name": "single", "namespace": "single-ns", "values": {"code": "007", "common": 1, "labels": {"chart": "app", "from": "common", "name": "single", "namespace": "single-ns", "tier": "web"}, "port": 80, "version": "", "winner": "web"}}
      - {"name": "unstoppable", "namespace": "unstoppable-ns", "values": {"common": 1, "labels": {"chart": "app", "from": "common", "name": "unstoppable", "namespace": "unstoppable-ns"}, "version": "", "winner": "common"}}
      - {"name": "web", "namespace": "web-ns", "values": {"code": "007", "common": 1, "labels": {"chart": "app", "from": "common", "name": "web", "namespace": "web-ns", "tier": "web"}, "own": 1, "port": 80, "version": "", "winner": "web"}}
      - {"name": "woken", "namespace": "woken-ns", "values": {"common": 1, "labels": {"chart": "app", "from": "common", "name": "woken", "namespace": "woken-ns"}, "version": "", "winner": "common"}}
  - request: {"helmfile": "cycle.yaml"}
    refused: {code: invalid_source, cause: "in a cycle: a -> b -> a"}
  - request: {"helmfile": "unknown.yaml"}
    refused: {code: invalid_source, cause: "no template `a`"}
