//! Pulls a chart from an OCI registry: the manifest of a tag, and then its one chart layer.

use std::collections::HashSet;
use std::sync::Arc;

use ::http::HeaderMap;
use ::http::header::LINK;
use bytes::Bytes;
use serde::Deserialize;

use super::choice::Choice;
use super::reference::{Reference, Wanted};
use super::session::{Session, parse};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::{Blob, Digest, http};

const MANIFESTS: [&str; 2] = ["application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json"];
/// The second is what Helm wrote before 3.7.
const CHART_LAYERS: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
/// Far more than an image has platforms.
const MOST_MANIFESTS: usize = 64;

/// A manifest, or an index of them.
#[derive(Deserialize)]
struct Manifest {
    layers: Option<Vec<Descriptor>>,
    manifests: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
}

#[derive(Deserialize)]
struct Tags {
    tags: Option<Vec<String>>,
}

/// The archive, and the digest of its manifest.
pub(super) async fn pull(
    client: &Arc<http::Client>,
    reference: &Reference,
    headers: &HeaderMap,
    budget: &Budget,
) -> Result<(Blob, String)> {
    let mut session = Session::new(client, reference, headers);
    let refusal = match pull_in(&mut session, reference, budget).await {
        Err(error) if session.may_lack_a_login() => error,
        outcome => return outcome,
    };
    // Only now, so that a public chart needs no credential helper, and no login that has expired can stop it.
    let login = client.access().helm.logins.find(&reference.host).await;
    let login = login.map_err(|fault| refusal.clone().map_detail(|detail| format!("{detail}; {fault}")))?;
    let mut session = Session::new(client, reference, headers).logged_in(login.ok_or(refusal)?)?;
    let outcome = pull_in(&mut session, reference, budget).await;
    outcome.map_err(|error| error.map_detail(|detail| format!("with Helm's or Docker's login: {detail}")))
}

async fn pull_in(session: &mut Session, reference: &Reference, budget: &Budget) -> Result<(Blob, String)> {
    let manifest = match &reference.wanted {
        Wanted::Digest(digest, tag) => {
            // As in Helm, the version need not exist as a tag, but must not be another chart's.
            if let Some(tag) = tag
                && let Ok(tagged) = session.manifest(tag, budget).await
                && Digest::of(&tagged) != *digest
            {
                let detail = format!("this version has the digest {}; correct it or the location", Digest::of(&tagged));
                return Err(Error::new(ErrorCode::DigestMismatch, detail));
            }
            manifest_with(*digest, "the location", session, budget).await?
        }
        Wanted::Tag(tag) => session.manifest(tag, budget).await?,
        Wanted::Highest(range) => {
            let tag = highest_tag(range.as_deref(), session, budget).await?;
            session.manifest(&tag, budget).await?
        }
    };
    let layer = chart_layer(&manifest, session, budget).await?;
    let download = async { Ok(session.clone().blob(layer, budget).await?.bytes) };
    let archive = session.store().get_or(Some(layer), budget, download).await?;
    verify(layer, &archive, "the manifest")?;
    Ok((archive.into(), Digest::of(&manifest).to_string()))
}

/// Looks through an index too, as Helm 4 does. Of several charts Helm takes whichever arrives last.
async fn chart_layer(top: &[u8], session: &mut Session, budget: &Budget) -> Result<Digest> {
    let invalid = |detail| Error::new(ErrorCode::InvalidChart, detail);
    let mut unread: Vec<Manifest> = vec![parse(top, "manifest")?];
    let mut seen = HashSet::new();
    let mut layers = HashSet::new();
    while let Some(manifest) = unread.pop() {
        layers.extend(digests(manifest.layers, CHART_LAYERS));
        for digest in digests(manifest.manifests, MANIFESTS) {
            if !seen.insert(digest) {
                continue;
            }
            if seen.len() > MOST_MANIFESTS {
                return Err(invalid("this index lists too many manifests; name the chart's by its digest"));
            }
            unread.push(parse(&manifest_with(digest, "the index", session, budget).await?, "manifest")?);
        }
    }
    match Vec::from_iter(layers)[..] {
        [layer] => Ok(layer),
        [] => Err(invalid("this is an image or another artefact, and not a chart from `helm push`")),
        _ => Err(invalid("this holds several charts; name the manifest of one by its digest")),
    }
}

fn digests(descriptors: Option<Vec<Descriptor>>, media_types: [&str; 2]) -> Vec<Digest> {
    let chosen = descriptors.into_iter().flatten().filter(|one| media_types.contains(&one.media_type.as_str()));
    chosen.filter_map(|one| Digest::parse(&one.digest)).collect()
}

async fn manifest_with(digest: Digest, listed_in: &str, session: &mut Session, budget: &Budget) -> Result<Bytes> {
    let name = digest.to_string();
    let manifest = session.store().get_or(Some(digest), budget, session.manifest(&name, budget)).await?;
    verify(digest, &manifest, listed_in)?;
    Ok(manifest)
}

async fn highest_tag(range: Option<&str>, session: &mut Session, budget: &Budget) -> Result<String> {
    let mut choice = Choice::new(range)?;
    let mut query = Some(String::new());
    while let Some(page) = query {
        let (headers, body) = session.read(&format!("tags/list?{page}"), budget).await?;
        // Only the query of the next page's link is taken, so the registry cannot send a token elsewhere.
        let link = headers.get(LINK).and_then(|link| link.to_str().ok());
        query = link.and_then(|link| Some(link.split_once('>')?.0.split_once('?')?.1.to_owned()));
        for tag in parse::<Tags>(&body, "list of tags")?.tags.unwrap_or_default() {
            let version = tag.replace('_', "+");
            if semver::Version::parse(&version).is_ok() {
                choice.offer(&version, tag);
            }
        }
    }
    choice.finish()
}

fn verify(listed: Digest, bytes: &[u8], listed_in: &str) -> Result<()> {
    let found = Digest::of(bytes);
    if found == listed {
        return Ok(());
    }
    let detail = format!("the download's digest is {found}, and {listed_in} gives {listed}");
    Err(Error::new(ErrorCode::DigestMismatch, detail))
}
