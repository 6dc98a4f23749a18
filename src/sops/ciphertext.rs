//! One encrypted value as it is written: `ENC[AES256_GCM,data:…,iv:…,tag:…,type:…]`.

pub(super) const PREFIX: &str = "ENC[AES256_GCM,";

pub(super) struct Ciphertext<'a> {
    pub data: &'a str,
    pub nonce: &'a str,
    pub tag: &'a str,
    pub kind: &'a str,
}

impl<'a> Ciphertext<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let fields = text.trim_end().strip_prefix(PREFIX)?.strip_prefix("data:")?.strip_suffix(']')?;
        let (data, rest) = fields.split_once(",iv:")?;
        let (nonce, rest) = rest.split_once(",tag:")?;
        let (tag, kind) = rest.split_once(",type:")?;
        Some(Self { data, nonce, tag, kind })
    }

    /// In a list, an encrypted comment is an item like any other.
    pub fn is_comment(&self) -> bool {
        self.kind == "comment"
    }
}
