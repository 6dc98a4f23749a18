//! Characters as Go sees them.

use unicode_general_category::{GeneralCategory as Category, get_general_category as category};

/// Each character with its bytes. A byte that is not UTF-8 stands alone, as U+FFFD.
pub(super) fn pieces(text: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (letter, length) = match bstr::decode_utf8(rest) {
            (Some(letter), length) => (letter, length),
            (None, _) => (char::REPLACEMENT_CHARACTER, 1),
        };
        Some((letter, rest.split_off(..length)?))
    })
}

pub(super) fn chars(text: &[u8]) -> impl Iterator<Item = char> {
    pieces(text).map(|(letter, _)| letter)
}

pub(super) fn is_invalid((letter, bytes): (char, &[u8])) -> bool {
    letter == char::REPLACEMENT_CHARACTER && bytes.len() == 1
}

fn is_in_class(letter: char, class: char) -> bool {
    category(letter).abbreviation().starts_with(class)
}

pub(super) fn is_letter(letter: char) -> bool {
    if letter.is_ascii() { letter.is_ascii_alphabetic() } else { is_in_class(letter, 'L') }
}

pub(super) fn is_punctuation(letter: char) -> bool {
    is_in_class(letter, 'P')
}

pub(super) fn is_digit(letter: char) -> bool {
    category(letter) == Category::DecimalNumber
}

pub(super) fn is_upper(letter: char) -> bool {
    category(letter) == Category::UppercaseLetter
}

pub(super) fn is_lower(letter: char) -> bool {
    category(letter) == Category::LowercaseLetter
}

pub(super) fn is_word(letter: char) -> bool {
    if letter.is_ascii() {
        letter == '_' || letter.is_ascii_alphanumeric()
    } else {
        is_letter(letter) || is_digit(letter)
    }
}

pub(super) fn is_printable(letter: char) -> bool {
    letter == ' ' || !(is_in_class(letter, 'C') || is_in_class(letter, 'Z'))
}

/// One character for one, so `ß` stays.
pub(super) fn upper(letter: char) -> char {
    let mut mapped = letter.to_uppercase();
    let shifted = |distance| char::from_u32(u32::from(letter) + distance);
    match letter {
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => mapped.next().filter(|_| mapped.len() == 0),
    }
    .unwrap_or(letter)
}

pub(super) fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

pub(super) fn title(letter: char) -> char {
    match letter {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        'ა'..='ჿ' => letter,
        _ => upper(letter),
    }
}

/// With U+FFFD for each byte that is not UTF-8.
pub(super) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| chars(bytes).collect::<String>().into(), Into::into)
}
