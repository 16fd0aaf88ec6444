//! The prefixes of system loggers.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_till, take_while_m_n, take_while1};
use nom::character::complete::{self, char, digit1, space0};
use nom::combinator::{opt, peek, recognize, verify};
use nom::multi::{many0_count, many1_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{AsChar, Parser};

use super::{Parsed, Prefix, gap, name, quoted, stamp_by, zoned_time};
use crate::record::stamp;

/// `TIME host program[pid]: `, or RFC 5424's header. `is_expected` lets the process id be missing.
pub(super) fn prefix(text: &[u8], is_expected: bool) -> Parsed<'_, Prefix<'_>> {
    let (text, priority) = opt(preceded(opt(octet_count), priority)).parse(text)?;
    if priority.is_some()
        && let Ok(found) = rfc_5424(text)
    {
        return Ok(found);
    }
    let weekday = (take_while_m_n(3, 3, AsChar::is_alpha), char(' '));
    let with_weekday = delimited(weekday, stamp_by(stamp::iso), opt((char(' '), zone_name)));
    let time = alt((zoned_time, stamp_by(stamp::without_year), with_weekday, stamp_by(stamp::epoch)));
    let process = opt(delimited(char('['), take_till(|byte| byte == b']' || byte == b' '), char(']')));
    let program = recognize(many1_count(alt((name, tag("/"), tag("("), tag(")")))));
    let mut line = (terminated(time, char(' ')), opt(terminated(name, char(' '))), program, process, char(':'), gap);
    let (rest, (time, host, program, process, ..)) = line.parse(text)?;
    let is_sure = process.is_some() || program == b"kernel" || (host.is_some() && time.lacks_year());
    if !(is_sure || (is_expected && host.is_some())) {
        return Err(nom::Err::Error(()));
    }
    // Heroku has a dyno where the process id would be.
    let dyno = process.filter(|process| !process.iter().all(u8::is_ascii_digit));
    let machine = host.or(dyno).unwrap_or_default();
    Ok((rest, Prefix { machine, program, is_syslog: true, ..Prefix::at(time) }))
}

/// The length that RFC 6587 puts before a message that is sent over TCP.
pub(in crate::input) fn octet_count(text: &[u8]) -> Parsed<'_, u32> {
    terminated(complete::u32, (char(' '), peek(priority))).parse(text)
}

fn priority(text: &[u8]) -> Parsed<'_, &[u8]> {
    delimited(char('<'), digit1, char('>')).parse(text)
}

fn zone_name(text: &[u8]) -> Parsed<'_, &[u8]> {
    take_while_m_n(3, 5, |byte: u8| byte.is_ascii_uppercase()).parse(text)
}

/// `1 TIME host program pid id [data] `. Any part can be `-`.
fn rfc_5424(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let time = alt((stamp_by(stamp::iso).map(Some), tag("-").map(|_| None)));
    let data = alt((tag("-"), recognize(many1_count(data_element))));
    let unused = (header_field, header_field, space0, data, gap, opt(tag("\u{feff}")));
    delimited(tag("1 "), (time, header_field, header_field), unused)
        .map(|(time, machine, program)| Prefix { time, is_syslog: true, ..Prefix::of(machine, program) })
        .parse(text)
}

fn header_field(text: &[u8]) -> Parsed<'_, &[u8]> {
    let (rest, field) = preceded(char(' '), take_while1(|byte| byte != b' ')).parse(text)?;
    Ok((rest, if field == b"-" { &[] } else { field }))
}

/// `[id name="value"]`. A value must escape `]` and `"` with a backslash, but not every sender does.
fn data_element(text: &[u8]) -> Parsed<'_, &[u8]> {
    let value = preceded(char('='), quoted);
    let other = verify(take(1usize), |byte: &[u8]| byte != b"]");
    recognize((char('['), many0_count(alt((value, other))), char(']'))).parse(text)
}
