//! What is computed from a secret is secret, and its neighbours are not.

use super::{at, render_with, stamped, tree};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::folder::MemoryFolder;
use crate::template::functions;
use crate::value::{MergeStyle, Merger, Node};

const HELPERS: [(&str, &str); 1] =
    [("_h.tpl", "{{ define `db` }}user: {{ .Values.db.user }}\npassword: {{ .Values.db.password }}{{ end }}")];

fn values_with(password: &str) -> Node {
    let mut root = stamped("plain.yaml", "db: {user: ann}");
    let secrets = format!("db: {{password: {password}, pin: 1234, tls: true, keys: [hunter3]}}");
    Merger::new(MergeStyle::LAYER).merge(&mut root, &stamped("secrets.yaml", &secrets).into_secret()).unwrap();
    root
}

fn values() -> Node {
    values_with("hunter2")
}

#[test]
fn a_secret_masks_the_node_that_it_is_written_into_and_no_other() {
    for written in [
        "{{ $p }}",
        "postgres://ann:{{ $p | urlquery }}@db",
        "{{ $p | b64enc | sha256sum | quote }}",
        "{{ printf `%v` .Values.db | quote }}",
        "'{{ .Values.db }}'",
        "'{{ . }}'",
        "{{ toYaml .Values | b64enc }}",
        "{{ toJson .Values.db | quote }}",
        "{{ include `db` . | sha1sum | quote }}",
        "{{ include `db` . | trimSuffix `2` | replace `\n` `` | quote }}",
        "{{ (include `db` . | fromYaml).password }}",
        "{{ (toJson .Values.db | fromJson).pin }}",
        "{{ tpl `{{ .Values.db.password }}` . }}",
        "{{ tpl $p . }}",
        "{{ tpl (print `{{ ` (quote $p) ` }}`) . }}",
        "{{ add .Values.db.pin 1 }}",
        "{{ join `,` .Values.db.keys }}",
        "{{ len $p }}",
        "{{ index $p 0 }}",
        "{{ splitList `` $p | first }}",
        "{{ range splitList `` $p }}{{ . }}{{ end }}",
        "{{ range $key, $_ := dict $p 1 }}{{ $key }}{{ end }}",
        "{{ dict $p 1 | keys | first }}",
        "{{ dict $p 1 | toJson | quote }}",
        "{{ $d := dict }}{{ $_ := set $d $p 1 }}{{ keys $d | first }}",
        "{{ $d := dict `a` (dict) }}{{ $_ := merge $d (dict `a` (split `n` $p | toJson | fromJson)) }}{{ $d.a._0 }}",
        "{{ urlJoin (dict `host` $p) }}",
        "{{ if eq $p `hunter2` }}right{{ else }}wrong{{ end }}",
        "{{ if hasPrefix `x` $p }}right{{ else }}wrong{{ end }}",
        "{{ $v := 0 }}{{ if .Values.db.tls }}{{ $v = 1 }}{{ end }}{{ $v }}",
        "{{ ternary 1 2 .Values.db.tls }}",
        "{{ and .Values.db.tls 1 }}",
        "|\n  first\n  {{ $p }}\n  last",
        "\n  {{ $p }}",
        "*anchor",
    ] {
        let text = format!(
            "{{{{ $p := .Values.db.password }}}}a: &anchor {{{{ $p }}}}\nbefore: 1\nv: {written}\nafter: {{{{ .Values.db.user }}}}"
        );
        let root = tree(&values(), &HELPERS, &text).unwrap_or_else(|error| panic!("{written}: {error}"));
        assert_eq!(["before", "v", "after"].map(|key| at(&root, key).is_secret()), [false, true, false], "{written}");
    }
}

#[test]
fn a_map_that_holds_a_secret_stays_readable_beside_it() {
    for text in [
        "{{ toYaml .Values.db }}",
        "{{ toJson .Values.db }}",
        "{{ include `db` . | indent 2 }}",
        "{{ include `db` . | fromYaml | toYaml }}",
        "{{ tpl (toYaml .Values.db) . }}",
        "{{ merge (dict) .Values.db | deepCopy | toYaml }}",
        "{{ range $key, $value := .Values.db }}{{ $key }}: {{ $value }}\n{{ end }}",
        "{{ if .Values.db.password }}user: ann\npassword: {{ .Values.db.password }}{{ end }}",
        "{{ with .Values | get `db.password` `` }}{user: ann, password: {{ . }}}{{ end }}",
        "user: ann\n{{ if eq .Values.db.pin 1234 }}\npassword: known{{ end }}",
    ] {
        let root = tree(&values(), &HELPERS, text).unwrap();
        assert_eq!(
            [&root, at(&root, "user"), at(&root, "password")].map(Node::is_secret),
            [false, false, true],
            "{text}"
        );
    }
}

/// A function that forgot a taint would give a plain result that differs between two secrets.
#[test]
fn no_function_gives_a_secret_away() {
    let shapes = ["$p", "$p $p", "1 $p", "`n` $p", "$p `a`", "`n` `b` $p", "`n` $p `b`", "0 3 $p", "`.` $p -1"];
    let holders = ["$l", "$d", "`,` $l", "1 $l", "$l 0", "$l $l", "$d $d", "$d `k`", "`k` $d", "`k` 0 $d", "$d `a` 1"];
    let is_slow = |name: &str| name.starts_with("gen") || matches!(name, "bcrypt" | "htpasswd");
    let secrets = [values_with("hunter2"), values_with("Other-one.3/x")];
    let mut compared = 0;
    for (name, _) in functions::names().filter(|(name, _)| !name.contains('.') && !is_slow(name)) {
        for arguments in shapes.iter().chain(&holders) {
            let text = format!(
                "{{{{ $p := .Values.db.password }}}}{{{{ $l := list $p }}}}{{{{ $d := dict `k` $p }}}}\
                 v: {{{{ {name} {arguments} | toJson }}}}"
            );
            let [Ok(first), Ok(second)] = secrets.each_ref().map(|values| tree(values, &[], &text)) else { continue };
            let differs = first != second && !at(&first, "v").varies();
            assert!(!differs || first.holds_secret(), "{name} {arguments}");
            compared += usize::from(differs);
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn no_error_or_warning_quotes_a_secret() {
    for text in [
        "{{ fail .Values.db.password }}",
        "{{ required (print `bad: ` .Values.db) nil }}",
        "{{ tpl (print `{{ fail ` (quote .Values.db.password) ` }}`) . }}",
        "v: { {{ .Values.db.password }}: [.inf] }",
    ] {
        let error = tree(&values(), &[], text).unwrap_err();
        assert!(!error.to_string().contains("hunter2") && error.place().line == Some(1), "{error}");
    }
    assert!(tree(&values(), &[], "{{ fail .Values.db.user }}").unwrap_err().detail().contains("ann"));

    let budget = Budget::default();
    let rendered =
        render_with(&values(), &MemoryFolder::default(), "a: 0755\nb: 0{{ .Values.db.pin }}", &budget).unwrap();
    let warnings = rendered.values(Dialect::Helm4, &budget).unwrap().warnings;
    assert!(warnings[0].detail.contains("493"), "{}", warnings[0]);
    assert_eq!(warnings[1].detail, warnings[1].code.summary());
}
