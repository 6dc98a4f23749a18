//! Remote resources: a file's URL, or a folder in a git repository such as `https://host/org/repo//dir?ref=v1`.

use crate::project::objects::git_location;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Remote {
    /// What the loader fetches.
    pub location: String,
    /// For a repository, the folder in it.
    pub folder: Option<String>,
}

impl Remote {
    pub fn parse(entry: &str) -> Option<Self> {
        let text = entry.strip_prefix("git::").unwrap_or(entry);
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        let (origin, path) = split_origin(text)?;
        let is_file = [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending));
        if entry.starts_with("http") && is_file && !path.contains("//") {
            return Some(Self { location: entry.to_owned(), folder: None });
        }
        let (repository, folder) = split_repository(path);
        let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name));
        let revision = parameter("ref=").or(parameter("version="));
        let revision = revision.map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy());
        let location = git_location(&format!("{origin}/{repository}"), revision.as_deref());
        Some(Self { location, folder: Some(folder.trim_start_matches('/').to_owned()) })
    }
}

/// The scheme with the host, and the path.
fn split_origin(text: &str) -> Option<(String, &str)> {
    if let Some((scheme, rest)) = text.split_once("://") {
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        return Some((format!("{scheme}://{host}"), path));
    }
    let (host, path) = text.split_once([':', '/'])?;
    match host {
        "github.com" => Some(("https://github.com".to_owned(), path)),
        _ if host.starts_with("git@") => Some((format!("ssh://{host}"), path)),
        _ => None,
    }
}

/// Without a marker, the repository is the first two parts of the path.
fn split_repository(path: &str) -> (&str, &str) {
    let part_end = |start: usize| path[start..].find('/').map_or(path.len(), |slash| start + slash);
    let after_azure = path.find("_git/").map(|marker| part_end(marker + "_git/".len()));
    let after_suffix = || path.find(".git/").map(|suffix| suffix + ".git".len());
    let after_two = || if path.ends_with(".git") { None } else { path.find('/').map(|slash| part_end(slash + 1)) };
    path.split_at(after_azure.or(path.find("//")).or_else(after_suffix).or_else(after_two).unwrap_or(path.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_kustomizes_spellings_names_a_repository_and_a_folder() {
        for (entry, location, folder) in [
            ("github.com/o/r/config/crd?ref=v1", "git::https://github.com/o/r?ref=v1", "config/crd"),
            ("https://h.example/g/s/r//base?timeout=9&version=a%2Fb", "git::https://h.example/g/s/r?ref=a/b", "base"),
            ("git@h.example:g/s/r.git/base", "git::ssh://git@h.example/g/s/r.git", "base"),
            ("https://h.example/o/p/_git/r/base", "git::https://h.example/o/p/_git/r", "base"),
            ("git::https://h.example/o/r", "git::https://h.example/o/r", ""),
        ] {
            assert_eq!(Remote::parse(entry), Some(Remote { location: location.into(), folder: Some(folder.into()) }));
        }
        assert_eq!(Remote::parse("https://h.example/o/r/a.yaml").unwrap().folder, None);
        assert_eq!(Remote::parse("../base"), None);
    }
}
