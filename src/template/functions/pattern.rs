//! Rewrites a regular expression from Go's syntax to the `regex` crate's.
//!
//! In Go, `\d`, `\w`, `\s` and `\b` are ASCII, a stray `{` is a character, `\Q…\E` quotes, and a
//! class has no nesting or set operations.

const MOST_REPEATS: usize = 1000;

pub(super) struct Translated {
    pub text: String,
    /// Its atoms with repeats expanded, which bounds the work for each byte searched.
    pub size: usize,
    /// The name of each capturing group. Go allows names that the crate does not.
    pub names: Vec<String>,
}

/// Gives nothing if Go refuses the pattern.
pub(super) fn translate(pattern: &str) -> Option<Translated> {
    let (text, names, outer, group, last, repeat_at) = Default::default();
    let mut reader = Reader { rest: pattern, text, names, outer, group, last, repeat_at };
    while let Some(letter) = reader.next() {
        reader.item(letter)?;
    }
    reader.outer.is_empty().then_some(Translated { text: reader.text, size: reader.group.size, names: reader.names })
}

#[derive(Clone, Copy, Default)]
struct Weight {
    size: usize,
    /// The largest product of nested repeat counts.
    repeats: usize,
}

struct Reader<'a> {
    rest: &'a str,
    text: String,
    names: Vec<String>,
    outer: Vec<Weight>,
    group: Weight,
    /// What a repeat would apply to.
    last: Option<Weight>,
    /// Where that ends in `text`. Flags such as `(?i)` may stand between it and its repeat.
    repeat_at: usize,
}

enum Escape {
    Char(char),
    Class(String),
}

fn literal(letter: char) -> String {
    if letter.is_ascii_alphanumeric() { letter.into() } else { format!("\\x{{{:x}}}", u32::from(letter)) }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn push(&mut self, text: &str, weight: Weight) {
        self.text.push_str(text);
        self.group = Weight { size: self.group.size + weight.size, repeats: self.group.repeats.max(weight.repeats) };
        (self.last, self.repeat_at) = (Some(weight), self.text.len());
    }

    fn atom(&mut self, text: &str) {
        self.push(text, Weight { size: 1, repeats: 1 });
    }

    fn item(&mut self, letter: char) -> Option<()> {
        match letter {
            '(' => self.open()?,
            ')' => {
                let inner = std::mem::replace(&mut self.group, self.outer.pop()?);
                self.push(")", Weight { size: inner.size + 1, repeats: inner.repeats.max(1) });
            }
            '|' => {
                self.atom("|");
                self.last = None;
            }
            '*' | '+' | '?' => self.repeat(&letter.to_string(), 1)?,
            '{' if let Some((written, count)) = self.counts() => self.repeat(&format!("{{{written}}}"), count)?,
            '[' => self.class().map(|class| self.atom(&class))?,
            '.' | '^' | '$' => self.atom(&letter.to_string()),
            '\\' if self.take("Q") => {
                let quoted = self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                quoted.chars().for_each(|letter| self.atom(&literal(letter)));
            }
            '\\' if let Some(place) = ["A", "z", "b", "B"].into_iter().find(|place| self.take(place)) => {
                self.atom(&format!("(?-u:\\{place})"));
            }
            '\\' => match self.escape()? {
                Escape::Char(letter) => self.atom(&literal(letter)),
                Escape::Class(class) => self.atom(&class),
            },
            _ => self.atom(&literal(letter)),
        }
        Some(())
    }

    fn open(&mut self) -> Option<()> {
        self.text.push('(');
        if self.take("?P<") || self.take("?<") {
            let is_word =
                |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let name = self.until(">").filter(is_word)?;
            self.names.push(name.to_owned());
        } else if self.take("?") {
            let (flags, rest) = self.rest.split_at(self.rest.find(|flag| !"imsU-".contains(flag))?);
            self.rest = rest;
            let end = self.next().filter(|end| matches!(end, ':' | ')'))?;
            self.text.push_str(&format!("?{}{end}", if flags.is_empty() && end == ')' { ":" } else { flags }));
            if end == ')' {
                return Some(());
            }
        } else {
            self.names.push(String::new());
        }
        self.outer.push(std::mem::take(&mut self.group));
        self.last = None;
        Some(())
    }

    /// Takes `2}`, `2,}` or `2,5}`, and returns it with its largest count.
    fn counts(&mut self) -> Option<(&'a str, usize)> {
        let rest = self.rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ',');
        let written = &self.rest[..self.rest.len() - rest.len()];
        let count = |digits: &str| digits.parse::<usize>().ok().filter(|_| digits == "0" || !digits.starts_with('0'));
        let largest = match written.split_once(',') {
            Some((least, "")) => count(least)?,
            Some((least, most)) => count(least)?.max(count(most)?),
            None => count(written)?,
        };
        self.rest = rest.strip_prefix('}')?;
        Some((written, largest))
    }

    fn repeat(&mut self, written: &str, count: usize) -> Option<()> {
        let last = self.last?;
        let repeats = last.repeats.checked_mul(count).filter(|repeats| *repeats <= MOST_REPEATS)?;
        let flags = self.text.split_off(self.repeat_at);
        self.push(written, Weight { size: last.size * count.saturating_sub(1), repeats });
        if self.take("?") {
            self.text.push('?');
        }
        self.text.push_str(&flags);
        self.last = None;
        Some(())
    }

    fn class(&mut self) -> Option<String> {
        let mut class = String::from(if self.take("^") { "[^" } else { "[" });
        loop {
            match self.member()? {
                Escape::Class(inner) => class.push_str(&inner),
                Escape::Char(first) => {
                    class.push_str(&literal(first));
                    if !self.rest.starts_with("-]") && self.take("-") {
                        let Escape::Char(last) = self.member()? else { return None };
                        class.push_str(&format!("-{}", literal(last)));
                    }
                }
            }
            if self.take("]") {
                return Some(class + "]");
            }
        }
    }

    fn member(&mut self) -> Option<Escape> {
        const NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        match self.next()? {
            '[' if self.rest.starts_with(':') && self.rest[1..].contains(":]") => {
                let name = self.take(":").then(|| self.until(":]"))??;
                let is_known = NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
                is_known.then(|| Escape::Class(format!("[:{name}:]")))
            }
            '\\' => self.escape(),
            letter => Some(Escape::Char(letter)),
        }
    }

    /// Takes what follows a backslash.
    fn escape(&mut self) -> Option<Escape> {
        let octal = self.rest.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
        if octal > 1 || self.rest.starts_with('0') {
            return self.code(octal, 8);
        }
        let letter = self.next()?;
        let class =
            |members: &str| Escape::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }));
        Some(match letter {
            'd' | 'D' => class("0-9"),
            'w' | 'W' => class("0-9A-Za-z_"),
            's' | 'S' => class(r"\t\n\f\r "),
            'p' | 'P' if self.take("{^") => class(&format!("\\P{{{}}}", self.until("}")?)),
            'p' | 'P' if self.take("{") => class(&format!("\\p{{{}}}", self.until("}")?)),
            'p' | 'P' => class(&format!("\\p{}", self.next()?)),
            'x' if self.take("{") => self.code(self.rest.find('}')?, 16).filter(|_| self.take("}"))?,
            'x' => self.code(2, 16)?,
            _ if let Some(position) = "a_tnvfr".find(letter).filter(|_| letter != '_') => {
                Escape::Char(char::from(7 + position as u8))
            }
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Escape::Char(letter),
            _ => return None,
        })
    }

    fn code(&mut self, length: usize, radix: u32) -> Option<Escape> {
        let (digits, rest) = self.rest.split_at_checked(length).filter(|(digits, _)| !digits.starts_with('+'))?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, radix).ok()?).map(Escape::Char)
    }
}
