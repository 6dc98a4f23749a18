//! What a file says of itself: who can open it, which values are encrypted, and its MAC.

use std::collections::BTreeMap;

use regex::{Regex, RegexBuilder};

use super::ciphertext::PREFIX;
use super::leaves::Leaf;
use crate::report::{Error, Mark, Result, excerpt};
use crate::value::{Step, Text, Value};

/// The fields that name a recipient, one for each kind of key.
const NAME_FIELDS: [&str; 7] = ["recipient", "fp", "arn", "resource_id", "name", "key_name", "key_id"];
/// Each costs a key exchange for each key that is tried. Shares, too, end at this number.
const MOST_RECIPIENTS: usize = 255;
const LARGEST_PATTERN: usize = 1 << 20;

pub(super) struct Metadata {
    pub groups: Vec<Vec<Recipient>>,
    pub groups_needed: usize,
    pub rule: Rule,
    pub mac: Text,
    pub mac_mark: Mark,
    /// The context in which the MAC is encrypted.
    pub last_modified: Text,
    pub mac_only_encrypted: bool,
}

#[derive(Default)]
pub(super) struct Recipient {
    /// `age`, `pgp`, `kms` and so on.
    pub kind: Text,
    pub name: Text,
    pub wrapped_key: Text,
}

/// Which values are encrypted. A key decides for all that is below it.
pub(super) enum Rule {
    UnencryptedSuffix(Text),
    EncryptedSuffix(Text),
    UnencryptedPattern(Regex),
    EncryptedPattern(Regex),
    /// Comments decided. The values themselves show the outcome, and the MAC vouches for it.
    Comments,
}

impl Recipient {
    pub fn is_age(&self) -> bool {
        self.kind == "age"
    }

    /// Not an ssh key, nor a plugin's, whose name stands before a second `1`.
    pub fn is_native_age(&self) -> bool {
        let key = self.name.strip_prefix("age1pq1").or_else(|| self.name.strip_prefix("age1"));
        self.is_age() && key.is_some_and(|key| !key.contains('1'))
    }

    fn describe(&self) -> String {
        let name = crate::text::one_line(&excerpt(&self.name));
        if self.is_age() { name } else { format!("{} {name}", crate::text::one_line(&excerpt(&self.kind))) }
    }
}

impl Rule {
    pub fn encrypts<'a>(&self, mut keys: impl Iterator<Item = &'a str>, value: &Value) -> bool {
        match self {
            Self::UnencryptedSuffix(suffix) => !keys.any(|key| key.ends_with(suffix.as_str())),
            Self::EncryptedSuffix(suffix) => keys.any(|key| key.ends_with(suffix.as_str())),
            Self::UnencryptedPattern(pattern) => !keys.any(|key| pattern.is_match(key)),
            Self::EncryptedPattern(pattern) => keys.any(|key| pattern.is_match(key)),
            Self::Comments => value.as_str().is_some_and(|text| text.starts_with(PREFIX)),
        }
    }

    fn read(leaves: &[Leaf]) -> Result<Self> {
        let mut rules = Vec::new();
        for leaf in leaves {
            let ([Step::Key(name)], Value::Text(text)) = (leaf.path.as_slice(), &leaf.value) else { continue };
            let pattern = || {
                let built = RegexBuilder::new(text).size_limit(LARGEST_PATTERN).build();
                built.map_err(|_| malformed(&format!("an {name} that is no regular expression")).at(leaf.mark))
            };
            rules.push(match name.as_str() {
                _ if text.is_empty() => continue,
                "unencrypted_suffix" => Self::UnencryptedSuffix(text.clone()),
                "encrypted_suffix" => Self::EncryptedSuffix(text.clone()),
                "unencrypted_regex" => Self::UnencryptedPattern(pattern()?),
                "encrypted_regex" => Self::EncryptedPattern(pattern()?),
                "unencrypted_comment_regex" | "encrypted_comment_regex" => Self::Comments,
                _ => continue,
            });
            if rules.len() > 1 {
                return Err(malformed("more than one rule for what is encrypted").at(leaf.mark));
            }
        }
        Ok(rules.pop().unwrap_or(Self::UnencryptedSuffix("_unencrypted".into())))
    }
}

impl Metadata {
    pub fn read(leaves: &[Leaf]) -> Result<Self> {
        let field = |name: &str| leaves.iter().find(|leaf| matches!(&leaf.path[..], [Step::Key(key)] if key == name));
        let text = |name: &str| field(name).map(|leaf| text_of(&leaf.value)).unwrap_or_default();
        let mac_mark = field("mac").ok_or_else(|| malformed("no mac"))?.mark;
        let groups = groups(leaves).map_err(|error| error.at(mac_mark))?;
        let threshold = text("shamir_threshold").parse().unwrap_or(groups.len());
        Ok(Self {
            groups_needed: if groups.len() == 1 { 1 } else { threshold.max(2) },
            groups,
            rule: Rule::read(leaves)?,
            mac: text("mac"),
            mac_mark,
            last_modified: text("lastmodified").replace("+00:00", "Z").into(),
            mac_only_encrypted: text("mac_only_encrypted") == "true",
        })
    }

    /// Who can open the file, in words.
    pub fn describe_recipients(&self) -> String {
        let names = |group: &Vec<Recipient>| group.iter().map(Recipient::describe).collect::<Vec<_>>().join(", ");
        let groups: Vec<String> = self.groups.iter().map(names).collect();
        match groups.as_slice() {
            [only] => only.clone(),
            _ => format!("any {} of the groups [{}]", self.groups_needed, groups.join("], [")),
        }
    }
}

/// Keys outside `key_groups` are one group, and sops then ignores the others.
fn groups(leaves: &[Leaf]) -> Result<Vec<Vec<Recipient>>> {
    let mut recipients: BTreeMap<(Option<usize>, &Text, usize), Recipient> = BTreeMap::new();
    for leaf in leaves {
        let (group, rest) = match leaf.path.as_slice() {
            [Step::Key(key), Step::Index(group), rest @ ..] if key == "key_groups" => (Some(*group), rest),
            path => (None, path),
        };
        let [Step::Key(kind), Step::Index(index), Step::Key(field)] = rest else { continue };
        let recipient = recipients.entry((group, kind, *index)).or_default();
        recipient.kind = kind.clone();
        if field == "enc" {
            recipient.wrapped_key = text_of(&leaf.value);
        } else if NAME_FIELDS.contains(&field.as_str()) {
            recipient.name = text_of(&leaf.value);
        }
        if recipients.len() > MOST_RECIPIENTS {
            return Err(malformed(&format!("more than {MOST_RECIPIENTS} recipients")));
        }
    }
    let mut groups: BTreeMap<Option<usize>, Vec<Recipient>> = BTreeMap::new();
    for ((group, ..), recipient) in recipients {
        groups.entry(group).or_default().push(recipient);
    }
    match groups.remove(&None) {
        Some(only) => Ok(vec![only]),
        None if groups.is_empty() => Err(malformed("no recipient")),
        None => Ok(groups.into_values().collect()),
    }
}

/// An env-file has only text, so the other forms' metadata is read as text too.
fn text_of(value: &Value) -> Text {
    match value {
        Value::Text(text) => text.clone(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        _ => Text::default(),
    }
}

fn malformed(what: &str) -> Error {
    Error::invalid_source(format!("this file's SOPS metadata has {what}"))
}
