# What a project's templates see and reach: dates, helpers, files and references.
files:
  helmfile.yaml.gotmpl: |
    environments:
      default:
        values:
          - dates.yaml
          - env/dates.yaml.gotmpl
          - {inline: 2020-02-02, inlineText: "2020-02-02T00:00:00Z"}
    ---
    helmfiles:
      - path: nested/helmfile.yaml.gotmpl
        values:
          - {{ toYaml .Values | nindent 8 }}
    releases:
      - name: dates
        chart: repo/app
        values:
          - app/dates.yaml.gotmpl
          - inPart: {{ .Values.day | quote }}
      - name: outside
        chart: repo/app
        values: [app/outside.yaml.gotmpl]
  dates.yaml: |
    day: &day 2012-10-17
    alias: *day
    moment: 2024-03-01T10:20:30Z
    zoned: 2024-03-01T10:20:30.5+02:00
    text: "2024-03-01T10:20:30Z"
    quotedDay: "2012-10-17"
    list: [2001-01-01, "2001-01-01T00:00:00Z"]
  env/dates.yaml.gotmpl: |
    rendered: {{ "2019-09-09" }}
    secret: {{ fetchSecretValue "ref+file://token" }}
  app/dates.yaml.gotmpl: |
    {{- range $key, $value := .Values }}
    {{ $key }}: {{ printf "%T %v" $value $value | quote }}
    {{- end }}
    formatted: {{ date "02/01/2006" .Values.day }}
    bare: {{ .Values.day }}
    yaml: {{ toYaml .Values.list | quote }}
    json: {{ toJson .Values.list }}
  app/outside.yaml.gotmpl: |
    fetched: {{ fetchSecretValue "ref+file://token" }}
    expanded: {{ dict "a" "ref+echo://bee" | expandSecretRefs | toJson }}
    beside: {{ readFile "token" }}
    helper: {{ include "where" . }}
  app/token: beside the template
  app/_helpers.tpl: '{{ define "where" }}app{{ end }}'
  token: beside the helmfile
  _helpers.tpl: '{{ define "where" }}top{{ end }}'
  nested/helmfile.yaml.gotmpl: |
    releases:
      - name: nested
        chart: repo/app
        values:
          - day: {{ .Values.day | quote }}
            text: {{ .Values.text | quote }}
            fetched: {{ fetchSecretValue "ref+file://inner" }}
          - own.yaml.gotmpl
  nested/own.yaml.gotmpl: 'own: {{ fetchSecretValue "ref+file://inner" }}'
  nested/inner: beside the nested helmfile
  several.d/1.yaml: |
    helmDefaults: {args: [--values, flags.yaml]}
    releases: [{name: one, chart: repo/app, values: [{a: 'ref+file://token'}, more/b.yaml.gotmpl]}]
  several.d/2.yaml: |
    helmDefaults: {args: [--values, flags.yaml]}
    releases: [{name: two, chart: repo/app, set: [{name: c, value: 'ref+file://token'}]}]
  several.d/more/b.yaml.gotmpl: 'b: {{ fetchSecretValue "ref+file://token" }}'
  several.d/token: beside the several
  flags.yaml: 'flag: beside the helmfile'
  alone.d/1.yaml: |
    releases: [{name: one, chart: repo/app, values: [{a: 'ref+file://token'}]}]
  alone.d/token: beside the one
  nested/folder.yaml: "helmfiles: [../several.d]"
  nested/token: beside the nested helmfile
  nested/flags.yaml: 'flag: beside the nested helmfile'
  built.yaml: |
    filepath: helmfile.yaml
    renderedvalues: {a: 1}
    releases: [{name: app, chart: repo/app, valuesTemplate: [{a: '{{ len .Values }}'}]}]
  passwords.yaml.gotmpl: |
    releases:
      - name: app
        chart: repo/app
        values:
          - first: {{ derivePassword 1 "long" "master" "ann" "db" | quote }}
            {{- if false }}
            unused: {{ derivePassword 1 "long" "master" "bob" "db" }}
            {{- end }}
            second: {{ quote (derivePassword 2 "pin" "master" "cy" "db") }}
            otherMaster: {{ derivePassword 1 "long" "other" "cy" "db" | quote }}
            again: {{ derivePassword 1 "basic" "master" "ann" "cache" | quote }}
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "dates", "namespace": "", "values": {"alias": "time.Time 2012-10-17 00:00:00 +0000 UTC", "bare": "2012-10-17 00:00:00 +0000 UTC", "day": "time.Time 2012-10-17 00:00:00 +0000 UTC", "formatted": "17/10/2012", "inPart": "2012-10-17 00:00:00 +0000 UTC", "inline": "time.Time 2020-02-02 00:00:00 +0000 UTC", "inlineText": "string 2020-02-02T00:00:00Z", "json": ["2001-01-01T00:00:00Z", "2001-01-01T00:00:00Z"], "list": "[]interface {} [2001-01-01 00:00:00 +0000 UTC 2001-01-01T00:00:00Z]", "moment": "time.Time 2024-03-01 10:20:30 +0000 UTC", "quotedDay": "string 2012-10-17", "rendered": "time.Time 2019-09-09 00:00:00 +0000 UTC", "secret": "string beside the helmfile", "text": "string 2024-03-01T10:20:30Z", "yaml": "- 2001-01-01T00:00:00Z\n- \"2001-01-01T00:00:00Z\"\n", "zoned": "time.Time 2024-03-01 10:20:30.5 +0200 +0200"}}
      - {"name": "nested", "namespace": "", "values": {"day": "2012-10-17 00:00:00 +0000 UTC", "fetched": "beside the nested helmfile", "own": "beside the nested helmfile", "text": "2024-03-01T10:20:30Z"}}
      - {"name": "outside", "namespace": "", "values": {"beside": "beside the template", "expanded": {"a": "bee"}, "fetched": "beside the helmfile", "helper": "app"}}
  - request: {"helmfile": "several.d"}
    releases:
      - {"name": "one", "namespace": "", "values": {"a": "beside the helmfile", "b": "beside the helmfile", "flag": "beside the helmfile"}}
      - {"name": "two", "namespace": "", "values": {"c": "beside the helmfile", "flag": "beside the helmfile"}}
  - request: {"helmfile": "alone.d"}
    releases:
      - {"name": "one", "namespace": "", "values": {"a": "beside the one"}}
  - request: {"helmfile": "nested/folder.yaml"}
    releases:
      - {"name": "one", "namespace": "", "values": {"a": "beside the nested helmfile", "b": "beside the nested helmfile", "flag": "beside the nested helmfile"}}
      - {"name": "two", "namespace": "", "values": {"c": "beside the nested helmfile", "flag": "beside the nested helmfile"}}
  - request: {"helmfile": "built.yaml"}
    releases:
      - {"name": "app", "namespace": "", "values": {"a": "0"}}
  - request: {"helmfile": "passwords.yaml.gotmpl"}
    releases:
      - {"name": "app", "namespace": "", "values": {"again": "kJl23IfV", "first": "TehmQizeQikc1]", "otherMaster": "JotgXetaSahv2*", "second": "3110"}}
