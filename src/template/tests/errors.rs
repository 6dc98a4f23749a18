use bytes::Bytes;

use super::{NAME, render_in, rendered};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder, MemoryFolder};
use crate::report::{Error, ErrorCode, Result};

#[test]
fn an_error_names_its_place_and_its_cause() {
    for (text, expected) in [
        ("a: 1\r\né: {{ .Values.absent }}", "2:7: the map has no key \"absent\""),
        ("\n\n{{ if true }}", "3:1: this block has no {{ end }}"),
        ("a\n {{ end }}", "2:2: no block is open here"),
        ("{{ 1 |\n  uper }}", "2:3: there is no function uper; the nearest is upper"),
        ("{{ repeat (add 1 1) `a` }}", "1:4: repeat: argument 1 must be an int (see int), and it is int64"),
        ("{{ .Values.my-key }}", "1:14: a name cannot hold a dash"),
        ("{{ .Release.Name }}", "1:4: there is no .Release here, only .Environment, .Namespace"),
        ("{{ required `set the zone` nil }}", "1:4: required: set the zone"),
        ("{{ define `t` }}\n{{ fail `no` }}{{ end }}\n{{ include `t` . }}", "2:4: fail: no"),
        ("\n{{ tpl \"\\n\\n{{ div 1 0 }}\" . }}", "2:4: in the text given to tpl, line 3: div: division by zero"),
        ("{{ readFile `absent.txt` }}", "1:4: readFile: \"absent.txt\": there is no such file"),
        ("{{ fromYaml \"a: 1\\na: 2\" }}", "1:4: fromYaml: line 2 of its text:"),
        ("{{ trunc 1 `é` }}", " the rendered text is not UTF-8"),
    ] {
        let error = rendered(text).unwrap_err();
        assert_eq!(error.code(), ErrorCode::TemplateFailed);
        assert!(error.to_string().starts_with(&format!("{NAME}:{expected}")), "{error}");
    }
}

#[test]
fn an_error_in_a_helper_names_the_helper() {
    for helper in ["{{ define `t` }}\n{{ .absent }}{{ end }}", "\u{feff}\r\n{{ define `t` }}"] {
        let mut folder = MemoryFolder::default();
        folder.insert("env/_names.tpl", helper.into());
        let error = render_in(&folder, "{{ include `t` dict }}", &Budget::default()).unwrap_err();
        assert_eq!((error.place().source.as_deref(), error.place().line), (Some("env/_names.tpl"), Some(2)));
    }
}

#[test]
fn no_error_quotes_a_value() {
    for call in [
        "mustFromJson $p",
        "fromYaml (print `[` $p)",
        "mustToDate `2006` $p",
        "mustDateModify $p now",
        "semver $p",
        "semverCompare $p `1.0.0`",
        "mustRegexMatch (print `(` $p) `a`",
        "urlParse (print `http://a:` $p)",
        "get `absent` .Values",
        "dig `password` `a` 1 .Values",
        "until $p",
        "lt $p 1",
        "range $p }}{{ end",
        "$p.field",
        "get $p .Values",
        "get (print `password.` $p) .Values",
        "setValueAtPath (print $p `.a`) 1 .Values",
        "include $p .",
        "requiredEnv $p",
        "readFile $p",
        "readDir $p",
        "tpl (print `{{ ` $p ` }}`) .",
        "tpl (print `{{ .` $p ` }}`) .",
        "tpl (print `{{ .Values.` $p ` }}`) .",
        "tpl (print `{{ .Values.password.` $p ` }}`) .",
        "tpl (print `{{ $` $p ` }}`) .",
        "tpl (print `{{ template ` (quote $p) ` }}`) .",
        "tpl (print `{{ readFile ` (quote $p) ` }}`) .",
        "tpl (repeat 2 (print `{{ define ` (quote $p) ` }}a{{ end }}`)) .",
        "fromYaml (print $p `: 1\n` $p `: 2`)",
        "exec $p (list $p)",
        "fetchSecretValue $p",
    ] {
        let error = rendered(&format!("{{{{ $p := .Values.password }}}}{{{{ {call} }}}}")).unwrap_err();
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}

struct Forbidden;

impl Folder for Forbidden {
    fn read(&self, _: &str, _: &Budget) -> Result<Bytes> {
        Err(Error::forbidden("outside the root"))
    }

    fn list(&self, _: &str, _: &Budget) -> Result<Vec<DirEntry>> {
        Err(Error::forbidden("outside the root"))
    }

    fn kind(&self, _: &str, _: &Budget) -> Result<Option<EntryKind>> {
        Err(Error::forbidden("outside the root"))
    }
}

#[test]
fn a_forbidden_folder_has_no_helpers_and_refuses_every_file_function() {
    assert_eq!(render_in(&Forbidden, "{{ 1 }}", &Budget::default()).unwrap(), "1");
    for function in ["readFile", "readDir", "readDirEntries", "isFile", "isDir"] {
        let error = render_in(&Forbidden, &format!("{{{{ {function} `../a` }}}}"), &Budget::default()).unwrap_err();
        assert_eq!((error.code(), error.place().line), (ErrorCode::SourceForbidden, Some(1)));
    }
}
