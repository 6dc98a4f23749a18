//! The parser's place in the text, and the tokens there.

use crate::budget::Budget;
use crate::hcl::failure::invalid;
use crate::hcl::stack;
use crate::report::{Error, Mark, Result};

pub(super) struct Parser<'a> {
    rest: &'a str,
    mark: Mark,
    /// Within brackets and parentheses, a line's end is only a space.
    joins_lines: bool,
    depth: usize,
    pub budget: &'a Budget,
}

fn continues_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, budget: &'a Budget) -> Self {
        Self { rest: text, mark: Mark::new(1, 1), joins_lines: false, depth: 0, budget }
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn mark(&self) -> Mark {
        self.mark
    }

    pub fn fault(&self, detail: &str) -> Error {
        invalid(detail).at(self.mark)
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        for letter in passed.chars() {
            self.mark = match letter {
                '\n' => Mark { line: self.mark.line.saturating_add(1), column: 1 },
                _ => Mark { column: self.mark.column.saturating_add(1), ..self.mark },
            };
        }
        passed
    }

    /// Passes spaces and comments.
    pub fn skip(&mut self) {
        loop {
            let rest = self.rest;
            let length = if rest.starts_with([' ', '\t']) || (self.joins_lines && rest.starts_with('\n')) {
                1
            } else if rest.starts_with('#') || rest.starts_with("//") {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(end) = rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
                end + "/**/".len()
            } else {
                return;
            };
            self.advance(length);
        }
    }

    pub fn skip_lines(&mut self) {
        while self.take("\n") {}
    }

    pub fn sees(&mut self, token: &str) -> bool {
        self.skip();
        self.rest.starts_with(token)
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.skip();
        self.take_raw(token)
    }

    /// As [`Self::take`], within a string, where spaces count.
    pub fn take_raw(&mut self, token: &str) -> bool {
        let is_there = self.rest.starts_with(token);
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        self.sees(word) && !self.rest[word.len()..].starts_with(continues_name) && self.take_raw(word)
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.fault(&format!("`{token}` is expected here"))) }
    }

    pub fn name(&mut self) -> Result<String> {
        self.skip();
        if !self.rest.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') {
            return Err(self.fault("a name or a value is expected here"));
        }
        let length = self.rest.find(|letter| !continues_name(letter)).unwrap_or(self.rest.len());
        Ok(self.advance(length).to_owned())
    }

    pub fn digits(&mut self) -> &'a str {
        self.advance(self.rest.bytes().take_while(u8::is_ascii_digit).count())
    }

    /// Parses something within brackets, or with `joins_lines` false, within an object's braces.
    pub fn within<T>(&mut self, joins_lines: bool, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.joins_lines, joins_lines);
        let parsed = parse(self);
        self.joins_lines = outer;
        parsed
    }

    /// Every recursion passes through here.
    pub fn descend<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.nodes(2)?;
        self.budget.check_depth(self.depth + 1).map_err(|error| error.at(self.mark))?;
        self.depth += 1;
        let parsed = stack::with_room(|| parse(self));
        self.depth -= 1;
        parsed
    }
}
