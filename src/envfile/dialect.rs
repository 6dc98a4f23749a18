use serde::Serialize;
use utoipa::ToSchema;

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
