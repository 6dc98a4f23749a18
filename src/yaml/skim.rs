//! Tells, without a parser, that a document is well-formed, if it keeps to the forms that manifests mostly have.
//!
//! Those are block maps and lists, simple keys, scalars of every style, and brackets of scalars on one line. Anything
//! else, such as an anchor, a tag or a tab, is left to the parser, and so is every fault.

/// Far below what the parser takes.
const DEEPEST: usize = 64;
const LONGEST_KEY: usize = 500;

/// The top-level entries whose keys are wanted, as a document of their own. `None` if only the parser can tell
/// whether the whole is one that Helm reads.
pub(crate) fn only_entries(text: &str, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    if !has_ordinary_characters(text) {
        return None;
    }
    let mut skim = Skim { lines: Lines::new(text), open: Vec::new(), lacks_value: false };
    let mut entries = String::new();
    let mut is_kept = false;
    while let Some((indent, line)) = skim.lines.next {
        let start = skim.lines.start;
        if indent == 0
            && let Some((key, _)) = split_key(line)
        {
            is_kept = is_wanted(key);
        }
        skim.line()?;
        if is_kept {
            entries.push_str(&text[start..skim.lines.start]);
        }
    }
    Some(entries)
}

fn has_ordinary_characters(text: &str) -> bool {
    // Without a branch, so that the compiler checks many bytes at once.
    let has_control =
        text.bytes().fold(false, |found, byte| found | ((byte < b' ') & (byte != b'\n')) | (byte == 0x7f));
    let is_odd =
        |letter| matches!(letter, '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}');
    !has_control && (text.is_ascii() || !text.chars().any(is_odd))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Collection {
    Map,
    List,
}

struct Lines<'a> {
    text: &'a str,
    /// The offset of the next line.
    start: usize,
    /// Its indentation, and the rest of it.
    next: Option<(usize, &'a str)>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, start: 0, next: Self::first_of(text) }
    }

    fn advance(&mut self) {
        let length = self.next.map_or(0, |(indent, rest)| indent + rest.len() + 1);
        self.start = self.text.len().min(self.start + length);
        self.next = Self::first_of(&self.text[self.start..]);
    }

    fn first_of(text: &str) -> Option<(usize, &str)> {
        let end = memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len());
        let indent = spaces(text);
        (!text.is_empty()).then(|| (indent, &text[indent..end]))
    }
}

struct Skim<'a> {
    lines: Lines<'a>,
    /// Each with its column, from the outermost on.
    open: Vec<(usize, Collection)>,
    /// The last key or dash has no value yet.
    lacks_value: bool,
}

impl<'a> Skim<'a> {
    /// Takes a line, and those that its value goes on in.
    fn line(&mut self) -> Option<()> {
        let (mut column, mut rest) = self.lines.next?;
        self.lines.advance();
        while rest == "-" || rest.starts_with("- ") {
            self.add_to(column, Collection::List)?;
            let width = 1 + spaces(&rest[1..]);
            (column, rest) = (column + width, &rest[width..]);
        }
        if let Some((key, value)) = split_key(rest) {
            // Helm cannot turn such a key into JSON.
            if key.eq_ignore_ascii_case("null") {
                return None;
            }
            self.add_to(column, Collection::Map)?;
            (column, rest) = (column + 1, &value[spaces(value)..]);
        }
        if rest.is_empty() || rest.starts_with('#') {
            return Some(());
        }
        let &(parent, _) = self.open.last().filter(|(parent, _)| self.lacks_value && column > *parent)?;
        self.lacks_value = false;
        self.value(rest, parent)
    }

    /// Notes a key or a dash.
    fn add_to(&mut self, column: usize, kind: Collection) -> Option<()> {
        let opens = match self.open.last() {
            None => (column, kind) == (0, Collection::Map),
            // A list may stand right below its key.
            Some(&last) => {
                self.lacks_value && (column > last.0 || (kind == Collection::List && last == (column, Collection::Map)))
            }
        };
        if opens {
            self.open.push((column, kind));
        }
        let has_ended = |&(own, own_kind): &(usize, Collection)| {
            own > column || (own == column && own_kind == Collection::List && kind == Collection::Map)
        };
        while self.open.last().is_some_and(has_ended) {
            self.open.pop();
        }
        self.lacks_value = true;
        (self.open.last() == Some(&(column, kind)) && self.open.len() < DEEPEST).then_some(())
    }

    /// `parent` is the column of the collection that holds it.
    fn value(&mut self, text: &'a str, parent: usize) -> Option<()> {
        let after = match text.as_bytes() {
            [b'|' | b'>', b'-' | b'+', ..] => self.block(parent).map(|()| &text[2..])?,
            [b'|' | b'>', ..] => self.block(parent).map(|()| &text[1..])?,
            [quote @ (b'"' | b'\''), ..] => self.quoted(&text[1..], *quote, parent)?,
            [b'{', b'}', ..] => &text[2..],
            [b'[', ..] => after_brackets(&text[1..])?,
            _ => return self.plain(text, parent),
        };
        let gap = spaces(after);
        (gap == after.len() || (gap > 0 && after[gap..].starts_with('#'))).then_some(())
    }

    fn plain(&mut self, first: &str, parent: usize) -> Option<()> {
        let mut has_comment = ends_in_comment(Some(first).filter(|first| may_start_plain(first))?)?;
        while let Some((indent, line)) = self.lines.next.filter(|_| !has_comment) {
            if line.starts_with('#') || (indent <= parent && !line.is_empty()) {
                break;
            }
            has_comment = ends_in_comment(line)?;
            self.lines.advance();
        }
        Some(())
    }

    /// Gives what follows the closing quote in its line.
    fn quoted(&mut self, mut text: &'a str, quote: u8, parent: usize) -> Option<&'a str> {
        loop {
            if let Quoted::Closed(after) = read_quoted(text, quote)? {
                return Some(after);
            }
            (_, text) = self.lines.next.filter(|(indent, line)| *indent > parent || line.is_empty())?;
            self.lines.advance();
        }
    }

    /// The first line of text sets the indentation, unless an empty line before it has more.
    fn block(&mut self, parent: usize) -> Option<()> {
        let mut widest_empty = 0;
        while let Some((width, "")) = self.lines.next {
            widest_empty = widest_empty.max(width);
            self.lines.advance();
        }
        let Some((own, _)) = self.lines.next.filter(|(indent, _)| *indent > parent) else { return Some(()) };
        while self.lines.next.is_some_and(|(indent, line)| indent >= own || line.is_empty()) {
            self.lines.advance();
        }
        (widest_empty <= own).then_some(())
    }
}

fn spaces(text: &str) -> usize {
    text.bytes().take_while(|byte| *byte == b' ').count()
}

/// The length of the name, or of the number, that a text starts with.
fn word_length(text: &str) -> usize {
    if !text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_' || first == '$') {
        return 0;
    }
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | b'-'))
        .count()
}

/// A key, without any quotes, and what follows its colon.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''));
    let unquoted = if quote.is_some() { &text[1..] } else { text };
    let (key, after) = unquoted.split_at(word_length(unquoted));
    let value = quote.map_or(Some(after), |quote| after.strip_prefix(quote))?.strip_prefix(':')?;
    ((1..LONGEST_KEY).contains(&key.len()) && (value.is_empty() || value.starts_with(' '))).then_some((key, value))
}

/// JSON has no place for `.inf` and `.nan`, so a dot there is left to the parser.
fn may_start_plain(text: &str) -> bool {
    match text.as_bytes() {
        [b'.', b'i' | b'I' | b'n' | b'N', ..] | [b'-' | b'+', b'.', ..] | [b'-'] | [b'-', b' ', ..] | [] => false,
        [first, ..] => !b"?:,[]{}#&*!|>'\"%@`".contains(first),
    }
}

/// For a line of a plain scalar. `None` if a colon in it would make a key.
fn ends_in_comment(line: &str) -> Option<bool> {
    let bytes = line.as_bytes();
    for at in memchr::memchr2_iter(b':', b'#', bytes) {
        match (bytes[..at].last(), bytes[at], bytes.get(at + 1)) {
            (_, b':', None | Some(b' ')) => return None,
            (Some(b' '), b'#', _) => return Some(true),
            _ => {}
        }
    }
    Some(false)
}

enum Quoted<'a> {
    /// With the rest of the line.
    Closed(&'a str),
    GoesOn,
}

/// `None` for an escape that is not among the usual ones.
fn read_quoted(mut text: &str, quote: u8) -> Option<Quoted<'_>> {
    let escape = if quote == b'"' { b'\\' } else { quote };
    while let Some(at) = memchr::memchr2(quote, escape, text.as_bytes()) {
        match text.as_bytes()[at..] {
            [b'\\', b'"' | b'\\' | b'n' | b't' | b'r' | b' ', ..] | [b'\'', b'\'', ..] => text = &text[at + 2..],
            [b'\\'] => break,
            [b'\\', ..] => return None,
            _ => return Some(Quoted::Closed(&text[at + 1..])),
        }
    }
    Some(Quoted::GoesOn)
}

/// What follows a list of words and quoted texts that closes in this line. Its `[` has been taken.
fn after_brackets(mut text: &str) -> Option<&str> {
    loop {
        text = &text[spaces(text)..];
        text = match text.as_bytes() {
            [b']', ..] => return Some(&text[1..]),
            [quote @ (b'"' | b'\''), ..] => match read_quoted(&text[1..], *quote)? {
                Quoted::Closed(after) => after,
                Quoted::GoesOn => return None,
            },
            _ => &text[Some(word_length(text)).filter(|length| *length > 0)?..],
        };
        text = &text[spaces(text)..];
        if !text.starts_with(']') {
            text = text.strip_prefix(',')?;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::budget::Budget;
    use crate::dialect::Typing;

    const STARTS: [&str; 13] =
        ["", "", "a: ", "a: ", "b: ", "k: ", "k:", "a:", "- ", "- a: ", "- - ", "'k': ", "null: "];
    const ENDS: [&str; 36] = [
        "",
        "",
        "",
        "x",
        "x",
        "x y",
        "1",
        "|",
        "|",
        ">-",
        "|+ # c",
        "|2",
        "# c",
        "x # c",
        "x#y",
        "x: y",
        "x:",
        "x:y",
        "-",
        "-x",
        "\"x\"",
        "\"x",
        "x\"",
        "\"x\\",
        "\"\\q\"",
        "'x''y'",
        "'x",
        "x' #",
        "\"x\"y",
        "{}",
        "[x, \"y\",]",
        "[x y",
        ".inf",
        "*a",
        "é",
        "...",
    ];

    fn document() -> impl Strategy<Value = String> {
        let indent = prop::sample::select(&["", "", "", " ", "  ", "  ", "  ", "    "][..]);
        let line = (indent, prop::sample::select(&STARTS[..]), prop::sample::select(&ENDS[..]));
        let lines =
            prop::collection::vec(line.prop_map(|(indent, start, end)| format!("{indent}{start}{end}\n")), 1..12);
        // Most lines would spoil it, so each stays only if the skim still takes the document, or once it does again.
        lines.prop_map(|lines| {
            let mut text = "a:\n".to_owned();
            for pair in lines.chunks(2) {
                let tries = [pair.concat(), pair[0].clone()].map(|more| format!("{text}{more}"));
                text = tries.into_iter().find(|longer| only_entries(longer, |_| false).is_some()).unwrap_or(text);
            }
            text
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30_000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_takes_the_parser_takes_with_the_same_entries(text in document()) {
            let read = |text: &str| crate::yaml::read_any(text, Typing::Helm, &Budget::default()).map(|read| read.root);
            let whole = read(&text);
            prop_assert!(whole.is_ok(), "{whole:?} for\n{text}");
            let entries = read(&only_entries(&text, |key| key == "k").unwrap()).unwrap();
            prop_assert_eq!(entries.get("k"), whole.as_ref().unwrap().get("k"), "{}", text);
        }
    }

    #[test]
    fn it_takes_a_usual_manifest() {
        let text = "# note\nkind: Role\nrules:\n- verbs: [\"get\", list]\n  text: one\n    two\n  script: |\n    a: b: c\n  \
            quoted: 'one\n    it''s two'\nmetadata:\n  name: a\n";
        assert_eq!(only_entries(text, |key| key != "rules").unwrap(), "kind: Role\nmetadata:\n  name: a\n");
    }
}
