//! The values of a deployed release, from the Secrets in which Helm keeps its revisions.
//!
//! It only ever lists, so a Role for it need not allow `get`, which would open every Secret to `secret://`.

use std::sync::Arc;

use http::StatusCode;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::connection::Wanted;
use super::history::{self, StoredRevision};
use super::{Client, refused, stored};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::Fetched;
use crate::source::kube::release::{ReleaseLocation, Revision};

#[derive(Deserialize)]
struct List<T> {
    items: Option<Vec<T>>,
}

#[derive(Deserialize)]
struct Metadata {
    metadata: ObjectMeta,
}

impl Client {
    pub async fn release(&self, location: &ReleaseLocation, budget: &Arc<Budget>) -> Result<Fetched> {
        self.check_namespace(&location.namespace)?;
        let revision = match location.revision {
            Revision::Number(number) => number,
            Revision::Latest => history::latest(&self.history(location, budget).await?)?.number,
            Revision::Upgradable => history::upgradable(&self.history(location, budget).await?)?.number,
        };
        let query = format!("fieldSelector=metadata.name%3Dsh.helm.release.v1.{}.v{revision}", location.name);
        let mut secrets: Vec<Secret> = self.list_secrets(location, &query, Wanted::Whole, budget).await?;
        let secret = secrets.pop().ok_or_else(|| {
            Error::not_found(format!("there is no revision {revision} of such a release; see `helm history`"))
        })?;
        let packed = secret.data.and_then(|mut data| data.remove("release")).unwrap_or_default();
        let part = location.part;
        let work = Arc::clone(budget);
        let unpacking = tokio::task::spawn_blocking(move || stored::values(&packed.0, part, &work));
        let values = unpacking.await.map_err(|_| Error::internal())??;
        budget.check_source_size(values.len())?;
        budget.bytes(values.len())?;
        Ok(Fetched::File { blob: values.into(), revision: Some(revision.to_string()) })
    }

    async fn history(&self, location: &ReleaseLocation, budget: &Budget) -> Result<Vec<StoredRevision>> {
        let query = format!("labelSelector=owner%3Dhelm,name%3D{}", location.name);
        let secrets: Vec<Metadata> = self.list_secrets(location, &query, Wanted::Metadata, budget).await?;
        Ok(secrets.into_iter().filter_map(|secret| StoredRevision::from_labels(secret.metadata.labels?)).collect())
    }

    async fn list_secrets<T: DeserializeOwned>(
        &self,
        location: &ReleaseLocation,
        query: &str,
        wanted: Wanted,
        budget: &Budget,
    ) -> Result<Vec<T>> {
        let path = format!("/api/v1/namespaces/{}/secrets?{query}", location.namespace);
        let (status, json) = self.api.list(&path, wanted, budget).await?;
        if status != StatusCode::OK {
            return Err(refused(status, "`list` on secrets", &location.namespace));
        }
        budget.charge_memory(json.len())?;
        // Any other JSON would pass for an empty list, and so for a release that does not exist.
        let is_list = serde_json::from_slice(&json).is_ok_and(|meta: kube::core::TypeMeta| meta.kind.ends_with("List"));
        let list = serde_json::from_slice::<List<T>>(&json).ok().filter(|_| is_list);
        let list = list.ok_or_else(|| Error::upstream("the Kubernetes API's reply is not a list of Secrets"))?;
        Ok(list.items.unwrap_or_default())
    }
}
