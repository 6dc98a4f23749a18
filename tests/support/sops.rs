//! Writes SOPS files for the tests that have no `sops`. The interop suite checks that the real one opens them.

use std::path::{Path, PathBuf};

use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{AesGcm, KeyInit};
use age::secrecy::ExposeSecret;
use data_encoding::{BASE64, HEXUPPER};
use sha2::{Digest, Sha512};

const LAST_MODIFIED: &str = "2026-01-02T03:04:05Z";

/// A fresh age key.
pub struct Key(age::pq::Identity);

/// The values of one file, in their order.
struct Sealing {
    data_key: [u8; 32],
    mac: Sha512,
}

impl Key {
    pub fn generate() -> Self {
        Self(age::pq::Identity::generate())
    }

    pub fn secret(&self) -> String {
        self.0.to_string().expose_secret().to_owned()
    }

    /// As much of the recipient as an error shows.
    pub fn recipient(&self) -> String {
        self.0.to_public().to_string()[..80].to_owned()
    }

    pub fn save(&self, folder: &Path, name: &str) -> PathBuf {
        let path = folder.join(name);
        super::write(&path, format!("# a test key\n{}\n", self.secret()));
        path
    }

    /// Encrypts the values of those keys that match `pattern`, and of all below them. `text` has one `key: string`
    /// or `key:` on each line, and two spaces for each level.
    pub fn yaml_where(&self, pattern: &str, text: &str) -> String {
        let rule = regex::Regex::new(pattern).unwrap();
        let mut sealing = Sealing::new();
        let mut path: Vec<&str> = Vec::new();
        let mut file = String::new();
        for line in text.lines() {
            let (key, value) = line.split_once(':').unwrap();
            path.truncate((key.len() - key.trim_start().len()) / 2);
            path.push(key.trim_start());
            let value = sealing.value(&path, value.trim(), path.iter().any(|key| rule.is_match(key)));
            file += &format!("{key}: {value}\n");
        }
        let (wrapped, mac) = sealing.finish(self);
        let recipient = self.0.to_public();
        format!(
            "{file}sops:\n  age:\n    - recipient: {recipient}\n      enc: {wrapped:?}\n  \
             lastmodified: \"{LAST_MODIFIED}\"\n  mac: {mac}\n  encrypted_regex: '{pattern}'\n  version: 3.13.1\n"
        )
    }

    pub fn yaml(&self, text: &str) -> String {
        self.yaml_where(".", text)
    }

    /// Names that end in `_unencrypted` stay readable.
    pub fn env(&self, text: &str) -> String {
        let mut sealing = Sealing::new();
        let mut file = String::new();
        for (name, value) in text.lines().map(|line| line.split_once('=').unwrap()) {
            file += &format!("{name}={}\n", sealing.value(&[name], value, !name.ends_with("_unencrypted")));
        }
        let (wrapped, mac) = sealing.finish(self);
        let wrapped = wrapped.replace('\n', "\\n");
        let recipient = self.0.to_public();
        format!(
            "{file}sops_age__list_0__map_enc={wrapped}\nsops_age__list_0__map_recipient={recipient}\n\
             sops_lastmodified={LAST_MODIFIED}\nsops_mac={mac}\nsops_version=3.13.1\n"
        )
    }

    /// Any text as one value, as sops encrypts a file whose ending it does not know.
    pub fn binary(&self, text: &str) -> String {
        let mut sealing = Sealing::new();
        let data = sealing.value(&["data"], text, true);
        let (wrapped, mac) = sealing.finish(self);
        let age = [serde_json::json!({"recipient": self.0.to_public().to_string(), "enc": wrapped})];
        let sops = serde_json::json!({"age": age, "lastmodified": LAST_MODIFIED, "mac": mac, "version": "3.13.1"});
        format!("{:#}", serde_json::json!({"data": data, "sops": sops}))
    }
}

impl Sealing {
    fn new() -> Self {
        Self { data_key: rand::random(), mac: Sha512::new() }
    }

    fn value(&mut self, path: &[&str], text: &str, is_secret: bool) -> String {
        self.mac.update(text);
        if is_secret && !text.is_empty() { self.encrypt(text, &(path.join(":") + ":")) } else { text.to_owned() }
    }

    fn encrypt(&self, text: &str, context: &str) -> String {
        let nonce: [u8; 32] = rand::random();
        let cipher = AesGcm::<aes_gcm::aes::Aes256, U32>::new(&self.data_key.into());
        let sealed = cipher.encrypt(&nonce.into(), Payload { msg: text.as_bytes(), aad: context.as_bytes() }).unwrap();
        let (data, tag) = sealed.split_at(text.len());
        let [data, nonce, tag] = [data, &nonce, tag].map(|bytes| BASE64.encode(bytes));
        format!("ENC[AES256_GCM,data:{data},iv:{nonce},tag:{tag},type:str]")
    }

    /// The wrapped data key, and the MAC.
    fn finish(self, key: &Key) -> (String, String) {
        let mac = self.encrypt(&HEXUPPER.encode(&self.mac.clone().finalize()), LAST_MODIFIED);
        (age::encrypt_and_armor(&key.0.to_public(), &self.data_key).unwrap(), mac)
    }
}
