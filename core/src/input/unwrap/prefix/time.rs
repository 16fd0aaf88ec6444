//! Prefixes that give only a time.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while_m_n};
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{opt, recognize, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{AsChar, Parser};

use super::{Parsed, Piece, Prefix, gap, stamp_by};
use crate::record::stamp;

/// A time that could as well be the application's own stamp.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::input) enum TimeForm {
    /// `[2024-03-05T06:07:08.090Z] `, from a Jenkins pipeline.
    Pipeline,
    /// `06:07:08 `, as Jenkins shows it in a browser.
    WholeSeconds,
    /// `2024-03-05T06:07:08 `, from log stores and `aws logs tail --format short`.
    Iso,
    /// `[2024-03-05 06:07:08] `.
    BracketedIso,
    /// `00:07:08.090 `, `[06:07:08] ` or `428.090  `, which are the clock or the time since a build began.
    Dateless,
}

impl TimeForm {
    /// The narrower forms come first.
    pub(in crate::input) const ALL: [Self; 5] =
        [Self::Pipeline, Self::WholeSeconds, Self::Iso, Self::BracketedIso, Self::Dateless];

    /// Whether Jenkins prints this by default, and hardly any logging library does.
    pub(in crate::input) fn is_typical_of_jenkins(self) -> bool {
        matches!(self, Self::Pipeline | Self::WholeSeconds)
    }

    /// A time without a date can place no record, so it is only taken off.
    pub(in crate::input) fn opens(self, line: &[u8]) -> bool {
        self.parse(line.trim_ascii_start()).is_ok()
    }

    pub(super) fn parse(self, text: &[u8]) -> Parsed<'_, Prefix<'_>> {
        let iso = stamp_by(stamp::iso).map(Prefix::at);
        match self {
            Self::Pipeline if !matches!(text.get(20..25), Some([b'.', _, _, _, b'Z'])) => Err(nom::Err::Error(())),
            Self::Pipeline | Self::BracketedIso => delimited(char('['), iso, (char(']'), separator)).parse(text),
            Self::Iso => terminated(iso, separator).parse(text),
            Self::WholeSeconds => (time_of_day, wide_separator).map(|_| Prefix::default()).parse(text),
            Self::Dateless => {
                let clock = || recognize((time_of_day, opt((char('.'), digit1))));
                let seconds = recognize((digit1, char('.'), digit1, tag("  ")));
                let time = alt((clock(), delimited(char('['), clock(), char(']'))));
                alt((terminated(time, wide_separator), seconds)).map(|_| Prefix::default()).parse(text)
            }
        }
    }
}

fn separator(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag(" | "), tag("\t"), gap)).parse(text)
}

/// Jenkins puts two spaces after a time of day.
fn wide_separator(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag("  "), separator)).parse(text)
}

pub(super) fn time_of_day(text: &[u8]) -> Parsed<'_, &[u8]> {
    let pair = || take_while_m_n(2, 2, AsChar::is_dec_digit);
    recognize((pair(), preceded(char(':'), pair()), preceded(char(':'), pair()))).parse(text)
}

/// `TIME stdout F ` from a CRI runtime, or the time alone from `--timestamps`.
pub(super) fn runtime(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let (rest, time) = stamp_by(stamp::iso)(text)?;
    if let Some(rest) = rest.strip_prefix(b" stdout F ") {
        return Ok((rest, Prefix { piece: Some(Piece { is_stderr: false, is_last: true }), ..Prefix::at(time) }));
    }
    // Docker and the kubelet print nanoseconds, which no logging library does by default.
    let has_nanoseconds = text.get(20..27).is_some_and(|digits| digits.iter().all(u8::is_ascii_digit));
    let pipe = alt((tag(" stdout ").map(|_| false), tag(" stderr ").map(|_| true)));
    let tags = terminated(one_of("FP"), (opt((char(':'), take_till(AsChar::is_space))), gap));
    let piece = (pipe, tags).map(|(is_stderr, tag)| Some(Piece { is_stderr, is_last: tag == 'F' }));
    let alone = verify(alt((gap, tag("\t"))), |_: &[u8]| has_nanoseconds).map(|_| None);
    alt((piece, alone)).map(|piece| Prefix { piece, ..Prefix::at(time) }).parse(rest)
}
