//! Flux: follows Kustomizations to their HelmReleases, and composes each one's values as helm-controller does.

mod artifact;
mod artifact_files;
mod chart;
mod data;
mod decryption;
mod envsubst;
mod ignore;
mod inventory;
mod kustomization;
mod sources;
mod substitution;
mod values;
mod variables;
mod walk;

use std::sync::Arc;

use inventory::{Applied, Inventory};
use sources::Sources;

use super::kustomize::Kustomizer;
use super::objects::Object;
use super::{ChartLocation, Project, Release, Supply};
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::work::Record;

const RELEASES: &str = "helm.toolkit.fluxcd.io";
const KUSTOMIZATIONS: &str = "kustomize.toolkit.fluxcd.io";
const SOURCES: &str = "source.toolkit.fluxcd.io";
const GENERATORS: &str = "source.extensions.fluxcd.io";

/// Where the reading starts.
pub(crate) enum Start {
    /// A folder, which is built as a Kustomization's path is.
    Folder(SourcePath),
    Objects(Vec<Object>),
}

pub(crate) struct Flux<'a> {
    kustomizer: Arc<Kustomizer<'a>>,
    inventory: Inventory,
    sources: Sources,
    /// The objects behind `releases`.
    helm_releases: Vec<Arc<Applied>>,
    releases: Vec<Release>,
    /// What was read to list each.
    records: Vec<Record>,
    failures: Vec<Error>,
}

impl<'a> Flux<'a> {
    pub fn read(start: Start, kustomizer: Arc<Kustomizer<'a>>) -> Result<Self> {
        let mut flux = Self {
            kustomizer,
            inventory: Inventory::default(),
            sources: Sources::default(),
            helm_releases: Vec::new(),
            releases: Vec::new(),
            records: Vec::new(),
            failures: Vec::new(),
        };
        flux.walk(start)?;
        flux.helm_releases =
            flux.inventory.iter().filter(|applied| applied.object.is(RELEASES, "HelmRelease")).cloned().collect();
        for applied in &flux.helm_releases {
            let (release, record) = applied.work_on(|| flux.list(applied));
            flux.releases.push(release?);
            flux.records.push(record);
        }
        Ok(flux)
    }

    /// The objects of one API group that the cluster would get.
    pub fn objects_of(&self, group: &str) -> Result<Vec<Object>> {
        let members = self.inventory.iter().filter(|applied| applied.object.group() == group);
        members.map(|applied| self.substituted(applied, &[]).map(|substituted| substituted.object)).collect()
    }

    fn list(&self, applied: &Applied) -> Result<Release> {
        let object = &applied.object;
        let place = object.place();
        let mut labels = self.substituted(applied, &["metadata", "labels"])?.object.labels();
        labels.extend(applied.owner.labels.clone());
        let (chart, chart_details) = self.chart_name(applied)?;
        Ok(Release {
            name: object.name().to_owned(),
            namespace: object.namespace().to_owned(),
            kind: "HelmRelease",
            labels,
            source: place.source.unwrap_or_default(),
            line: place.line,
            chart,
            chart_details,
            cluster: applied.owner.cluster.to_string(),
            secret_fields: Default::default(),
        })
    }
}

impl Project for Flux<'_> {
    fn releases(&self) -> &[Release] {
        &self.releases
    }

    fn supply(&self, index: usize) -> Result<Supply> {
        self.values(&self.helm_releases[index])
    }

    fn chart(&self, index: usize) -> Result<ChartLocation> {
        self.chart_location(&self.helm_releases[index])
    }

    fn record_of(&self, index: usize) -> Option<&Record> {
        self.records.get(index)
    }

    fn records_of_objects(&self, name: &str) -> &[Record] {
        self.inventory.records_of(name)
    }

    fn failures(&self) -> &[Error] {
        &self.failures
    }
}
