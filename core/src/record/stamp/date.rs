//! Dates with a year, in the orders and with the punctuation that locales give them.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of, space0, space1};
use nom::combinator::{consumed, opt, verify};
use nom::sequence::terminated;

use super::{NO_MATCH, Parsed, clock, digits, month, space};
use crate::time::{DateForm, Millis, midnight};

/// Logs from before 2013 are not to be expected, so a smaller number in a date is its day or month.
const FIRST_SHORT_YEAR: i64 = 13;

pub(super) struct Date {
    pub midnight: Millis,
    pub form: DateForm,
}

impl Date {
    fn new(year: i64, month: i64, day: i64, form: DateForm) -> Option<Self> {
        let midnight = midnight(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?)?;
        Some(Self { midnight, form })
    }

    fn with_month_name(year: i64, name: &[u8], day: i64) -> Option<Self> {
        Self::new(year, month::number(name)?.into(), day, DateForm::Usual)
    }
}

pub(super) fn date(text: &[u8]) -> Parsed<'_, Date> {
    // What follows the first number rules out most forms, and most numbers that open no date.
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (length, &text[length..]) {
        (0, _) => month_first(text),
        (1 | 2, [b' ', b'0'..=b'9', ..]) => alt((month_first, day_first)).parse(text),
        (1 | 2, [b' ', ..]) => day_first(text),
        (1 | 2, [b'-' | b'.' | b'/', ..]) => alt((in_numbers, day_first)).parse(text),
        (4, [b'-' | b'.' | b'/', ..]) => alt((in_numbers, year_first)).parse(text),
        (1 | 2 | 4, [0x80..=0xff, ..]) => alt((month_first, east_asian)).parse(text),
        _ => Err(NO_MATCH),
    }
}

/// What stands between a date and its time.
pub(super) fn before_clock(text: &[u8]) -> Parsed<'_, ()> {
    // Russian, Bulgarian and Ukrainian abbreviate the word for year here.
    let year_word = opt((space, alt((tag("г."), tag("р.")))));
    let words = alt((tag(" @ "), tag(" at "), tag(" klo ")));
    (year_word, alt((words, tag(", "), tag("T"), tag(":"), space1))).map(|_| ()).parse(text)
}

/// `2024/3/5`, `2024. 3. 5.`, `03/05/2024`, `5.3.24` and Spark's `24/03/05`.
fn in_numbers(text: &[u8]) -> Parsed<'_, Date> {
    let (rest, ((first_digits, first), mark, second, _, (third_digits, third))) =
        (consumed(digits(1, 4)), separator, digits(1, 2), separator, consumed(digits(1, 4))).parse(text)?;
    let has_dots = mark[0] == b'.';
    let date = match (first_digits.len(), third_digits.len()) {
        (4, 1 | 2) => Date::new(first, second, third, DateForm::Usual),
        (1 | 2, 4) => year_last(first, second, third, has_dots),
        (1, 2) => year_last(first, second, 2000 + third, has_dots),
        (2, 1) => Date::new(2000 + first, second, third, DateForm::Usual).filter(|_| first >= FIRST_SHORT_YEAR),
        (2, 2) => {
            let is_padded = text.len() - rest.len() == "24/03/05".len();
            let is_korean = mark == b". ";
            let is_sparks = is_padded && !has_dots && has_plain_clock(rest);
            with_short_year([first, second, third], has_dots, is_korean || is_sparks)
        }
        _ => None,
    };
    let rest = if has_dots { rest.strip_prefix(b".").unwrap_or(rest) } else { rest };
    Ok((rest, date.ok_or(NO_MATCH)?))
}

fn separator(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag(". "), tag("."), tag("/"), tag("-"))).parse(text)
}

/// Whether a space and a time with seconds follow, on a clock of 24 hours.
fn has_plain_clock(text: &[u8]) -> bool {
    let Ok((rest, (_, time))) = (char(' '), clock::time_of_day).parse(text) else { return false };
    clock::with_marker(rest, time).0.len() == rest.len()
}

/// The year can be at either end. Where the numbers allow both, the date's style decides.
fn with_short_year([first, second, third]: [i64; 3], has_dots: bool, is_style_year_first: bool) -> Option<Date> {
    let with_year_first = Date::new(2000 + first, second, third, DateForm::Usual);
    let with_year_last = year_last(first, second, 2000 + third, has_dots);
    let is_year_first = match (first >= FIRST_SHORT_YEAR, third >= FIRST_SHORT_YEAR) {
        (true, false) => true,
        (false, true) => false,
        _ => is_style_year_first,
    };
    if is_year_first { with_year_first.or(with_year_last) } else { with_year_last.or(with_year_first) }
}

fn year_last(first: i64, second: i64, year: i64, has_dots: bool) -> Option<Date> {
    match (first, second) {
        // Those who write dots all put the day first.
        _ if has_dots => Date::new(year, second, first, DateForm::Usual),
        (13.., _) => Date::new(year, second, first, DateForm::DayFirst),
        (_, 13..) => Date::new(year, first, second, DateForm::MonthFirst),
        _ => Date::new(year, first, second, DateForm::EitherFirst),
    }
}

/// `05 Mar 2024`, `05-Mar-2024`, `5. mar. 2024` and `5 de mar. de 2024`.
fn day_first(text: &[u8]) -> Parsed<'_, Date> {
    let before_year = alt((tag(" de "), tag(" del "), tag(", "), tag(" "), tag("-"), tag("/"), tag("")));
    (digits(1, 2), alt((separator, tag(" "))), month::word, before_year, digits(4, 4))
        .map_opt(|(day, _, name, _, year)| Date::with_month_name(year, name, day))
        .parse(text)
}

/// `Mar 05, 2024`, which java.util.logging writes in every language.
fn month_first(text: &[u8]) -> Parsed<'_, Date> {
    let year = verify(digits(4, 4), |year| (2000..2100).contains(year));
    let (rest, (name, _, day, comma, _, year)) =
        (month::word, space1, digits(1, 2), opt(char(',')), char(' '), year).parse(text)?;
    // Of three bare numbers, the first is the day.
    if comma.is_none() && name.iter().all(u8::is_ascii_digit) {
        return Err(NO_MATCH);
    }
    Ok((rest, Date::with_month_name(year, name, day).ok_or(NO_MATCH)?))
}

/// `2024-Mar-05` and `2024. márc. 5.`.
fn year_first(text: &[u8]) -> Parsed<'_, Date> {
    (digits(4, 4), separator, month::word, one_of(" -/"), digits(1, 2), opt(char('.')))
        .map_opt(|(year, _, name, _, day, _)| Date::with_month_name(year, name, day))
        .parse(text)
}

/// `2024年3月5日` and `2024년 3월 5일`.
fn east_asian(text: &[u8]) -> Parsed<'_, Date> {
    let year = terminated(digits(2, 4), (alt((tag("年"), tag("년"))), space0));
    let month = terminated(digits(1, 2), (alt((tag("月"), tag("월"))), space0));
    let day = terminated(digits(1, 2), alt((tag("日"), tag("일"))));
    (year, month, day)
        .map_opt(|(year, month, day)| {
            Date::new(if year < 100 { 2000 + year } else { year }, month, day, DateForm::Usual)
        })
        .parse(text)
}
