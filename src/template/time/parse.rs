//! Reads a time by a layout.

use jiff::civil::{self, Date};

use super::layout::{self, Fill, Item, Unit};
use super::{MONTHS, SECOND, Time, WEEKDAYS};
use crate::value::Text;

#[derive(Default)]
struct Reading<'a> {
    rest: &'a [u8],
    year: i16,
    month: Option<i8>,
    day: Option<i8>,
    day_of_year: Option<i16>,
    hour: i8,
    minute: i8,
    second: i8,
    nanos: i32,
    /// 0 before noon, and 1 after.
    half_day: Option<usize>,
    is_utc: bool,
    offset: Option<i32>,
    zone: Text,
}

impl Time {
    pub fn parse(layout: &[u8], text: &[u8]) -> Option<Self> {
        let mut reading = Reading { rest: text, ..Reading::default() };
        let mut items = layout::items(layout).peekable();
        while let Some(item) = items.next() {
            reading.item(item)?;
            match item {
                Item::Byte(b' ') => while items.next_if_eq(&item).is_some() {},
                // Seconds may have a fraction that the layout lacks.
                Item::Number(Unit::Second, _) => {
                    let next = items.clone().find(|item| !matches!(item, Item::Byte(_)));
                    if !matches!(next, Some(Item::Fraction { .. })) {
                        reading.fraction(None);
                    }
                }
                _ => {}
            }
        }
        reading.finish()
    }
}

impl Reading<'_> {
    fn take(&mut self, prefix: impl AsRef<[u8]>) -> Option<()> {
        self.rest = self.rest.strip_prefix(prefix.as_ref())?;
        Some(())
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i32> {
        let count = self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.rest.split_off(..count).filter(|_| count >= least)?;
        Some(digits.iter().fold(0, |number, digit| number * 10 + i32::from(digit - b'0')))
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<usize> {
        names.iter().position(|name| {
            let name = &name.as_bytes()[..if is_short { 3 } else { name.len() }];
            let is_here = self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
            is_here && self.rest.split_off(..name.len()).is_some()
        })
    }

    fn item(&mut self, item: Item) -> Option<()> {
        match item {
            Item::Byte(b' ') if self.rest.first().is_none_or(|byte| *byte == b' ') => while self.take(" ").is_some() {},
            Item::Byte(byte) => self.take([byte])?,
            Item::Number(unit, fill) => self.number(unit, fill)?,
            Item::MonthName { is_short } => self.month = Some(self.name(&MONTHS, is_short)? as i8 + 1),
            Item::WeekdayName { is_short } => drop(self.name(&WEEKDAYS, is_short)?),
            Item::HalfDay(words) => {
                self.half_day = self.half_day.max(Some(words.iter().position(|word| self.take(word).is_some())?))
            }
            Item::ZoneName if self.take("UTC").is_some() => self.is_utc = true,
            Item::ZoneName => self.zone = str::from_utf8(self.rest.split_off(..zone_length(self.rest)?)?).ok()?.into(),
            Item::Offset { has_z: true, .. } if self.take("Z").is_some() => self.is_utc = true,
            Item::Offset { parts, separator, .. } => self.offset = Some(self.offset(parts, separator)?),
            Item::Fraction { is_trimmed: true, .. } => drop(self.fraction(None)),
            Item::Fraction { digits, .. } => self.fraction(Some(digits))?,
        }
        Some(())
    }

    fn number(&mut self, unit: Unit, fill: Fill) -> Option<()> {
        let number = match fill {
            Fill::Zeros(width) if unit != Unit::Hour => self.digits(width, width)?,
            Fill::Spaces(width) => {
                (1..width).for_each(|_| self.take(" ").unwrap_or(()));
                self.digits(1, width)?
            }
            _ => self.digits(1, 2)?,
        };
        match unit {
            Unit::Month if !(1..=12).contains(&number) => return None,
            Unit::Hour if number > 23 => return None,
            Unit::HalfDayHour if number > 12 => return None,
            Unit::Minute | Unit::Second if number > 59 => return None,
            Unit::Year => self.year = number as i16,
            Unit::ShortYear => self.year = number as i16 + if number >= 69 { 1900 } else { 2000 },
            Unit::Month => self.month = Some(number as i8),
            Unit::Day => self.day = Some(number as i8),
            Unit::DayOfYear => self.day_of_year = Some(number as i16),
            Unit::Hour | Unit::HalfDayHour => self.hour = number as i8,
            Unit::Minute => self.minute = number as i8,
            Unit::Second => self.second = number as i8,
        }
        Some(())
    }

    fn offset(&mut self, parts: usize, separator: &str) -> Option<i32> {
        let sign = if self.take("+").is_some() {
            1
        } else {
            self.take("-")?;
            -1
        };
        let mut seconds = self.digits(2, 2).filter(|hours| *hours <= 24)? * 3600;
        for unit in [60, 1].into_iter().take(parts - 1) {
            self.take(separator)?;
            seconds += self.digits(2, 2).filter(|number| *number <= 60)? * unit;
        }
        Some(sign * seconds)
    }

    /// Takes a point, and `exactly` so many digits or all that there are.
    fn fraction(&mut self, exactly: Option<usize>) -> Option<()> {
        let [b'.' | b',', rest @ ..] = self.rest else { return None };
        let found = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = rest.split_at(Some(exactly.unwrap_or(found)).filter(|count| (1..=found).contains(count))?);
        self.nanos =
            digits.iter().chain(&[b'0'; 9]).take(9).fold(0, |nanos, digit| nanos * 10 + i32::from(digit - b'0'));
        self.rest = rest;
        Some(())
    }

    fn date(&self) -> Option<Date> {
        let Some(day_of_year) = self.day_of_year else {
            return Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok();
        };
        let date = Date::new(self.year, 1, 1).ok()?.with().day_of_year(day_of_year).build().ok()?;
        let agrees =
            self.month.is_none_or(|month| month == date.month()) && self.day.is_none_or(|day| day == date.day());
        agrees.then_some(date)
    }

    fn finish(self) -> Option<Time> {
        let hour = match (self.hour, self.half_day) {
            (hour @ ..12, Some(1)) => hour + 12,
            (12, Some(0)) => 0,
            (hour, _) => hour,
        };
        let clock = self.date()?.to_datetime(civil::Time::new(hour, self.minute, self.second, self.nanos).ok()?);
        match (self.offset, self.zone.as_str()) {
            _ if !self.rest.is_empty() => None,
            _ if self.is_utc => Some(Time::utc(clock)),
            (None | Some(0), "") => Some(Time::utc(clock)),
            (Some(offset), _) => Some(Time { clock, offset, zone: self.zone }),
            // Go reads the clock of a zone that it does not know as UTC.
            (None, name) => {
                let offset = name.strip_prefix("GMT").and_then(|hours| hours.parse::<i32>().ok()).unwrap_or(0) * 3600;
                Time { clock, offset, zone: self.zone }.plus(i128::from(offset) * i128::from(SECOND)).ok()
            }
        }
    }
}

/// The length of what Go takes for a zone's abbreviation.
fn zone_length(text: &[u8]) -> Option<usize> {
    let signed_hours = |text: &[u8]| {
        let [b'+' | b'-', rest @ ..] = text else { return None };
        let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        (str::from_utf8(digits).ok()?.parse::<u8>().ok()? <= 23).then_some(digits.len() + 1)
    };
    match text.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count() {
        _ if text.starts_with(b"GMT") => Some(3 + signed_hours(&text[3..]).unwrap_or(0)),
        _ if [b"ChST", b"MeST", b"WITA"].iter().any(|name| text.starts_with(*name)) => Some(4),
        0 if text.len() >= 3 => signed_hours(text),
        3 => Some(3),
        length @ (4 | 5) if text[length - 1] == b'T' => Some(length),
        _ => None,
    }
}
