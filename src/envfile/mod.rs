//! Env-files as kubectl and Docker Compose read them, and the ConfigMaps and Secrets made from them.
//!
//! Any line may be a piece of a secret that spilled out of its value. Messages therefore give a place and a kind of
//! fault, and never the text that stands there.

mod dotenv;
mod entries;
mod kubectl;
mod manifest;
mod names;
mod quotes;
mod stray;
#[cfg(test)]
mod tests;

use serde::Serialize;
use utoipa::ToSchema;

pub(crate) use entries::Entries;
pub use manifest::ManifestKind;
pub(crate) use names::{check_names, data_key_fault};

use crate::report::{Error, ErrorCode};

/// The tool whose reading of an env-file is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EnvDialect {
    /// `kubectl create --from-env-file`: quotes are kept, and a repeated key is an error.
    #[default]
    Kubectl,
    /// As `kubectl`, but the last repeat of a key wins.
    Kudo,
    /// Docker Compose's `env_file`, with `export`, quotes, multi-line values and `${VAR}`.
    Dotenv,
}

impl EnvDialect {
    pub(crate) const NAMES: [(&str, Self); 3] =
        [("kubectl", Self::Kubectl), ("kudo", Self::Kudo), ("dotenv", Self::Dotenv)];
}

fn invalid(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidEnvFile, detail)
}
