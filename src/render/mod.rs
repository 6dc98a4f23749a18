//! A loaded chart, its values and a release's identity in; manifests out. It is synchronous, and reads nothing.
//!
//! [`render`] runs Helm's engine for a [`Job`], and then does what Helm does with the text: it [splits](split) it
//! into documents, reads the [head](head) of each, and puts them in the [order](order) of installation. Each
//! [`Manifest`] has as much as the job's [`Detail`] asks for. [`as_helm_prints`] gives the bytes of `helm template`.

mod head;
mod order;
mod printing;
mod split;

use bytes::Bytes;

use self::head::{Head, Role};
pub(crate) use self::printing::{as_helm_prints, is_shown, separately};
use crate::budget::{Budget, NODE_BYTES};
use crate::chart::Enabled;
use crate::dialect::Typing;
use crate::report::{Error, ErrorCode, Result, Warning, excerpt};
use crate::template::{ChartInput, ChartOutput, Renderer};
use crate::value::{Node, Stamp, Text};
use crate::version::{Range, Version};

const LONGEST_RELEASE_NAME: usize = 53;

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub input: ChartInput<'a>,
    pub parts: Parts,
    pub detail: Detail,
}

/// What is wanted beside a release's ordinary objects.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub crds: bool,
    pub hooks: bool,
    pub tests: bool,
}

/// How much is known of each manifest. Each has all that those before it have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Its text. A file of CRDs is one manifest, and is not parsed.
    Text,
    Tree,
    /// The tree is stamped with the templates' lines, and each leaf is annotated with its [`crate::template::Reads`].
    Origins,
}

/// One document of the output.
#[derive(Clone)]
pub(crate) struct Manifest {
    /// Such as `shop/charts/cache/templates/service.yaml`.
    pub template: String,
    pub text: Bytes,
    pub kind: Text,
    pub name: Text,
    pub is_hook: bool,
    /// Null for a document that holds only comments, and where only the text was wanted.
    pub tree: Node,
}

pub(crate) struct Rendering {
    /// The CRDs, the ordinary objects, and then the hooks.
    pub manifests: Vec<Manifest>,
    pub warnings: Vec<Warning>,
}

pub(crate) fn render(job: &Job<'_>, renderer: &Renderer, budget: &Budget) -> Result<Rendering> {
    check_release_name(job.input.release_name)?;
    check_kube_version(&job.input)?;
    let attempt = |is_recording| {
        let output = renderer.render_chart(&job.input, is_recording, budget)?;
        collect(job, output, budget)
    };
    match attempt(job.detail == Detail::Origins) {
        // Only a trace tells which line and which value are at fault, and whether the message would give a secret away.
        Err(error) if job.detail != Detail::Origins && error.code() == ErrorCode::TemplateFailed => attempt(true),
        outcome => outcome,
    }
}

fn check_release_name(node: &Node) -> Result<()> {
    let name = node.value.as_str().unwrap_or_default();
    let is_label = |label: &str| {
        let is_allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
        !label.is_empty() && label.chars().all(is_allowed) && !label.starts_with('-') && !label.ends_with('-')
    };
    if name.len() <= LONGEST_RELEASE_NAME && name.split('.').all(is_label) {
        return Ok(());
    }
    let detail = format!(
        "Helm refuses the release name `{}`; use up to {LONGEST_RELEASE_NAME} lower-case letters, digits, `-` and `.`",
        node.quoted(name)
    );
    Err(if node.writer().is_some() {
        Error::invalid_source(detail).with_place(node.place())
    } else {
        Error::invalid_request(detail)
    })
}

/// Only the top chart's range counts.
fn check_kube_version(input: &ChartInput<'_>) -> Result<()> {
    let wanted = input.chart.kube_version();
    let version = &input.capabilities.kube_version.numbers;
    let fits = |(range, version): (Range, Version)| range.contains(&version);
    if wanted.is_empty() || Range::parse(wanted).zip(Version::parse(version)).is_some_and(fits) {
        return Ok(());
    }
    let detail = format!("the chart needs Kubernetes {}, and `kubeVersion` is {}", excerpt(wanted), excerpt(version));
    Err(Error::new(ErrorCode::InvalidChart, detail).in_source(&input.chart.label))
}

fn collect(job: &Job<'_>, mut output: ChartOutput, budget: &Budget) -> Result<Rendering> {
    let mut rendered = Vec::new();
    for (index, (template, bytes)) in output.texts().into_iter().enumerate() {
        // Helm renders the notes, and fails if they do.
        if template.ends_with("NOTES.txt") {
            continue;
        }
        let text = str::from_utf8(&bytes).map_err(|_| not_utf8().in_source(&template))?;
        for part in split::documents(text, job.input.helm) {
            budget.charge_memory(template.len() + NODE_BYTES)?;
            let own = &text[part.clone()];
            // A tree that is not kept takes no memory of the request's.
            let passing = budget.detached();
            let read =
                crate::yaml::read_any(own, Typing::Helm, if job.detail == Detail::Text { &passing } else { budget })
                    .and_then(|document| Ok((Head::of(&document.root)?, document)));
            let (head, document) =
                read.map_err(|error| output.locate(index, part.clone(), own, not_a_manifest(error)))?;
            budget.template_steps(document.nodes / 4 + 1)?;
            let is_wanted = match head.role {
                Role::Ordinary => true,
                Role::Hook => job.parts.hooks,
                Role::Test => job.parts.hooks && job.parts.tests,
                Role::UnknownHook => false,
            };
            if !is_wanted {
                continue;
            }
            let tree = match job.detail {
                Detail::Text => Node::default(),
                Detail::Tree => document.root,
                Detail::Origins => output.trace(index, part.start, own, &document, budget)?,
            };
            rendered.push(Manifest::new(template.clone(), bytes.slice(part), head, tree));
        }
    }
    order::sort(&mut rendered, job.input.helm);
    let mut manifests = Vec::new();
    if job.parts.crds {
        add_crds(job, job.input.chart, &mut manifests, budget)?;
    }
    manifests.append(&mut rendered);
    Ok(Rendering { manifests, warnings: output.warnings })
}

fn add_crds(job: &Job<'_>, chart: &Enabled, manifests: &mut Vec<Manifest>, budget: &Budget) -> Result<()> {
    for file in chart.contents.crds() {
        let template = format!("{}/{}", chart.path, file.path);
        if job.detail == Detail::Text {
            manifests.push(Manifest::new(template, file.bytes.clone(), Head::default(), Node::default()));
            continue;
        }
        let invalid = |error: Error| error.invalid_as(ErrorCode::InvalidChart).in_source(&file.label);
        let text = crate::text::decode(&file.bytes).map_err(invalid)?;
        let (mut counted, mut lines_above) = (0, 0);
        for part in split::documents(&text, job.input.helm) {
            lines_above += text[counted..part.start].matches('\n').count() as u32;
            counted = part.start;
            let own = &text[part];
            let documents = crate::yaml::read_stream(own, lines_above, Typing::Helm, budget).map_err(invalid)?;
            let mut tree = documents.root.value.nodes().next().cloned().unwrap_or_default();
            if job.detail == Detail::Origins {
                budget.charge_stamping(documents.nodes)?;
                tree = Stamp::new(&file.label).apply(tree);
            }
            let head = Head { role: Role::Ordinary, ..Head::of(&tree).map_err(invalid)? };
            budget.charge_memory(own.len())?;
            manifests.push(Manifest::new(template.clone(), own.to_owned().into(), head, tree));
        }
    }
    chart.subcharts.iter().try_for_each(|subchart| add_crds(job, subchart, manifests, budget))
}

impl Manifest {
    fn new(template: String, text: Bytes, head: Head, tree: Node) -> Self {
        Self { template, text, kind: head.kind, name: head.name, is_hook: head.role != Role::Ordinary, tree }
    }
}

fn not_a_manifest(error: Error) -> Error {
    if error.code() != ErrorCode::InvalidSource {
        return error;
    }
    let line = error.place().line.map(|line| format!(" (line {line} of the rendered document)")).unwrap_or_default();
    let error = error.map_detail(|detail| format!("Helm cannot read what this renders: {detail}{line}"));
    error.invalid_as(ErrorCode::TemplateFailed)
}

fn not_utf8() -> Error {
    let detail = "the rendered text is not UTF-8; pass binary data through b64enc, and cut text between characters";
    Error::new(ErrorCode::TemplateFailed, detail)
}
