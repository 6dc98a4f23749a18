//! Checks a request, and works out what it reads, before anything is fetched.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::folder::{self, MemoryFolder};
use crate::overrides::{Override, SetKind};
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::request::{Content, Format, ListRuleKind, MergeRequest, MergeStrategy, Missing, Source, SourceKind};
use crate::source::{Digest, Fetch, Location, http};
use crate::value::{Document, ListMerge, ListRules, Pattern, Stamp, Step, parse_path};

/// Planning runs on the caller's thread, and these keep it short.
const MOST_FILES: usize = 50_000;
const LONGEST_NAME: usize = 4096;

pub(super) trait Plan: Send + 'static {
    fn inputs(&self) -> &Inputs;
}

/// What a request reads.
#[derive(Default)]
pub(super) struct Inputs {
    pub uploads: MemoryFolder,
    /// Each distinct remote thing, in the order that the fold asks for them.
    pub remote: Vec<Fetch>,
}

pub(super) enum Origin {
    Values(Document),
    Content(bytes::Bytes),
    /// A path or a glob.
    Local(String),
    /// An index into [`Inputs::remote`].
    Remote(usize, Location),
}

pub(super) struct PlannedSource {
    pub label: String,
    /// Whether the caller chose the label.
    pub is_named: bool,
    pub origin: Origin,
    pub missing: Option<Missing>,
    pub format: Format,
    pub at: Vec<Step>,
    pub replace: Vec<Pattern>,
    pub sha256: Option<Digest>,
}

impl Inputs {
    pub fn new(files: BTreeMap<String, Content>) -> Result<Self> {
        if files.len() > MOST_FILES || files.keys().any(|path| path.len() > LONGEST_NAME) {
            return Err(Error::invalid_request(format!(
                "`files` takes {MOST_FILES} names of up to {LONGEST_NAME} bytes"
            )));
        }
        let mut inputs = Self::default();
        for (path, Content(bytes)) in files {
            if inputs.uploads.insert(&path, bytes).is_some() {
                let path = excerpt(&folder::clean(&path));
                return Err(Error::invalid_request(format!("two names in `files` both mean {path}; remove one")));
            }
        }
        Ok(inputs)
    }

    /// `position` labels a source that has neither a name nor a location.
    pub fn add(&mut self, source: Source, position: impl FnOnce() -> String) -> Result<PlannedSource> {
        self.add_at(source, None, position)
    }

    /// `parsed` stands in for the source's `url`, which then only labels it.
    pub fn add_at(
        &mut self,
        source: Source,
        parsed: Option<Location>,
        position: impl FnOnce() -> String,
    ) -> Result<PlannedSource> {
        let location = source.as_path().or(source.as_url());
        // A URL with a slip in it is taken for a path, and still holds its password.
        let may_be_url =
            |text: &str| text.contains("://") || text.split_once('@').is_some_and(|(user, _)| user.contains(':'));
        let location = location.map(|text| if may_be_url(text) { Location::label(text) } else { text.to_owned() });
        let label = source.name.clone().or(location).unwrap_or_else(position);
        // It is repeated in every warning and origin.
        if label.len() > LONGEST_NAME {
            return Err(Error::invalid_request(format!("a source's name or location is over {LONGEST_NAME} bytes")));
        }
        self.add_labelled(source, parsed, label.clone()).map_err(|error| error.in_source(&label))
    }

    fn add_labelled(&mut self, source: Source, parsed: Option<Location>, label: String) -> Result<PlannedSource> {
        let refuse = |detail: &str| Err(Error::invalid_request(detail));
        let bad_path =
            |field: &'static str| move |cause| Error::invalid_request(format!("`{field}` is malformed: {cause}"));
        let digest =
            |text| Digest::parse(text).ok_or_else(|| Error::invalid_request("`sha256` must be 64 hexadecimal digits"));
        let sha256 = source.sha256.as_deref().map(digest).transpose()?;
        let at = source.at.as_deref().map(parse_path).transpose().map_err(bad_path("at"))?.unwrap_or_default();
        let replace = source.replace.iter().map(|path| Pattern::parse(path).map_err(bad_path("replace")));
        let replace = replace.collect::<Result<_>>()?;
        if source.format == Format::Text && at.is_empty() {
            return refuse("a source in `text` format is one string, so it needs `at`");
        }
        let only_for_charts = "`repo` and `version` are only for a chart in a repository";
        let origin = match source.kind {
            _ if source.version.is_some() => return refuse(only_for_charts),
            SourceKind::Repo(_) => return refuse(only_for_charts),
            SourceKind::Values(_) if sha256.is_some() || source.format != Format::Yaml => {
                return refuse("`values` has no bytes, so `sha256` and `format` do not apply; use `content`");
            }
            SourceKind::Values(document) => Origin::Values(document),
            SourceKind::Content(Content(bytes)) => Origin::Content(bytes),
            SourceKind::Path(path) if Source::is_remote(&path) => {
                return refuse("this is not a path; give it as `url`");
            }
            SourceKind::Path(path) if path.is_empty() => return refuse("a source's location is empty"),
            SourceKind::Path(path) => Origin::Local(path),
            SourceKind::Url(url) => {
                let location = parsed.map_or_else(|| Location::parse(&url), Ok)?;
                let fetch = Fetch {
                    location: location.whole(),
                    headers: http::caller_headers(&source.headers)?,
                    pinned: sha256,
                };
                Origin::Remote(self.fetch(fetch), location)
            }
        };
        if !source.headers.is_empty() && !matches!(&origin, Origin::Remote(_, location) if location.takes_headers()) {
            return refuse("`headers` are only for a source that is fetched over HTTP");
        }
        let (is_named, missing, format) = (source.name.is_some(), source.missing, source.format);
        Ok(PlannedSource { label, is_named, origin, missing, format, at, replace, sha256 })
    }

    /// The index of a fetch, which is new unless the request makes the same one already.
    pub fn fetch(&mut self, fetch: Fetch) -> usize {
        let is_same = |planned: &Fetch| planned.location == fetch.location && planned.headers == fetch.headers;
        match self.remote.iter().position(is_same) {
            Some(index) => {
                // A source without the pin must not get an unchecked copy from the cache.
                self.remote[index].pinned.take_if(|pinned| Some(*pinned) != fetch.pinned);
                index
            }
            None => {
                self.remote.push(fetch);
                self.remote.len() - 1
            }
        }
    }
}

impl PlannedSource {
    /// Refuses the options that place a layer, on a source that is not one.
    pub fn without_placement(self, role: &str) -> Result<Self> {
        if self.format == Format::Yaml && self.at.is_empty() && self.replace.is_empty() {
            return Ok(self);
        }
        Err(Error::invalid_request(format!("`format`, `at` and `replace` do not apply to {role}"))
            .in_source(&self.label))
    }
}

pub(super) struct MergePlan {
    /// The request, less its sources and files.
    pub request: MergeRequest,
    pub inputs: Inputs,
    pub sources: Vec<PlannedSource>,
    /// What `setFile` reads, by the location as written.
    pub set_files: BTreeMap<String, PlannedSource>,
    pub list_rules: ListRules,
    pub chart: Option<PlannedSource>,
    pub schema: Option<PlannedSource>,
}

impl Plan for MergePlan {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}

impl MergePlan {
    pub fn new(mut request: MergeRequest, budget: &Budget) -> Result<Self> {
        budget.check_source_count(request.sources.len())?;
        let replaced = request.sources.iter().map(|source| source.replace.len()).sum::<usize>();
        // Each of these is tried at every node, so their number is bounded as that of the sources is.
        budget.check_source_count(replaced).map_err(|error| error.in_source("replace"))?;
        let mut inputs = Inputs::new(std::mem::take(&mut request.files))?;
        let sources = std::mem::take(&mut request.sources).into_iter().enumerate();
        let sources = sources.map(|(index, source)| inputs.add(source, || format!("sources[{index}]")));
        let sources: Vec<PlannedSource> = sources.collect::<Result<_>>()?;
        if request.merge_strategy == MergeStrategy::Fallback && sources.iter().any(|source| !source.replace.is_empty())
        {
            return Err(Error::invalid_request(
                "`replace` needs the later source to win, so it cannot go with `fallback`",
            ));
        }
        if request.view.is_some() && request.chart.is_none() {
            return Err(Error::invalid_request("`view` needs a `chart`"));
        }
        let set_files = plan_set_files(&request, &mut inputs, sources.len(), budget)?;
        let chart = request.chart.take().map(|chart| inputs.add_chart(chart)).transpose()?;
        let schema = request.schema.take().map(|schema| inputs.add_schema(schema)).transpose()?;
        Ok(Self { list_rules: list_rules(&request, budget)?, request, inputs, sources, set_files, chart, schema })
    }
}

fn plan_set_files(
    request: &MergeRequest,
    inputs: &mut Inputs,
    mut sources: usize,
    budget: &Budget,
) -> Result<BTreeMap<String, PlannedSource>> {
    let mut planned = BTreeMap::new();
    for (index, text) in request.set_file.iter().enumerate() {
        let label = || format!("setFile[{index}]");
        let input = Override { kind: SetKind::File, text, dialect: request.dialect, stamp: Stamp::default(), budget };
        for location in input.locations() {
            sources += 1;
            budget.check_source_count(sources)?;
            let source = inputs
                .add(Source::location(location.as_str()), label)
                .map_err(|error| Error::new(ErrorCode::InvalidOverride, error.detail()).in_source(&label()))?;
            planned.insert(location, source);
        }
    }
    Ok(planned)
}

fn list_rules(request: &MergeRequest, budget: &Budget) -> Result<ListRules> {
    // Each rule is tried on every list, so their number is bounded as that of the sources is.
    budget.check_source_count(request.lists.len()).map_err(|error| error.in_source("lists"))?;
    let rules = request.lists.iter().enumerate().map(|(index, rule)| {
        let malformed = |cause| Error::invalid_request(format!("lists[{index}].path is malformed: {cause}"));
        let merge = match rule.merge {
            ListRuleKind::Append => ListMerge::Append,
            ListRuleKind::Key => ListMerge::ByKey(rule.key.as_deref().unwrap_or_default().into()),
        };
        Ok((Pattern::parse(&rule.path).map_err(malformed)?, merge))
    });
    rules.collect::<Result<_>>().map(ListRules)
}
