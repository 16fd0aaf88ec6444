//! A distance from UTC, in minutes to the east. `UTC+9` is east of Greenwich here, as it is everywhere but in POSIX.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case};
use nom::character::complete::{char, digit1, space0};
use nom::combinator::{all_consuming, not, opt};
use nom::sequence::{preceded, terminated};

use super::{NO_MATCH, Parsed, digits, pair};

/// The zone that ends a stamp: `Z`, `+0900`, ` +09:00`, ` UTC`, ` GMT+09:00` or ` UTC+9`.
#[inline]
pub(super) fn zone(text: &[u8]) -> Parsed<'_, i16> {
    match text {
        [b'Z', rest @ ..] => Ok((rest, 0)),
        [b'+' | b'-', ..] | [b' ', b'+' | b'-', ..] => preceded(opt(char(' ')), full_offset).parse(text),
        [b'U' | b'G', ..] | [b' ', b'U' | b'G' | b'u' | b'g', ..] => preceded(opt(char(' ')), named).parse(text),
        _ => Err(NO_MATCH),
    }
}

/// The whole of what someone typed for a fixed zone: `UTC`, `Z`, `utc+0900`, `GMT -3:30` or `+9`.
pub(crate) fn typed_offset(text: &str) -> Option<i16> {
    let offset = preceded(opt((name, space0)), short_offset);
    let utc = alt((name, tag_no_case("Z"))).map(|_| 0);
    all_consuming(alt((offset, utc))).parse(text.as_bytes()).ok().map(|(_, minutes)| minutes)
}

/// Whether `text` starts like `UTC+`, whatever follows.
pub(crate) fn names_an_offset(text: &str) -> bool {
    (name, space0, sign).parse(text.as_bytes()).is_ok()
}

fn named(text: &[u8]) -> Parsed<'_, i16> {
    let (rest, spelling) = name(text)?;
    if let Ok(found) = alt((short_offset, preceded(char(' '), full_offset))).parse(rest) {
        return Ok(found);
    }
    // A word such as `utc-worker` or `GMTClock` names no zone.
    let is_word = spelling[0].is_ascii_lowercase() || rest.first().is_some_and(u8::is_ascii_alphanumeric);
    if is_word { Err(NO_MATCH) } else { Ok((rest, 0)) }
}

fn name(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag_no_case("UTC"), tag_no_case("GMT"))).parse(text)
}

/// `+0900` or `+09:00`. Every line of a GC log has one, so it is read by position.
#[inline]
fn full_offset(text: &[u8]) -> Parsed<'_, i16> {
    let (rest, sign) = sign(text)?;
    let (&[h0, h1, b':', m0, m1, ref rest @ ..] | &[h0, h1, m0, m1, ref rest @ ..]) = rest else {
        return Err(NO_MATCH);
    };
    let (hours, minutes) = pair(h0, h1).zip(pair(m0, m1)).ok_or(NO_MATCH)?;
    Ok((rest, in_minutes((sign, hours.into(), minutes.into())).ok_or(NO_MATCH)?))
}

/// Also `+9`, `+530` and `+5:30`.
fn short_offset(text: &[u8]) -> Parsed<'_, i16> {
    let with_colon = (digits(1, 2), preceded(char(':'), digits(2, 2)));
    let run_together = digits(3, 4).map(|number| (number / 100, number % 100));
    let hours_alone = digits(1, 2).map(|hours| (hours, 0));
    (sign, terminated(alt((with_colon, run_together, hours_alone)), not(digit1)))
        .map_opt(|(sign, (hours, minutes))| in_minutes((sign, hours, minutes)))
        .parse(text)
}

/// Some locales, and text that was copied from a page, have a true minus sign.
fn sign(text: &[u8]) -> Parsed<'_, i16> {
    match text {
        [b'+', rest @ ..] => Ok((rest, 1)),
        _ => alt((tag("-"), tag("\u{2212}"))).map(|_| -1).parse(text),
    }
}

fn in_minutes((sign, hours, minutes): (i16, i64, i64)) -> Option<i16> {
    (hours <= 18 && minutes < 60).then_some(sign * (hours * 60 + minutes) as i16)
}
