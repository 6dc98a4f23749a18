//! The local files that a project lists under `secrets`, whether or not a request reads them.

use super::field::text_of;
use super::heading::Scope;
use super::reader::Reader;
use super::walk::Found;
use crate::source::SourcePath;

/// Those of every release and of every environment. A path that does not render names no file.
pub(super) fn all(found: &Found, reader: &Reader<'_>) -> Vec<SourcePath> {
    let mut paths = Vec::new();
    for deployment in &found.deployments {
        let mut scope = Scope::new(reader, &deployment.helmfile, &deployment.declared);
        let prefix = text_of(deployment.spec.path_prefix.as_ref());
        for named in deployment.spec.secrets.iter().filter_map(|item| scope.field(&item.node).ok()) {
            paths.push(deployment.helmfile.directory.join(&format!("{prefix}{}", text_of(Some(&named)))));
        }
    }
    for helmfile in found.roots.iter().chain(found.deployments.iter().map(|deployment| &deployment.helmfile)) {
        let items = helmfile.state.environments.values().flat_map(|environment| &environment.secrets);
        paths.extend(items.map(|item| helmfile.directory.join(text_of(Some(&item.node)))));
    }
    paths.iter().flat_map(|path| path.glob(reader.budget()).unwrap_or_default()).collect()
}
