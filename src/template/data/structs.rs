//! The structs that helmfile and Sprig show a template.

use super::{Dict, Element, Str, Traced, Value, import};
use crate::report::Result;
use crate::template::run::Run;
use crate::template::{Data, Environment, Release};

#[derive(Clone)]
pub(in crate::template) struct Struct {
    pub kind: StructKind,
    pub fields: Dict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum StructKind {
    /// The one that a template is given by pointer.
    EnvironmentData,
    ReleaseData,
    Environment,
    Release,
    Certificate,
}

impl StructKind {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::EnvironmentData => "*state.EnvironmentTemplateData",
            Self::ReleaseData => "state.releaseTemplateData",
            Self::Environment => "environment.Environment",
            Self::Release => "state.releaseTemplateDataRelease",
            Self::Certificate => "sprig.certificate",
        }
    }

    pub fn field_names(self) -> &'static [&'static str] {
        match self {
            Self::EnvironmentData => &["Environment", "Namespace", "Values", "StateValues"],
            Self::ReleaseData => {
                &["Environment", "Release", "Values", "StateValues", "KubeContext", "Namespace", "Chart"]
            }
            Self::Environment => &["Name", "KubeContext", "Values", "Defaults", "CLIOverrides"],
            Self::Release => &["Name", "Namespace", "Labels", "Chart", "ChartVersion", "KubeContext"],
            Self::Certificate => &["Cert", "Key"],
        }
    }
}

impl Struct {
    /// `values` are in the order of the kind's fields.
    pub fn new<const N: usize>(run: &Run<'_>, kind: StructKind, values: [Traced; N]) -> Result<Self> {
        let names = kind.field_names().iter().map(|name| Str::from(*name));
        Ok(Self { kind, fields: Dict::new(run, Element::Any, names.zip(values))? })
    }

    pub fn is_pointer(&self) -> bool {
        self.kind == StructKind::EnvironmentData
    }

    pub fn field(&self, run: &Run<'_>, name: &str) -> Result<Option<Traced>> {
        if self.kind.field_names().contains(&name) { self.fields.get(run, name.as_bytes()) } else { Ok(None) }
    }

    pub fn in_order(&self, run: &Run<'_>) -> Result<Vec<(&'static str, Traced)>> {
        self.kind.field_names().iter().map(|name| Ok((*name, self.field(run, name)?.unwrap_or_default()))).collect()
    }
}

/// The dot at the top of the template.
pub(in crate::template) fn root(run: &Run<'_>) -> Result<Traced> {
    match run.input.data {
        Data::Environment { environment, namespace, values } => {
            let values = import(run, values)?;
            let fields = [environment_struct(run, environment)?, text(run, namespace)?, values.clone(), values];
            make(run, StructKind::EnvironmentData, fields)
        }
        Data::Release { environment, release, values, kube_context, namespace, chart } => {
            let values = import(run, values)?;
            let fields = [
                environment_struct(run, environment)?,
                release_struct(run, release)?,
                values.clone(),
                values,
                text(run, kube_context)?,
                text(run, namespace)?,
                text(run, chart)?,
            ];
            make(run, StructKind::ReleaseData, fields)
        }
        Data::Argo { parameters, .. } => import(run, parameters),
    }
}

fn environment_struct(run: &Run<'_>, environment: Environment<'_>) -> Result<Traced> {
    let fields = [
        text(run, environment.name)?,
        text(run, environment.kube_context)?,
        import(run, environment.values)?,
        import(run, environment.defaults)?,
        import(run, environment.overrides)?,
    ];
    make(run, StructKind::Environment, fields)
}

fn release_struct(run: &Run<'_>, release: Release<'_>) -> Result<Traced> {
    let labels = release.labels.iter().map(|(name, value)| Ok((run.copy(name)?, text(run, value)?)));
    let fields = [
        text(run, release.name)?,
        text(run, release.namespace)?,
        Value::Dict(Dict::try_new(run, Element::Str, labels)?).into(),
        text(run, release.chart)?,
        text(run, release.chart_version)?,
        text(run, release.kube_context)?,
    ];
    make(run, StructKind::Release, fields)
}

fn make<const N: usize>(run: &Run<'_>, kind: StructKind, fields: [Traced; N]) -> Result<Traced> {
    Ok(Value::Struct(Struct::new(run, kind, fields)?).into())
}

fn text(run: &Run<'_>, text: &str) -> Result<Traced> {
    Ok(Value::Str(run.copy(text)?).into())
}
