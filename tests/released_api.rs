//! Every public item of version 0.1.0, used as a caller of that version could.
//!
//! This file is never edited. A change that stops it from compiling or passing breaks such callers.
#![allow(clippy::unwrap_used)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use utoipa::ToSchema;
use valuesd::{
    Dialect, EnvDialect, EnvFileRequest, Error, ErrorCode, Explanation, Limits, ManifestKind, MergeRequest, Place,
    Resolved, Resolver, Result, Source, Violation, Warning, WarningCode,
};

fn resolver() -> Resolver {
    Resolver::confined(None::<PathBuf>, Limits::default())
}

fn sendable<F: Future + Send>(future: F) -> F {
    future
}

#[test]
fn types_keep_their_traits() {
    fn shared<T: Clone + Send + Sync + Unpin + 'static>() {}
    fn plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn choice<T: Copy + Eq + Hash + Serialize + ToSchema>() {}
    fn report<T: Eq + Serialize + DeserializeOwned + ToSchema>() {}
    fn request<T: Debug + Default + Serialize + ToSchema>() {}
    fn answer<T: Debug + Serialize>() {}
    fn default<T: Default>() {}
    fn display<T: Display>() {}
    fn copy<T: Copy>() {}
    fn error<T: std::error::Error>() {}
    macro_rules! all {
        ($check:ident: $($type:ty),+) => { $($check::<$type>();)+ };
    }
    all!(shared: Resolver);
    all!(plain: MergeRequest, EnvFileRequest, Source, Resolved, Explanation);
    all!(plain: Dialect, EnvDialect, ManifestKind, ErrorCode, WarningCode, Place, Warning, Violation, Error, Limits);
    all!(choice: Dialect, EnvDialect, ManifestKind, ErrorCode, WarningCode);
    all!(report: ErrorCode, WarningCode, Place, Warning, Violation);
    all!(request: MergeRequest, EnvFileRequest, Source);
    all!(answer: Resolved, Explanation);
    all!(default: Dialect, EnvDialect, Place, Limits);
    all!(display: ErrorCode, WarningCode, Warning, Violation, Error);
    all!(copy: Limits);
    all!(error: Error);
}

#[test]
fn functions_keep_their_signatures() {
    let _: fn() -> ExitCode = valuesd::run_cli;
    let _: fn(Limits) -> Resolver = Resolver::with_user_rights;
    let _: fn(Option<PathBuf>, Limits) -> Resolver = Resolver::confined;
    let _: fn(Dialect) -> MergeRequest = MergeRequest::new;
    let _: fn(Vec<u8>) -> Result<MergeRequest> = MergeRequest::parse;
    let _: fn(MergeRequest, Source) -> MergeRequest = MergeRequest::source;
    let _: fn(MergeRequest, String) -> MergeRequest = MergeRequest::set;
    let _: fn(EnvDialect, Vec<Source>) -> EnvFileRequest = EnvFileRequest::new;
    let _: fn(String) -> Result<EnvFileRequest> = EnvFileRequest::parse;
    let _: fn(EnvFileRequest, ManifestKind, String) -> EnvFileRequest = EnvFileRequest::manifest;
    let _: fn(String) -> Source = Source::location;
    let _: fn(String, Vec<u8>) -> Source = Source::content;
    let _: fn(&Resolved) -> Result<String, Error> = Resolved::to_json;
    let _: fn(&Resolved) -> std::result::Result<String, Error> = Resolved::to_yaml;
    let _: fn(&Resolved) -> &[Warning] = Resolved::warnings;
    let _: fn(&Explanation) -> Result<String> = Explanation::to_text;
    let _: fn(&Explanation) -> &[Warning] = Explanation::warnings;
    let _: fn(&Error) -> ErrorCode = Error::code;
    let _: fn(&Error) -> &str = Error::detail;
    let _: fn(&Error) -> &Place = Error::place;
    let _: fn(&Error) -> &[Violation] = Error::violations;
}

#[test]
fn variants_keep_their_names() {
    assert_eq!(json!([Dialect::Helm4, Dialect::Helm3, Dialect::Helmfile]), json!(["helm4", "helm3", "helmfile"]));
    assert_eq!(
        json!([EnvDialect::Kubectl, EnvDialect::Kudo, EnvDialect::Dotenv]),
        json!(["kubectl", "kudo", "dotenv"])
    );
    assert_eq!(json!([ManifestKind::ConfigMap, ManifestKind::Secret]), json!(["ConfigMap", "Secret"]));
    assert_eq!((Dialect::default(), EnvDialect::default()), (Dialect::Helm4, EnvDialect::Kubectl));
    for (code, name) in [
        (ErrorCode::InvalidRequest, "invalid_request"),
        (ErrorCode::Unauthorized, "unauthorized"),
        (ErrorCode::SourceForbidden, "source_forbidden"),
        (ErrorCode::HostForbidden, "host_forbidden"),
        (ErrorCode::RouteNotFound, "route_not_found"),
        (ErrorCode::MethodNotAllowed, "method_not_allowed"),
        (ErrorCode::RequestTimeout, "request_timeout"),
        (ErrorCode::RequestTooLarge, "request_too_large"),
        (ErrorCode::SourceNotFound, "source_not_found"),
        (ErrorCode::InvalidSource, "invalid_source"),
        (ErrorCode::InvalidOverride, "invalid_override"),
        (ErrorCode::InvalidEnvFile, "invalid_env_file"),
        (ErrorCode::TemplateFailed, "template_failed"),
        (ErrorCode::InvalidChart, "invalid_chart"),
        (ErrorCode::SchemaViolation, "schema_violation"),
        (ErrorCode::DigestMismatch, "digest_mismatch"),
        (ErrorCode::LimitExceeded, "limit_exceeded"),
        (ErrorCode::StrictViolation, "strict_violation"),
        (ErrorCode::Internal, "internal"),
        (ErrorCode::UpstreamFailed, "upstream_failed"),
        (ErrorCode::Overloaded, "overloaded"),
        (ErrorCode::Timeout, "timeout"),
    ] {
        assert_eq!((code.to_string().as_str(), serde_json::from_value(json!(name)).unwrap()), (name, code));
    }
    for (code, name) in [
        (WarningCode::SurprisingScalar, "surprising_scalar"),
        (WarningCode::DuplicateKey, "duplicate_key"),
        (WarningCode::IgnoredDocument, "ignored_document"),
        (WarningCode::IgnoredOverride, "ignored_override"),
        (WarningCode::SourceSkipped, "source_skipped"),
        (WarningCode::TypeConflict, "type_conflict"),
        (WarningCode::UnknownKey, "unknown_key"),
        (WarningCode::ListTruncated, "list_truncated"),
        (WarningCode::LargeInteger, "large_integer"),
        (WarningCode::QuotedValue, "quoted_value"),
    ] {
        assert_eq!((code.to_string().as_str(), serde_json::from_value(json!(name)).unwrap()), (name, code));
    }
}

#[tokio::test]
async fn limits_keep_their_fields() {
    let mut limits = Limits::default();
    let _: [&mut usize; 18] = [
        &mut limits.max_request_bytes,
        &mut limits.max_source_bytes,
        &mut limits.max_total_bytes,
        &mut limits.max_reply_bytes,
        &mut limits.max_index_bytes,
        &mut limits.max_git_bytes,
        &mut limits.max_sources,
        &mut limits.max_fetches,
        &mut limits.max_redirects,
        &mut limits.max_depth,
        &mut limits.max_nodes,
        &mut limits.max_set_index,
        &mut limits.max_set_depth,
        &mut limits.max_template_bytes,
        &mut limits.max_template_steps,
        &mut limits.max_template_memory,
        &mut limits.max_memory,
        &mut limits.max_cache_bytes,
    ];
    let _: [&mut Duration; 3] = [&mut limits.connect_timeout, &mut limits.fetch_timeout, &mut limits.request_timeout];
    limits.max_source_bytes = 2;
    let request = MergeRequest::default().source(Source::content("a.yaml", "a: 1"));
    assert_eq!(Resolver::confined(None, limits).merge(request).await.unwrap_err().code(), ErrorCode::LimitExceeded);
}

#[tokio::test]
async fn values_are_merged_and_explained() {
    let request = MergeRequest::new(Dialect::Helm3).source(Source::content("a.yaml", "a: 1.10\nb: 1\n")).set("b=2");
    let wire =
        json!({"dialect": "helm3", "sources": [{"name": "a.yaml", "content": "a: 1.10\nb: 1\n"}], "set": ["b=2"]});
    assert_eq!(json!(request), wire);

    let resolved: Resolved = sendable(resolver().merge(MergeRequest::parse(wire.to_string()).unwrap())).await.unwrap();
    assert_eq!(resolved.to_json().unwrap(), "{\"a\":1.1,\"b\":2}\n");
    assert_eq!(resolved.to_yaml().unwrap(), "a: 1.1\nb: 2\n");
    assert_eq!(json!(resolved), json!({"a": 1.1, "b": 2}));
    let Warning { code, place, detail, .. } = resolved.warnings()[0].clone();
    let Place { source, line, column, pointer, .. } = place;
    let _: (String, Option<u32>) = (detail, column);
    assert_eq!((code, source, line), (WarningCode::SurprisingScalar, Some("a.yaml".to_owned()), Some(1_u32)));
    assert_eq!(pointer, Some("/a".to_owned()));

    let explanation: Explanation = sendable(resolver().explain(request, "/a")).await.unwrap();
    assert_eq!(explanation.to_text().unwrap(), "a: 1.1  # a.yaml:1\n");
    assert_eq!(explanation.warnings(), resolved.warnings());
    assert_eq!(json!(explanation)["origins"]["/a"][0]["source"], "a.yaml");
}

#[tokio::test]
async fn env_files_become_a_map_or_a_manifest() {
    let request = EnvFileRequest::new(EnvDialect::Dotenv, [Source::content("a.env", "A='1'\n")]);
    assert_eq!(json!(sendable(resolver().envfile(request)).await.unwrap()), json!({"A": "1"}));
    let request = EnvFileRequest::parse("envFile: {content: A=1}").unwrap().manifest(ManifestKind::Secret, "app");
    assert_eq!(json!(resolver().envfile(request).await.unwrap())["data"], json!({"A": "MQ=="}));
}

#[tokio::test]
async fn only_a_trusted_request_reads_beyond_the_root() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.yaml");
    std::fs::write(&file, "a: 1").unwrap();
    let reading = |path: &str| MergeRequest::default().source(Source::location(path));
    let absolute = reading(file.to_str().unwrap());
    assert!(Resolver::with_user_rights(Limits::default()).merge(absolute.clone()).await.is_ok());
    assert!(resolver().merge(absolute).await.is_err());
    assert!(Resolver::confined(Some(folder.path().into()), Limits::default()).merge(reading("a.yaml")).await.is_ok());
}

#[tokio::test]
async fn an_error_has_a_code_a_place_and_violations() {
    let request = MergeRequest::parse("{strict: true, sources: [{name: a.yaml, content: 'a: 1.10'}]}").unwrap();
    let error: Error = resolver().merge(request).await.unwrap_err();
    assert_eq!((error.code(), error.place().line), (ErrorCode::StrictViolation, Some(1)));
    assert!(error.to_string().ends_with(error.detail()));
    let Violation { code, place, detail, .. } = error.violations()[0].clone();
    let _: String = detail;
    assert_eq!((code, &place), ("surprising_scalar".to_owned(), error.place()));
}
