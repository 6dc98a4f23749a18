//! Which proxy the environment names for a URL, by the rules of Go's tools.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Url};

static FROM_ENVIRONMENT: LazyLock<Proxies> = LazyLock::new(|| Proxies::read(|name| std::env::var(name).ok()));

pub(crate) fn proxy_for(url: &Url) -> Option<Url> {
    FROM_ENVIRONMENT.choose(url).cloned()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.domain() == Some("localhost") || address_of(url).is_some_and(|address| address.is_loopback())
}

struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// The entries of `NO_PROXY`, in lower case.
    exempt: Vec<String>,
}

impl Proxies {
    fn read(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| {
            let spellings = [name.to_owned(), name.to_ascii_lowercase()];
            spellings.iter().filter_map(|name| lookup(name)).find(|value| !value.is_empty())
        };
        let proxy = |name| {
            let text = variable(name).or_else(|| variable("ALL_PROXY"))?;
            Url::parse(&if text.contains("://") { text } else { format!("http://{text}") }).ok()
        };
        let exempt = variable("NO_PROXY").unwrap_or_default().to_ascii_lowercase();
        let exempt = exempt.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect();
        Self { http: proxy("HTTP_PROXY"), https: proxy("HTTPS_PROXY"), exempt }
    }

    fn choose(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { self.https.as_ref()? } else { self.http.as_ref()? };
        let is_direct = is_loopback(url) || self.exempt.iter().any(|entry| covers(entry, url));
        (!is_direct).then_some(proxy)
    }
}

/// An entry is `*`, a network, or an address or a domain with an optional port.
fn covers(entry: &str, url: &Url) -> bool {
    if entry == "*" {
        return true;
    }
    if let Some(network) = parse_network(entry) {
        return address_of(url).is_some_and(|address| network.contains(&address));
    }
    let (host, has_same_port) = match entry.rsplit_once(':') {
        Some((host, port)) => (host, port.parse().ok() == url.port_or_known_default()),
        None => (entry, true),
    };
    let has_same_host = match url.domain() {
        Some(name) => is_in_domain(name, host),
        None => parse_network(host).zip(address_of(url)).is_some_and(|(network, address)| network.contains(&address)),
    };
    has_same_host && has_same_port
}

/// `.example.com` covers the domain itself too, as it does for git and curl. `*.example.com` does not.
fn is_in_domain(name: &str, domain: &str) -> bool {
    if let Some(domain) = domain.strip_prefix("*.") {
        return name.ends_with(&format!(".{domain}"));
    }
    let domain = domain.trim_start_matches('.');
    name == domain || name.ends_with(&format!(".{domain}"))
}

fn parse_network(text: &str) -> Option<IpNet> {
    let bare = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    bare.parse().ok().or_else(|| bare.parse::<IpAddr>().ok().map(IpNet::from))
}

fn address_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_every_form_that_go_does() {
        let exempt = " *.Corp.example, api.example:8443,,plain.example,.dot.example,10.0.0.0/8,192.0.2.1:80,\
            2001:db8::1,[2001:db8::2]:443,";
        let proxies = Proxies::read(|name| match name {
            "HTTPS_PROXY" | "NO_PROXY" => Some(String::new()),
            "https_proxy" | "HTTP_PROXY" => Some("proxy.example:3128".to_owned()),
            "no_proxy" => Some(exempt.to_owned()),
            _ => None,
        });
        let chosen = |url: &str| proxies.choose(&url.parse().unwrap()).map(Url::as_str);
        let direct = "https://a.b.corp.example https://api.example:8443 http://plain.example http://a.plain.example \
            https://dot.example https://a.dot.example https://10.1.2.3 http://192.0.2.1 http://[2001:db8::1]:81 \
            https://[2001:db8::2] https://localhost:6443 https://127.0.0.2 https://[::1]";
        for url in direct.split_whitespace() {
            assert_eq!(chosen(url), None, "{url}");
        }
        let proxied = "https://corp.example https://api.example http://explain.example https://192.0.2.1 \
            http://[2001:db8::2] https://other.example.";
        for url in proxied.split_whitespace() {
            assert_eq!(chosen(url), Some("http://proxy.example:3128/"), "{url}");
        }
    }
}
