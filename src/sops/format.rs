//! The forms in which sops stores a file.

/// The top-level key that holds a file's metadata.
pub(super) const METADATA_KEY: &str = "sops";
/// What the names of the metadata start with in an env-file.
pub(super) const ENV_METADATA_PREFIX: &str = "sops_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Yaml,
    Json,
    Dotenv,
    /// Any bytes, as the one value `data` of a JSON file. sops does this to a file whose ending it does not know.
    Binary,
}

impl Format {
    /// The form in which Flux writes the file under this key of a Secret.
    pub fn of_key(key: &str) -> Self {
        match key.rsplit_once('.').map(|(_, ending)| ending) {
            Some("yaml" | "yml") => Self::Yaml,
            Some("json" | "dockerconfigjson") => Self::Json,
            Some("env") => Self::Dotenv,
            _ => Self::Binary,
        }
    }

    /// The name that sops has for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Dotenv => "dotenv",
            Self::Binary => "binary",
        }
    }
}
