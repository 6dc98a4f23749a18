//! Go's text/template, with the functions and the data of helmfile and of Argo CD.

mod buffer;
mod data;
mod eval;
mod format;
mod functions;
mod host;
mod input;
mod rendered;
mod renderer;
mod run;
mod syntax;
#[cfg(test)]
mod tests;
mod time;
mod times;
mod trace;
mod unicode;

pub(crate) use self::host::{Host, Program, Sealed};
pub(crate) use self::input::{Data, Environment, Input, MissingKey, Release, Text};
pub(crate) use self::rendered::Rendered;
pub(crate) use self::renderer::Renderer;
pub(crate) use self::times::mark_times;
use crate::report::{Error, ErrorCode};

fn failed(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}
