//! Charts for tests, as `files` and as archives.

use std::io::Write;

use serde_json::{Value, json};

pub fn manifest(name: &str, version: &str, rest: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: {version}\n{rest}")
}

/// A request for the chart `app`, which has these files beside a plain `Chart.yaml`.
pub fn with_chart(files: &[(&str, &str)], mut request: Value) -> Value {
    request["chart"] = json!("app");
    request["files"]["app/Chart.yaml"] = json!(manifest("app", "1.0.0", ""));
    files.iter().for_each(|(path, text)| request["files"][format!("app/{path}")] = json!(text));
    request
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, *bytes).unwrap();
    }
    gzip(&builder.into_inner().unwrap())
}

/// The chart `app`, whose one default is its own version.
pub fn packaged(version: &str) -> Vec<u8> {
    let manifest = manifest("app", version, "");
    let values = format!("version: {version}\n");
    archive(&[("app/Chart.yaml", manifest.as_bytes()), ("app/values.yaml", values.as_bytes())])
}
