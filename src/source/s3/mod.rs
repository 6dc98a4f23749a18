//! S3 sources.

#[cfg(feature = "s3")]
mod account;
#[cfg(feature = "s3")]
mod client;
mod location;
#[cfg(feature = "s3")]
mod provider;

#[cfg(feature = "s3")]
pub(super) use client::Client;
pub(crate) use location::S3Location;
