//! A HelmRelease's chart, through its `chart` or its `chartRef`.

use std::collections::{BTreeMap, HashSet};

use super::data::Found;
use super::inventory::Applied;
use super::key::Key;
use super::schema::SOURCES;
use super::sources::deciding_ref;
use super::state::Flux;
use crate::budget::Budget;
use crate::chart::Builder;
use crate::folder::EntryKind;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Object, stop_if_fatal};
use crate::project::{ChartDetail, ChartLocation, ChartName, OwnChart};
use crate::report::{Error, Result, Warning, WarningCode};
use crate::secrets::Wanted;
use crate::source::glob::Part;
use crate::source::{Location, SourcePath, login_headers};
use crate::value::Node;

/// What a release says of its chart, with a HelmChart followed.
pub(super) struct Chart {
    source: Key,
    /// The source's object, if the manifests have it.
    repository: Option<Object>,
    /// Its name or path, its version and its `valuesFiles`. A source that is itself the chart has none.
    pub spec: Option<Node>,
}

impl Chart {
    fn name(&self) -> ChartName {
        let shown = |node: &Node| (!node.is_secret()).then(|| text_of(node));
        let url = self.of_source(&["spec", "url"]).and_then(shown).as_deref().map(Location::label);
        let version = self.version().and_then(shown);
        if let Some(spec) = &self.spec {
            let name = fields::at(spec, &["chart"]).and_then(shown).unwrap_or_default();
            return ChartName { name, version, repo: url };
        }
        match url.as_deref().and_then(|url| url.rsplit_once('/')) {
            Some((repo, name)) => ChartName { name: name.to_owned(), version, repo: Some(repo.to_owned()) },
            None => ChartName {
                name: if self.source.is_secret { String::new() } else { self.source.name.to_string() },
                version,
                repo: None,
            },
        }
    }

    /// What [`Self::name`] leaves out or hides.
    fn details(&self) -> BTreeMap<&'static str, ChartDetail> {
        let revision = self.repository.as_ref().and_then(deciding_ref).map(|(_, node)| node);
        let nodes = [
            ("digest", self.of_source(&["spec", "ref", "digest"])),
            ("revision", revision.filter(|_| self.source.kind == "GitRepository")),
            ("source", self.of_source(&["spec", "url"]).filter(|url| url.is_secret())),
            ("chart", self.spec.as_ref().and_then(|spec| spec.get("chart")).filter(|name| name.is_secret())),
            ("version", self.version().filter(|version| version.is_secret())),
        ];
        let detail = |node: &Node| ChartDetail { text: text_of(node), is_secret: node.is_secret() };
        let mut details: BTreeMap<_, _> =
            nodes.into_iter().filter_map(|(name, node)| Some((name, detail(node?)))).collect();
        if self.repository.is_none() {
            details.insert("source", ChartDetail { text: self.source.spell(), is_secret: self.source.is_secret });
        }
        details
    }

    fn version(&self) -> Option<&Node> {
        match &self.spec {
            Some(spec) => fields::at(spec, &["version"]),
            None => ["semver", "tag", "digest"].into_iter().find_map(|field| self.of_source(&["spec", "ref", field])),
        }
    }

    pub fn of_source(&self, path: &[&str]) -> Option<&Node> {
        self.repository.as_ref()?.at(path)
    }
}

impl Flux<'_> {
    pub(super) fn find_chart(&self, release: &Applied) -> Result<Chart> {
        let part = |applied: &Applied, path: &[&str]| -> Result<Option<Node>> {
            Ok(self.substituted(applied, path)?.object.at(path).cloned())
        };
        let mut holder = release;
        let mut spec = part(release, &["spec", "chart", "spec"])?;
        let mut reference = part(release, &["spec", "chartRef"])?;
        if let Some(key) =
            reference.as_ref().map(|node| release.referent(node)).transpose()?.filter(|key| key.kind == "HelmChart")
        {
            holder = self.inventory.find(&key, &release.owner)?.ok_or_else(|| absent(&key))?;
            spec = part(holder, &["spec"])?;
            reference = None;
        }
        let reference = reference.or_else(|| spec.as_ref()?.get("sourceRef").cloned());
        let source = holder
            .referent(&reference.ok_or_else(|| fault(&release.object.root, "this needs `chart` or `chartRef`"))?)?;
        let repository = self.inventory.find(&source, &release.owner)?.filter(|found| found.object.group() == SOURCES);
        let repository = repository.map(|found| self.substituted(found, &["spec"])).transpose()?;
        Ok(Chart { source, repository: repository.map(|substituted| substituted.object), spec })
    }

    /// As much of it as can be told.
    pub(super) fn chart_name(&self, release: &Applied) -> Result<(ChartName, BTreeMap<&'static str, ChartDetail>)> {
        match self.find_chart(release) {
            Ok(chart) => Ok((chart.name(), chart.details())),
            Err(error) => {
                stop_if_fatal(&error, self.kustomizer.reader.budget())?;
                let name = [["spec", "chart", "spec", "chart"].as_slice(), &["spec", "chartRef", "name"]];
                let name = name.map(|path| release.object.text(path)).concat();
                Ok((ChartName { name, ..ChartName::default() }, BTreeMap::new()))
            }
        }
    }

    /// One warning for each source of a chart that the manifests lack, at the first release that wants it.
    pub(super) fn missing_chart_sources(&self) -> Result<Vec<Warning>> {
        let mut missing = HashSet::new();
        let mut warnings = Vec::new();
        for release in &self.helm_releases {
            let reference = self.substituted(release, &["spec", "chartRef"])?.object;
            let reference = reference.at(&["spec", "chartRef"]).and_then(|node| release.referent(node).ok());
            let Some(key) = self.find_chart(release).map(|chart| chart.source).ok().or(reference) else { continue };
            if !self.inventory.knows(&key) && !self.is_at_hand(&key) && missing.insert(key.clone()) {
                let detail = format!(
                    "the chart's {} is not among the manifests, so a change of its URL or version is not seen; \
                    name the cluster's folder with --manifests",
                    key.describe()
                );
                warnings.push(Warning::new(WarningCode::PassedOver, detail).with_place(release.object.place()));
            }
        }
        Ok(warnings)
    }

    pub(super) fn chart_location(&self, release: &Applied) -> Result<ChartLocation> {
        let place = |error| fields::placed(error, &release.object.root);
        let chart = self.find_chart(release).map_err(place)?;
        chart.spec.iter().try_for_each(fields::check)?;
        let (location, top) = self.locate_chart(&chart, release).map_err(place)?;
        let Some(spec) = &chart.spec else { return Ok(location) };
        let files = values_files(spec)?;
        if files.is_empty() {
            return Ok(location);
        }
        let skips_missing = fields::flag(spec, "ignoreMissingValuesFiles")?;
        Ok(ChartLocation::WithDefaults { chart: Box::new(location), files, top, skips_missing })
    }

    pub(super) fn own_chart_of(&self, release: &Applied) -> Result<Option<OwnChart>> {
        let Ok(chart) = self.find_chart(release) else { return Ok(None) };
        if !self.is_local(&chart.source, &release.owner)? {
            return Ok(None);
        }
        let top = self.source_files(&chart.source, &release.owner, 0)?;
        let Some(spec) = &chart.spec else { return Ok(Some(OwnChart { folder: top, values_files: None })) };
        fields::check(spec)?;
        let folder = top.below(fields::text(spec, "chart")?.unwrap_or("."));
        let listed = values_files(spec)?;
        let mut files = Vec::new();
        for path in listed.iter().map(|path| top.below(path)) {
            let is_missing = path.kind(self.kustomizer.reader.budget())?.is_none();
            if !(is_missing && fields::flag(spec, "ignoreMissingValuesFiles")?) {
                files.push(path);
            }
        }
        Ok(Some(OwnChart { folder, values_files: (!listed.is_empty()).then_some(files) }))
    }

    /// With the top of the files that hold the chart, unless it is a package in a repository.
    fn locate_chart(&self, chart: &Chart, release: &Applied) -> Result<(ChartLocation, Option<SourcePath>)> {
        let reader = &self.kustomizer.reader;
        let name = chart.spec.as_ref().map(|spec| fields::required(spec, "chart")).transpose()?;
        let key = &chart.source;
        let is_given =
            reader.repositories.local_source(&format!("{}/{}/{}", key.kind, key.namespace, key.name)).is_some();
        if is_given || !matches!(&*key.kind, "HelmRepository" | "OCIRepository") {
            let top = self.source_files(key, &release.owner, 0)?;
            let path = original_folder(&top.below(name.unwrap_or(".")), reader.budget())?;
            return Ok((ChartLocation::Path { path, builder: Builder::Flux, repositories: Vec::new() }, Some(top)));
        }
        let repository = chart.repository.as_ref().ok_or_else(|| absent(key))?;
        let spec = repository.known(&["spec"])?.unwrap_or(&repository.root);
        let url = fields::required(spec, "url")?;
        let url = match url.strip_prefix("oci://") {
            Some(rest) if fields::flag(spec, "insecure")? => format!("oci+http://{rest}"),
            _ => url.to_owned(),
        };
        let (location, repo, version) = match chart.spec.as_ref().zip(name) {
            Some((own, name)) => (name.to_owned(), Some(url), fields::at(own, &["version"]).map(text_of)),
            None => {
                let (location, range) = oci_location(url, repository)?;
                (location, None, range)
            }
        };
        let headers = self.credentials(release, key, spec)?;
        let parts = [spec.get("url"), chart.spec.as_ref().and_then(|own| own.get("chart")), chart.version()];
        let alias = parts.into_iter().flatten().find_map(Node::alias).filter(|_| !reader.options.reveal);
        Ok((ChartLocation::Remote { location, repo, version, headers, alias }, None))
    }

    /// The user and password of a repository's `secretRef`. If that cannot be read, the chart is asked for without.
    fn credentials(&self, release: &Applied, source: &Key, spec: &Node) -> Result<BTreeMap<String, String>> {
        let Some(name) = fields::at(spec, &["secretRef", "name"]) else { return Ok(BTreeMap::new()) };
        let key = Key {
            kind: "Secret".into(),
            name: fields::as_text(name)?.into(),
            is_secret: source.is_secret || name.spells_secret(),
            ..source.clone()
        };
        let Found::Data(held) = self.find_data(&key, &release.owner)? else { return Ok(BTreeMap::new()) };
        let read = |key| {
            let node = self.entry(&held, key, Wanted::Text, 0, &mut Vec::new()).ok()??;
            fields::as_text(&node).ok().map(str::to_owned)
        };
        let login = read("username").zip(read("password"));
        Ok(login.map(|(user, password)| login_headers(&user, &password)).unwrap_or_default())
    }
}

/// `valuesFile` is the older spelling, and comes first.
fn values_files(spec: &Node) -> Result<Vec<String>> {
    let files = fields::at(spec, &["valuesFile"]).into_iter().chain(fields::list(spec, "valuesFiles")?);
    files.map(|file| fields::as_text(file).map(str::to_owned)).collect()
}

fn absent(key: &Key) -> Error {
    Error::not_found(format!("the chart's {} is not among the manifests", key.describe()))
}

fn text_of(node: &Node) -> String {
    fields::written(node).into_owned()
}

/// Where an OCIRepository's chart is, with the range to choose a tag by. A tag need not be a version.
fn oci_location(url: String, repository: &Object) -> Result<(String, Option<String>)> {
    let given = |field| repository.at(&["spec", "ref", field]).filter(|node| !fields::written(node).is_empty());
    if let Some(digest) = given("digest") {
        return Ok((format!("{url}@{}", text_of(digest)), None));
    }
    match (given("semver"), given("semverFilter")) {
        (Some(_), Some(filter)) => Err(fault(filter, "`semverFilter` is not implemented")),
        (Some(range), None) => Ok((url, Some(text_of(range)))),
        (None, _) => Ok((format!("{url}:{}", given("tag").map_or("latest".to_owned(), text_of)), None)),
    }
}

/// The repository's own folder, if the chart has just the files of that.
fn original_folder(chart: &SourcePath, budget: &Budget) -> Result<SourcePath> {
    let original = chart.join("Chart.yaml").originals(budget)?[0].parent();
    let paths = chart.walk(&[Part::AnyDepth], budget)?;
    for (path, _) in paths.iter().filter(|(_, kind)| *kind == EntryKind::File) {
        if chart.join(path).originals(budget)? != [original.join(path)] {
            let detail = "a chart that an ArtifactGenerator puts together from several places is not implemented";
            return Err(Error::invalid_source(detail));
        }
    }
    Ok(if paths == original.walk(&[Part::AnyDepth], budget)? { original } else { chart.clone() })
}
