//! Fetches the documents that a schema refers to.

use crate::dialect::Dialect;
use crate::report::Result;
use crate::schema::References;
use crate::source::Loader;
use crate::value::Value;
use crate::{json, text};

pub(super) struct RemoteSchemas<'a> {
    pub loader: &'a Loader,
    pub dialect: Dialect,
}

impl References for RemoteSchemas<'_> {
    fn read(&self, urls: &[&str]) -> Result<Vec<Value>> {
        self.loader.prefetch(urls.iter().copied());
        let read = |url: &&str| {
            let budget = self.loader.budget();
            let file = self.loader.locate(url, &self.loader.local("."))?.read(budget)?;
            let text = file.text()?;
            let document = text::refuse_html(&text).and_then(|()| json::read(&text, budget));
            Ok(document.map_err(|error| error.in_source(&file.label))?.root.value)
        };
        urls.iter().map(read).collect()
    }

    fn passes_over_urns(&self) -> bool {
        self.dialect.for_charts() == Dialect::Helm4
    }
}
