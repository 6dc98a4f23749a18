//! Notices quotes that a shell would remove and that kubectl keeps.

const KEPT: &str = "the quotes become part of this value; remove them, or use the dotenv dialect";
const UNCLOSED: &str = "a quote opens this value and does not close on its line, so the value keeps the quote and \
                        ends with the line; remove the quote, or use the dotenv dialect for a multi-line value";

/// Follows the values of one file, to tell which lines stand inside a quote that an earlier line opened.
#[derive(Default)]
pub(super) struct QuoteWatch {
    open: Option<(char, u32)>,
}

impl QuoteWatch {
    /// The line of the quote that is still open.
    pub fn open_since(&self) -> Option<u32> {
        self.open.map(|(_, line)| line)
    }

    /// Takes the next value, and gives the warning that it deserves.
    pub fn inspect(&mut self, value: &str, line: u32) -> Option<&'static str> {
        let value = value.trim_ascii();
        let closed = self.open.take_if(|(quote, _)| value.contains(*quote));
        let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        let inside = &value[1..];
        if closed.is_some() && inside.is_empty() {
            // The `="` that ends wrapped base64.
            return None;
        }
        match closing_quote(inside, quote).map(|end| &inside[end + 1..]) {
            Some(after) if after.is_empty() || after.trim_start().starts_with('#') => Some(KEPT),
            // A list of quoted words, as in `'self' 'unsafe-inline'`, needs its quotes.
            Some(after) if after.starts_with([' ', ',', ';']) => None,
            _ if inside.ends_with(quote) => Some(KEPT),
            Some(_) => None,
            None => {
                self.open = Some((quote, line));
                Some(UNCLOSED)
            }
        }
    }
}

/// Where the first `quote` without a backslash before it stands.
pub(super) fn closing_quote(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    text.bytes().position(|byte| {
        let closes = !escaped && char::from(byte) == quote;
        escaped = !escaped && byte == b'\\';
        closes
    })
}
