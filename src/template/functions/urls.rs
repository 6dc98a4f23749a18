//! URLs as Go splits and joins them. The `url` crate follows browsers, which normalise much more.

use bstr::ByteSlice;

use super::Table;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Dict, Element, Str, Value};
use crate::template::failed;
use crate::template::run::Run;

/// The marks that each part may hold unescaped, besides `-_.~`.
const USER: &[u8] = b"$&+,;=";
const HOST: &[u8] = b"!$&'()*+,;=:[]<>\"";
const PATH: &[u8] = b"$&+,/:;=@";
const FRAGMENT: &[u8] = b"$&+,/:;=?@!()*";

pub(super) fn register(table: &mut Table) {
    table.add("urlParse", parse);
    table.add("urlJoin", join);
}

fn is_kept(byte: u8, marks: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || marks.contains(&byte)
}

fn escape(text: &[u8], marks: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    text.iter().try_for_each(|&byte| match is_kept(byte, marks) {
        true => out.push([byte]),
        false => out.push(percent_encoding::percent_encode_byte(byte)),
    })
}

pub(super) fn escape_query(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    out.join("+", text.split_str(" "), |out, word| escape(word, b"", out))
}

fn malformed(part: &str) -> crate::Error {
    failed(format!("the URL's {part} is malformed"))
}

fn unescape(text: &[u8], part: &str) -> Result<Vec<u8>> {
    let is_escape = |after: &[u8]| after.get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    match text.split_str("%").skip(1).all(is_escape) {
        true => Ok(percent_encoding::percent_decode(text).collect()),
        false => Err(malformed(part)),
    }
}

fn cut<'a>(text: &'a [u8], separator: &str) -> (&'a [u8], &'a [u8]) {
    text.split_once_str(separator).unwrap_or((text, b""))
}

fn split_scheme(text: &[u8]) -> (&[u8], &[u8]) {
    let is_scheme = |scheme: &[u8]| {
        scheme.first().is_some_and(u8::is_ascii_alphabetic)
            && scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    text.split_once_str(":").filter(|(scheme, _)| is_scheme(scheme)).unwrap_or((b"", text))
}

fn parse(run: &Run<'_>, text: Str) -> Result<Dict> {
    run.allocate(2 * text.len())?;
    let (text, fragment) = cut(&text, "#");
    let (scheme, rest) = split_scheme(text);
    let (mut path, query) = cut(rest, "?");
    let (mut opaque, mut authority): (&[u8], &[u8]) = (b"", b"");
    if text.iter().any(u8::is_ascii_control) || (scheme.is_empty() && cut(path, "/").0.contains(&b':')) {
        return Err(malformed("scheme or text"));
    }
    if !scheme.is_empty() && !path.starts_with(b"/") {
        opaque = std::mem::take(&mut path);
    } else if let Some(rest) = path.strip_prefix(b"//").filter(|rest| !scheme.is_empty() || !rest.starts_with(b"/")) {
        (authority, path) = rest.split_at(rest.find_byte(b'/').unwrap_or(rest.len()));
    }
    let (user, host) = authority.rsplit_once_str("@").unwrap_or((b"", authority));
    let host = read_host(host, scheme)?;
    let parts = [
        ("scheme", run.copy(scheme.to_ascii_lowercase())?),
        ("userinfo", run.build(|out| write_user(user, out))?),
        ("hostname", run.copy(host_name(&host))?),
        ("host", run.copy(host)?),
        ("path", run.copy(unescape(path, "path")?)?),
        ("query", run.copy(query)?),
        ("opaque", run.copy(opaque)?),
        ("fragment", run.copy(unescape(fragment, "fragment")?)?),
    ];
    Dict::new(run, Element::Any, parts.map(|(key, text)| (key.into(), Value::Str(text))))
}

fn host_name(host: &[u8]) -> &[u8] {
    let name =
        host.rsplit_once_str(":").filter(|(_, port)| port.iter().all(u8::is_ascii_digit)).map_or(host, |split| split.0);
    name.strip_prefix(b"[").and_then(|name| name.strip_suffix(b"]")).unwrap_or(name)
}

fn read_host(host: &[u8], scheme: &[u8]) -> Result<Vec<u8>> {
    let is_port = |port: &[u8]| port.iter().all(u8::is_ascii_digit);
    let is_well_formed = match host.strip_prefix(b"[") {
        Some(inside) => inside.rsplit_once_str("]").is_some_and(|(address, after)| {
            let is_address = cut(address, "%25").0.to_str_lossy().parse::<std::net::Ipv6Addr>().is_ok();
            is_address && (after.is_empty() || after.strip_prefix(b":").is_some_and(is_port))
        }),
        // Other schemes may list several hosts, each with its port.
        None if scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https") => {
            is_port(cut(host, ":").1)
        }
        None => host.rsplit_once_str(":").is_none_or(|(_, port)| is_port(port)),
    };
    let escapes_ascii = |after: &[u8]| !after.starts_with(b"25") && after.first().is_some_and(|digit| *digit < b'8');
    let has_bad_byte = host.iter().any(|&byte| byte.is_ascii() && byte != b'%' && !is_kept(byte, HOST));
    if !is_well_formed
        || has_bad_byte
        || host.rfind_byte(b'[') > Some(0)
        || host.split_str("%").skip(1).any(escapes_ascii)
    {
        return Err(malformed("host or port"));
    }
    unescape(host, "host")
}

/// Writes `name` or `name:password` in Go's own escaping.
fn write_user(user: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    if !user.iter().all(|&byte| is_kept(byte, b":!$&'()*+,;=%@")) {
        return Err(malformed("user or password"));
    }
    out.join(":", user.splitn_str(2, ":"), |out, part| escape(&unescape(part, "user or password")?, USER, out))
}

fn join(run: &Run<'_>, parts: Dict) -> Result<Str> {
    let part = |key: &str| {
        let Some(item) = parts.get(run, key.as_bytes())? else { return Ok(Str::new()) };
        run.add_lineage(run.full_lineage(&item.trace));
        match item.value {
            Value::Str(text) => Ok(text),
            other => Err(failed(format!("{key} must be a string, and it is {}", other.type_name()))),
        }
    };
    let scheme = part("scheme")?;
    let opaque = part("opaque")?;
    let query = part("query")?;
    let fragment = part("fragment")?;
    let user = part("userinfo")?;
    let host = part("host")?;
    let path = part("path")?;
    let mark = |mark, part: &Str| if part.is_empty() { "" } else { mark };
    run.build(|out| {
        out.push(&scheme)?;
        out.push(mark(":", &scheme))?;
        out.push(&opaque)?;
        if opaque.is_empty() {
            let has_authority = !host.is_empty() || !user.is_empty() || (!scheme.is_empty() && !path.is_empty());
            out.push(if has_authority { "//" } else { "" })?;
            write_user(&user, out)?;
            out.push(mark("@", &user))?;
            escape(&host, HOST, out)?;
            out.push(if path.is_empty() || path.starts_with(b"/") { "" } else { mark("/", &host) })?;
            out.push(if out.written().is_empty() && cut(&path, "/").0.contains(&b':') { "./" } else { "" })?;
            escape(&path, if path == "*" { b"*" } else { PATH }, out)?;
        }
        out.push(mark("?", &query))?;
        out.push(&query)?;
        out.push(mark("#", &fragment))?;
        escape(&fragment, FRAGMENT, out)
    })
}
