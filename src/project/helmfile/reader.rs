//! What every step of reading a helmfile project needs: its settings, its files and its templates.

use crate::budget::Budget;
use crate::inputs::{Inputs, TemplateHost};
use crate::project::Options;
use crate::report::{Error, Result};
use crate::source::{File, SourcePath};
use crate::template::{Data, Input, Rendered, Text};

pub(super) struct Reader<'a> {
    pub inputs: &'a Inputs,
    pub options: &'a Options<'a>,
    pub environment: &'a str,
    /// `--namespace`, or nothing.
    pub namespace: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options<'a>, inputs: &'a Inputs) -> Result<Self> {
        let setting = |given: Option<&'a str>, variable: &str| {
            let from_variable = || options.variable(variable).map(String::as_str).filter(|text| !text.is_empty());
            given.filter(|text| !text.is_empty()).or_else(from_variable)
        };
        if setting(None, "HELMFILE_GO_YAML_V3") == Some("false") {
            return Err(Error::invalid_request(
                "HELMFILE_GO_YAML_V3=false makes helmfile read YAML by other rules, which are not implemented",
            ));
        }
        Ok(Self {
            inputs,
            options,
            environment: setting(options.environment, "HELMFILE_ENVIRONMENT").unwrap_or("default"),
            namespace: setting(options.namespace, "HELMFILE_NAMESPACE").unwrap_or_default(),
        })
    }

    pub fn budget(&self) -> &'a Budget {
        self.inputs.budget()
    }

    pub fn variable(&self, name: &str) -> &'a str {
        self.options.variable(name).map_or("", String::as_str)
    }

    pub fn render_file(&self, file: &File, data: Data<'_>, working_folder: &SourcePath) -> Result<Rendered> {
        let text = file.text()?;
        let text = Text::File { label: &file.label, text: &text, first_line: 1, is_secret: file.is_secret };
        self.render(text, data, &file.path.parent(), working_folder)
    }

    /// File functions, helpers and programs start at `directory`, and secret references at `working_folder`.
    pub fn render(
        &self,
        text: Text<'_>,
        data: Data<'_>,
        directory: &SourcePath,
        working_folder: &SourcePath,
    ) -> Result<Rendered> {
        let Self { inputs, options, .. } = *self;
        let input = Input {
            data,
            folder: directory.folder(),
            directory: directory.path(),
            env: options.env,
            host: &TemplateHost { inputs, directory, working_folder, allow_exec: options.allow_exec },
            reveal: options.reveal,
        };
        inputs.renderer.render(text, &input, self.budget())
    }
}
