//! Random values, from a generator that is fit for secrets.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::strings::non_negative;
use super::{Table, encoding};
use crate::report::Result;
use crate::template::data::{Str, Value};
use crate::template::run::Run;
use crate::template::{failed, unicode};

pub(super) fn register(table: &mut Table) {
    table.add("randAlphaNum", |run: &Run<'_>, count: i64| text(run, count, u8::is_ascii_alphanumeric));
    table.add("randAlpha", |run: &Run<'_>, count: i64| text(run, count, u8::is_ascii_alphabetic));
    table.add("randNumeric", |run: &Run<'_>, count: i64| text(run, count, u8::is_ascii_digit));
    table.add("randAscii", |run: &Run<'_>, count: i64| text(run, count, |byte| (b' '..=b'~').contains(byte)));
    table.add("randBytes", |run: &Run<'_>, count: i64| {
        non_negative(count)?;
        encoding::encode(run, &data_encoding::BASE64, &text(run, count, |_| true)?)
    });
    table.add("randInt", |least: i64, end: i64| match least < end {
        true => Ok(Value::int(rand::random_range(least..end))),
        false => Err(failed("the second number must be greater than the first")),
    });
    table.add("uuidv4", || uuid::Uuid::new_v4().to_string());
    table.add("shuffle", |run: &Run<'_>, text: Str| {
        run.allocate(text.len() * size_of::<char>())?;
        run.steps(text.len() / 4)?;
        let mut letters: Vec<char> = unicode::chars(&text).collect();
        letters.shuffle(&mut rand::rng());
        run.build(|out| letters.into_iter().try_for_each(|letter| out.push_char(letter)))
    });
}

fn text(run: &Run<'_>, count: i64, is_allowed: fn(&u8) -> bool) -> Result<Str> {
    let (count, mut generator) = (count.try_into().unwrap_or(0), rand::rng());
    let alphabet: Vec<u8> = (0..=u8::MAX).filter(is_allowed).collect();
    run.build(|out| {
        out.reserve(count)?;

        (0..count).try_for_each(|_| out.push([alphabet[generator.random_range(..alphabet.len())]]))
    })
}
