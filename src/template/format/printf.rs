//! Reads a `printf` format. As in Go, a mistake in it shows in the output and is no error.

use bstr::ByteSlice;

use super::{Spec, verbs};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Traced, Value};
use crate::template::unicode;

const WIDEST: usize = 1_000_000;

pub(in crate::template) fn printf(format: &[u8], values: &[Traced], out: &mut Buffer<'_>) -> Result<()> {
    let mut reader = Reader { rest: format, values, next: 0, is_reordered: false, has_bad_index: false };
    while let Some((text, directive)) = reader.rest.split_once_str("%") {
        out.run.steps(1)?;
        out.push(text)?;
        reader.rest = directive;
        reader.directive(out)?;
    }
    out.push(reader.rest)?;
    if reader.is_reordered || reader.next >= values.len() {
        return Ok(());
    }
    out.push("%!(EXTRA ")?;
    out.join(", ", &values[reader.next..], |out, item| {
        traced(item, out, |out| verbs::with_type(&item.value, Spec::default(), out))
    })?;
    out.push(")")
}

/// Lets `write` spell an argument, and traces that text to all that the argument holds.
fn traced(item: &Traced, out: &mut Buffer<'_>, write: impl FnOnce(&mut Buffer<'_>) -> Result<()>) -> Result<()> {
    let start = out.position();
    out.write_value(&item.trace, write)?;
    if item.value.is_container() {
        out.attribute(start, None, out.run.lineage_within(vec![item.value.clone()])?)?;
    }
    Ok(())
}

struct Reader<'a> {
    rest: &'a [u8],
    values: &'a [Traced],
    next: usize,
    is_reordered: bool,
    has_bad_index: bool,
}

impl Reader<'_> {
    fn directive(&mut self, out: &mut Buffer<'_>) -> Result<()> {
        self.has_bad_index = false;
        let mut spec = self.flags();
        self.sizes(&mut spec, out)?;
        let Some((verb, bytes)) = unicode::pieces(self.rest).next() else { return out.push("%!(NOVERB)") };
        self.rest = &self.rest[bytes.len()..];
        spec.verb = verb;
        if verb == 'v' {
            spec.is_go_syntax = std::mem::take(&mut spec.sharp);
            spec.names_fields = std::mem::take(&mut spec.plus);
        }
        match self.values.get(self.next) {
            _ if verb == '%' => out.push("%"),
            _ if self.has_bad_index => out.push(format!("%!{verb}(BADINDEX)")),
            None => out.push(format!("%!{verb}(MISSING)")),
            Some(item) => {
                self.next += 1;
                match &item.value {
                    Value::Str(text) if spec == (Spec { verb, ..Spec::default() }) && matches!(verb, 's' | 'v') => {
                        out.push_part(text, &item.trace, 0..text.len())
                    }
                    value => traced(item, out, |out| verbs::write(value, spec, out)),
                }
            }
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let Some(rest) = self.rest.strip_prefix(&[byte]) else { return false };
        self.rest = rest;
        true
    }

    fn flags(&mut self) -> Spec {
        let (flags, rest) = self.rest.split_at(self.rest.find_not_byteset("+-# 0").unwrap_or(self.rest.len()));
        self.rest = rest;
        let [plus, minus, sharp, space, zero] = b"+-# 0".map(|flag| flags.contains(&flag));
        Spec { plus, minus, sharp, space, zero: zero && !minus, ..Spec::default() }
    }

    /// Takes the width, the precision, and each `[n]` around them.
    fn sizes(&mut self, spec: &mut Spec, out: &mut Buffer<'_>) -> Result<()> {
        let mut follows_index = self.index(out)?;
        if self.take(b'*') {
            follows_index = false;
            match self.size_argument(out) {
                Some(width) => {
                    spec.minus |= width < 0;
                    (spec.width, spec.zero) = (width.unsigned_abs() as usize, spec.zero && !spec.minus);
                }
                None => out.push("%!(BADWIDTH)")?,
            }
        } else if let Some(width) = self.number() {
            spec.width = width;
            self.has_bad_index |= follows_index;
        }
        if self.rest.len() > 1 && self.take(b'.') {
            self.has_bad_index |= follows_index;
            follows_index = self.index(out)?;
            if self.take(b'*') {
                follows_index = false;
                spec.precision = self.size_argument(out).and_then(|precision| precision.try_into().ok());
                if spec.precision.is_none() {
                    out.push("%!(BADPREC)")?;
                }
            } else {
                spec.precision = Some(self.number().unwrap_or(0));
            }
        }
        if follows_index { Ok(()) } else { self.index(out).map(drop) }
    }

    /// An absurdly large number swallows the rest of the format.
    fn number(&mut self) -> Option<usize> {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            if number > Some(WIDEST) {
                self.rest = &[];
                return None;
            }
            (number, self.rest) = (Some(number.unwrap_or(0) * 10 + usize::from(digit - b'0')), rest);
        }
        number
    }

    fn size_argument(&mut self, out: &Buffer<'_>) -> Option<i128> {
        let Traced { value, trace } = self.values.get(self.next)?;
        out.run.add_lineage(out.run.full_lineage(trace));
        self.next += 1;
        value.integer().filter(|size| size.unsigned_abs() <= WIDEST as u128)
    }

    /// Takes `[n]`, and tells whether there was a well-formed one.
    fn index(&mut self, out: &Buffer<'_>) -> Result<bool> {
        if !self.take(b'[') {
            return Ok(false);
        }
        self.is_reordered = true;
        let Some((digits, rest)) = self.rest.split_once_str("]").filter(|_| self.rest.len() > 1) else {
            self.has_bad_index = true;
            out.run.scan(self.rest.len())?;
            return Ok(false);
        };
        self.rest = rest;
        let index =
            digits.to_str().ok().filter(|digits| !digits.starts_with('+')).and_then(|digits| digits.parse().ok());
        match index.filter(|index| (1..=self.values.len()).contains(index)) {
            Some(index) => self.next = index - 1,
            None => self.has_bad_index = true,
        }
        Ok(index.is_some())
    }
}
