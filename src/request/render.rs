use super::draft::Draft;
use super::flag::{Flag, Subject};
use super::merge::MergeRequest;
use super::table::{Request, table};
use crate::budget::Budget;
use crate::report::Result;

table! {
    /// A chart with its values, or a project, whose manifests are wanted.
    pub struct RenderRequest as "RenderRequest" {
        ..merge: MergeRequest;

        /// `.Release.Name`. The default is `release-name`, and a project's releases have their own.
        "releaseName" release_name: Option<String>,
            fn release_name(name: impl Into<String>),
            Flag::new(Subject::Rendering, "NAME");

        /// The version of Kubernetes in `.Capabilities`. The default is Helm's, or with `cluster` that of the cluster.
        "kubeVersion" kube_version: Option<String>,
            fn kube_version(version: impl Into<String>),
            Flag::new(Subject::Rendering, "VERSION");

        /// Further API versions for `.Capabilities`, such as `monitoring.coreos.com/v1`.
        "apiVersions" api_versions: Vec<String>,
            fn api_version(version: impl Into<String>),
            Flag::new(Subject::Rendering, "VERSION").short('a').commas();

        /// Adds the files in `crds/`.
        "includeCrds" include_crds: bool,
            fn include_crds(include: bool),
            Flag::switch(Subject::Rendering);

        /// Leaves hooks out.
        "noHooks" no_hooks: bool,
            fn no_hooks(leave_out: bool),
            Flag::switch(Subject::Rendering);

        /// Leaves tests out.
        "skipTests" skip_tests: bool,
            fn skip_tests(skip: bool),
            Flag::switch(Subject::Rendering);

        /// Sets `.Release.IsUpgrade` in place of `.Release.IsInstall`.
        "isUpgrade" is_upgrade: bool,
            fn is_upgrade(is_upgrade: bool),
            Flag::switch(Subject::Rendering);

        /// Gives only what these templates render, as in `templates/service.yaml`. Each may have wildcards.
        "showOnly" show_only: Vec<String>,
            fn show_only(template: impl Into<String>),
            Flag::new(Subject::Rendering, "TEMPLATE").short('s');

        /// Gives only these objects, as `Kind/name` or `Kind`.
        "object" object: Vec<String>,
            fn object(object: impl Into<String>),
            Flag::new(Subject::Rendering, "KIND[/NAME]").commas();

        /// Adds where each field came from. Secrets are then masked.
        "origins" origins: bool,
            fn origins(origins: bool),
            Flag::switch(Subject::Rendering);

        /// Gives the releases that render, and lists the errors of the others, in place of failing as a whole.
        "keepGoing" keep_going: bool,
            fn keep_going(keep_going: bool),
            Flag::switch(Subject::Project);
    }
}

impl Request for RenderRequest {
    const SOURCES: &str = MergeRequest::SOURCES;
}

impl RenderRequest {
    /// A request for the manifests of the chart or the project that `merge` names.
    pub fn new(merge: MergeRequest) -> Self {
        Self { merge, ..Self::default() }
    }

    /// Reads a request in JSON or YAML, with any of the fields that `POST /render` takes.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        Draft::decode_unlabelled(text.as_ref(), &[], &Budget::default())
    }
}
