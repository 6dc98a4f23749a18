//! How git runs ssh.

use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use url::{Host, Url};

use super::process::Git;
use super::scratch::{Scratch, unusable};
use crate::report::{Error, Result};
use crate::source::credentials::SshSettings;

const SYSTEM_HOSTS: &str = "/etc/ssh/ssh_known_hosts";

/// The values come as variables, so that the shell never reads them as code.
const SEALED: &str = r#"ssh -F /dev/null -o BatchMode=yes -o IdentityAgent=none -o IdentitiesOnly=yes \
    -o StrictHostKeyChecking=yes -o CheckHostIP=no -o UpdateHostKeys=no -o UserKnownHostsFile=/dev/null \
    -o "GlobalKnownHostsFile=\"$KNOWN_HOSTS\"" -o "HostKeyAlias=$HOST_ALIAS" -o "HostName=$ADDRESS" -p "$PORT" \
    -o "ConnectTimeout=$CONNECT_SECONDS" -o "IdentityFile=\"${VALUESD_SSH_KEY:-none}\"""#;
const WITH_GIVEN_KEY: &str = r#"ssh -o IdentitiesOnly=yes -i "$VALUESD_SSH_KEY""#;

impl SshSettings {
    /// Checks an entry of `keys`. The error says what is wrong.
    pub fn key(url: &str, file: PathBuf) -> Result<(Url, PathBuf), String> {
        let is_plain = |url: &Url| url.scheme() == "ssh" && url.has_host() && !url.authority().contains('@');
        let prefix = Url::parse(url).ok().filter(is_plain);
        let prefix = prefix.ok_or("url must be an ssh URL without a user, as in ssh://host/org")?;
        std::fs::read(&file).map_err(|error| format!("{}: {error}", file.display()))?;
        Ok((prefix, file))
    }

    /// The longest prefix wins. The file is read on each use, so it can be rotated.
    pub(super) fn key_for(&self, url: &Url) -> Result<Option<Vec<u8>>> {
        let origin = |url: &Url| (url.host_str().map(str::to_ascii_lowercase), port(url));
        let covers = |prefix: &Url| {
            let below = url.path().strip_prefix(prefix.path().trim_end_matches('/'));
            origin(prefix) == origin(url) && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
        };
        let bound = self.keys.iter().filter(|(prefix, _)| covers(prefix)).max_by_key(|(prefix, _)| prefix.path().len());
        let key = bound.map(|(_, file)| std::fs::read(file)).transpose();
        key.map_err(|_| Error::upstream("the server's ssh key for this host cannot be read"))
    }

    /// Makes ssh dial `address` and nothing else, and check the key of the host as the URL names it.
    pub(super) fn seal(&self, git: Git, url: &Url, address: SocketAddr, connect_seconds: u64) -> Git {
        let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
        let alias = if address.port() == 22 { name } else { format!("[{name}]:{}", address.port()) };
        git.env("GIT_SSH_COMMAND", SEALED)
            .env("GIT_SSH_VARIANT", "ssh")
            .env("KNOWN_HOSTS", self.known_hosts.as_deref().unwrap_or(Path::new(SYSTEM_HOSTS)))
            .env("HOST_ALIAS", alias)
            .env("ADDRESS", address.ip().to_string())
            .env("PORT", address.port().to_string())
            .env("CONNECT_SECONDS", connect_seconds.max(1).to_string())
    }
}

/// The user's own ssh, except that it cannot prompt: git is not in the terminal's process group.
pub(super) fn as_user(git: Git, has_key: bool) -> Git {
    let asker = std::env::var_os("SSH_ASKPASS").unwrap_or_else(|| "false".into());
    let git = git.env("SSH_ASKPASS", asker).env("SSH_ASKPASS_REQUIRE", "force");
    if has_key { git.env("GIT_SSH_COMMAND", WITH_GIVEN_KEY) } else { git }
}

pub(super) fn port(url: &Url) -> u16 {
    url.port().unwrap_or(22)
}

/// In an `ssh://` URL even an IPv4 address is parsed as a name.
pub(super) fn host(url: &Url) -> Result<Host> {
    Host::parse(url.host_str().unwrap_or_default()).map_err(|_| Error::invalid_request("this URL's host is malformed"))
}

/// A copy that only its owner can read, and that ends in a line break, as ssh demands.
pub(super) fn key_file(key: &[u8]) -> Result<(Scratch, PathBuf)> {
    let text = crate::text::decode(key).map_err(|_| Error::upstream("the ssh key is not text"))?;
    let folder = Scratch::new()?;
    let path = folder.path().join("key");
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path).map_err(unusable)?;
    text.lines().try_for_each(|line| writeln!(file, "{line}")).map_err(unusable)?;
    Ok((folder, path))
}
