//! Text that its author takes for no part of a value, and that stays in it.

/// kubectl takes all that follows the `=`.
pub(super) fn in_kubectl_value(value: &str) -> Option<&'static str> {
    if has_note(value) {
        Some("the `#` and what follows stay in this value; give the note its own line, or use the dotenv dialect")
    } else if value.ends_with([' ', '\t']) {
        Some("the spaces that end this line stay in the value; remove them, or use the dotenv dialect")
    } else if value.starts_with([' ', '\t']) {
        Some("the spaces after the `=` stay in this value; remove them, or use the dotenv dialect")
    } else {
        None
    }
}

/// Compose starts a comment only at a `#` after a space, and never at the start of an unquoted value.
pub(super) fn in_dotenv_value(value: &str) -> Option<&'static str> {
    (has_note(value) || value.starts_with("# "))
        .then_some("the `#` and what follows stay in this value; give the note its own line, or quote the value")
}

/// A colour, a number such as `#12` and a list of channels are not notes.
fn has_note(value: &str) -> bool {
    memchr::memchr_iter(b'#', value.as_bytes()).any(|hash| {
        let mut words = value[hash + 1..].split(|letter: char| !letter.is_alphanumeric());
        let is_code = words.next().is_some_and(is_colour_or_number);
        value[..hash].ends_with([' ', '\t']) && !is_code && !value.starts_with(['#', '{', '['])
    })
}

fn is_colour_or_number(word: &str) -> bool {
    let is_colour = matches!(word.len(), 3 | 6 | 8) && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_colour || word.starts_with(|first: char| first.is_ascii_digit())
}
