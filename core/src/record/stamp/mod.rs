//! The grammar of timestamps. Each function reads the start of its input and gives the stamp and its length.
//!
//! Most stamps are a `date`, a `clock` and perhaps a `zone`, in any of the forms that those modules know. The forms that
//! are put together in another way are here.

mod clock;
mod date;
mod month;
#[cfg(test)]
mod tests;
mod zone;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::{char, digit1, one_of, satisfy, space1};
use nom::combinator::{eof, opt, peek, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{AsChar, Parser};

use self::clock::{Precision, clock, fraction, time_of_day, with_marker};
use self::zone::zone;
pub(crate) use self::zone::{names_an_offset, typed_offset};
use crate::time::{DateForm, Millis, NO_YEAR, SECOND, Stamp, midnight};

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

const NO_MATCH: nom::Err<()> = nom::Err::Error(());

/// How many of the first `reach` bytes a dated stamp could start in. Each such stamp has minutes and seconds, or is
/// librdkafka's, so it starts before the last of those. The few without colons are found only at the start of `text`.
pub(super) fn possible_reach(text: &[u8], reach: usize) -> usize {
    const LONGEST_DATE: usize = 40;
    for at in memchr::memchr2_iter(b':', b'|', &text[..text.len().min(reach + LONGEST_DATE)]).rev() {
        if matches!(text[at..], [b':', b'0'..=b'9', b'0'..=b'9', b':', ..] | [b'|', b'0'..=b'9', ..]) {
            return at.min(reach);
        }
    }
    usize::from(text.first().is_some_and(u8::is_ascii_digit))
}

/// A cheap test that rules out most places in a line before `dated` is tried there.
#[inline]
pub(super) fn may_start(line: &[u8], at: usize) -> bool {
    let first = line[at];
    match line[..at] {
        _ if !(first.is_ascii_digit() || first == b'%' || month::is_letter(first)) => false,
        [] => true,
        // A colour code ends in `m`.
        [0x1b, .., b'm'] => true,
        // The end of an address or a version can look like a date with a short year.
        [.., b'0'..=b'9', b'.'] => matches!(line[at..], [b'1' | b'2', b'0'..=b'9', b'0'..=b'9', ..]),
        [.., before] if first.is_ascii_digit() || first == b'%' => !before.is_ascii_alphanumeric(),
        [.., before] => !(before.is_ascii_digit() || month::is_letter(before)),
    }
}

/// A stamp with a date, which is distinct enough to be looked for anywhere.
pub(super) fn dated(text: &[u8]) -> Option<(Stamp, usize)> {
    match text.first()? {
        b'0'..=b'9' => iso(text).or_else(|| measured(text, alt((to_the_second, compact)))),
        b'%' => measured(text, librdkafka),
        _ if month::may_open_a_date(text) => measured(text, alt((to_the_second, year_after_time))),
        _ => None,
    }
}

/// A stamp with a date whose seconds may be left out, as in a spreadsheet.
pub(super) fn to_the_minute(text: &[u8]) -> Option<(Stamp, usize)> {
    measured(text, |text| date_and_clock(text, Precision::Minutes))
}

/// A stamp without a full date, which counts only at the start of a line.
pub(super) fn undated(text: &[u8]) -> Option<(Stamp, usize)> {
    match text {
        [b'0'..=b'9', ..] | [b'A'..=b'W', b'0'..=b'9', ..] => {
            let seconds_since_1970 = || epoch(text).filter(|&(_, length)| text.get(length) == Some(&b' '));
            measured(text, alt((uptime, time_alone, month_and_day))).or_else(seconds_since_1970)
        }
        [b'A'..=b'S', _, _, b' ', ..] => without_year(text),
        [0x80..=0xff, ..] => measured(text, time_alone),
        _ => None,
    }
}

/// The whole value of a time field. Only here can a bare number be taken for one.
#[inline]
pub(crate) fn field(text: &[u8]) -> Option<Stamp> {
    let number = || epoch(text).filter(|&(_, length)| length == text.len());
    let found = iso(text).or_else(number).or_else(|| dated(text)).or_else(|| without_year(text));
    found.map(|(stamp, _)| stamp).or_else(|| whole(text.trim_ascii()))
}

/// A date and a time with nothing after them.
pub(crate) fn whole(text: &[u8]) -> Option<Stamp> {
    let (stamp, length) = dated(text).or_else(|| to_the_minute(text))?;
    if length == text.len() { Some(stamp) } else { None }
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, between 2001 and 2065.
pub(crate) fn epoch(text: &[u8]) -> Option<(Stamp, usize)> {
    let whole =
        verify(digit1, |digits: &[u8]| matches!(digits, [b'1' | b'2', ..]) && [10, 13, 16, 19].contains(&digits.len()));
    let millis = (whole, opt(preceded(char('.'), digit1))).map(|(whole, decimals): (&[u8], Option<&[u8]>)| {
        let digits = whole.iter().chain(decimals.unwrap_or_default()).chain(b"000").take(13);
        digits.fold(0, |number, digit| number * 10 + i64::from(digit - b'0'))
    });
    measured(text, millis.map(Stamp::utc))
}

/// `2024-03-05 06:07:08,090` and its relatives. Nearly every line has one, so its fixed part is read by position.
#[inline(always)]
pub(crate) fn iso(text: &[u8]) -> Option<(Stamp, usize)> {
    let &[y0, y1, y2, y3, b'-'..=b'/', m0, m1, b'-'..=b'/', d0, d1, b' ' | b'T' | b'_', ..] = text else { return None };
    let year = i16::from(pair(y0, y1)?) * 100 + i16::from(pair(y2, y3)?);
    let date = midnight(year, pair(m0, m1)?, pair(d0, d1)?)?;
    let (rest, time) = time_of_day(&text[11..]).ok()?;
    // Kafka's own stamps end here, and so do most of a wrapper's.
    match rest {
        [b']', ..] => return Some((Stamp::without_zone(date + time), text.len() - rest.len())),
        [b'Z', ..] => return Some((Stamp::utc(date + time), text.len() - rest.len() + 1)),
        _ => {}
    }
    let (rest, time) = with_marker(rest, time);
    let (rest, offset) = opt(zone).parse(rest).ok()?;
    Some((Stamp::new(date + time, offset), text.len() - rest.len()))
}

fn to_the_second(text: &[u8]) -> Parsed<'_, Stamp> {
    date_and_clock(text, Precision::Seconds)
}

fn date_and_clock(text: &[u8], precision: Precision) -> Parsed<'_, Stamp> {
    let (rest, date) = terminated(date::date, date::before_clock).parse(text)?;
    let (mut rest, mut time) = clock(rest, precision)?;
    if !text[0].is_ascii_digit() {
        (rest, time) = clock::with_hungarian_marker(rest, time);
    }
    let (rest, offset) = opt(zone).parse(rest)?;
    Ok((rest, Stamp { wall: date.midnight + time, offset, form: date.form }))
}

/// `Mar  5 06:07:08 2024`, with or without a zone before the year.
fn year_after_time(text: &[u8]) -> Parsed<'_, Stamp> {
    let (rest, (name, _, day, _)) = (month::word, space1, digits(1, 2), char(' ')).parse(text)?;
    let (rest, time) = clock(rest, Precision::Seconds)?;
    let zone_name = alt((zone.map(Some), opt((char(' '), take_while_m_n(3, 5, AsChar::is_alpha))).map(|_| None)));
    let year = verify(digits(4, 4), |year| (2000..2100).contains(year));
    let end = peek(alt((tag("]"), tag(":"), tag(" "), eof)));
    let (rest, (offset, _, year, _)) = (zone_name, char(' '), year, end).parse(rest)?;
    let date = midnight(year as i16, month::number(name).ok_or(NO_MATCH)?, day as i8).ok_or(NO_MATCH)?;
    Ok((rest, Stamp::new(date + time, offset)))
}

/// `20240305 06:07:08.090`.
fn compact(text: &[u8]) -> Parsed<'_, Stamp> {
    let time = |text| clock(text, Precision::Seconds);
    (tag("20"), digits(2, 2), digits(2, 2), digits(2, 2), one_of(" T-"), time, opt(zone))
        .map_opt(|(_, year, month, day, _, time, offset)| {
            Some(Stamp::new(midnight(2000 + year as i16, month as i8, day as i8)? + time, offset))
        })
        .parse(text)
}

/// `%4|1709618828.090|`.
fn librdkafka(text: &[u8]) -> Parsed<'_, Stamp> {
    delimited((char('%'), satisfy(AsChar::is_dec_digit), char('|')), (digits(10, 10), fraction), char('|'))
        .map(|(seconds, millis)| Stamp::utc(seconds * SECOND + millis))
        .parse(text)
}

/// Syslog's `Mar  5 06:07:08`.
pub(crate) fn without_year(text: &[u8]) -> Option<(Stamp, usize)> {
    let month = month::in_english(text.get(..3)?)?;
    let (rest, day) = delimited((char(' '), opt(char(' '))), digits(1, 2), char(' ')).parse(&text[3..]).ok()?;
    let (rest, time) = match time_of_day(rest) {
        // The host comes next, and may be called `pm`.
        Ok((rest @ [b' ', b'a'..=b'z', b'a'..=b'z', ..], time)) => (rest, time),
        _ => clock::with_colons(rest).ok()?,
    };
    Some((in_no_year(month, day, time)?, text.len() - rest.len()))
}

/// `03-05 06:07:08.090`, and glog's `W0305 06:07:08.090123` with its level.
fn month_and_day(text: &[u8]) -> Parsed<'_, Stamp> {
    let month = alt((preceded(one_of("IWEF"), digits(2, 2)), terminated(digits(2, 2), char('-'))));
    (month, digits(2, 2), char(' '), clock::with_colons)
        .map_opt(|(month, day, _, time)| in_no_year(month as i8, day, time))
        .parse(text)
}

fn in_no_year(month: i8, day: i64, time: Millis) -> Option<Stamp> {
    Some(Stamp { wall: midnight(NO_YEAR, month, day as i8)? + time, offset: None, form: DateForm::NoYear })
}

fn time_alone(text: &[u8]) -> Parsed<'_, Stamp> {
    clock::with_colons.map(Stamp::without_zone).parse(text)
}

/// A JVM's `61.500: [`, `61.500s]` or `61500ms]`. The last can also count from 1970.
pub(super) fn uptime(text: &[u8]) -> Parsed<'_, Stamp> {
    let end = alt((tag("s]"), preceded(tag(": "), alt((tag("["), tag("#"))))));
    let seconds = terminated((digits(1, 9), fraction), peek(end)).map(|(whole, millis)| whole * SECOND + millis);
    let millis = terminated(digits(1, 13), peek(tag("ms]")));
    alt((seconds, millis))
        .map(|time| if crate::time::is_dated(time) { Stamp::utc(time) } else { Stamp::without_zone(time) })
        .parse(text)
}

/// A space of any kind. Java writes one that does not break in some dates, which a legacy encoding turns into one byte
/// or a question mark, and a reader who expects Windows-1252 into three letters.
fn space(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag(" "), tag("\u{202f}"), tag("\u{a0}"), tag(&b"\xa0"[..]), tag("?"), tag("â€¯"))).parse(text)
}

#[inline]
fn pair(tens: u8, ones: u8) -> Option<i8> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| (tens * 10 + ones) as i8)
}

fn digits<'a>(least: usize, most: usize) -> impl Parser<&'a [u8], Output = i64, Error = ()> {
    take_while_m_n(least, most, AsChar::is_dec_digit)
        .map(|digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
}

fn measured<'a>(
    text: &'a [u8],
    mut parser: impl Parser<&'a [u8], Output = Stamp, Error = ()>,
) -> Option<(Stamp, usize)> {
    parser.parse(text).ok().map(|(rest, stamp)| (stamp, text.len() - rest.len()))
}
