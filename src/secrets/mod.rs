//! Secrets that have to be opened: SOPS files, and helmfile's `ref+…` references.
//!
//! [`Sops`] decrypts files and Kubernetes objects. [`References`] puts values in the place of references, and asks
//! Vault for some of them. Both tell the request's [`Secrets`] what must not be shown. Keys, tokens and plain text
//! live in these three, and end with the request.

mod backends;
mod encryptions;
mod expansion;
mod files;
#[cfg(feature = "sops")]
mod keys;
mod objects;
mod reference;
mod scheme;
mod state;
mod user_sops;
mod vault;
mod vault_login;
mod vault_session;
mod vault_tls;
mod viewing;

pub(crate) use expansion::References;
pub(crate) use files::Sops;
#[cfg(feature = "cli")]
pub(crate) use keys::check_key_file;
pub(crate) use objects::Wanted;
pub(crate) use scheme::SecretsUrl;
pub(crate) use state::Secrets;
pub(crate) use viewing::refuse_secret_file;
