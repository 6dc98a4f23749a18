//! The data of a release and of an ApplicationSet, and what a request's renderings share.

use std::collections::BTreeMap;

use super::{NAME, at, data, environment, file, place, stamped};
use crate::budget::{Budget, Limits, MemoryPool};
use crate::report::Result;
use crate::template::{Data, Input, MissingKey, Release, Rendered, Renderer};
use crate::testing::to_json;
use crate::value::{Node, Value};

fn for_release(values: &Node, text: &str) -> Rendered {
    let labels = &BTreeMap::from([("tier".to_owned(), "web".to_owned())]);
    let secret_fields = &Default::default();
    let release = Release {
        name: "one",
        namespace: "ns",
        labels,
        chart: "r/c",
        chart_version: "1.2.3",
        kube_context: "",
        secret_fields,
    };
    let data =
        Data::Release { environment: environment(values), release, values, kube_context: "", namespace: "", chart: "" };
    Renderer::default().render(file(text), &Input::new(data), &Budget::default()).unwrap()
}

fn for_argo(missing_key: MissingKey, text: &str) -> Result<String> {
    let parameters = &stamped("set.yaml", "{a: {list: [1, {b: [x]}]}, none: null}");
    Ok(Renderer::default()
        .render(file(text), &Input::new(Data::Argo { parameters, missing_key }), &Budget::default())?
        .text)
}

/// The forms are those that helmfile prints.
#[test]
fn a_release_has_helmfiles_fields_and_types() {
    for (text, expected) in [
        (
            r#"{{ printf "%T %T %T %s" . .Release .Release.Labels (kindOf .) }}"#,
            "state.releaseTemplateData state.releaseTemplateDataRelease map[string]string struct",
        ),
        ("{{ .Release }}", "{one ns map[tier:web] r/c 1.2.3 }"),
        (
            "{{ toYaml .Release }}",
            "name: one\nnamespace: ns\nlabels:\n  tier: web\nchart: r/c\nchartversion: 1.2.3\nkubecontext: \"\"\n",
        ),
        ("{{ get `Release.Labels.tier` . }}[{{ .Namespace }}{{ .Chart }}{{ .KubeContext }}]", "web[]"),
    ] {
        assert_eq!(for_release(&stamped("prod.yaml", ""), text).text(), expected);
    }
}

#[test]
fn a_change_to_the_values_is_handed_back_with_its_origin() {
    let values = stamped("prod.yaml", "kept: 1\nm: {x: 1, gone: 2}\nunread: {z: 1}");
    assert!(for_release(&values, "{{ set (deepCopy .Values) `a` 1 }}").changes.values.is_none());
    let text = "\n{{ $_ := set (unset .Values.m `gone`) `new` (list 2) }}{{ $_ := set .Values `self` .Values }}";
    let changes = for_release(&values, text).changes;
    let changed = changes.values.unwrap();
    assert_eq!(to_json(&changed.value), r#"{"kept":1,"m":{"new":[2],"x":1},"self":null,"unread":{"z":1}}"#);
    assert_eq!(
        ["m.x", "m.new[0]"].map(|path| place(at(&changed, path))),
        ["prod.yaml:2".to_owned(), format!("{NAME}:2")]
    );
    assert_eq!(changes.environment_values.unwrap(), values);
}

#[test]
fn a_template_pays_only_for_the_values_that_it_reads() {
    let entries = (0..20_000).map(|number| (format!("key{number}").into(), Node::from(Value::Int(number))));
    let values = Node::from(Value::Map(entries.collect()));
    let budget = Budget::new(Limits { max_template_memory: 4 << 20, ..Limits::default() }, MemoryPool::default());
    let renderer = Renderer::default();
    let text = "{{ $_ := set .Values `key1` 5 }}{{ .Values.key7 }} {{ len .Values }} {{ hasKey .Values `a` }}";
    for _ in 0..75 {
        assert_eq!(renderer.render(file(text), &Input::new(data(&values)), &budget).unwrap().text(), "7 20000 false");
    }
}

#[test]
fn threads_share_one_derivation_of_a_key() {
    // The limit pays for one key, and not for two.
    let budget = Budget::new(Limits { max_template_steps: 150_000, ..Limits::default() }, MemoryPool::default());
    let renderer = Renderer::default();
    let derive = |user: &str, site: usize| {
        let text = format!("{{{{ derivePassword 1 `long` `password` `{user}` `{site}` }}}}");
        renderer
            .render(file(&text), &Input::new(data(&stamped("prod.yaml", ""))), &budget)
            .map(|rendered| rendered.text)
    };
    std::thread::scope(|threads| {
        for site in 0..4 {
            threads.spawn(move || assert_eq!(derive("ann", site).unwrap().len(), 14));
        }
    });
    assert!(derive("bob", 0).unwrap_err().detail().contains("--max-template-steps"));
}

#[test]
fn a_missing_key_is_what_the_option_says() {
    for (text, expected) in [
        ("{{ .absent }}", [Some("<no value>"), Some("<no value>"), None]),
        ("{{ .absent | default 1 }}", [Some("1"), Some("1"), None]),
        ("{{ .absent.deeper }}", [Some("<no value>"), None, None]),
        ("{{ (.none).deeper }}", [Some("<no value>"), Some("<no value>"), None]),
        ("{{ .none.deeper }}", [None, None, None]),
    ] {
        let results =
            [MissingKey::Invalid, MissingKey::Zero, MissingKey::Error].map(|option| for_argo(option, text).ok());
        assert_eq!(results.each_ref().map(Option::as_deref), expected, "{text}");
    }
}

#[test]
fn an_application_set_has_argos_functions_and_not_helmfiles() {
    for (text, expected) in [
        ("{{ normalize `-Feature/ÄB_1.` }}", "feature--b-1"),
        ("{{ slugify `feat/My.Branch--x` }} {{ slugify 9 `feat/my-branch` }}", "feat-my-branch-x feat-my"),
        ("{{ slugify 9 false `feat/my-branch` }}", "feat-my-b"),
        ("{{ toYaml .a }}", "list:\n- 1\n- b:\n  - x"),
        ("[{{ get .a `absent` }}] {{ (fromYaml `a: 1`).a | typeOf }} {{ fromYamlArray `[yes]` }}", "[] float64 [true]"),
    ] {
        assert_eq!(for_argo(MissingKey::Error, text).unwrap(), expected);
    }
    for name in ["env", "expandenv", "readFile", "exec", "requiredEnv"] {
        let error = for_argo(MissingKey::Error, &format!("{{{{ {name} `a` }}}}")).unwrap_err();
        assert!(error.detail().starts_with("there is no function"), "{error}");
    }
}
