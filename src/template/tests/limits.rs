//! Tests run on threads with 2 MiB of stack, as requests do.

use std::sync::Arc;

use bytes::Bytes;

use super::{render_in, rendered};
use crate::budget::{Budget, Limits, MemoryPool};
use crate::folder::MemoryFolder;
use crate::report::ErrorCode;

const CYCLE: &str = "{{ $d := dict }}{{ $_ := set $d `d` $d }}{{ $e := dict }}{{ $_ := set $e `d` $e }}";
/// A list of 2^60 items, in 60 lists.
const DOUBLED: &str =
    "{{ $d := list 1 }}{{ $e := list 1 }}{{ range 60 }}{{ $d = list $d $d }}{{ $e = list $e $e }}{{ end }}";
const WALKS: [&str; 7] =
    ["$d", "toJson $d", "toYaml $d", "quote $d", "deepCopy $d", "deepEqual $d $e", "uniq (list $d $e)"];

fn assert_over_limit(text: &str, setting: &str) {
    let limits = Limits {
        max_template_steps: 200_000,
        max_template_memory: 16 << 20,
        max_template_bytes: 1 << 20,
        ..Limits::default()
    };
    let error = render_in(&MemoryFolder::default(), text, &Budget::new(limits, MemoryPool::default())).unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded, "{text}: {error}");
    assert!(
        error.detail().contains(&format!("--max-template-{setting}")) && error.place().line.is_some(),
        "{text}: {error}"
    );
}

#[test]
fn a_huge_result_is_refused_before_it_is_made() {
    for call in [
        "repeat 9000000000000000000 `ab`",
        "indent 9000000000000 `a`",
        "randAlpha 9000000000000",
        "seq 1000000000000 9000000000000",
        "randBytes 9000000000000",
        "printf `%9999999d` 1",
        "printf `%.2000000f` 1.0",
        "replace `a` (repeat 9000 `b`) (repeat 9000 `a`)",
        "join (repeat 9000 `b`) (until 9000)",
        "wrapWith 1 (repeat 9000 `b`) (repeat 9000 `a`)",
        "regexReplaceAll `.+` (repeat 9000 `a`) (repeat 9000 `$0`)",
        "$s := `a` }}{{ range 64 }}{{ $s = print $s $s }}{{ end",
    ] {
        assert_over_limit(&format!("{{{{ {call} }}}}"), "bytes");
    }
    assert_over_limit("{{ until 9000000000000000000 }}", "memory");
    assert_over_limit("{{ untilStep -9000000000000000000 9000000000000000000 1 }}", "memory");
}

#[test]
fn long_work_runs_out_of_steps() {
    for text in [
        "{{ range 9000000000000000000 }}{{ end }}",
        "{{ uniq (until 9000) }}",
        "{{ quote (repeat 900000 `a`) }}",
        "{{ regexMatch `(a|b){500}c` (repeat 90000 `a`) }}",
        "{{ $s := repeat 900000 `a` }}{{ range 100 }}{{ contains `b` $s }}{{ end }}",
        "{{ define `t` }}{{ if . }}{{ template `t` sub . 1 }}{{ template `t` sub . 1 }}{{ end }}{{ end }}{{ template `t` 60 }}",
    ] {
        assert_over_limit(text, "steps");
    }
}

#[test]
fn shared_data_is_charged_as_expanded() {
    WALKS.iter().for_each(|walk| assert_over_limit(&format!("{DOUBLED}{{{{ {walk} }}}}"), ""));
}

#[test]
fn endless_recursion_and_cycles_end_in_an_error() {
    let calls = [
        "{{ define `t` }}{{ template `t` }}{{ end }}{{ template `t` }}",
        "{{ define `t` }}{{ include `t` . }}{{ end }}{{ include `t` . }}",
        "{{ $t := `{{ tpl . . }}` }}{{ tpl $t $t }}",
    ];
    let walks = WALKS.iter().chain(&["merge $d $e"]).map(|walk| format!("{CYCLE}{{{{ {walk} }}}}"));
    for text in walks.chain(calls.map(String::from)) {
        let error = rendered(&text).unwrap_err();
        assert!(["levels deep", "--max-template-bytes"].iter().any(|cause| error.detail().contains(cause)), "{error}");
    }
}

#[test]
fn deep_syntax_is_refused_and_long_syntax_is_not() {
    for (open, close) in [("{{ if 1 }}", "{{ end }}"), ("{{ block `b` 1 }}", "{{ end }}")] {
        assert!(rendered(&(open.repeat(9000) + &close.repeat(9000))).unwrap_err().detail().contains("blocks nest"));
    }
    let brackets = |depth| format!("{{{{ {}1{} }}}}", "(".repeat(depth), ")".repeat(depth));
    assert!(rendered(&brackets(9000)).unwrap_err().detail().contains("brackets nest"));
    assert_eq!(rendered(&("{{ if 1 }}".repeat(100) + &brackets(64) + &"{{ end }}".repeat(100))).unwrap(), "1");
    assert_eq!(
        rendered(&format!("{{{{ if 0 }}}}{}{{{{ else }}}}1{{{{ end }}}}", "{{ else if 0 }}".repeat(20_000))).unwrap(),
        "1"
    );
    assert_eq!(rendered(&format!("{{{{ 1 {}}}}}", "| int ".repeat(20_000))).unwrap(), "1");
}

#[test]
fn parsers_have_room_at_every_depth() {
    let nested = "{{ $deep := print (repeat 512 `[`) (repeat 512 `]`) }}{{ len (fromYaml $deep) }}\
                  {{ $deep = print (repeat 512 `{\"a\": `) 1 (repeat 512 `}`) }}{{ len (fromYaml $deep) }}{{ len (fromJson $deep) }}\
                  {{ tpl (print (repeat 100 `{{ if 1 }}`) `{{` (repeat 64 `(`) 1 (repeat 64 `)`) `}}` (repeat 100 `{{ end }}`)) . }}\
                  {{ regexMatch (print (repeat 45 `(`) . (repeat 45 `)+`)) (print .) | int }}";
    let text = format!(
        "{{{{ define `t` }}}}{{{{ if eq (mod . 20) 0 }}}}{nested}{{{{ end }}}}\
         {{{{ if . }}}}{{{{ include `t` (sub . 1) }}}}{{{{ end }}}}{{{{ end }}}}{{{{ include `t` 1000 }}}}"
    );
    let budget = Budget::new(Limits { max_depth: Limits::DEEPEST, ..Limits::default() }, MemoryPool::default());
    assert_eq!(render_in(&MemoryFolder::default(), &text, &budget).unwrap(), "11111".repeat(51));
}

#[test]
fn deep_and_cyclic_data_is_freed() {
    struct Owner(Arc<str>);
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            self.0.as_bytes()
        }
    }
    let file = Arc::<str>::from("text");
    let mut folder = MemoryFolder::default();
    folder.insert("env/file", Bytes::from_owner(Owner(Arc::clone(&file))));
    let text = format!(
        "{CYCLE}{{{{ $l := list (readFile `file`) }}}}{{{{ range 50000 }}}}{{{{ $l = list $l }}}}{{{{ end }}}}{{{{ $_ := set $d `l` $l }}}}"
    );
    assert_eq!(render_in(&folder, &text, &Budget::default()).unwrap(), "");
    drop(folder);
    assert_eq!(Arc::strong_count(&file), 1);
}

#[test]
fn a_cancelled_request_stops_its_template() {
    let budget = Budget::default();
    budget.cancel();
    let error = render_in(&MemoryFolder::default(), "{{ range 100000 }}{{ end }}", &budget).unwrap_err();
    assert_eq!(error.code(), ErrorCode::Timeout);
}
