//! Results that are for others to read: a host's requests, password hashes and certificates.

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::sign::CertifiedKey;

use super::{at, data, file, rendered, stamped};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::report::Result;
use crate::template::{Host, Input, Program, Renderer};
use crate::value::{Node, Value};

/// Describes each program in place of running it, and knows one secret.
struct Mirror;

impl Host for Mirror {
    fn run(&self, Program { command, arguments, env, input }: &Program) -> Result<Vec<u8>> {
        Ok(format!("{command} {arguments:?} {env:?} {}", input.len()).into())
    }

    fn expand_references(&self, tree: &Node) -> Result<Node> {
        let expand = |node: &Node| match node.value.as_str() {
            Some("ref+vault://db") => node.sibling(Value::text("hunter2")).into_secret(),
            _ => node.clone(),
        };
        Ok(tree.sibling(tree.value.map_children(expand)))
    }
}

#[test]
fn the_host_is_asked_and_its_secrets_stay_secret() {
    let text = "a: {{ envExec (dict `K` `v`) `tool` (list `-x`) `in` | quote }}\nb: {{ exec `tool` nil | quote }}\n\
                c: {{ fetchSecretValue `ref+vault://db` | upper }}\n{{ expandSecretRefs .Values | toYaml }}";
    let values = stamped("prod.yaml", "{user: ann, password: 'ref+vault://db'}");
    let budget = Budget::default();
    let output = Renderer::default().render(file(text), &Input { host: &Mirror, ..Input::new(data(&values)) }, &budget);
    let root = output.unwrap().values(Dialect::Helmfile, &budget).unwrap().root;
    for (key, expected, is_secret) in [
        ("a", r#"tool ["-x"] [("K", "v")] 2"#, false),
        ("b", "tool [] [] 0", false),
        ("c", "HUNTER2", true),
        ("password", "hunter2", true),
        ("user", "ann", false),
    ] {
        assert_eq!((at(&root, key).value.as_str(), at(&root, key).is_secret()), (Some(expected), is_secret));
    }
    assert!(rendered("{{ exec `true` (list) }}").unwrap_err().detail().contains("--allow-exec"));
}

#[test]
fn a_hash_verifies_its_password() {
    let hash = rendered("{{ htpasswd `ann` `pässword` | trimPrefix `ann:` }}").unwrap();
    assert!(bcrypt::verify("pässword", &hash).unwrap() && !bcrypt::verify("password", &hash).unwrap());
}

#[test]
fn a_signed_certificate_verifies_under_its_authority() {
    let text = "{{ $ca := genCA `ca` 2 }}{{ $leaf := genSignedCert `shop` (list `10.0.0.1`) (list `shop.example`) 1 $ca }}\
                {{ $ca.Cert }}{{ $leaf.Cert }}{{ $leaf.Key }}";
    let pem = rendered(text).unwrap();
    let chain: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).map(Result::unwrap).collect();
    let provider = crate::source::http::tls::provider();
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap();
    CertifiedKey::from_der(vec![chain[1].clone()], key, &provider).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(chain[0].clone()).unwrap();
    let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build().unwrap();
    let is_valid_for = |name: &str| {
        verifier.verify_server_cert(&chain[1], &[], &name.try_into().unwrap(), &[], UnixTime::now()).is_ok()
    };
    assert_eq!(["shop.example", "10.0.0.1", "other.example"].map(is_valid_for), [true, true, false]);
}
