//! The one policy for outgoing connections. It judges the address that is dialled, not the name.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::Host;

use crate::report::{Error, Result};
use crate::wildcard::Matcher;

const fn v4(a: u8, b: u8, c: u8, length: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), length)
}

const fn v6(a: u16, b: u16, length: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), length)
}

/// IANA's special-purpose ranges, multicast, and Azure's platform address.
const PRIVATE_V4: [Ipv4Net; 15] = [
    v4(0, 0, 0, 8),
    v4(10, 0, 0, 8),
    v4(100, 64, 0, 10),
    v4(127, 0, 0, 8),
    v4(169, 254, 0, 16),
    v4(172, 16, 0, 12),
    v4(192, 0, 0, 24),
    v4(192, 0, 2, 24),
    v4(192, 88, 99, 24),
    v4(192, 168, 0, 16),
    v4(198, 18, 0, 15),
    v4(198, 51, 100, 24),
    v4(203, 0, 113, 24),
    v4(224, 0, 0, 3),
    Ipv4Net::new_assert(Ipv4Addr::new(168, 63, 129, 16), 32),
];
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
/// Within the global range: protocol assignments with Teredo, and the two documentation ranges.
const PRIVATE_V6: [Ipv6Net; 3] = [v6(0x2001, 0, 23), v6(0x2001, 0xdb8, 32), v6(0x3fff, 0, 20)];

/// The default allows public addresses only.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    open: bool,
    private_networks: Vec<IpNet>,
    private_hosts: Vec<Matcher>,
    only_hosts: Vec<Matcher>,
}

impl Policy {
    pub fn open() -> Self {
        Self { open: true, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Opens an address, a network, or whatever a host name resolves to.
    pub fn allow_private(&mut self, entry: &str) -> Result<(), String> {
        match entry.parse::<IpNet>().or_else(|_| entry.trim_matches(['[', ']']).parse::<IpAddr>().map(IpNet::from)) {
            Ok(network) => self.private_networks.push(network),
            Err(_) => self.private_hosts.push(host_pattern(entry)?),
        }
        Ok(())
    }

    /// Narrows the policy to hosts that match one of the patterns given this way.
    pub fn only_host(&mut self, pattern: &str) -> Result<(), String> {
        let address = pattern.trim_matches(['[', ']']).parse::<Ipv6Addr>().ok();
        let matcher = address.and_then(|address| Matcher::parse(&address.to_string()));
        self.only_hosts.push(matcher.map_or_else(|| host_pattern(pattern), Ok)?);
        Ok(())
    }

    /// Checks all that is known before a look-up: the name, or the address if the host is one.
    pub fn check_host(&self, host: &Host<impl AsRef<str>>) -> Result<()> {
        let name = name_of(host);
        if !self.only_hosts.is_empty() && !self.only_hosts.iter().any(|pattern| pattern.matches(&name)) {
            return Err(Error::forbidden(format!("the host {name} is not among the server's --only-host patterns")));
        }
        match name.parse() {
            Ok(address) if !self.allows(&name, address) => Err(private(&name)),
            _ => Ok(()),
        }
    }

    /// The addresses of a host that may be dialled. The caller must dial one of these, and not look up again.
    pub async fn resolve(&self, host: &Host<impl AsRef<str>>, port: u16) -> Result<Vec<SocketAddr>> {
        self.check_host(host)?;
        let name = name_of(host);
        let written = if let Host::Domain(written) = host { written.as_ref() } else { &name };
        let found = tokio::net::lookup_host((written, port)).await;
        let unknown = || Error::upstream(format!("the host name {name} does not resolve"));
        let found = found.map_err(|error| Error::if_exhausted(&error).unwrap_or_else(unknown))?;
        let allowed: Vec<SocketAddr> = found.filter(|address| self.allows(&name, address.ip())).collect();
        if allowed.is_empty() { Err(private(&name)) } else { Ok(allowed) }
    }

    fn allows(&self, name: &str, address: IpAddr) -> bool {
        let address = address.to_canonical();
        self.open
            || is_public(address)
            || self.private_networks.iter().any(|network| network.contains(&address))
            || self.private_hosts.iter().any(|pattern| pattern.matches(name))
    }
}

fn name_of(host: &Host<impl AsRef<str>>) -> String {
    match host {
        Host::Domain(name) => name.as_ref().trim_end_matches('.').to_ascii_lowercase(),
        Host::Ipv4(address) => address.to_string(),
        Host::Ipv6(address) => address.to_string(),
    }
}

fn host_pattern(text: &str) -> Result<Matcher, String> {
    let is_name =
        !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._*".contains(letter));
    let matcher = Matcher::parse(&text.trim_end_matches('.').to_ascii_lowercase()).filter(|_| is_name);
    matcher.ok_or_else(|| format!("`{text}` is not a host name or an address; leave out any scheme, port and path"))
}

fn private(name: &str) -> Error {
    Error::forbidden(format!("the host {name} has a private address; the server's --allow-private can open it"))
}

fn is_public(address: IpAddr) -> bool {
    let embedded = |high: u16, low: u16| is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => !PRIVATE_V4.iter().any(|network| network.contains(&address)),
        IpAddr::V6(address) => match address.segments() {
            // IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address within them.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                embedded(high, low)
            }
            // So does ISATAP, under any prefix.
            [.., 0 | 0x200, 0x5efe, high, low] if !embedded(high, low) => false,
            _ => GLOBAL_V6.contains(&address) && !PRIVATE_V6.iter().any(|network| network.contains(&address)),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(policy: &Policy, host: &str) -> bool {
        policy.check_host(&Host::parse(host).unwrap()).is_ok()
    }

    #[test]
    fn private_addresses_are_closed_in_every_spelling() {
        let closed = "127.0.0.1 0x7f.1 2130706433 0.0.0.0 10.1.2.3 100.100.100.200 169.254.169.254 172.31.0.1 \
            192.168.1.1 168.63.129.16 224.0.0.1 255.255.255.255 [::] [::1] [fe80::1] [fd00:ec2::254] [ff02::1] \
            [::ffff:127.0.0.1] [::10.0.0.1] [::ffff:0:10.0.0.1] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:7f00:1::] \
            [2001::1] [2600::5efe:10.0.0.1]";
        for host in closed.split_whitespace() {
            assert!(!check(&Policy::default(), host), "{host}");
        }
        for host in ["8.8.8.8", "172.32.0.1", "[2600::1]", "[::ffff:8.8.8.8]", "[64:ff9b::808:808]"] {
            assert!(check(&Policy::default(), host), "{host}");
        }
    }

    #[test]
    fn allow_private_opens_only_what_it_names() {
        let mut policy = Policy::default();
        ["10.1.0.0/16", "::1", "*.svc.example"].iter().for_each(|entry| policy.allow_private(entry).unwrap());
        assert!(check(&policy, "10.1.2.3") && check(&policy, "[::ffff:10.1.2.3]") && check(&policy, "[::1]"));
        assert!(!check(&policy, "10.2.0.1"));
        let private = IpAddr::from([10, 9, 9, 9]);
        assert!(policy.allows("git.svc.example", private) && !policy.allows("git.svc.example.evil", private));
        assert!(policy.allow_private("http://host:80").is_err() && policy.allow_private("10.0.0.0/33").is_err());
    }

    #[test]
    fn only_host_narrows_and_opens_nothing() {
        let mut policy = Policy::default();
        ["*.example.com", "127.0.0.1"].iter().for_each(|pattern| policy.only_host(pattern).unwrap());
        assert!(check(&policy, "Config.Example.com."));
        assert!(["example.com", "a.example.com.evil", "8.8.8.8", "127.0.0.1"].iter().all(|host| !check(&policy, host)));
    }
}
