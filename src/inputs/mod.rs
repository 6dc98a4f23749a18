//! All that one request reads through.
//!
//! [`Inputs`] holds one of each: the loader for files, what opens secrets, and the renderer of templates. A template
//! reaches the others through a [`TemplateHost`].

mod chart_host;
mod request;
mod template_host;

pub(crate) use chart_host::ChartHost;
pub(crate) use request::Inputs;
pub(crate) use template_host::TemplateHost;
