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

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ValuesFormat {
    Yaml,
    Json,
    Env,
}

impl From<ValuesFormat> for Syntax {
    fn from(format: ValuesFormat) -> Self {
        match format {
            ValuesFormat::Yaml => Self::Yaml,
            ValuesFormat::Json => Self::Json,
            ValuesFormat::Env => Self::Env,
        }
    }
}
