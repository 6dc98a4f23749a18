//! Quoted strings and heredocs, with their `${…}` and `%{…}`.

use super::cursor::Parser;
use super::{Expression, Form, Loop, Piece};
use crate::report::Result;

enum Token {
    /// Never more than one line, since `~` strips no further.
    Text(String),
    Value(Expression),
    If(Expression),
    Else,
    EndIf,
    For(Loop),
    EndFor,
}

#[derive(Default)]
struct Tokens {
    all: Vec<Token>,
    /// Whether the last sequence ended in `~}`.
    strips_next: bool,
}

impl Parser<'_> {
    pub fn quoted(&mut self) -> Result<Form> {
        let mut tokens = Tokens::default();
        while !self.take_raw("\"") {
            self.token(&mut tokens, true)?;
        }
        // A string that is one interpolation keeps that value's type.
        if let [Token::Value(_)] = tokens.all[..]
            && let Some(Token::Value(only)) = tokens.all.pop()
        {
            return Ok(Form::Traversal(only, Vec::new()));
        }
        self.template(tokens.all)
    }

    pub fn heredoc(&mut self) -> Result<Form> {
        let is_indented = self.take_raw("-");
        let marker = self.name()?;
        if !self.take_raw("\n") {
            return Err(self.fault("a heredoc's marker must end its line"));
        }
        let mut tokens = Tokens::default();
        loop {
            if self.mark().column == 1 {
                let line = self.rest().split('\n').next().unwrap_or_default();
                if line.trim() == marker {
                    self.advance(line.len());
                    break;
                }
            }
            self.token(&mut tokens, false)?;
        }
        if is_indented {
            remove_indent(&mut tokens.all);
        }
        self.template(tokens.all)
    }

    fn token(&mut self, tokens: &mut Tokens, is_quoted: bool) -> Result<()> {
        self.budget.nodes(1)?;
        let strips_this = std::mem::take(&mut tokens.strips_next);
        let is_value = self.take_raw("${");
        if !is_value && !self.take_raw("%{") {
            let text = self.text(is_quoted)?;
            tokens.all.push(Token::Text(if strips_this { text.trim_start().to_owned() } else { text }));
            return Ok(());
        }
        if self.take_raw("~")
            && let Some(Token::Text(before)) = tokens.all.last_mut()
        {
            before.truncate(before.trim_end().len());
        }
        self.within(true, |parser| {
            tokens.all.push(if is_value { Token::Value(parser.expression()?) } else { parser.directive()? });
            tokens.strips_next = parser.take("~");
            parser.expect("}")
        })
    }

    fn directive(&mut self) -> Result<Token> {
        match self.name()?.as_str() {
            "if" => self.expression().map(Token::If),
            "for" => self.loop_head().map(Token::For),
            "else" => Ok(Token::Else),
            "endif" => Ok(Token::EndIf),
            "endfor" => Ok(Token::EndFor),
            _ => Err(self.fault("a directive is if, else, endif, for or endfor")),
        }
    }

    fn text(&mut self, is_quoted: bool) -> Result<String> {
        let mut text = String::new();
        loop {
            let rest = self.rest();
            if rest.starts_with("$${") || rest.starts_with("%%{") {
                text.push_str(&self.advance(3)[1..]);
                continue;
            }
            match rest.chars().next() {
                Some('$' | '%') if rest[1..].starts_with('{') => return Ok(text),
                Some('"') if is_quoted => return Ok(text),
                Some('\\') if is_quoted => text.push(self.escape()?),
                Some('\n') if !is_quoted => return Ok(text + self.advance(1)),
                None | Some('\n') => return Err(self.fault("this string does not end")),
                Some(letter) => text.push_str(self.advance(letter.len_utf8())),
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let rest = self.rest();
        let coded = |length: usize| {
            let code = u32::from_str_radix(rest.get(2..length)?, 16).ok()?;
            Some((char::from_u32(code)?, length))
        };
        let found = match rest.as_bytes().get(1) {
            Some(b'n') => Some(('\n', 2)),
            Some(b'r') => Some(('\r', 2)),
            Some(b't') => Some(('\t', 2)),
            Some(b'"') => Some(('"', 2)),
            Some(b'\\') => Some(('\\', 2)),
            Some(b'u') => coded(6),
            Some(b'U') => coded(10),
            _ => None,
        };
        let (letter, length) = found.ok_or_else(|| self.fault("HCL has no such escape; write a backslash as \\\\"))?;
        self.advance(length);
        Ok(letter)
    }

    fn template(&mut self, tokens: Vec<Token>) -> Result<Form> {
        match self.pieces(&mut tokens.into_iter())? {
            (pieces, None) => Ok(Form::Template(pieces)),
            _ => Err(self.unbalanced()),
        }
    }

    /// The pieces up to a closing directive, and that directive.
    fn pieces(&mut self, tokens: &mut std::vec::IntoIter<Token>) -> Result<(Vec<Piece>, Option<Token>)> {
        let mut pieces = Vec::new();
        while let Some(token) = tokens.next() {
            let mut inner = || self.descend(|parser| parser.pieces(tokens));
            let piece = match token {
                Token::Text(text) => Some(Piece::Text(text)),
                Token::Value(value) => Some(Piece::Value(value)),
                Token::If(test) => {
                    let (then, end) = inner()?;
                    let (otherwise, end) = if matches!(end, Some(Token::Else)) { inner()? } else { (Vec::new(), end) };
                    matches!(end, Some(Token::EndIf)).then_some(Piece::If { test, then, otherwise })
                }
                Token::For(head) => {
                    let (body, end) = inner()?;
                    matches!(end, Some(Token::EndFor)).then_some(Piece::For(head, body))
                }
                closing => return Ok((pieces, Some(closing))),
            };
            pieces.push(piece.ok_or_else(|| self.unbalanced())?);
        }
        Ok((pieces, None))
    }

    fn unbalanced(&self) -> crate::Error {
        self.fault("the directives of this string do not pair up")
    }
}

/// Takes the least indentation of the lines that are not blank off each of them.
fn remove_indent(tokens: &mut [Token]) {
    let mut starts_line = true;
    let mut least = usize::MAX;
    let mut lines = Vec::new();
    for token in tokens {
        let ends_line = matches!(token, Token::Text(text) if text.ends_with('\n'));
        if starts_line {
            match token {
                Token::Text(text) if ends_line && text.trim().is_empty() => {}
                Token::Text(text) => {
                    least = least.min(text.chars().take_while(|letter| letter.is_whitespace()).count());
                    lines.push(text);
                }
                _ => least = 0,
            }
        }
        starts_line = ends_line;
    }
    for text in lines {
        *text = text.chars().skip(least).collect();
    }
}
