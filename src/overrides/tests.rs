use proptest::prelude::*;

use super::*;
use crate::testing::{from_yaml, seeded, to_json};

fn apply(kind: SetKind, text: &str, dialect: Dialect) -> Result<(String, Vec<WarningCode>)> {
    let mut root = from_yaml("m: {a: 1}\nl: [x]\n");
    let input = Override { kind, text, dialect, stamp: &Stamp::default(), budget: &Budget::default() };
    let notes = match dialect {
        Dialect::Helmfile => apply_state_value(input, &mut root)?,
        _ => input.apply(&mut root, &mut |location| Ok(Value::text(location)))?,
    };
    Ok((to_json(&root.value), notes.warnings.iter().map(|warning| warning.code).collect()))
}

#[test]
fn what_the_tools_discard_is_discarded_with_a_warning() {
    let helm = ["=x", "a[0=1", "m.=1", "l[3].k=", "a."].map(|text| (text, Dialect::Helm4));
    for (text, dialect) in helm.into_iter().chain([("l[3].k=v", Dialect::Helmfile)]) {
        let unchanged = (r#"{"l":["x"],"m":{"a":1}}"#.to_owned(), vec![WarningCode::IgnoredOverride]);
        assert_eq!(apply(SetKind::Typed, text, dialect).unwrap(), unchanged, "{text}");
    }
}

#[test]
fn likely_mistakes_are_warned_of() {
    for (text, expected) in [
        ("n=1000000", &[WarningCode::LargeInteger][..]),
        ("n=999999", &[]),
        ("m=1", &[WarningCode::TypeConflict]),
        ("m=null", &[]),
    ] {
        assert_eq!(apply(SetKind::Typed, text, Dialect::Helm4).unwrap().1, expected, "{text}");
    }
}

#[test]
fn an_error_has_a_column_and_does_not_quote_the_text() {
    let error = apply(SetKind::Typed, "password=abc,s3cret", Dialect::Helm4).unwrap_err();
    assert_eq!((error.code(), error.place().column), (ErrorCode::InvalidOverride, Some(14)));
    assert!(!error.to_string().contains("s3cret"));
}

#[test]
fn padding_and_chained_indexes_meet_their_limits() {
    let padding: Vec<String> = (0..100).map(|n| format!("k{n}[65000][65000]=1")).collect();
    for text in [padding.join(","), format!("a{}=1", "[0]".repeat(200_000)), "a[65537]=1".to_owned()] {
        assert_eq!(apply(SetKind::Typed, &text, Dialect::Helm4).unwrap_err().code(), ErrorCode::LimitExceeded);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_string_gives_a_map_or_a_refusal(text in r#"(m|l|a|\[0\]|\[2\]|[=,.\[\]{}\\"1é -]){0,12}"#) {
        let helm = SetKind::IN_ORDER.map(|kind| (kind, Dialect::Helm4));
        for (kind, dialect) in helm.into_iter().chain([SetKind::Typed, SetKind::String].map(|kind| (kind, Dialect::Helmfile))) {
            match apply(kind, &text, dialect) {
                Ok((json, _)) => prop_assert!(json.starts_with('{'), "not a map"),
                Err(error) => prop_assert!(matches!(error.code(), ErrorCode::InvalidOverride | ErrorCode::LimitExceeded)),
            }
        }
    }
}
