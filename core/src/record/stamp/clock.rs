//! The time of day, on a clock of 24 hours or of 12.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::combinator::opt;
use nom::sequence::{preceded, terminated};

use super::{NO_MATCH, Parsed, digits, pair, space, zone};
use crate::time::{HOUR, MINUTE, Millis, SECOND};

/// The smallest unit that a clock must show.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Minutes,
    Seconds,
}

/// The half of the day that a marker such as `PM` names.
#[derive(Clone, Copy)]
enum Half {
    Am,
    Pm,
}

impl Half {
    fn apply(self, time: Millis) -> Millis {
        match self {
            // Some patterns put a marker beside a clock of 24 hours.
            _ if time >= 13 * HOUR => time,
            Self::Am => time % (12 * HOUR),
            Self::Pm => time % (12 * HOUR) + 12 * HOUR,
        }
    }
}

/// The markers for before and after noon that are not spelled with `am` and `pm`. Only ASCII letters match in any case.
const MARKERS: &[(&[u8], &[u8])] = &[
    // Chinese, with the finer parts of the day that Taiwan uses; Japanese; Korean.
    ("上午".as_bytes(), "下午".as_bytes()),
    ("凌晨".as_bytes(), "中午".as_bytes()),
    ("清晨".as_bytes(), "晚上".as_bytes()),
    ("午前".as_bytes(), "午後".as_bytes()),
    ("오전".as_bytes(), "오후".as_bytes()),
    // The same in GBK, Big5, Shift JIS and EUC-KR, which Windows writes there.
    (b"\xc9\xcf\xce\xe7", b"\xcf\xc2\xce\xe7"),
    (b"\xa4\x57\xa4\xc8", b"\xa4\x55\xa4\xc8"),
    (b"\x8c\xdf\x91\x4f", b"\x8c\xdf\x8c\xe3"),
    (b"\xbf\xc0\xc0\xfc", b"\xbf\xc0\xc8\xc4"),
    // Swedish, Norwegian, Finnish, Czech, Hungarian, German, Portuguese and Turkish.
    (b"fm", b"em"),
    (b"f.m.", b"e.m."),
    (b"ap.", b"ip."),
    (b"dop.", b"odp."),
    (b"de.", b"du."),
    (b"vorm.", b"nachm."),
    ("da manhã".as_bytes(), b"da tarde"),
    ("DA MANHÃ".as_bytes(), b"DA TARDE"),
    ("ÖÖ".as_bytes(), "ÖS".as_bytes()),
    // Greek, Ukrainian and Bulgarian.
    ("π.μ.".as_bytes(), "μ.μ.".as_bytes()),
    ("Π.Μ.".as_bytes(), "Μ.Μ.".as_bytes()),
    ("πμ".as_bytes(), "μμ".as_bytes()),
    ("ΠΜ".as_bytes(), "ΜΜ".as_bytes()),
    ("дп".as_bytes(), "пп".as_bytes()),
    ("ДП".as_bytes(), "ПП".as_bytes()),
    ("пр.об.".as_bytes(), "сл.об.".as_bytes()),
    ("ПР.ОБ.".as_bytes(), "СЛ.ОБ.".as_bytes()),
];

/// `06:07:08,090`. Nearly every line has one, so it is read by position.
#[inline(always)]
pub(super) fn time_of_day(text: &[u8]) -> Parsed<'_, Millis> {
    let whole = whole_seconds(text).ok_or(NO_MATCH)?;
    let (rest, millis) = fraction(&text[8..]).unwrap_or((&text[8..], 0));
    Ok((rest, whole + millis))
}

#[inline(always)]
fn whole_seconds(text: &[u8]) -> Option<Millis> {
    let &[h0, h1, b':', m0, m1, b':', s0, s1, ..] = text else { return None };
    since_midnight(pair(h0, h1)?.into(), pair(m0, m1)?.into(), pair(s0, s1)?.into())
}

/// The decimals of a second, in milliseconds.
#[inline(always)]
pub(super) fn fraction(text: &[u8]) -> Parsed<'_, Millis> {
    let [b'.' | b',' | b':', rest @ ..] = text else { return Err(NO_MATCH) };
    if let &[a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', next, ..] = rest
        && !next.is_ascii_digit()
    {
        return Ok((&rest[3..], [a, b, c].iter().fold(0, |millis, digit| millis * 10 + Millis::from(digit - b'0'))));
    }
    let (digits, rest) = rest.split_at(rest.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count());
    let millis = digits.iter().zip([100, 10, 1]).map(|(digit, scale)| Millis::from(digit - b'0') * scale).sum();
    if digits.is_empty() { Err(NO_MATCH) } else { Ok((rest, millis)) }
}

/// The time after a date, in any form: `6:07:08 PM`, `오후 6:07:08`, `18.07.08` or `18 h 07 min 08 s`.
pub(super) fn clock(text: &[u8], precision: Precision) -> Parsed<'_, Millis> {
    if let Ok((rest, time)) = time_of_day(text) {
        return Ok(with_ending(rest, time));
    }
    let (rest, half) = opt(leading_marker).parse(text)?;
    let (rest, (hours, separator, minutes)) =
        (digits(1, 2), alt((tag(":"), tag("."), tag(" h "))), digits(2, 2)).parse(rest)?;
    let (rest, seconds) = match separator {
        b" h " => opt((preceded(tag(" min "), digits(2, 2)), terminated(opt(fraction), tag(" s")))).parse(rest)?,
        _ => opt((preceded(tag(separator), digits(2, 2)), opt(fraction))).parse(rest)?,
    };
    if seconds.is_none() && precision == Precision::Seconds {
        return Err(NO_MATCH);
    }
    let (seconds, millis) = seconds.unwrap_or_default();
    let time = since_midnight(hours, minutes, seconds).ok_or(NO_MATCH)? + millis.unwrap_or(0);
    Ok(match half {
        Some(half) => (rest, half.apply(time)),
        None => with_ending(rest, time),
    })
}

/// Bulgarian ends a time with its word for hours, where others have a marker.
fn with_ending(text: &[u8], time: Millis) -> (&[u8], Millis) {
    match text.strip_prefix(" ч.".as_bytes()) {
        Some(rest) => (rest, time),
        None => with_marker(text, time),
    }
}

/// A time with no full date before it to vouch for it. It needs colons, and two digits of the hour or else a marker.
pub(super) fn with_colons(text: &[u8]) -> Parsed<'_, Millis> {
    if let Ok((rest, time)) = time_of_day(text) {
        return Ok(with_marker(rest, time));
    }
    let (rest, time) = clock(text, Precision::Seconds)?;
    let written = &text[..text.len() - rest.len()];
    let has_marker = !(written[0].is_ascii_digit() && written[written.len() - 1].is_ascii_digit());
    if has_marker && written.contains(&b':') { Ok((rest, time)) } else { Err(NO_MATCH) }
}

/// Moves `time` to the half of the day that `text` starts by naming, if it does.
#[inline]
pub(super) fn with_marker(text: &[u8], time: Millis) -> (&[u8], Millis) {
    if may_open_a_marker(text.strip_prefix(b" ").unwrap_or(text))
        && let Ok((rest, half)) = trailing_marker(text)
    {
        return (rest, half.apply(time));
    }
    (text, time)
}

/// A cheap test that rules out what follows most stamps: a bracket, a zone, a level or a logger.
#[inline]
fn may_open_a_marker(text: &[u8]) -> bool {
    let &[first, second, ref rest @ ..] = text else { return false };
    if !first.is_ascii_alphabetic() {
        return first == b'?' || !first.is_ascii();
    }
    match &[first.to_ascii_lowercase(), second.to_ascii_lowercase()] {
        [_, b'm'] | b"od" | b"do" | b"da" | b"vo" | b"na" => true,
        [_, b'.'] => matches!(rest, [b'm' | b'M' | b' ' | b'?' | 0x80..=0xff, ..]),
        b"ap" | b"ip" | b"de" | b"du" => rest.starts_with(b"."),
        _ => false,
    }
}

/// Older JVMs write the Hungarian markers without a dot. Those are ordinary words too, so they count only after a stamp
/// of java.util.logging's form.
pub(super) fn with_hungarian_marker(text: &[u8], time: Millis) -> (&[u8], Millis) {
    match text {
        [b' ', b'D', b'E', rest @ ..] if ends_word(rest) => (rest, Half::Am.apply(time)),
        [b' ', b'D', b'U', rest @ ..] if ends_word(rest) => (rest, Half::Pm.apply(time)),
        _ => (text, time),
    }
}

fn leading_marker(text: &[u8]) -> Parsed<'_, Half> {
    if text.first().is_none_or(u8::is_ascii_digit) {
        return Err(NO_MATCH);
    }
    terminated(marker, opt(space)).parse(text)
}

fn trailing_marker(text: &[u8]) -> Parsed<'_, Half> {
    let (rest, half) = preceded(opt(space), marker).parse(text)?;
    if ends_word(rest) || zone(rest).is_ok() { Ok((rest, half)) } else { Err(NO_MATCH) }
}

/// A thread called `pm-1` or a logger called `am.Main` is no marker.
fn ends_word(rest: &[u8]) -> bool {
    match rest {
        [] | [b'.'] | [b'.' | b'-', b' ', ..] => true,
        [next, ..] => next.is_ascii() && !next.is_ascii_alphanumeric() && !b"-_./=@".contains(next),
    }
}

fn marker(text: &[u8]) -> Parsed<'_, Half> {
    let dotted = (char('.'), opt(space), one_of("mM"), opt(char('.'))).map(|_| ());
    let latin: Parsed<'_, char> = terminated(one_of("aApP"), alt((one_of("mM").map(|_| ()), dotted))).parse(text);
    if let Ok((rest, letter)) = latin {
        return Ok((rest, if matches!(letter, 'a' | 'A') { Half::Am } else { Half::Pm }));
    }
    for &(am, pm) in MARKERS {
        for (spelling, half) in [(am, Half::Am), (pm, Half::Pm)] {
            if let Some((start, rest)) = text.split_at_checked(spelling.len())
                && start.eq_ignore_ascii_case(spelling)
            {
                return Ok((rest, half));
            }
        }
    }
    Err(NO_MATCH)
}

#[inline]
fn since_midnight(hours: i64, minutes: i64, seconds: i64) -> Option<Millis> {
    (hours < 24 && minutes < 60 && seconds <= 60).then_some(hours * HOUR + minutes * MINUTE + seconds * SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_marker_passes_the_cheap_test_and_is_read() {
        for &(am, pm) in MARKERS {
            assert_eq!(with_marker(&[b" ", am].concat(), 12 * HOUR).1, 0, "{}", am.escape_ascii());
            assert_eq!(with_marker(&[b" ", pm].concat(), HOUR).1, 13 * HOUR, "{}", pm.escape_ascii());
        }
    }
}
