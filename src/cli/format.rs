//! The values of `--output`.

use clap::ValueEnum;

use crate::present::Syntax;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum DataFormat {
    Yaml,
    Json,
}

impl From<DataFormat> for Syntax {
    fn from(format: DataFormat) -> Self {
        match format {
            DataFormat::Yaml => Self::Yaml,
            DataFormat::Json => Self::Json,
        }
    }
}
