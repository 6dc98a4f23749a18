//! Resolves configuration values as Helm, helmfile and kubectl do.

mod budget;
mod dialect;
mod envfile;
mod folder;
mod json;
mod report;
mod template;
#[cfg(test)]
mod testing;
mod text;
mod value;
mod yaml;

pub use budget::Limits;
pub use dialect::Dialect;
pub use envfile::{EnvDialect, ManifestKind};
pub use report::{Error, ErrorCode, Place, Result, Violation, Warning, WarningCode};
