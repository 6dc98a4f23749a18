//! The structs that helmfile and Sprig show a template.

use super::{Dict, Element, Str, Traced, Value, import};
use crate::report::Result;
use crate::template::run::Run;
use crate::template::trace::{Lineage, Taint};
use crate::template::{Data, Environment, Release, ReleaseField};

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
                release_text(run, kube_context, release, ReleaseField::Cluster)?,
                release_text(run, namespace, release, ReleaseField::Namespace)?,
                release_text(run, chart, release, ReleaseField::ChartName)?,
            ];
            make(run, StructKind::ReleaseData, fields)
        }
        Data::Argo { parameters, .. } => import(run, parameters),
    }
}

fn environment_struct(run: &Run<'_>, environment: Environment<'_>) -> Result<Traced> {
    let fields = [
        text(run, environment.name)?,
        environment.kube_context.map_or_else(|| text(run, ""), |context| import(run, context))?,
        import(run, environment.values)?,
        import(run, environment.defaults)?,
        import(run, environment.overrides)?,
    ];
    make(run, StructKind::Environment, fields)
}

fn release_struct(run: &Run<'_>, release: Release<'_>) -> Result<Traced> {
    let label = |(key, value): (&String, &String)| {
        let mut item = release_text(run, value, release, ReleaseField::Label(key.clone()))?;
        item.trace.key_lineage = lineage_of(run, release, ReleaseField::LabelKey(key.clone()));
        Ok((run.copy(key)?, item))
    };
    let fields = [
        release_text(run, release.name, release, ReleaseField::Name)?,
        release_text(run, release.namespace, release, ReleaseField::Namespace)?,
        Value::Dict(Dict::try_new(run, Element::Str, release.labels.iter().map(label))?).into(),
        release_text(run, release.chart, release, ReleaseField::ChartName)?,
        release_text(run, release.chart_version, release, ReleaseField::ChartVersion)?,
        release_text(run, release.kube_context, release, ReleaseField::Cluster)?,
    ];
    make(run, StructKind::Release, fields)
}

fn release_text(run: &Run<'_>, value: &str, release: Release<'_>, field: ReleaseField) -> Result<Traced> {
    let lineage = if value.is_empty() { Lineage::NONE } else { lineage_of(run, release, field) };
    Ok(text(run, value)?.inheriting(run, lineage))
}

fn lineage_of(run: &Run<'_>, release: Release<'_>, field: ReleaseField) -> Lineage {
    let lineage = if release.secret_fields.contains(&field) { Taint::SECRET.into() } else { Lineage::NONE };
    run.note_lineage(lineage);
    lineage
}

fn make<const N: usize>(run: &Run<'_>, kind: StructKind, fields: [Traced; N]) -> Result<Traced> {
    Ok(Value::Struct(Struct::new(run, kind, fields)?).into())
}

fn text(run: &Run<'_>, text: &str) -> Result<Traced> {
    Ok(Value::Str(run.copy(text)?).into())
}
