//! Each node is traced to the line that wrote it, and a copy to the value that it copies.

use super::{NAME, at, data, place, render_with, stamped, tree};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::folder::MemoryFolder;
use crate::template::{Input, Renderer, Text};
use crate::value::Node;

fn values() -> Node {
    stamped(
        "prod.yaml",
        "tag: '1.4'\nport: 8080\nlimits:\n  cpu: 2\n  zones:\n    - a\n    - b\n  none: {}\npem: |\n  one\n  two\noff_: false\n",
    )
}

#[test]
fn a_key_has_the_line_of_the_text_or_the_action_that_wrote_it() {
    let helper = "{{/* labels */}}\n{{- define `labels` -}}\nteam: shop\ntag: {{ .Values.tag | quote }}\n{{- end }}";
    let text = "{{- range until 3 }}\nkey{{ . }}: 1\n{{- end }}\nlabels:\n  {{- include `labels` . | trim | nindent 2 }}\n\
                limits: {{- toYaml .Values.limits | nindent 2 }}\n{{ tpl (readFile `part.yaml`) . }}\n\
                é: [{{ `a` }},\n  b]\n{{ template `labels` . }}";
    let files = [("_h.tpl", helper), ("part.yaml", "# a part\n\nport: {{ .Values.port }}")];
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let root = tree(&values(), &files, &text).unwrap();
        for (path, file, line) in [
            ("key2", NAME, 2),
            ("labels", NAME, 4),
            ("labels.team", "env/_h.tpl", 3),
            ("labels.tag", "env/_h.tpl", 4),
            ("limits.zones[1]", NAME, 6),
            ("port", "env/part.yaml", 3),
            ("é[0]", NAME, 8),
            ("é[1]", NAME, 9),
            ("team", "env/_h.tpl", 3),
        ] {
            assert_eq!(place(at(&root, path)), format!("{file}:{line}"), "{path}");
        }
        assert_eq!(at(&root, "key2").rendered_line(), Some(4));
        assert_eq!(at(&root, "labels.tag").vias().first().map(|via| place(via)).as_deref(), Some("prod.yaml:1"));
    }
}

#[test]
fn a_plain_copy_leads_to_its_value() {
    for (text, path, line) in [
        ("v: {{ .Values.port }}", "v", 2),
        ("v: '{{ .StateValues.port }}'", "v", 2),
        ("v: {{ .Environment.Values.off_ }}", "v", 12),
        ("{{ $p := .Values.port }}v: {{ $p | int | quote }} # note", "v", 2),
        ("{{ with .Values.limits }}v: {{ .cpu }}{{ end }}", "v", 4),
        ("v:{{ range .Values.limits.zones }}\n- {{ . | squote }}{{ end }}", "v[1]", 7),
        ("{{ range $key, $value := .Values.limits }}{{ $key }}: {{ toJson $value }}\n{{ end }}", "zones[0]", 6),
        ("v: {{ .Values.port | default .Values.tag | required `port` }}", "v", 2),
        ("v: {{ .Values | get `absent` .Values.port }}", "v", 2),
        ("v: {{ .Values | getOrNil `limits.cpu` }}", "v", 4),
        ("v: {{ dig `limits` `cpu` 1 .Values }}", "v", 4),
        ("v: {{ index .Values.limits.zones 1 }}", "v", 7),
        ("v: {{ or .Values.off_ (coalesce nil (ternary .Values.port 1 true)) }}", "v", 2),
        ("v: {{ printf `%s` (first .Values.limits.zones) }}", "v", 6),
        ("v:\n{{ toYaml .Values.limits | indent 2 }}", "v.zones[1]", 7),
        ("v:\n{{ toYaml .Values.limits | indent 2 }}", "v.none", 8),
        ("{{ mergeOverwrite (deepCopy .Values.limits) (dict `p` .Values.port) | toYaml }}", "p", 2),
        ("{{ omit .Values `tag` | toYaml | fromYaml | toYaml }}", "limits.cpu", 4),
        ("v: |\n{{ .Values.pem | indent 2 }}", "v", 9),
        ("v: {{ tpl .Values.tag . | quote }}", "v", 1),
    ] {
        let root = tree(&values(), &[], text).unwrap();
        assert_eq!(at(&root, path).vias().first().map(|via| place(via)), Some(format!("prod.yaml:{line}")), "{text}");
    }
}

/// The lines of `v`'s vias, and those of its conditions.
fn inputs(text: &str) -> [Vec<u32>; 2] {
    let helper =
        "{{ define `image` }}{{ if .Values.port }}{{ .Values.tag }}-{{ .Values.limits.cpu }}{{ end }}{{ end }}";
    let root = tree(&values(), &[("_h.tpl", helper)], text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let leaf = at(&root, "v");
    [leaf.vias(), leaf.conditions()].map(|nodes| nodes.iter().map(|node| node.mark.line).collect())
}

#[test]
fn a_computed_value_leads_to_all_that_went_into_it() {
    for (text, vias) in [
        ("v: shop:{{ .Values.tag }}", &[1][..]),
        ("v: {{ add .Values.port .Values.limits.cpu }}", &[2, 4]),
        ("v: {{ printf `%v:%s` .Values.port .Values.tag | b64enc }}", &[2, 1]),
        ("v: {{ .Values.port }}-{{ .Values.tag }}-{{ .Environment.Values.port }}", &[2, 1]),
        ("v: {{ join `,` .Values.limits.zones }}", &[6, 7]),
        ("v: {{ toYaml .Values.limits | sha256sum | quote }}", &[4, 8, 6, 7]),
        ("v: {{ len .Values.limits }}", &[3]),
        ("{{ dict `v` (print .Values.tag `-` .Values.port) | toYaml | fromYaml | toYaml }}", &[1, 2]),
        ("v: {{ tpl (print .Values.tag `-{{ .Values.port }}`) . }}", &[1, 2]),
        ("v: {{ trunc 0 .Values.tag }}\nw: 1", &[1]),
        ("v: 8080\nw: {{ .Values.port }}", &[]),
        ("v: 1 # {{ .Values.tag }}\n# {{ .Values.port }}\nw: 1", &[]),
    ] {
        assert_eq!(inputs(text), [vias, &[]], "{text}");
    }
}

#[test]
fn what_only_decides_a_value_is_a_condition_of_it() {
    for (text, vias, conditions) in [
        ("{{ if .Values.port }}v: {{ .Values.tag }}{{ end }}", &[1][..], &[2][..]),
        ("{{ if .Values.off_ }}{{ else if eq .Values.port 1 }}{{ else }}v: 1{{ end }}", &[], &[12, 2]),
        ("{{ if and .Values.tag .Values.port }}v: 1{{ end }}", &[], &[1, 2]),
        ("{{ with .Values.limits }}v: {{ .cpu }}{{ end }}", &[4], &[3]),
        ("v: x{{ range .Values.limits.zones }}{{ . }}{{ end }}", &[6, 7], &[5]),
        ("v: {{ ternary .Values.tag .Values.port .Values.off_ }}", &[2], &[12]),
        ("v: {{ .Values.off_ | default .Values.port }}", &[2], &[12]),
        ("v: {{ .Values.port | default 1 }}", &[2], &[]),
        ("v: {{ or .Values.off_ .Values.port }}", &[2], &[12]),
        ("v: {{ index (dict `1.4` .Values.port) .Values.tag }}", &[2], &[1]),
        ("{{ if hasKey .Values `limits` }}v: 1{{ end }}", &[], &[3]),
        ("{{ if kindIs `string` .Values.tag }}v: 1{{ end }}", &[], &[1]),
        ("{{ merge (dict `v` .Values.off_) (dict `v` .Values.port) | toYaml }}", &[2], &[12]),
        ("{{ $v := 0 }}{{ if .Values.port }}{{ $v = 1 }}{{ end }}v: {{ $v }}", &[], &[2]),
        ("v: {{ include `image` . | upper }}", &[1, 4], &[2]),
        ("v: a{{ if .Values.off_ }}-b{{ end }}\nw: 1", &[], &[12]),
        ("v: 1{{ if .Values.off_ }}\nu: 1{{ end }}{{ if .Values.port }}\nw: 1{{ end }}", &[], &[]),
        ("{{ if .Values.port }}w: 1{{ end }}\nv: 1", &[], &[]),
    ] {
        assert_eq!(inputs(text), [vias, conditions], "{text}");
    }
}

#[test]
fn a_value_of_very_many_inputs_keeps_the_first() {
    let numbers: Vec<String> = (0..20_000).map(|number| format!("- {number}\n")).collect();
    let values = stamped("long.yaml", &format!("numbers:\n{}", numbers.concat()));
    let text = "{{ $sum := 0 }}{{ range .Values.numbers }}{{ $sum = add $sum . }}\nk{{ . }}: {{ $sum }}{{ end }}";
    let root = tree(&values, &[], text).unwrap();
    let lines: Vec<u32> = at(&root, "k19999").vias().iter().map(|via| via.mark.line).collect();
    assert_eq!(lines, [20_001].into_iter().chain(2..17).collect::<Vec<_>>());
}

#[test]
fn a_loop_over_the_same_values_takes_no_memory_for_their_origins() {
    let text = "{{ $n := 0 }}{{ range 100000 }}{{ $n = add $n $.Values.port $.Values.limits.cpu }}{{ end }}v: {{ $n }}";
    let mut budget = Budget::default();
    budget.limits.max_template_memory = 256 << 10;
    let rendered = render_with(&values(), &MemoryFolder::default(), text, &budget).unwrap();
    assert_eq!(at(&rendered.values(Dialect::Helm4, &budget).unwrap().root, "v").vias().len(), 2);
}

#[test]
fn an_error_in_the_output_has_the_templates_line() {
    let error = tree(&values(), &[], "{{ range until 9 }}k{{ . }}: 1\n{{ end }}\nbad: {{ `a: b` }}\n").unwrap_err();
    assert_eq!((error.place().source.as_deref(), error.place().line), (Some(NAME), Some(3)));
    assert!(error.detail().ends_with("(line 11 of the rendered text)"), "{error}");
}

#[test]
fn a_part_a_field_and_a_tree_keep_their_own_lines() {
    let values = values();
    let budget = Budget::default();
    let render = |text| Renderer::default().render(text, &Input::new(data(&values)), &budget);
    let part = render(Text::File { label: "h.yaml", text: "\nv: 1", first_line: 20, is_secret: false }).unwrap();
    assert_eq!(place(at(&part.values(Dialect::Helmfile, &budget).unwrap().root, "v")), "h.yaml:21");

    let release = stamped(
        "h.yaml",
        "name: '{{ .Values.tag }}'\nbad: '{{ .no }}'\ninline:\n  z: 1\n  a:\n  - '{{ .Values.port }}'",
    );
    let name = render(Text::Field(at(&release, "name"))).unwrap().field(at(&release, "name"));
    assert_eq!([place(&name), place(&name.vias()[0])], ["h.yaml:1", "prod.yaml:1"]);
    let error = render(Text::Field(at(&release, "bad"))).err().unwrap();
    assert!(error.to_string().starts_with("h.yaml:2:1: there is no .no here"), "{error}");

    let inline = render(Text::Yaml(at(&release, "inline"))).unwrap().values(Dialect::Helmfile, &budget).unwrap().root;
    assert_eq!(["z", "a", "a[0]"].map(|path| place(at(&inline, path))), ["h.yaml:4", "h.yaml:5", "h.yaml:6"]);
    assert_eq!(place(&at(&inline, "a[0]").vias()[0]), "prod.yaml:2");
}
