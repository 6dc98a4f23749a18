//! go-yaml's order of keys, in which `a2` comes before `a10`.

use super::yaml::Library;
use crate::report::Result;
use crate::template::data::{Str, Traced};
use crate::template::run::Run;
use crate::template::unicode::{self, is_digit, is_letter};

pub(super) fn sorted(run: &Run<'_>, entries: Vec<(Str, Traced)>, library: Library) -> Result<Vec<(Str, Traced)>> {
    let bytes: usize = entries.iter().map(|(key, _)| key.len() + 8).sum();
    run.scan(bytes)?;
    if entries.windows(2).all(|pair| precedes(&pair[0].0, &pair[1].0, library)) {
        return Ok(entries);
    }
    run.allocate(size_of_val(entries.as_slice()))?;
    run.scan(bytes.saturating_mul(entries.len().ilog2() as usize))?;
    Ok(merge_sort(entries, library))
}

/// The order is not transitive for huge numbers, and the standard library's sorts may panic on that.
fn merge_sort(mut entries: Vec<(Str, Traced)>, library: Library) -> Vec<(Str, Traced)> {
    if entries.len() < 2 {
        return entries;
    }
    let mut merged = Vec::with_capacity(entries.len());
    let mut later = merge_sort(entries.split_off(entries.len() / 2), library).into_iter().peekable();
    for entry in merge_sort(entries, library) {
        merged.extend(std::iter::from_fn(|| later.next_if(|other| precedes(&other.0, &entry.0, library))));
        merged.push(entry);
    }
    merged.extend(later);
    merged
}

fn precedes(a: &[u8], b: &[u8], library: Library) -> bool {
    // What the shared start ends in: digits, and among them one that is not zero.
    let mut follows_digit = false;
    let mut follows_nonzero = false;
    let mut shared = 0;
    for ((x, x_bytes), (y, y_bytes)) in unicode::pieces(a).zip(unicode::pieces(b)) {
        if x_bytes == y_bytes {
            follows_digit = is_digit(x);
            follows_nonzero = follows_digit && (follows_nonzero || x != '0');
            shared += x_bytes.len();
            continue;
        }
        let number = |key: &[u8]| leading_number(&key[shared..], follows_nonzero && (x == '0' || y == '0'));
        return match (is_letter(x), is_letter(y)) {
            (true, true) => x < y,
            (false, false) => (number(a), x) < (number(b), y),
            // After a digit, go-yaml 3 puts a letter first.
            (x_is_letter, _) => x_is_letter == (follows_digit && library == Library::Helmfile),
        };
    }
    a.len() < b.len()
}

/// The value and the length of the digits that start `text`. Zeros count if they continue a number.
fn leading_number(text: &[u8], continues: bool) -> (i64, usize) {
    let digits = unicode::chars(text).take_while(|letter| is_digit(*letter));
    digits.fold((continues.into(), 0), |(value, length): (i64, _), digit| {
        (value.wrapping_mul(10).wrapping_add(i64::from(u32::from(digit)) - 0x30), length + 1)
    })
}
