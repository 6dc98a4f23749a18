# `set` entries are text as written, which Helm then types. An empty one is dropped.
files:
  helmfile.yaml: |
    releases:
      - name: app
        chart: repo/app
        values: [{kept: values, list: [a, b], winner: values}]
        setString:
          - {name: text, value: 12}
          - {name: texts, values: [1, true]}
          - {name: winner, value: string}
          - {name: dropped, file: note.txt}
        set:
          - {name: winner, value: set}
          - {name: version, value: 1.10}
          - {name: number, value: "12"}
          - {name: flag, value: True}
          - {name: word, value: yes}
          - {name: date, value: 2001-01-01}
          - {name: kept, value: ""}
          - {name: kept, value: null}
          - {name: 'list[1]', value: x}
          - {name: 'dotted\.key', value: 'a,b {c} d\e'}
          - {name: items, values: [1, ~, 'a,b', false]}
          - {name: note, file: note.txt}
          - {name: untouched, value: '{{ .Release.Name }}'}
          - {name: order, value: set}
        setTemplate:
          - {name: order, value: template}
          - {name: '{{ .Release.Name }}.name', value: '{{ .Release.Name | upper }}'}
          - {name: empty, value: '{{ "" }}', values: ['{{ 1 }}']}
        env:
          - {name: fromVariable, value: REGION}
  note.txt: "two\nlines\n"
  arguments.yaml: |
    helmDefaults:
      args: [--set, winner=args, --set-string code=1 --timeout 5m, --set second=2]
    releases:
      - {name: app, chart: repo/app, set: [{name: winner, value: own}, {name: own, value: 1}]}
runs:
  - request: {"helmfile": "helmfile.yaml", "env": {"REGION": "eu,west"}}
    releases:
      - {"name": "app", "namespace": "", "values": {"app": {"name": "APP"}, "date": "2001-01-01", "dotted.key": "a,b {c} de", "empty": [1], "flag": true, "fromVariable": "eu,west", "items": [1, "a,b", false], "kept": "values", "list": ["a", "x"], "note": "two\nlines\n", "number": 12, "order": "set", "text": "12", "texts": ["1", "true"], "untouched": "{{ .Release.Name }}", "version": "1.10", "winner": "string", "word": "yes"}}
  - request: {"helmfile": "helmfile.yaml"}
    refused: {code: invalid_source, cause: "the variable `REGION` is not set"}
  - request: {"helmfile": "arguments.yaml"}
    releases:
      - {"name": "app", "namespace": "", "values": {"code": "1", "own": 1, "second": 2, "winner": "args"}}
