//! JSON, base 64 and 32, hashes, and Go's escapers.

use data_encoding::{BASE32, BASE32_NOPAD, BASE64, BASE64_NOPAD, Encoding, HEXLOWER};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::signature::Rest;
use super::{Table, urls};
use crate::report::{ErrorCode, Result};
use crate::template::buffer::Buffer;
use crate::template::data::{self, Str, Traced, Value};
use crate::template::format::json::{self, Style};
use crate::template::run::Run;
use crate::template::{failed, format, unicode};

pub(super) fn register(table: &mut Table) {
    table.add("toJson", |run: &Run<'_>, item: Traced| {
        json::encode(run, &item, Style::Compact).map(Option::unwrap_or_default)
    });
    table.add("toPrettyJson", |run: &Run<'_>, item: Traced| {
        json::encode(run, &item, Style::Pretty).map(Option::unwrap_or_default)
    });
    table.add("mustToJson", |run: &Run<'_>, item: Traced| must_encode(run, &item, Style::Compact));
    table.add("mustToPrettyJson", |run: &Run<'_>, item: Traced| must_encode(run, &item, Style::Pretty));
    table.add("toRawJson mustToRawJson", |run: &Run<'_>, item: Traced| must_encode(run, &item, Style::Raw));
    table.add("mustFromJson", from_json);
    table.add("fromJson", |run: &Run<'_>, text: Traced<Str>| match from_json(run, text) {
        Err(error) if error.code() == ErrorCode::TemplateFailed => Ok(Traced::default()),
        read => read,
    });

    table.add("b64enc", |run: &Run<'_>, bytes: Str| encode(run, &BASE64, &bytes));
    table.add("b32enc", |run: &Run<'_>, bytes: Str| encode(run, &BASE32, &bytes));
    table.add("b64dec", |run: &Run<'_>, text: Str| decode(run, "base64", &BASE64_NOPAD, base64_symbols, &text));
    table.add("b32dec", |run: &Run<'_>, text: Str| decode(run, "base32", &BASE32_NOPAD, base32_symbols, &text));
    table.add("sha1sum", |bytes: Str| HEXLOWER.encode(&Sha1::digest(bytes)));
    table.add("sha256sum", |bytes: Str| HEXLOWER.encode(&Sha256::digest(bytes)));
    table.add("sha512sum", |bytes: Str| HEXLOWER.encode(&Sha512::digest(bytes)));
    table.add("adler32sum", |bytes: Str| adler2::adler32_slice(&bytes).to_string());

    table.add("html", |run: &Run<'_>, values: Rest<Value>| escape(run, values, escape_html));
    table.add("js", |run: &Run<'_>, values: Rest<Value>| escape(run, values, escape_javascript));
    table.add("urlquery", |run: &Run<'_>, values: Rest<Value>| escape(run, values, urls::escape_query));
}

fn from_json(run: &Run<'_>, text: Traced<Str>) -> Result<Traced> {
    data::from_json(run, &text).inspect_err(|_| run.add_lineage(run.full_lineage(&text.trace)))
}

fn must_encode(run: &Run<'_>, item: &Traced, style: Style) -> Result<Traced<Str>> {
    json::encode(run, item, style)?.ok_or_else(|| failed("JSON cannot hold an infinity or a NaN"))
}

pub(super) fn encode(run: &Run<'_>, encoding: &Encoding, bytes: &[u8]) -> Result<Str> {
    // Whole groups in both bases, so that only the last chunk is padded.
    run.build(|out| bytes.chunks(15 * 256).try_for_each(|chunk| out.push(encoding.encode(chunk))))
}

/// The symbols without padding and line breaks, or the position at which Go reports a fault.
type Symbols = Result<Vec<u8>, usize>;

/// As in Sprig, malformed text gives Go's error message as the result.
fn decode(run: &Run<'_>, name: &str, encoding: &Encoding, read: fn(&[u8]) -> Symbols, text: &[u8]) -> Result<Str> {
    run.allocate(2 * text.len())?;
    match read(text) {
        Ok(symbols) => decode_symbols(encoding, &symbols).ok_or_else(|| failed(format!("this is not {name}"))),
        Err(position) => run.copy(format!("illegal {name} data at input byte {position}")),
    }
}

/// The bytes, if Go's decoder takes the text.
pub(super) fn from_base64(run: &Run<'_>, text: &[u8]) -> Result<Option<Str>> {
    run.allocate(2 * text.len())?;
    Ok(base64_symbols(text).ok().and_then(|symbols| decode_symbols(&BASE64_NOPAD, &symbols)))
}

fn decode_symbols(encoding: &Encoding, symbols: &[u8]) -> Option<Str> {
    let mut lenient = encoding.specification();
    lenient.check_trailing_bits = false;
    lenient.encoding().ok()?.decode(symbols).ok().map(Str::from)
}

fn base64_symbols(text: &[u8]) -> Symbols {
    let mut bytes = text.iter().copied().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte)).peekable();
    let is_symbol = |(_, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let symbols: Vec<u8> = std::iter::from_fn(|| bytes.next_if(is_symbol)).map(|(_, byte)| byte).collect();
    match (symbols.len() % 4, bytes.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (partial, None) => return Err(text.len() - partial),
        (2, Some((_, b'='))) => match bytes.next() {
            Some((_, b'=')) => {}
            Some((position, _)) => return Err(position - 1),
            None => return Err(text.len()),
        },
        (_, Some((position, _))) => return Err(position),
    }
    bytes.next().map_or(Ok(symbols), |(position, _)| Err(position))
}

fn base32_symbols(text: &[u8]) -> Symbols {
    let mut text: Vec<u8> = text.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
    let count = text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count();
    let partial = count % 8;
    let tail = &text[count..];
    match tail {
        [] if partial == 0 => {}
        [] => return Err(count - partial),
        [b'=', ..] if partial >= 2 && tail.len() <= 8 => {
            let padding = tail.get(..8 - partial).ok_or(text.len())?;
            if let Some(position) = padding.iter().position(|byte| *byte != b'=') {
                return Err(count + position - 1);
            }
            if matches!(partial, 3 | 6) {
                return Err(count);
            }
        }
        _ => return Err(count),
    }
    text.truncate(count);
    Ok(text)
}

fn escape(run: &Run<'_>, Rest(values): Rest<Value>, write: fn(&[u8], &mut Buffer<'_>) -> Result<()>) -> Result<Str> {
    let printable = |value: Value| if value.is_nil() { Value::Str(format::NO_VALUE.into()) } else { value };
    let values: Vec<Value> = values.into_iter().map(printable).collect();
    let text = run.build(|out| format::print(&values, out))?;
    run.build(|out| write(&text, out))
}

fn escape_html(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    text.iter().try_for_each(|byte| match byte {
        0 => out.push("\u{fffd}"),
        b'"' => out.push("&#34;"),
        b'\'' => out.push("&#39;"),
        b'&' => out.push("&amp;"),
        b'<' => out.push("&lt;"),
        b'>' => out.push("&gt;"),
        _ => out.push([*byte]),
    })
}

fn escape_javascript(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    unicode::pieces(text).try_for_each(|(letter, bytes)| match letter {
        '\\' | '\'' | '"' => out.push([b'\\', bytes[0]]),
        _ if "<>&=".contains(letter) || !(letter == '\x7f' || unicode::is_printable(letter)) => {
            out.push(format!("\\u{:04X}", u32::from(letter)))
        }
        _ => out.push(bytes),
    })
}
