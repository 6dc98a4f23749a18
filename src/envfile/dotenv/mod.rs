//! Docker Compose's `env_file`.

mod escapes;
mod expand;

use std::borrow::Cow;

use super::entries::Entries;
use super::error::invalid;
use super::names::invisible_start;
use super::quotes::closing_quote;
use super::stray;
use crate::report::{Error, Mark, Result, WarningCode};
use expand::Expansion;

const UNSET: &str = "this value names a variable that is not set, which expands to nothing; set it in env, give it a \
                     default as in ${NAME:-}, or write `$$` for a dollar sign";
const AFTER_QUOTE: &str = "a value ends at its closing quote, and this word after it is dropped; move it inside the \
                           quotes, or start a comment with ` #`";

pub(super) fn read(text: &str, entries: &mut Entries) -> Result<()> {
    // Otherwise a multi-line value would depend on the system that saved the file.
    let text = if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) };
    let mut scanner = Scanner { rest: &text, line: 1, column: 1, last_quote: Mark::NONE };
    let mut latest_key = Mark::NONE;
    while scanner.find_statement() {
        let mark = scanner.mark();
        let key = scanner.key()?;
        if !scanner.separator() {
            // After a value of several lines, such a word more likely shows a quote that was never closed.
            if mark.line == latest_key.line && !entries.can_inherit(key) {
                entries.warn(WarningCode::StrayText, AFTER_QUOTE, None, mark)?;
            } else {
                entries.inherit(key, mark)?;
            }
            continue;
        }
        latest_key = mark;
        let value_mark = scanner.mark();
        let is_quoted = scanner.rest.starts_with(['"', '\'']);
        let value = scanner.value()?;
        if let (Written::Template(text), false) = (&value, is_quoted)
            && let Some(detail) = stray::in_dotenv_value(text)
        {
            entries.warn(WarningCode::StrayText, detail, Some(key), mark)?;
        }
        match value {
            Written::Template(template) if template.contains('$') => {
                let expansion = Expansion::of(&template, entries).map_err(|error| error.at(value_mark))?;
                if expansion.met_unset {
                    entries.warn(WarningCode::SurprisingScalar, UNSET, Some(key), mark)?;
                }
                entries.set(key, &expansion.text, mark)?;
            }
            Written::Template(value) | Written::Literal(value) => entries.set(key, &value, mark)?,
        }
    }
    Ok(())
}

/// A value without its quotes and escapes.
enum Written<'t> {
    Literal(Cow<'t, str>),
    /// Its variables are still to be expanded.
    Template(Cow<'t, str>),
}

struct Scanner<'t> {
    rest: &'t str,
    line: usize,
    column: usize,
    /// Where the latest quoted value closed.
    last_quote: Mark,
}

impl<'t> Scanner<'t> {
    /// Passes blank space, comments and `export`, and tells whether a key follows.
    fn find_statement(&mut self) -> bool {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest.starts_with('#') {
                self.take_line();
            } else if self.take_export() && (self.rest.is_empty() || self.rest.starts_with('\n')) {
                continue;
            } else {
                return !self.rest.is_empty();
            }
        }
    }

    fn take_export(&mut self) -> bool {
        let ends_word = |after: &str| after.bytes().next().is_none_or(|byte| byte.is_ascii_whitespace());
        let found = self.rest.strip_prefix("export").is_some_and(ends_word);
        if found {
            self.take("export".len());
            self.take_while(is_blank);
        }
        found
    }

    fn key(&mut self) -> Result<&'t str> {
        let start = self.mark();
        let key = self.take_while(|next| is_key_character(next) || is_blank(next)).trim_end();
        if !self.rest.is_empty() && !self.rest.starts_with(['=', ':', '\n']) {
            return Err(self.stray_character(start));
        }
        match key {
            "" => Err(key_error("a key may not be empty").at(start)),
            _ if key.contains(' ') => Err(key_error("a key may not hold a space").at(start)),
            _ => Ok(key),
        }
    }

    fn stray_character(&self, key_start: Mark) -> Error {
        let error = match invisible_start(self.rest) {
            Some(detail) => invalid(detail),
            None if key_start.line == self.last_quote.line => invalid(format!(
                "a value ends at the quote in column {}, and what follows is not KEY=value; put a backslash before a \
                 quote that belongs to the value, and check that every earlier quote is closed",
                self.last_quote.column
            )),
            None => key_error("a key may hold only letters, digits, `_`, `-`, `.`, `[` and `]`"),
        };
        error.at(self.mark())
    }

    /// Passes the `=` or `:` after a key, if there is one.
    fn separator(&mut self) -> bool {
        let found = self.rest.starts_with(['=', ':']);
        if found {
            self.take(1);
            self.take_while(is_blank);
        }
        found
    }

    fn value(&mut self) -> Result<Written<'t>> {
        let Some(quote @ ('"' | '\'')) = self.rest.chars().next() else {
            let line = self.take_line();
            let comment = memchr::memchr_iter(b'#', line.as_bytes()).find(|&hash| line[..hash].ends_with(' '));
            return Ok(Written::Template(line[..comment.unwrap_or(line.len())].trim_end().into()));
        };
        let Some(length) = closing_quote(&self.rest[1..], quote) else {
            let detail =
                "this quote never closes; end the value with the same kind of quote, with no backslash before it";
            return Err(invalid(detail).at(self.mark()));
        };
        let inside = &self.take(length + 2)[1..=length];
        self.last_quote = Mark::new(self.line, self.column - 1);
        Ok(match quote {
            '"' => Written::Template(escapes::in_double_quotes(inside)),
            _ => Written::Literal(escapes::in_single_quotes(inside)),
        })
    }

    fn mark(&self) -> Mark {
        Mark::new(self.line, self.column)
    }

    /// Takes the rest of the line, and passes its line break.
    fn take_line(&mut self) -> &'t str {
        let line;
        (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        (self.line, self.column) = (self.line + 1, 1);
        line
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        self.take(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, bytes: usize) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        for passed in taken.chars() {
            (self.line, self.column) = if passed == '\n' { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        taken
    }
}

fn key_error(rule: &str) -> Error {
    invalid(format!(
        "this is not KEY=value: {rule}. If the line continues a multi-line value, put that value in quotes"
    ))
}

fn is_key_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.' | '[' | ']')
}

/// White space within a line. Compose knows only that of Latin-1 here.
fn is_blank(character: char) -> bool {
    character != '\n' && character <= '\u{ff}' && character.is_whitespace()
}
