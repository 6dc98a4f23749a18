//! The API's routes, listed once for the router and for the OpenAPI file. That file is costly, and is made only on request.

use std::sync::Arc;

use axum::Router;
use utoipa::OpenApi;

use super::{App, diff, envfile, helm_words, merge, metrics, openapi, probes, releases, source};
use crate::present::Problem;

macro_rules! routes {
    ($($method:ident $path:literal $module:ident::$handler:ident;)+) => {
        pub(super) fn api() -> Router<Arc<App>> {
            Router::new()$(.route($path, axum::routing::$method($module::$handler)))+
        }

        #[derive(OpenApi)]
        #[openapi(
            info(title = "valuesd", license(name = "Apache-2.0")),
            paths($($module::$handler),+),
            components(schemas(Problem))
        )]
        pub(super) struct Described;
    };
}

routes! {
    post "/merge" merge::post_merge;
    get "/merge" merge::get_merge;
    post "/explain" merge::post_explain;
    get "/explain" merge::get_explain;
    post "/releases" releases::post_releases;
    get "/releases" releases::get_releases;
    post "/diff" diff::post_diff;
    get "/diff" diff::get_diff;
    post "/envfile" envfile::post_envfile;
    post "/source" source::post_source;
    post "/helm-words" helm_words::post_helm_words;
    get "/healthz" probes::healthz;
    get "/readyz" probes::readyz;
    get "/version" probes::version;
    get "/metrics" metrics::metrics;
    get "/openapi.json" openapi::openapi_json;
}
