//! The web page's files. The interop suite drives the page itself.

use std::path::Path;

use crate::support::{Service, folder};

#[tokio::test]
async fn every_file_of_the_page_is_served_without_a_token_under_the_policy() {
    let home = folder(&[("tokens", "s3cret-token\n")]);
    let service = Service::run(Service::command().arg("--token-file").arg(home.path().join("tokens")));
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("web");
    let assets = glob::glob(&format!("{}/assets/**/*.*", glob::Pattern::escape(web.to_str().unwrap()))).unwrap();
    let mut files: Vec<_> = assets.map(Result::unwrap).collect();
    assert!(files.contains(&web.join("assets/main.js")));
    files.push(web.join("index.html"));

    for file in files {
        let route = format!("/{}", file.strip_prefix(&web).unwrap().display()).replace("index.html", "");
        let reply = service.get(&route).await;
        assert_eq!(reply.status, 200, "{route} is not listed in src/http/page.rs");
        assert_eq!(reply.text, std::fs::read_to_string(&file).unwrap());
        let media_type = match file.extension().unwrap().to_str().unwrap() {
            "js" => "text/javascript; charset=utf-8",
            "css" => "text/css; charset=utf-8",
            "html" => "text/html; charset=utf-8",
            "svg" => "image/svg+xml",
            other => panic!("no media type is known for {other}"),
        };
        assert_eq!(reply.header("content-type"), media_type);
        let policy = reply.header("content-security-policy");
        for directive in ["default-src 'none';", "script-src 'self';", "require-trusted-types-for 'script';"] {
            assert!(policy.contains(directive) && !policy.contains("unsafe"), "{policy}");
        }
    }
    service.get("/explain").await.refused(401, "unauthorized", "token");
}

#[tokio::test]
async fn nothing_else_is_served_from_beside_the_page() {
    let service = Service::start(&[]);
    for route in ["/assets/", "/assets/absent.js", "/assets/..%2Fpackage.json", "/package.json"] {
        service.get(route).await.refused(404, "route_not_found", "no such route");
    }
    service.send("/", "application/json", "{}").await.refused(405, "method_not_allowed", "Allow");
}
