use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use http::HeaderMap;
use reqwest::{Method, RequestBuilder};
use rustls::crypto::CryptoProvider;
use serde_json::Value;

use super::Process;

/// `valuesd serve` on a port of its own.
pub struct Service {
    pub url: String,
    pub process: Process,
    log: Arc<Mutex<String>>,
    client: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

pub fn tls_provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "it is the provider that the crate uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
    Arc::clone(CryptoProvider::get_default().unwrap())
}

pub fn http_client() -> reqwest::Client {
    tls_provider();
    reqwest::Client::builder().no_proxy().no_gzip().tls_certs_only([]).build().unwrap()
}

impl Service {
    pub fn start(flags: &[&str]) -> Self {
        Self::run(Self::command().args(flags))
    }

    pub fn on_root(root: &Path) -> Self {
        Self::run(Self::command().arg("--root").arg(root))
    }

    /// A service that may fetch from the test's own servers.
    pub fn open_to_loopback(flags: &[&str]) -> Self {
        Self::run(Self::command().args(["--allow-private", "127.0.0.1"]).args(flags))
    }

    pub fn command() -> Command {
        let mut command = super::valuesd();
        command.arg("serve").env("VALUESD_LISTEN", "127.0.0.1:0");
        command
    }

    pub fn run(command: &mut Command) -> Self {
        let mut service = Self::run_unheard(command);
        service.hear_log();
        service
    }

    /// Its log is a pipe that nobody reads, until [`Self::hear_log`].
    pub fn run_unheard(command: &mut Command) -> Self {
        let mut process = Process::start(command.stderr(Stdio::piped()));
        let mut first = String::new();
        BufReader::with_capacity(1, process.0.stderr.as_mut().unwrap()).read_line(&mut first).unwrap();
        let url = first.split_once("listening on ").unwrap_or_else(|| panic!("it did not start: {first}")).1;
        let url = url.split(['"', '\n']).next().unwrap().to_owned();
        Self { url, process, log: Arc::default(), client: http_client() }
    }

    pub fn hear_log(&mut self) {
        let lines = BufReader::new(self.process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let log = Arc::clone(&self.log);
        std::thread::spawn(move || lines.for_each(|line| *log.lock().unwrap() += &(line + "\n")));
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, request: &Value) -> Reply {
        self.send(path, "application/json", request.to_string()).await
    }

    pub async fn send(&self, path: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Reply {
        Reply::to(self.request(Method::POST, path).header("content-type", content_type).body(body.into())).await
    }

    pub async fn merge(&self, request: Value) -> Reply {
        self.post("/merge", &request).await
    }

    /// A figure of `/metrics`, named without its prefix.
    pub async fn metric(&self, name: &str) -> usize {
        let metrics = self.get("/metrics").await.text;
        let prefix = format!("valuesd_{name} ");
        metrics.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    pub async fn connect(&self) -> tokio::net::TcpStream {
        tokio::net::TcpStream::connect(self.url.trim_start_matches("http://")).await.unwrap()
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        Self { status, headers, text: response.text().await.unwrap() }
    }

    /// The JSON of a 200.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// The problem, which must have this status and code, and mention `cause`.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str, cause: &str) -> Value {
        let problem: Value = serde_json::from_str(&self.text).unwrap_or_default();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{}", self.text);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert!(problem["detail"].as_str().unwrap().contains(cause), "no {cause:?} in {}", self.text);
        problem
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
