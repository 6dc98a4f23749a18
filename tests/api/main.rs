//! The real binary, as a service and as a command. These tests need only Rust and git.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod cases;
