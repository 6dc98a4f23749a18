//! The text of a file that a request has read, as a person may see it.

use std::sync::LazyLock;

use regex::Regex;

use super::state::Secrets;
use crate::report::{Error, ErrorCode, Result};
use crate::source::Loader;
use crate::work::Reading;

/// A file's text, with `mask` wherever a secret may stand. Each line keeps its number.
pub(crate) fn masked_text(reading: &Reading, mask: &str, secrets: &Secrets, loader: &Loader) -> Result<String> {
    let label = &reading.label;
    let is_from_secret = || loader.file_labelled(label).is_some_and(|file| file.is_secret);
    if secrets.is_withheld(label) || secrets.is_concealed(label) || is_from_secret() {
        let detail = "this source is a secret, so its text is not shown";
        return Err(Error::new(ErrorCode::SourceForbidden, detail).in_source(label));
    }
    loader.budget().charge_memory(4 * reading.bytes.len())?;
    let text = crate::text::decode(&reading.bytes).map_err(|error| error.in_source(label))?;
    Ok(documents(&text).into_iter().map(|document| masked(document, mask)).collect())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is constant")
}

/// Splits before each `---`. It goes by the text, since a template or a file with a fault does not parse.
fn documents(text: &str) -> Vec<&str> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^---(?:\s|$)"));
    let starts = START.find_iter(text).map(|found| found.start());
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn masked(document: &str, mask: &str) -> String {
    static INLINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"ENC\[[^\]\n]*\]|ref\+echo://[^\r\n]*"));
    if !may_hold_secret_data(document) {
        return INLINE.replace_all(document, regex::NoExpand(mask)).into_owned();
    }
    let hidden = |line: &str| if line.trim_end() == "---" { "---\n".to_owned() } else { format!("{mask}\n") };
    document.lines().map(hidden).collect()
}

/// Whether a document may define, generate or patch the data of a Kubernetes Secret.
fn may_hold_secret_data(document: &str) -> bool {
    /// These name Secrets beside values of their own, which an explanation shows anyway.
    static RELEASE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^kind:\s*(?:HelmRelease|Application|ApplicationSet)\s*$"));
    static SECRET: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bkind["']?\s*:\s*["']?Secret\b|[sS]ecretGenerator"#));
    static DATA: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(?:data|literals)["']?\s*:"#));
    /// A JSON patch in a file of its own does not say what kind of object it is for.
    static DATA_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bpath["']?\s*:\s*["']?/data\b"#));
    static OPERATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bop["']?\s*:"#));
    let defines = document.contains("stringData") || (SECRET.is_match(document) && DATA.is_match(document));
    let patches = DATA_PATH.is_match(document) && OPERATION.is_match(document);
    (defines || patches) && !RELEASE.is_match(document)
}
