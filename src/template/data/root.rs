//! The dot at the top of a template, with the structs that helmfile shows it.

use super::{Dict, Element, Field, Struct, StructType, Traced, Value, import};
use crate::report::{Error, Result};
use crate::template::run::Run;
use crate::template::trace::{Lineage, Taint};
use crate::template::{Data, Environment, Release, ReleaseField};

macro_rules! struct_type {
    ($constant:ident, $name:literal, $($field:literal),+) => {
        static $constant: StructType = StructType { name: $name, fields: &[$(Field::plain($field)),+] };
    };
}

struct_type!(ENVIRONMENT_DATA, "*state.EnvironmentTemplateData", "Environment", "Namespace", "Values", "StateValues");
struct_type!(
    RELEASE_DATA,
    "state.releaseTemplateData",
    "Environment",
    "Release",
    "Values",
    "StateValues",
    "KubeContext",
    "Namespace",
    "Chart"
);
struct_type!(ENVIRONMENT, "environment.Environment", "Name", "KubeContext", "Values", "Defaults", "CLIOverrides");
struct_type!(
    RELEASE,
    "state.releaseTemplateDataRelease",
    "Name",
    "Namespace",
    "Labels",
    "Chart",
    "ChartVersion",
    "KubeContext"
);

/// Each of a chart's templates has its own, which [`crate::template::helm`] makes.
pub(in crate::template) fn root(run: &Run<'_>) -> Result<Traced> {
    match run.input.data {
        Data::Environment { environment, namespace, values } => {
            let values = import(run, values)?;
            let fields = [environment_struct(run, environment)?, text(run, namespace)?, values.clone(), values];
            make(run, &ENVIRONMENT_DATA, fields)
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
            make(run, &RELEASE_DATA, fields)
        }
        Data::Argo { parameters, .. } => import(run, parameters),
        Data::Chart { .. } => Err(Error::internal()),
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
    make(run, &ENVIRONMENT, fields)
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
    make(run, &RELEASE, fields)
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

fn make<const N: usize>(run: &Run<'_>, kind: &'static StructType, fields: [Traced; N]) -> Result<Traced> {
    Ok(Value::Struct(Struct::new(run, kind, fields)?).into())
}

fn text(run: &Run<'_>, text: &str) -> Result<Traced> {
    Ok(Value::Str(run.copy(text)?).into())
}
