//! valuesd beside `sops -d`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::sops_files::Generator;
use crate::support::sops::Key;
use crate::support::{Service, failure, folder, stdout, valuesd, write};
use crate::tools::tool;

const RULES: [&[&str]; 9] = [
    &[],
    &[],
    &["--encrypted-regex", "^(data|password)$"],
    &["--unencrypted-regex", "^[ab]"],
    &["--encrypted-suffix", "_secret"],
    &["--mac-only-encrypted"],
    &["--mac-only-encrypted", "--encrypted-regex", "a"],
    &["--encrypted-comment-regex", "sops:enc"],
    &["--unencrypted-comment-regex", "sops:plain"],
];

/// A folder that is the home of both tools, with an age key where they look for one.
pub struct Home {
    folder: TempDir,
    pub recipient: String,
}

impl Home {
    pub fn new() -> Self {
        let mut home = Self { folder: folder(&[(".config/sops/age/.keep", "")]), recipient: String::new() };
        home.recipient = home.new_key(".config/sops/age/keys.txt");
        home
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn new_key(&self, file: &str) -> String {
        stdout(tool("age-keygen", self.path()).args(["-o", file]));
        stdout(tool("age-keygen", self.path()).args(["-y", file])).trim().to_owned()
    }

    fn sops(&self) -> Command {
        let mut sops = tool("sops", self.path());
        sops.env("SOPS_DISABLE_VERSION_CHECK", "1");
        sops
    }

    pub fn valuesd(&self, arguments: &[&str]) -> Command {
        let mut command = valuesd();
        command.current_dir(self.path()).env("HOME", self.path()).args(arguments);
        command
    }

    pub fn encrypt(&self, name: &str, plain: &str, flags: &[&str]) -> String {
        self.encrypt_for(name, plain, &[&["--age", &self.recipient], flags].concat())
    }

    fn encrypt_for(&self, name: &str, plain: &str, flags: &[&str]) -> String {
        write(&self.path().join(name), plain);
        let encrypted = stdout(self.sops().arg("--encrypt").args(flags).arg(name));
        write(&self.path().join(name), &encrypted);
        encrypted
    }

    fn merged(&self, name: &str) -> Value {
        serde_json::from_str(&stdout(&mut self.valuesd(&["merge", "-o", "json", "-f", name]))).unwrap()
    }
}

#[test]
fn generated_files_give_the_values_of_sops() {
    let home = Home::new();
    let mut compared = 0;
    for seed in 0..400 {
        let mut generator = Generator::new(seed);
        let (ending, plain) = match seed % 5 {
            0 => ("json", generator.json(0).to_string()),
            1 => ("env", generator.env()),
            _ => ("yaml", generator.yaml()),
        };
        let name = format!("secret.{ending}");
        let decrypted = format!("plain.{ending}");
        home.encrypt(&name, &plain, generator.pick(&RULES));
        // With comments in odd places, sops can write a file that it cannot read.
        let printed = home.sops().args(["--decrypt", &name]).output().unwrap();
        if !printed.status.success() {
            continue;
        }
        write(&home.path().join(&decrypted), printed.stdout);
        let dialect = generator.pick(if ending == "env" { &["kubectl", "dotenv"] } else { &["helm4", "helmfile"] });
        let read = |file: &str| {
            let source: &[&str] = if ending == "env" { &["envfile", file] } else { &["merge", "-f", file] };
            stdout(home.valuesd(source).args(["--dialect", dialect, "-o", "json"]))
        };
        assert_eq!(read(&name), read(&decrypted), "seed {seed}:\n{plain}");
        compared += 1;
    }
    println!("compared {compared} files");
    assert!(compared >= 380, "{compared}");
}

#[test]
fn an_edited_file_fails_where_sops_does() {
    let home = Home::new();
    let plain = "a: one\nb: two\nlist:\n- x\n- z\nc_unencrypted: three\nd: 4\n";
    let mut refused = 0;
    for flags in [&[][..], &["--mac-only-encrypted"]] {
        let encrypted = home.encrypt("s.yaml", plain, flags);
        let lines: Vec<&str> = encrypted.lines().collect();
        let value_of = |line: usize| lines[line].split_once(' ').unwrap().1;
        let edit = |change: &dyn Fn(&mut Vec<&str>)| {
            let mut lines = lines.clone();
            change(&mut lines);
            lines.join("\n") + "\n"
        };
        let edits = [
            ("removed", edit(&|lines| _ = lines.remove(0))),
            ("item removed", edit(&|lines| _ = lines.remove(3))),
            ("reordered", edit(&|lines| lines.swap(0, 1))),
            ("items reordered", edit(&|lines| lines.swap(3, 4))),
            ("item repeated", edit(&|lines| lines.insert(3, lines[3]))),
            ("added", edit(&|lines| lines.insert(0, "e: five"))),
            ("added in the clear", edit(&|lines| lines.insert(0, "e_unencrypted: yes"))),
            ("null added", edit(&|lines| lines.insert(0, "e: null"))),
            ("nulled by a repeat", edit(&|lines| lines.insert(1, "a: null"))),
            ("comment added", edit(&|lines| lines.insert(1, "# a note"))),
            ("moved", encrypted.replace(value_of(0), value_of(1))),
            ("renamed", encrypted.replacen("a:", "e:", 1)),
            ("ciphertext changed", encrypted.replacen("data:", "data:AAAA", 1)),
            ("decrypted", encrypted.replace(value_of(0), "one")),
            ("retyped", encrypted.replacen("type:str", "type:int", 1)),
            ("clear value changed", encrypted.replace("three", "3")),
            ("redated", encrypted.replace("lastmodified: \"2", "lastmodified: \"1")),
            ("MAC removed", edit(&|lines| lines.retain(|line| !line.contains(" mac: ")))),
        ];
        for (what, edited) in edits {
            write(&home.path().join("s.yaml"), edited);
            let printed = home.sops().args(["--decrypt", "s.yaml"]).output().unwrap();
            if printed.status.success() {
                write(&home.path().join("plain.yaml"), printed.stdout);
                assert_eq!(home.merged("s.yaml"), home.merged("plain.yaml"), "{what} {flags:?}");
            } else {
                let (status, error) = failure(&mut home.valuesd(&["merge", "-f", "s.yaml"]));
                assert!(status == 1 && error.to_lowercase().contains("sops"), "{what} {flags:?}: {error}");
                refused += 1;
            }
        }
    }
    assert_eq!(refused, 30);
}

#[test]
fn key_groups_need_their_threshold_and_a_wrong_key_names_the_recipients() {
    let home = Home::new();
    let recipients = ["a.key", "b.key", "c.key"].map(|file| home.new_key(file));
    let groups = recipients.each_ref().map(|recipient| json!({"age": [recipient]}));
    let rules = json!({"creation_rules": [{"shamir_threshold": 2, "key_groups": groups}]});
    write(&home.path().join(".sops.yaml"), rules.to_string());
    home.encrypt_for("s.yaml", "A: one\n", &[]);
    home.encrypt_for("s.env", "A=one\n", &[]);
    let keys = |files: &[&str]| -> String {
        files.iter().map(|file| std::fs::read_to_string(home.path().join(file)).unwrap()).collect()
    };
    for source in [&["merge", "-f", "s.yaml"][..], &["envfile", "s.env"]] {
        for enough in [&["a.key", "b.key"][..], &["c.key", "a.key"], &["a.key", "b.key", "c.key"]] {
            let printed = stdout(home.valuesd(source).args(["-o", "json"]).env("SOPS_AGE_KEY", keys(enough)));
            assert_eq!(printed, "{\"A\":\"one\"}\n");
        }
        let (_, error) = failure(home.valuesd(source).env("SOPS_AGE_KEY_FILE", "b.key"));
        assert!(error.contains("any 2 of") && recipients.iter().all(|name| error.contains(name)), "{error}");
    }
}

#[test]
fn a_file_that_was_encrypted_whole_is_read_too() {
    let home = Home::new();
    home.encrypt("values.yaml.enc", "a: {b: yes}\n", &[]);
    assert_eq!(home.merged("values.yaml.enc"), json!({"a": {"b": true}}));
    home.encrypt("data.json", "{\"data\": \"a: 1\"}", &[]);
    assert_eq!(home.merged("data.json"), json!({"data": "a: 1"}));
}

#[tokio::test]
async fn other_keys_go_through_the_users_sops_and_never_a_servers() {
    let home = Home::new();
    stdout(tool("ssh-keygen", home.path()).args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "id"]));
    let public = std::fs::read_to_string(home.path().join("id.pub")).unwrap();
    let plain = "# note\na: 1\nb_unencrypted: two\nlist:\n  # note\n  - 1.5\n  - 'yes'\n";
    let encrypted = home.encrypt_for("s.yaml", plain, &["--age", public.trim()]);
    let with_key = |arguments: &[&str]| {
        let mut command = home.valuesd(arguments);
        command.env("SOPS_AGE_SSH_PRIVATE_KEY_FILE", "id");
        command
    };
    let merged = stdout(&mut with_key(&["merge", "-f", "s.yaml", "-o", "json"]));
    assert_eq!(merged, "{\"a\":1,\"b_unencrypted\":\"two\",\"list\":[1.5,\"yes\"]}\n");
    let explained = stdout(&mut with_key(&["explain", "-f", "s.yaml"]));
    assert!(explained.contains("two  # s.yaml:3") && !explained.contains("1.5"), "{explained}");
    assert!(failure(&mut home.valuesd(&["merge", "-f", "s.yaml"])).1.contains(public.trim()));

    write(&home.path().join("c.yaml"), "sops-keys: [{path: ., age-key-file: .config/sops/age/keys.txt}]");
    let mut serve = Service::command();
    serve.current_dir(home.path()).env("SOPS_AGE_SSH_PRIVATE_KEY_FILE", "id").args(["--root=.", "--config=c.yaml"]);
    Service::run(&mut serve).merge(json!({"sources": ["s.yaml"]})).await.refused(422, "invalid_source", "do not open");

    write(&home.path().join("s.yaml"), encrypted.replace("two", "three"));
    assert!(failure(&mut with_key(&["merge", "-f", "s.yaml"])).1.contains("MAC"));
}

#[test]
fn sops_opens_the_files_of_the_api_tests() {
    let home = Home::new();
    let key = Key::generate();
    for (name, encrypted, plain) in [
        ("s.yaml", key.yaml_where("^b$", "a: one\nb:\n  c: two"), "a: one\nb:\n    c: two\n"),
        ("s.env", key.env("A=one\nB_unencrypted=two"), "A=one\nB_unencrypted=two\n"),
        ("s.bin", key.binary("any text"), "any text"),
    ] {
        write(&home.path().join(name), encrypted);
        assert_eq!(stdout(home.sops().env("SOPS_AGE_KEY", key.secret()).args(["--decrypt", name])), plain);
    }
}
