//! What every step of reading a helmfile project needs: its settings, its files and its templates.

use crate::budget::Budget;
use crate::project::Options;
use crate::report::{Error, Result};
use crate::source::{File, Loader, SourcePath};
use crate::template::{Data, Input, Rendered, Renderer, Text};

pub(super) struct Reader<'a> {
    pub loader: &'a Loader,
    pub options: &'a Options<'a>,
    pub environment: &'a str,
    /// `--namespace`, or nothing.
    pub namespace: &'a str,
    renderer: Renderer,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options<'a>, loader: &'a Loader) -> Result<Self> {
        let setting = |given: Option<&'a str>, variable: &str| {
            let from_variable = options.env.get(variable).map(String::as_str);
            [given, from_variable].into_iter().flatten().find(|text| !text.is_empty())
        };
        if setting(None, "HELMFILE_GO_YAML_V3") == Some("false") {
            return Err(Error::invalid_request(
                "HELMFILE_GO_YAML_V3=false makes helmfile read YAML by other rules, which are not implemented",
            ));
        }
        Ok(Self {
            loader,
            options,
            environment: setting(options.environment, "HELMFILE_ENVIRONMENT").unwrap_or("default"),
            namespace: setting(options.namespace, "HELMFILE_NAMESPACE").unwrap_or_default(),
            renderer: Renderer::default(),
        })
    }

    pub fn budget(&self) -> &'a Budget {
        self.loader.budget()
    }

    pub fn variable(&self, name: &str) -> &'a str {
        self.options.env.get(name).map_or("", String::as_str)
    }

    /// File functions and `_*.tpl` helpers start at `directory`.
    pub fn render(&self, text: Text<'_>, data: Data<'_>, directory: &SourcePath) -> Result<Rendered> {
        let input = Input {
            folder: directory.folder(),
            directory: directory.path(),
            env: self.options.env,
            ..Input::new(text, data)
        };
        self.renderer.render(&input, self.budget())
    }

    pub fn render_file(&self, file: &File, data: Data<'_>) -> Result<Rendered> {
        let text = file.text()?;
        let text = Text::File { label: &file.label, text: &text, first_line: 1, is_secret: file.is_secret };
        self.render(text, data, &file.path.parent())
    }
}
