//! Go's layouts, which spell a format with the reference time `Mon Jan 2 15:04:05 MST 2006`.

use super::{MONTHS, Time, WEEKDAYS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    Hour,
    HalfDayHour,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    None,
    Zeros(usize),
    Spaces(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Byte(u8),
    Number(Unit, Fill),
    MonthName {
        is_short: bool,
    },
    WeekdayName {
        is_short: bool,
    },
    /// The words for before and after noon.
    HalfDay([&'static str; 2]),
    ZoneName,
    /// `parts` counts hours, minutes and seconds.
    Offset {
        parts: usize,
        separator: &'static str,
        has_z: bool,
    },
    Fraction {
        point: u8,
        digits: usize,
        is_trimmed: bool,
    },
}

pub(super) fn items(mut layout: &[u8]) -> impl Iterator<Item = Item> + Clone {
    std::iter::from_fn(move || {
        let first = *layout.first()?;
        let found = name(layout).or_else(|| number(layout)).or_else(|| offset(layout)).or_else(|| fraction(layout));
        let (item, length) = found.unwrap_or((Item::Byte(first), 1));
        layout = &layout[length..];
        Some(item)
    })
}

fn name(layout: &[u8]) -> Option<(Item, usize)> {
    let ends_word = !layout.get(3).is_some_and(u8::is_ascii_lowercase);
    Some(match layout {
        _ if layout.starts_with(b"January") => (Item::MonthName { is_short: false }, 7),
        _ if layout.starts_with(b"Monday") => (Item::WeekdayName { is_short: false }, 6),
        [b'J', b'a', b'n', ..] if ends_word => (Item::MonthName { is_short: true }, 3),
        [b'M', b'o', b'n', ..] if ends_word => (Item::WeekdayName { is_short: true }, 3),
        [b'M', b'S', b'T', ..] => (Item::ZoneName, 3),
        [b'P', b'M', ..] => (Item::HalfDay(["AM", "PM"]), 2),
        [b'p', b'm', ..] => (Item::HalfDay(["am", "pm"]), 2),
        _ => return None,
    })
}

fn number(layout: &[u8]) -> Option<(Item, usize)> {
    const BY_DIGIT: [Unit; 6] =
        [Unit::Month, Unit::Day, Unit::HalfDayHour, Unit::Minute, Unit::Second, Unit::ShortYear];
    let (unit, fill) = match layout {
        [b'_', b'2', b'0', b'0', b'6', ..] => return None,
        [b'2', b'0', b'0', b'6', ..] => (Unit::Year, Fill::Zeros(4)),
        [b'1', b'5', ..] => (Unit::Hour, Fill::Zeros(2)),
        [b'0', b'0', b'2', ..] => (Unit::DayOfYear, Fill::Zeros(3)),
        [b'_', b'_', b'2', ..] => (Unit::DayOfYear, Fill::Spaces(3)),
        [b'_', b'2', ..] => (Unit::Day, Fill::Spaces(2)),
        [b'0', digit @ b'1'..=b'6', ..] => (BY_DIGIT[usize::from(digit - b'1')], Fill::Zeros(2)),
        [digit @ b'1'..=b'5', ..] => (BY_DIGIT[usize::from(digit - b'1')], Fill::None),
        _ => return None,
    };
    Some((Item::Number(unit, fill), if let Fill::Zeros(width) | Fill::Spaces(width) = fill { width } else { 1 }))
}

fn offset(layout: &[u8]) -> Option<(Item, usize)> {
    let [sign @ (b'-' | b'Z'), rest @ ..] = layout else { return None };
    let forms = [("070000", 3, ""), ("07:00:00", 3, ":"), ("0700", 2, ""), ("07:00", 2, ":"), ("07", 1, "")];
    let (form, parts, separator) = forms.into_iter().find(|(form, ..)| rest.starts_with(form.as_bytes()))?;
    Some((Item::Offset { parts, separator, has_z: *sign == b'Z' }, form.len() + 1))
}

fn fraction(layout: &[u8]) -> Option<(Item, usize)> {
    let [point @ (b'.' | b','), digit @ (b'0' | b'9'), ..] = *layout else { return None };
    let digits = layout[1..].iter().take_while(|byte| **byte == digit).count();
    let item = Item::Fraction { point, digits, is_trimmed: digit == b'9' };
    (!layout.get(digits + 1).is_some_and(u8::is_ascii_digit)).then_some((item, digits + 1))
}

impl Time {
    /// The pieces of its text, in order.
    pub fn format(&self, layout: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        items(layout).map(|item| match item {
            Item::Byte(byte) => vec![byte],
            _ => self.item(item).into_bytes(),
        })
    }

    fn item(&self, item: Item) -> String {
        let name = |name: &str, is_short| name[..if is_short { 3 } else { name.len() }].to_owned();
        match item {
            Item::Byte(byte) => char::from(byte).into(),
            Item::Number(unit, fill) => match (self.number(unit), fill) {
                (number, Fill::None) => number.to_string(),
                (number, Fill::Zeros(width)) => format!("{number:00$}", width + usize::from(number < 0)),
                (number, Fill::Spaces(width)) => format!("{number:width$}"),
            },
            Item::MonthName { is_short } => name(MONTHS[self.clock.month() as usize - 1], is_short),
            Item::WeekdayName { is_short } => {
                name(WEEKDAYS[self.clock.weekday().to_sunday_zero_offset() as usize], is_short)
            }
            Item::HalfDay(words) => words[usize::from(self.clock.hour() >= 12)].to_owned(),
            Item::ZoneName if self.zone.is_empty() => self.item(Item::Offset { parts: 2, separator: "", has_z: false }),
            Item::ZoneName => self.zone.to_string(),
            Item::Offset { has_z: true, .. } if self.offset == 0 => "Z".to_owned(),
            Item::Offset { parts, separator, .. } => {
                let seconds = self.offset.abs();
                let numbers = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|number| format!("{number:02}"));
                format!("{}{}", if self.offset <= -60 { '-' } else { '+' }, numbers[..parts].join(separator))
            }
            Item::Fraction { point, digits, is_trimmed } => {
                let nanos = format!("{:09}", self.clock.subsec_nanosecond());
                let shown = &nanos[..digits.min(9)];
                let shown = if is_trimmed { shown.trim_end_matches('0') } else { shown };
                if shown.is_empty() { String::new() } else { format!("{}{shown}", char::from(point)) }
            }
        }
    }

    fn number(&self, unit: Unit) -> i16 {
        match unit {
            Unit::Year => self.clock.year(),
            Unit::ShortYear => self.clock.year().max(0) % 100,
            Unit::Month => self.clock.month().into(),
            Unit::Day => self.clock.day().into(),
            Unit::DayOfYear => self.clock.day_of_year(),
            Unit::Hour => self.clock.hour().into(),
            Unit::HalfDayHour => ((self.clock.hour() + 11) % 12 + 1).into(),
            Unit::Minute => self.clock.minute().into(),
            Unit::Second => self.clock.second().into(),
        }
    }
}
