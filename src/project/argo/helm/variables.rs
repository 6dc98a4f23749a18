//! Build variables such as `$ARGOCD_APP_NAME`, in parameters' values and in paths.

use super::Build;
use crate::project::argo::control_plane::UNKNOWN_NAMESPACE;
use crate::project::objects::Pin;
use crate::project::objects::fields::{self, fault};
use crate::report::{Result, WarningCode};
use crate::value::{Node, Stamp, Value};

const PREFIX: &str = "ARGOCD_APP_";

pub(super) struct Substituted {
    pub text: String,
    /// The first variable that went into it.
    pub via: Option<Node>,
}

impl Build<'_, '_> {
    /// `origin` is the field that holds `text`.
    pub(super) fn substitute(&mut self, text: &str, origin: &Node) -> Result<Substituted> {
        let mut done = Substituted { text: String::new(), via: None };
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            done.text.push_str(before);
            let (name, length) = name_at(after);
            rest = &after[length..];
            if name == "$" || length == 0 {
                done.text.push('$');
            } else if let Some(variable) = self.variable(name, origin)? {
                let value = fields::as_text(&variable)?;
                self.context.budget().charge_memory(value.len())?;
                done.text.push_str(value);
                done.via.get_or_insert(variable);
            } else {
                let detail =
                    "Argo CD takes a $ here for a build variable that is not set, and drops it; write $$ for a $";
                self.warn(WarningCode::IgnoredOverride, origin, detail);
            }
        }
        done.text.push_str(rest);
        Ok(done)
    }

    /// A variable's value, in the place that it comes from.
    fn variable(&self, name: &str, origin: &Node) -> Result<Option<Node>> {
        let application = &self.source.application;
        let or = |field: Option<&Node>, default: &str| {
            let given = field.filter(|field| field.value.as_str() != Some(""));
            given.cloned().unwrap_or_else(|| application.root.sibling(Value::text(default)))
        };
        let of_source = |key| or(fields::at(&self.source.node, &[key]), "");
        let shortened = |length| -> Result<Node> {
            let revision = self.revision(origin)?;
            Ok(revision.sibling(Value::text(fields::as_text(&revision)?.chars().take(length).collect::<String>())))
        };
        Ok(Some(match name.strip_prefix(PREFIX) {
            Some("NAME") => match self.context.instance_names(application).as_slice() {
                [name] => or(application.at(&["metadata", "name"]), "").sibling(Value::text(name)),
                _ => return Err(fault(origin, format!("ARGOCD_APP_NAME {UNKNOWN_NAMESPACE}"))),
            },
            Some("NAMESPACE") => or(application.at(&["spec", "destination", "namespace"]), ""),
            Some("PROJECT_NAME") => or(application.at(&["spec", "project"]), "default"),
            Some("REVISION") => self.revision(origin)?,
            Some("REVISION_SHORT") => shortened(7)?,
            Some("REVISION_SHORT_8") => shortened(8)?,
            Some("SOURCE_REPO_URL") => of_source("repoURL"),
            Some("SOURCE_PATH") => of_source("path"),
            Some("SOURCE_TARGET_REVISION") => of_source("targetRevision"),
            _ => return Ok(None),
        }))
    }

    /// The commit, or the chart's version, that `targetRevision` leads to.
    fn revision(&self, origin: &Node) -> Result<Node> {
        if let Some(given) = self.context.reader().options.variable("ARGOCD_APP_REVISION") {
            let is_secret = self.context.reader().inputs.secrets.is_secret_variable("ARGOCD_APP_REVISION");
            return Ok(Stamp::new("env").secret_if(is_secret).apply(Value::text(given)));
        }
        let source = self.source;
        let field = fields::at(&source.node, &["targetRevision"]).unwrap_or(&source.node);
        let target = source.revision()?.unwrap_or_default();
        let is_version = semver::Version::parse(target.trim_start_matches('v')).is_ok();
        let is_commit = matches!(Pin::of_argo(Some(target)), Pin::Commit(_));
        let resolved = if source.url()?.starts_with("oci://") {
            // Here it is the artifact's digest.
            target.starts_with("sha256:").then(|| target.to_owned())
        } else if (source.is_packaged()? && is_version) || is_commit {
            Some(target.to_owned())
        } else {
            self.folder()?.top.revision().map(str::to_owned)
        };
        let unknown = "only Argo CD knows which revision it deploys; give --env ARGOCD_APP_REVISION=REVISION";
        resolved.map(|revision| field.sibling(Value::text(revision))).ok_or_else(|| fault(origin, unknown))
    }
}

/// The name that follows a `$`, and the length of its spelling, by the rules of Go's `os.Expand`.
fn name_at(text: &str) -> (&str, usize) {
    if let Some(braced) = text.strip_prefix('{') {
        return braced.split_once('}').map_or(("", 1), |(name, _)| (name, name.len() + 2));
    }
    let length = match text.starts_with(|letter: char| letter.is_ascii_digit() || "*#$@!?-".contains(letter)) {
        true => 1,
        false => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    };
    (&text[..length], length)
}
