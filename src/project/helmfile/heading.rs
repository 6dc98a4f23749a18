//! A release's name, namespace, chart, version and labels. Each may be a template that uses the others.

use std::collections::{BTreeMap, BTreeSet};

use super::field::{fault, text_of};
use super::loaded::Helmfile;
use super::reader::Reader;
use super::spec::Spec;
use crate::project::release::secret_labels;
use crate::project::selector::add_built_in_labels;
use crate::report::Result;
use crate::template::{self, Data, ReleaseField, Text};
use crate::value::Node;

/// helmfile renders the fields until they stop changing, this many times at most.
const MOST_ROUNDS: usize = 6;

#[derive(Clone, PartialEq)]
pub(super) struct Heading {
    pub name: String,
    pub namespace: String,
    pub chart: String,
    pub version: String,
    pub kube_context: String,
    pub labels: BTreeMap<String, String>,
    pub secret_fields: BTreeSet<ReleaseField>,
}

/// What a release's templates see.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub reader: &'a Reader<'a>,
    pub helmfile: &'a Helmfile,
    pub heading: &'a Heading,
    /// A template can change these two for the templates that follow it.
    values: Node,
    environment_values: Node,
}

impl Heading {
    pub fn as_written(spec: &Spec, helmfile: &Helmfile) -> Self {
        let text = |node: &Option<Node>| text_of(node.as_ref()).to_owned();
        let kube_context = spec.kube_context.as_ref().or(helmfile.state.helm_defaults.kube_context.as_ref());
        let state = &helmfile.state;
        let nodes = [
            (ReleaseField::Name, [spec.name.as_ref(), None]),
            (ReleaseField::Namespace, [spec.namespace.as_ref(), state.namespace.as_ref()]),
            (ReleaseField::ChartName, [spec.chart.as_ref(), state.chart.as_ref()]),
            (ReleaseField::ChartVersion, [spec.version.as_ref(), None]),
            (ReleaseField::Cluster, [kube_context, state.kube_context.as_ref()]),
        ];
        let secret = nodes.into_iter().filter(|(_, nodes)| nodes.iter().flatten().any(|node| node.spells_secret()));
        let of_labels = secret_labels(spec.labels.iter().map(|(key, node)| (key.as_str(), node)));
        Self {
            secret_fields: secret.map(|(field, _)| field).chain(of_labels).collect(),
            name: text(&spec.name),
            namespace: text(&spec.namespace),
            chart: text(&spec.chart),
            version: text(&spec.version),
            kube_context: text_of(kube_context).to_owned(),
            labels: spec.labels.iter().map(|(key, node)| (key.clone(), text_of(Some(node)).to_owned())).collect(),
        }
    }

    pub fn rendered(spec: &Spec, helmfile: &Helmfile, reader: &Reader<'_>) -> Result<Self> {
        let mut heading = Self::as_written(spec, helmfile);
        for _ in 0..MOST_ROUNDS {
            let next = Scope::new(reader, helmfile, &heading).next_heading(spec)?;
            if next == heading {
                return Ok(heading);
            }
            heading = next;
        }
        let detail = "this release's name, namespace, chart, version or labels change each time that they are rendered";
        Err(fault(&spec.origin, detail))
    }

    /// As selectors and values files see it: with the helmfile's overrides, and with three more labels.
    pub fn deployed(&self, helmfile: &Helmfile, reader: &Reader<'_>) -> Self {
        let mut heading = self.clone();
        let overrides = [
            (&mut heading.namespace, helmfile.namespace(reader)),
            (&mut heading.kube_context, helmfile.kube_context(reader)),
        ];
        for (field, text) in overrides.into_iter().filter(|(_, text)| !text.is_empty()) {
            text.clone_into(field);
        }
        add_built_in_labels(&mut heading.labels, &heading.name, &heading.namespace, &heading.chart);
        for (field, label) in
            [(ReleaseField::Name, "name"), (ReleaseField::Namespace, "namespace"), (ReleaseField::ChartName, "chart")]
        {
            if heading.secret_fields.contains(&field) {
                heading.secret_fields.insert(ReleaseField::Label(label.to_owned()));
            }
        }
        heading
    }
}

impl<'a> Scope<'a> {
    pub fn new(reader: &'a Reader<'a>, helmfile: &'a Helmfile, heading: &'a Heading) -> Self {
        let environment_values = helmfile.environment.values.clone();
        Self { reader, helmfile, heading, values: helmfile.values.clone(), environment_values }
    }

    pub fn data(&self) -> Data<'_> {
        let Heading { name, namespace, chart, version, kube_context, labels, secret_fields } = self.heading;
        Data::Release {
            environment: self.helmfile.environment.shown(self.reader.environment, &self.environment_values),
            release: template::Release {
                name,
                namespace,
                chart,
                chart_version: version,
                kube_context,
                labels,
                secret_fields,
            },
            values: &self.values,
            kube_context: self.helmfile.kube_context(self.reader),
            namespace: self.helmfile.namespace(self.reader),
            chart: text_of(self.helmfile.state.chart.as_ref()),
        }
    }

    pub fn keep_changes(&mut self, rendered: &template::Rendered) {
        if let Some(values) = &rendered.changes.values {
            self.values = values.clone();
        }
        if let Some(values) = &rendered.changes.environment_values {
            self.environment_values = values.clone();
        }
    }

    pub fn render(&mut self, text: Text<'_>) -> Result<template::Rendered> {
        let rendered =
            self.reader.render(text, self.data(), &self.helmfile.directory, &self.helmfile.working_folder)?;
        self.keep_changes(&rendered);
        Ok(rendered)
    }

    /// A string field, rendered.
    pub fn field(&mut self, field: &Node) -> Result<Node> {
        if !text_of(Some(field)).contains("{{") {
            return Ok(field.clone());
        }
        Ok(self.render(Text::Field(field))?.field(field))
    }

    fn next_heading(mut self, spec: &Spec) -> Result<Heading> {
        let mut next = self.heading.clone();
        let fields = [
            (&mut next.name, &spec.name, ReleaseField::Name),
            (&mut next.chart, &spec.chart, ReleaseField::ChartName),
            (&mut next.namespace, &spec.namespace, ReleaseField::Namespace),
            (&mut next.version, &spec.version, ReleaseField::ChartVersion),
        ];
        for (text, written, field) in fields {
            let Some(written) = written else { continue };
            let rendered = self.field(written)?;
            text_of(Some(&rendered)).trim().clone_into(text);
            next.secret_fields.extend(rendered.spells_secret().then_some(field));
        }
        for (key, written) in &spec.labels {
            let rendered = self.field(written)?;
            next.labels.insert(key.clone(), text_of(Some(&rendered)).to_owned());
            next.secret_fields.extend(secret_labels([(key.as_str(), &rendered)]));
        }
        Ok(next)
    }
}
