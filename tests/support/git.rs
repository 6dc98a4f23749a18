//! Real repositories, and `git http-backend` to serve them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::response::Response;
use futures_util::stream;
use http::request::Parts;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::{Upstream, stdout, write};

/// A repository whose branch is `main`. Over HTTP it is `/repo.git`.
pub struct Repository {
    root: TempDir,
}

impl Repository {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::in_format("sha1", files)
    }

    pub fn in_format(hash: &str, files: &[(&str, &str)]) -> Self {
        let repository = Self { root: TempDir::new().unwrap() };
        std::fs::create_dir(repository.path()).unwrap();
        repository.git(&["init", "--initial-branch=main", "--object-format", hash]);
        repository.commit(files);
        repository
    }

    pub fn path(&self) -> PathBuf {
        self.root.path().join("repo.git")
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = git();
        git.current_dir(self.path()).args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        stdout(git.args(arguments)).trim().to_owned()
    }

    /// Commits these files and every other change, and returns the commit's id.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, text)| write(&self.path().join(path), text));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn routes(&self) -> Router {
        let root = self.root.path().to_owned();
        Router::new().fallback(async move |request: Parts, body: Bytes| backend(&root, &request, &body).await)
    }

    pub async fn serve(&self) -> Upstream {
        Upstream::start(self.routes()).await
    }
}

/// The location of a path, with any query, in the repository that `host` serves.
pub fn location(host: &Upstream, path: &str) -> String {
    format!("git::{}/repo.git@{path}", host.url)
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    git
}

/// One request through CGI.
async fn backend(root: &Path, request: &Parts, body: &[u8]) -> Response {
    let mut git = tokio::process::Command::from(git());
    git.arg("http-backend").env("GIT_PROJECT_ROOT", root).env("GIT_HTTP_EXPORT_ALL", "1");
    git.env("REQUEST_METHOD", request.method.as_str()).env("PATH_INFO", request.uri.path());
    git.env("QUERY_STRING", request.uri.query().unwrap_or_default());
    let variables = [
        ("content-type", "CONTENT_TYPE"),
        ("content-encoding", "HTTP_CONTENT_ENCODING"),
        ("git-protocol", "GIT_PROTOCOL"),
    ];
    for (header, variable) in variables {
        git.envs(request.headers.get(header).map(|value| (variable, value.to_str().unwrap())));
    }
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(body).await.ok();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut response = Response::builder();
    while let Some((name, value)) = lines.next_line().await.unwrap().unwrap_or_default().split_once(": ") {
        response = if name == "Status" { response.status(&value[..3]) } else { response.header(name, value) };
    }
    let chunks = stream::try_unfold(lines.into_inner(), async |mut output| {
        let mut chunk = Vec::with_capacity(64 << 10);
        output.read_buf(&mut chunk).await.map(|length| (length > 0).then_some((chunk, output)))
    });
    response.body(Body::from_stream(chunks)).unwrap()
}
