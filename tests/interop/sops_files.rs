//! Random plain files for sops to encrypt: awkward scalars and keys, comments in every place, and merge keys.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const KEYS: [&str; 14] = [
    "a",
    "b",
    "data",
    "password",
    "note_unencrypted",
    "key_secret",
    "\"on\"",
    "\"1\"",
    "\"a:b\"",
    "a.b",
    "clé",
    "\"y\"",
    "with space",
    "mac",
];
#[rustfmt::skip]
const SCALARS: [&str; 48] = [
    "text", "two words", "''", "null", "~", "true", "False", "yes", "'no'", "off", "n", "0", "-7", "0x1F", "0o17", "017",
    "1_000", "9223372036854775807", "1.0", "1.5", "-0.25", "1e3", "1e6", "2.5e-7", "1e21", "'1.10'", "\"007\"", "1:30",
    "2001-01-01", "2001-12-14T21:59:43.10-05:00", "'2001-01-01'", "\"line\\nbreak\\n\"", "\"tab\\there \"", "' lead'",
    "é😀", "\"\\u0085\\u2028\\u007f\"", "'# no comment'", "'a: b'", "'it''s'", "'{{ x }}'", "'<<'", "'='", "[]", "{}",
    "!!str 12", "!!binary aGk=", "'ENC[not]'", "\"back\\\\nslash\"",
];
const ENV_VALUES: [&str; 12] =
    ["plain", "", "two words", "a=b", "\"quoted\"", "'single'", "line\\nbreak", " padded ", "é😀", "12", "x # y", "$A"];

pub struct Generator(StdRng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.0).unwrap()
    }

    pub fn yaml(&mut self) -> String {
        let mut text = String::new();
        if self.0.random_ratio(1, 5) {
            text += "base: &base\n  password: shared\n  size: 1\ncopy: *base\nmerged:\n  <<: *base\n  size: 2\n";
        }
        self.yaml_map(0, &mut text);
        if self.0.random_ratio(1, 8) {
            text += "---\n";
            self.yaml_map(0, &mut text);
        }
        text
    }

    fn yaml_map(&mut self, depth: usize, text: &mut String) {
        for key in self.keys() {
            self.yaml_entry(&format!("{key}:"), depth, text);
        }
    }

    fn yaml_entry(&mut self, head: &str, depth: usize, text: &mut String) {
        let indent = "  ".repeat(depth);
        if self.0.random_ratio(1, 5) {
            *text += &format!("{indent}# {}\n", self.pick(&["a note", "sops:enc", "sops:plain"]));
        }
        *text += &format!("{indent}{head}");
        match self.0.random_range(0..if depth < 3 { 7 } else { 5 }) {
            0..5 => *text += &format!(" {}{}\n", self.pick(&SCALARS), self.pick(&["", "", "", " # beside"])),
            5 => {
                *text += "\n";
                self.yaml_map(depth + 1, text);
            }
            _ => {
                *text += "\n";
                for _ in 0..self.0.random_range(1..4) {
                    self.yaml_entry("-", depth + 1, text);
                }
            }
        }
    }

    pub fn json(&mut self, depth: usize) -> Value {
        let scalars = json!(["text", "", null, true, 0, -3, 1.5, 1e6, 12345678, 1e21, 2.5e-7, "yes", "<a&b>\n\"é😀\\"]);
        match self.0.random_range(0..if depth < 3 { 7 } else { 5 }) {
            0..5 if depth > 0 => scalars.as_array().unwrap().choose(&mut self.0).unwrap().clone(),
            5 if depth > 0 => (0..self.0.random_range(0..4)).map(|_| self.json(depth + 1)).collect(),
            _ => self.keys().into_iter().map(|key| (key.trim_matches('"'), self.json(depth + 1))).collect(),
        }
    }

    pub fn env(&mut self) -> String {
        let mut text = String::new();
        for name in ["A", "password", "note_unencrypted", "key_secret", "data"] {
            text += self.pick(&["", "", "# a note\n", "\n"]);
            text += &format!("{name}={}\n", self.pick(&ENV_VALUES));
        }
        text
    }

    fn keys(&mut self) -> Vec<&'static str> {
        let count = self.0.random_range(1..6);
        KEYS.sample(&mut self.0, count).copied().collect()
    }
}
