use std::sync::Arc;

use crate::budget::Budget;
use crate::secrets::{References, Secrets, Sops};
use crate::source::Loader;
use crate::template::Renderer;

/// Each part can be asked at any time, since a file may name further ones, and does each piece of work once.
pub(crate) struct Inputs {
    pub loader: Arc<Loader>,
    pub secrets: Arc<Secrets>,
    pub sops: Arc<Sops>,
    pub references: References,
    pub renderer: Renderer,
}

impl Inputs {
    pub fn new(loader: Loader, secrets: Secrets, renderer: Renderer) -> Self {
        let loader = Arc::new(loader);
        let secrets = Arc::new(secrets);
        let sops = Arc::new(Sops::new(Arc::clone(&loader), Arc::clone(&secrets)));
        let references = References::new(Arc::clone(&loader), Arc::clone(&secrets), Arc::clone(&sops));
        Self { loader, secrets, sops, references, renderer }
    }

    /// For the same request, once the local files have changed. What was fetched is kept.
    pub fn afresh(&self) -> Self {
        Self::new(self.loader.afresh(), self.secrets.afresh(), self.renderer.counterpart())
    }

    pub fn budget(&self) -> &Arc<Budget> {
        self.loader.budget()
    }
}
