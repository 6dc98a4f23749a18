//! Git over ssh, against OpenSSH's server.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;

use crate::support::git::Repository;
use crate::support::{Process, Service, eventually, failure, folder, free_port, stdout, valuesd, write};
use crate::tools::tool;

/// It lets the key `client` in, as the user that runs the test, and not the key `stranger`.
struct Host {
    keys: TempDir,
    port: u16,
    _sshd: Process,
}

impl Host {
    async fn start() -> Self {
        let keys = folder(&[]);
        let port = free_port();
        for name in ["host", "client", "stranger"] {
            stdout(tool("ssh-keygen", keys.path()).args(["-q", "-t", "ed25519", "-N", "", "-f", name]));
        }
        let host_key = std::fs::read_to_string(keys.path().join("host.pub")).unwrap();
        write(&keys.path().join("known hosts"), format!("[localhost]:{port} {host_key}"));
        let at = keys.path().display();
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nAuthorizedKeysFile {at}/client.pub\nPidFile none\n\
            StrictModes no\nAuthenticationMethods publickey\n"
        );
        write(&keys.path().join("sshd_config"), config);
        // As root, sshd insists on this folder.
        std::fs::create_dir_all("/run/sshd").ok();
        let sshd = Process::start(
            tool("/usr/sbin/sshd", keys.path()).args(["-D", "-e", "-f", "sshd_config"]).stderr(Stdio::null()),
        );
        eventually("sshd listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
        Self { keys, port, _sshd: sshd }
    }

    fn file(&self, name: &str) -> String {
        self.keys.path().join(name).to_str().unwrap().to_owned()
    }

    fn url(&self, repository: &Repository) -> String {
        format!("ssh://localhost:{}{}", self.port, repository.path().display())
    }
}

#[tokio::test]
async fn a_server_uses_only_the_keys_that_it_is_given() {
    let host = Host::start().await;
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let other = Repository::new(&[]);
    let source =
        |repository, query: &str| json!({"sources": [format!("git::{}@v.yaml?{query}", host.url(repository))]});
    let key = |name| format!("sshkey={}", data_encoding::BASE64.encode(&std::fs::read(host.file(name)).unwrap()));
    let given = source(&repository, &key("client"));
    Service::open_to_loopback(&[]).merge(given.clone()).await.refused(502, "upstream_failed", "--ssh-known-hosts");

    let known = ["--ssh-known-hosts", &host.file("known hosts")];
    let service = Service::open_to_loopback(&known);
    assert_eq!(service.merge(given).await.ok(), json!({"a": 1}));
    for query in [String::new(), key("stranger")] {
        service.merge(source(&repository, &query)).await.refused(502, "upstream_failed", "denied access");
    }
    let absent = format!("git::{}2@v.yaml?{}", host.url(&repository), key("client"));
    service.merge(json!({"sources": [absent]})).await.refused(502, "upstream_failed", "no such repository");

    // A mounted Secret is readable by all, which ssh itself would refuse.
    std::fs::set_permissions(host.file("client"), std::fs::Permissions::from_mode(0o644)).unwrap();
    let config = json!({"credentials": [{"url": host.url(&repository), "key-file": host.file("client")}]});
    write(host.file("config.yaml").as_ref(), config.to_string());
    let service = Service::open_to_loopback(&[known, ["--config", &host.file("config.yaml")]].concat());
    assert_eq!(service.merge(source(&repository, "ref=main")).await.ok(), json!({"a": 1}));
    service.merge(source(&other, "")).await.refused(502, "upstream_failed", "denied access");
}

#[tokio::test]
async fn the_command_line_uses_the_users_own_ssh() {
    let host = Host::start().await;
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let merge = |key| {
        let key = host.file(key);
        let known = host.file("known hosts");
        let ssh = format!("ssh -4 -F /dev/null -o IdentitiesOnly=yes -i {key} -o 'UserKnownHostsFile=\"{known}\"'");
        let mut merge = valuesd();
        merge.env("GIT_SSH_COMMAND", ssh).args(["merge", "-f", &format!("git::{}@v.yaml", host.url(&repository))]);
        merge
    };
    assert_eq!(stdout(&mut merge("client")), "a: 1\n");
    assert!(failure(&mut merge("stranger")).1.contains("denied access"));
}
