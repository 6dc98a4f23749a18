//! The real binary, as a service and as a command. These tests need only Rust and git.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod absent_secrets;
mod access;
mod advice;
mod argo;
mod argo_mixed;
mod argo_sets;
mod cases;
mod changing_files;
mod chart_locations;
mod charts;
mod cli;
mod cli_projects;
mod cli_server;
mod connections;
mod diff;
mod diff_base;
mod diff_releases;
mod diff_skipping;
mod envfile;
mod explain;
mod flux;
mod git;
mod helmfile;
mod helmfile_faults;
mod helmfile_sources;
mod kustomize;
mod library;
mod limits;
mod manifests;
mod one_value;
mod operations;
mod page;
mod paths;
mod pinned_revisions;
mod readme;
mod references;
mod releases;
mod requests;
mod schemas;
mod secret_leaks;
mod sops;
mod sops_undecrypted;
mod sources;
mod templates;
mod upstreams;
mod urls;
mod watch;
