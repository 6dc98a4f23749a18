# Helm reads a release's files. helmfile reads its inline values, and any file that holds `ref+`.
files:
  helmfile.yaml: |
    values: [{replicas: 3, host: shop.example.com}]
    releases:
      - name: types
        chart: repo/app
        values:
          - inline: {word: yes, date: 2001-01-01, octal: 0o14, version: 1.20, tcp: {8080: a, 0x10: b, true: c, on: d}}
            untouched: '{{ .Release.Name }}'
          - helm.yaml
          - referring.yaml
          - rendered.yaml.gotmpl
      - name: templated
        chart: repo/app
        values: [{winner: values}]
        valuesTemplate:
          - winner: template
            quoted: '{{ .Values.replicas }}'
            bare: '1{{ .Values.replicas }}'
            '{{ .Release.Name }}': key
            lines: |
              {{ .Values.host }}
              second
          - 'one/{{ .Release.Name }}.yaml'
      - name: optional
        chart: repo/app
        missingFileHandler: Debug
        valuesPathPrefix: one/
        values: [absent.yaml, '*.yaml', 'absent-*.yaml']
  helm.yaml: |
    file: {word: yes, date: 2001-01-01, on: key}
    ---
    second: document
  referring.yaml: |
    # No ref+ is needed in a value: the comment is enough.
    referring: {word: yes, date: 2001-01-01, on: key, 80: port}
    ---
    lost: document
  rendered.yaml.gotmpl: |
    rendered: {{ "yes" }}
  one/templated.yaml: "path: rendered"
  glob.yaml: |
    releases: [{name: app, chart: repo/app, values: ['*.yaml']}]
  absent.yaml.d/helmfile.yaml: |
    releases: [{name: app, chart: repo/app, values: [absent.yaml]}]
  lenient.yaml: |
    missingFileHandler: Warn
    releases: [{name: app, chart: repo/app, values: [absent.yaml, {kept: 1}]}]
  null-item.yaml: |
    releases: [{name: app, chart: repo/app, values: [null]}]
  references.yaml: |
    releases:
      - name: app
        chart: repo/app
        values: [{inline: 'ref+echo://one/two'}, with-reference.yaml]
        set: [{name: set, value: 'ref+echo://three'}]
  with-reference.yaml: "file: ref+file://one/templated.yaml#/path"
runs:
  - request: {"helmfile": "helmfile.yaml"}
    releases:
      - {"name": "optional", "namespace": "", "values": {"path": "rendered"}}
      - {"name": "templated", "namespace": "", "values": {"bare": 13, "lines": "shop.example.com\nsecond\n", "path": "rendered", "quoted": "3", "templated": "key", "winner": "values"}}
      - {"name": "types", "namespace": "", "values": {"file": {"date": "2001-01-01", "true": "key", "word": true}, "inline": {"date": "2001-01-01T00:00:00Z", "octal": 12, "tcp": {"16": "b", "8080": "a", "on": "d", "true": "c"}, "version": 1.2, "word": "yes"}, "referring": {"80": "port", "date": "2001-01-01T00:00:00Z", "on": "key", "word": "yes"}, "rendered": true, "second": "document", "untouched": "{{ .Release.Name }}"}}
  - request: {"helmfile": "glob.yaml"}
    refused: {code: invalid_source, cause: "glob that matches several files"}
  - request: {"helmfile": "absent.yaml.d"}
    refused: {code: source_not_found, cause: "no file at absent.yaml.d/absent.yaml"}
  - request: {"helmfile": "lenient.yaml"}
    releases:
      - {"name": "app", "namespace": "", "values": {"kept": 1}}
  - request: {"helmfile": "null-item.yaml"}
    refused: {code: invalid_source, cause: "a path or a map, and this is null"}
  - request: {"helmfile": "references.yaml"}
    releases:
      - {"name": "app", "namespace": "", "values": {"file": "rendered", "inline": "one/two", "set": "three"}}
