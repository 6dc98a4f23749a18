//! The two sidecar pods: accepted at the restricted level, and working as they are written.

use serde_json::json;

use crate::cluster::Namespace;
use crate::cluster_pod::Container;
use crate::support::service::http_client;
use crate::support::{Reply, eventually};

#[tokio::test]
async fn the_http_sidecar_answers_its_probes_and_the_applications_url() {
    let namespace = Namespace::create("sidecar-http");
    namespace.apply(include_str!("../../deploy/sidecar/http.yaml"));
    let pod = namespace.get("pod/shop-http")["spec"].take();
    let sidecar = Container::of(&namespace, &pod);
    assert!(!sidecar.passes("livenessProbe").await);
    let _process = sidecar.start().await;
    assert!(sidecar.passes("livenessProbe").await);

    let listen = sidecar.variable("VALUESD_LISTEN");
    let url = pod["containers"][0]["env"][0]["value"].as_str().unwrap();
    assert!(listen.starts_with("127.0.0.1:"));
    let path = url.strip_prefix(&format!("http://{listen}")).unwrap();
    let reply = Reply::to(http_client().get(format!("http://127.0.0.1:{}{path}", sidecar.port))).await;
    assert_eq!(reply.ok(), json!({"logLevel": "warn", "replicas": 1}));
}

#[tokio::test]
async fn the_file_sidecar_keeps_the_applications_file_current_with_its_own_role() {
    let namespace = Namespace::create("sidecar-file");
    namespace.apply(include_str!("../../deploy/sidecar/file.yaml"));
    let pod = namespace.get("pod/shop-file")["spec"].take();
    let sidecar = Container::of(&namespace, &pod);
    assert!(!sidecar.passes("startupProbe").await);
    let _process = sidecar.start().await;
    let file = sidecar.path(pod["containers"][0]["env"][0]["value"].as_str().unwrap());
    let read = || std::fs::read_to_string(&file).unwrap();
    assert_eq!(read(), "logLevel: warn\nreplicas: 1\n");

    namespace.put("Secret", "shop-secrets", &[("values.yaml", "password: hunter2")]);
    eventually("the Secret is in the file", async || read() == "logLevel: warn\npassword: hunter2\nreplicas: 1\n")
        .await;
}
