//! No template panics, and every failure has a place.

use proptest::prelude::*;
use proptest::sample::select;

use super::{NAME, render_in};
use crate::budget::{Budget, Limits, MemoryPool};
use crate::folder::MemoryFolder;
use crate::report::ErrorCode;
use crate::template::functions;
use crate::testing::seeded;

const TIME: &str = "(toDate `2006-01-02` `2020-01-31`)";

fn check(text: &str) {
    let limits = Limits { max_template_steps: 20_000, max_template_bytes: 1 << 16, ..Limits::default() };
    if let Err(error) = render_in(&MemoryFolder::default(), text, &Budget::new(limits, MemoryPool::default())) {
        assert!(matches!(error.code(), ErrorCode::TemplateFailed | ErrorCode::LimitExceeded), "{error}");
        assert_eq!(error.place().source.as_deref(), Some(NAME));
    }
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        r"[-+ a-cAZ0-9_.,:/%$*=|#@?^~<>(){}\[\]\\\né😀]",
        r"(%[-+# 0]?[0-9*]?(\.[0-9*])?(\[1\])?[vdsqxXcUeEfgbT]|2006|Jan|_2|002|MST|Z07:00|\.000|1\.2\.3|1h|//|\\[pQx])",
    ];
    let bytes = |text: String| format!("\"{}\"", text.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>());
    let whole = prop::collection::vec(piece, 0..6).prop_map(move |pieces| bytes(pieces.concat()));
    (whole, 0..40).prop_map(|(text, cut)| if cut < 5 { format!("(trunc {cut} {text})") } else { text })
}

fn argument() -> impl Strategy<Value = String> {
    let others = [
        "nil",
        "true",
        ".",
        ".Environment",
        ".Values",
        "$d",
        "(list)",
        "(rest (list))",
        "(list 1 nil $d)",
        "1e308",
        "5e-324",
        "-0.5",
        "(float64 `nan`)",
        "(split `,` `a,b`)",
        "(semver `18446744073709551615`)",
        TIME,
    ];
    prop_oneof![
        4 => text(),
        3 => select(&[0, 1, 2, 7, -1, -5, i64::MAX, i64::MIN][..]).prop_map(|number| number.to_string()),
        3 => select(others.to_vec()).prop_map(String::from),
    ]
}

fn callable() -> impl Strategy<Value = String> {
    let spell = |name: &str| match name.split_once('.') {
        None => name.to_owned(),
        Some(("Version", method)) => format!("(semver `1.2.18446744073709551615`).{method}"),
        Some(("Duration", method)) => format!("((toDate `2006` `0001`).Sub {TIME}).{method}"),
        Some((_, method)) => format!("{TIME}.{method}"),
    };
    select(functions::names().map(|(name, _)| spell(name)).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_call_panics(function in callable(), arguments in prop::collection::vec(argument(), 4), strings in [text(), text(), text()]) {
        for count in 0..=4 {
            for given in [&arguments[..count], &strings[..count.min(3)]] {
                let call = format!("{function} {}", given.join(" "));
                check(&format!("{{{{ $d := dict `a` (dict) }}}}{{{{ $r := {call} }}}}{{{{ toYaml $r }}}}{{{{ toJson $r }}}}{{{{ $r }}}}"));
            }
        }
    }

    #[test]
    fn no_format_panics(format in text(), first in argument(), second in argument()) {
        check(&format!("{{{{ $d := dict }}}}{{{{ printf {format} {first} {second} }}}}"));
    }

    #[test]
    fn no_syntax_panics(
        text in r#"(\{\{-? ?(if|else|end|range|with|define|block|template|break|/\*|\*/|print|nil|\$x|:=|0x|1e|"a"|[-+ .,|()"'`\\$=_0a\né]){0,6} ?-?\}?\}|[{é \n]){0,5}"#,
    ) {
        check(&text);
    }
}
