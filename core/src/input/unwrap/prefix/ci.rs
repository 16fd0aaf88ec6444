//! The prefixes of CI systems. Those of Jenkins have no syntax of their own, and are among the forms in `time`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while_m_n};
use nom::character::complete::{char, one_of};
use nom::combinator::opt;
use nom::sequence::{delimited, preceded, terminated};
use nom::{AsChar, Parser};

use super::time::time_of_day;
use super::{Parsed, Prefix, gap, zoned_time};
use crate::record::{Head, stamp};

pub(super) fn prefix(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    alt((actions, gitlab, teamcity, bamboo, gh_run_view)).parse(text)
}

/// `2024-03-05T06:07:08.0901234Z `, from GitHub Actions and Azure Pipelines. Each step's log opens with a byte order mark.
fn actions(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let (text, _) = opt(tag("\u{feff}")).parse(text)?;
    if text.get(27) != Some(&b'Z') {
        return Err(nom::Err::Error(()));
    }
    terminated(zoned_time, gap).map(Prefix::at).parse(text)
}

/// `JOB<tab>STEP<tab>TIME `. Each job has a machine of its own.
fn gh_run_view(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let mut tabs = memchr::memchr_iter(b'\t', text);
    let (Some(job_end), Some(step_end)) = (tabs.next(), tabs.next()) else { return Err(nom::Err::Error(())) };
    actions.map(|prefix| Prefix { site: &text[..job_end], ..prefix }).parse(&text[step_end + 1..])
}

/// `2024-03-05T06:07:08.090123Z 01O `: the time, a stream's number, its pipe, and `+` if the line before goes on.
fn gitlab(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let stream = (char(' '), take_while_m_n(2, 2, AsChar::is_hex_digit), one_of("OE"), alt((tag("+"), gap)));
    terminated(zoned_time, stream).map(Prefix::at).parse(text)
}

/// `[06:07:08]W:<tab> [Step 1/5] `, with a letter or a space for the severity and a tab for each block that is open.
fn teamcity(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let time = delimited(char('['), time_of_day, char(']'));
    let (rest, _) = (time, one_of(" iWEFC"), char(':'), take_while(|byte| byte == b'\t'), gap).parse(text)?;
    if Head::opens_with_stamp(rest) {
        return Ok((rest, Prefix::default()));
    }
    let block = preceded(char('['), (take_till(|byte| byte == b']'), char(']'), gap));
    opt(block).map(|_| Prefix::default()).parse(rest)
}

/// `build<tab>05-Mar-2024 06:07:08<tab>`, in the zone of the server.
fn bamboo(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let kind = alt((tag("build\t"), tag("error\t"), tag("simple\t"), tag("command\t")));
    let time = take_till(|byte| byte == b'\t').map_opt(stamp::field);
    delimited(kind, time, opt(char('\t'))).map(Prefix::at).parse(text)
}
