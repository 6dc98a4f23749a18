//! Whatever value is changed, each field that changes with it had that value among its origins.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use valuesd::{Limits, RenderRequest, Resolver};

/// Ways for a value to reach a field. `A`, `B` and `C` stand for texts, and `M` and `N` for maps of them.
const FIELDS: [&str; 28] = [
    r#"{{ A | quote }}"#,
    r#"{{ printf "%s:%s" A B | quote }}"#,
    r#"{{ A | default B | quote }}"#,
    r#"{{ coalesce A B C | quote }}"#,
    r#"{{ ternary A B (empty C) | quote }}"#,
    r#"{{ if A }}{{ B | quote }}{{ else }}none{{ end }}"#,
    r#"{{ if and A (ne B C) }}yes{{ else if or B C }}some{{ end }}"#,
    r#"{{ with A }}{{ upper . }}{{ else }}{{ quote B }}{{ end }}"#,
    r#"{{ $x := A }}{{ if B }}{{ $x = C }}{{ end }}{{ quote $x }}"#,
    r#"{{ include "pair" (list A B) | quote }}"#,
    r#"{{ tpl "{{ .one }}-{{ .two }}" (dict "one" A "two" B) | quote }}"#,
    r#"{{ toYaml M | nindent 4 }}"#,
    r#"{{ merge (deepCopy M) N | toYaml | nindent 4 }}"#,
    r#"{{ mergeOverwrite (deepCopy M) N | toJson }}"#,
    r#"{{ (toYaml M | fromYaml).p | quote }}"#,
    r#"{{ toJson M | fromJson | toYaml | nindent 4 }}"#,
    "{{ range $key, $text := M }}\n    {{ $key }}: {{ quote $text }}{{ end }}",
    "{{ range $at, $text := list A B C }}{{ if . }}\n    k{{ $at }}: [{{ $text }}]{{ end }}{{ end }}",
    r#"{{ list A B C | compact | uniq | sortAlpha | join "," | quote }}"#,
    r#"{{ toYaml M | sha256sum | quote }}"#,
    r#"{{ $d := dict "k" "old" }}{{ if A }}{{ $_ := set $d "k" B }}{{ end }}{{ quote $d.k }}"#,
    r#"{{ get (dict "x" A "y" B) C | quote }}"#,
    r#"{{ print A "-" B | trunc 2 | b64enc | quote }}"#,
    "\n    one: &text {{ A | quote }}\n    two: *text",
    r#"{{ $d := dict "k" "old" }}{{ if A }}{{ if set $d "k" B }}{{ end }}{{ end }}{{ quote $d.k }}"#,
    r#"{{ $x := "old" }}{{ if A }}{{ with B }}{{ $x = . }}{{ end }}{{ end }}{{ quote $x }}"#,
    r#"{{ printf "k%s: 1" A | fromYaml | keys | first }}"#,
    r#"{{ pick M "p" | toYaml | nindent 4 }}"#,
];
const TEXTS: [&str; 6] = ["a", "b", "c", "m.p", "m.q", "n.p"];
const WORDS: [&str; 4] = ["", "x", "y", "long"];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

fn field() -> impl Strategy<Value = String> {
    let text = || prop::sample::select(&TEXTS[..]);
    (prop::sample::select(&FIELDS[..]), [text(), text(), text()], any::<bool>()).prop_map(|(form, [a, b, c], swaps)| {
        let (m, n) = if swaps { ("n", "m") } else { ("m", "n") };
        let names = [("A", a), ("B", b), ("C", c), ("M", m), ("N", n)];
        let word = |word: &str| {
            let bare = word.trim_end_matches(')');
            let found = names.iter().find(|(name, _)| *name == bare);
            found.map_or(word.to_owned(), |(_, path)| format!("$.Values.{path}{}", &word[bare.len()..]))
        };
        form.split(' ').map(word).collect::<Vec<_>>().join(" ")
    })
}

/// Each field that holds no others, with its value and the pointers of its origins.
fn render(template: &str, words: &[&str]) -> BTreeMap<String, (Value, Vec<String>)> {
    let set: Vec<String> = TEXTS.iter().zip(words).map(|(path, word)| format!("{path}={word}")).collect();
    let files = json!({
        "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0",
        "app/templates/_helpers.tpl": r#"{{ define "pair" }}{{ first . }}/{{ last . }}{{ end }}"#,
        "app/templates/a.yaml": template,
    });
    let request = json!({"chart": "app", "files": files, "setString": set, "origins": true});
    let request = RenderRequest::parse(request.to_string()).unwrap();
    let manifests =
        RUNTIME.block_on(async { Resolver::confined(None, Limits::default()).render(request).await }).unwrap();
    let object = serde_json::to_value(&manifests.objects()[0]).unwrap();
    let with_value = |(field, origins): (&String, &Value)| {
        let pointers = origins.as_array().unwrap().iter().filter_map(|origin| origin["pointer"].as_str());
        (field.clone(), (object["manifest"].pointer(field).unwrap().clone(), pointers.map(String::from).collect()))
    };
    object["origins"].as_object().unwrap().iter().map(with_value).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_field_that_changes_had_the_value_among_its_origins(
        fields in prop::collection::vec(field(), 1..6),
        words in prop::collection::vec(prop::sample::select(&WORDS[..]), TEXTS.len()),
        changed in 0..TEXTS.len(),
        new_word in prop::sample::select(&WORDS[..]),
    ) {
        let lines = fields.iter().enumerate().map(|(number, field)| format!("  f{number}: {field}\n"));
        let template = format!("data:\n{}", lines.collect::<String>());
        let mut new_words = words.clone();
        new_words[changed] = new_word;
        let (before, after) = (render(&template, &words), render(&template, &new_words));

        let pointer = format!("/{}", TEXTS[changed].replace('.', "/"));
        for (field, (value, origins)) in &before {
            if after.get(field).is_none_or(|(new_value, _)| new_value != value) {
                prop_assert!(origins.contains(&pointer), "{field} had {origins:?}, and changes with {pointer} in\n{template}");
            }
        }
    }
}
