//! Most of a chart's values file is comments, and libyaml spends about a hundred instructions on each byte.
//! So lines that look like comments are emptied first. That is a guess, since such a line may be part of a
//! scalar; the reader checks it, and the text is read again whole if any scalar spans an emptied line.

/// A text with the same lines and columns as the original, less its comment lines.
pub(super) struct Uncommented {
    pub text: String,
    /// The offsets of the emptied lines, ascending.
    pub emptied: Vec<usize>,
}

pub(super) fn without_comment_lines(text: &str) -> Option<Uncommented> {
    let mut result = Uncommented { text: String::new(), emptied: Vec::new() };
    let mut start = 0;
    let mut copied = 0;
    let mut block_indent = None;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = &text.as_bytes()[start..end];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        match line[indent..] {
            // Whether a tab is allowed there depends on what came before, comments included.
            [b'\t', ..] => return None,
            [] => {}
            [b'#', ..] if block_indent.is_none() && end < text.len() && is_printable_ascii(line) => {
                result.text.push_str(&text[copied..start]);
                result.emptied.push(result.text.len());
                copied = end;
            }
            [b'#', ..] => {}
            _ if block_indent.is_some_and(|header| indent > header) => {}
            _ => block_indent = opens_block(line).then_some(indent),
        }
        start = end + 1;
    }
    if result.emptied.is_empty() || has_unusual_break(text) {
        return None;
    }
    result.text.push_str(&text[copied..]);
    Some(result)
}

/// Any other byte may be a line break, or one that the reader must refuse.
fn is_printable_ascii(line: &[u8]) -> bool {
    line.iter().fold(true, |printable, byte| printable & (b' '..0x7f).contains(byte))
}

/// One that starts a line which the loop above does not see.
fn has_unusual_break(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b'\r', 0xc2, 0xe2, bytes).any(|at| match bytes[at..] {
        [b'\r', b'\n', ..] => false,
        [b'\r', ..] | [0xc2, 0x85, ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..] => true,
        _ => false,
    })
}

fn opens_block(line: &[u8]) -> bool {
    matches!(line.iter().rfind(|byte| !b" +-123456789".contains(byte)), Some(b'|' | b'>'))
}
