//! Where in a record the captures of a wording are. The spans hold for every record of the same shape.

use std::ops::Range;

use crate::captures::{CapturesBuilder, FixedCapture, HashedText};
use crate::exception::{self, Trace};
use crate::record::Record;
use crate::rule::Wording;
use crate::words::text_of;

/// A capture of this many bytes is a message, which a pattern ends in mid-word only because it limits its length.
const SHORTEST_MESSAGE: usize = 60;

#[derive(Clone, Default)]
pub(crate) struct CaptureSpans<'r>(Vec<Capture<'r>>);

#[derive(Clone)]
enum Capture<'r> {
    At(&'r HashedText, Range<usize>),
    Fixed(&'r FixedCapture),
}

impl<'r> CaptureSpans<'r> {
    /// Says whether the wording's regexes accept `text`, and adds its captures if so.
    pub(crate) fn apply(&mut self, wording: &'r Wording, text: &[u8]) -> bool {
        if wording.unless.as_ref().is_some_and(|unless| unless.is_match(text)) {
            return false;
        }
        if let Some(wanted) = &wording.exception {
            let trace = Trace::parse(&exception::condense(text));
            if trace.innermost().is_none_or(|innermost| !wanted.is_match(innermost.to_string().as_bytes())) {
                return false;
            }
        }
        if let Some(pattern) = &wording.pattern
            && !pattern.captures(text, |name, span| self.0.push(Capture::At(name, span)))
        {
            return false;
        }
        self.0.extend(wording.fixed_captures().iter().map(Capture::Fixed));
        true
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn overlap(&self, span: &Range<usize>) -> bool {
        self.0
            .iter()
            .any(|capture| matches!(capture, Capture::At(_, own) if own.start < span.end && span.start < own.end))
    }

    /// Reads the values at these positions from a text with the shape of the one that they were found in.
    pub(crate) fn write(
        &self,
        positions: Range<usize>,
        text: Text<'r>,
        unwanted: Option<&str>,
        captures: &mut CapturesBuilder<'r>,
    ) {
        for capture in self.0[positions].iter().filter(|capture| unwanted != Some(capture.name())) {
            match capture {
                Capture::Fixed(fixed) => captures.offer_fixed(fixed),
                Capture::At(name, range) if ends_in_mid_word(text.all, range) => {
                    captures.offer(name.as_str(), completed(text.all, range))
                }
                Capture::At(name, range) => match text.first_line.get(range.clone()) {
                    Some(value) => captures.offer_from_line(name, value),
                    None => captures.offer(name.as_str(), text_of(text.all.get(range.clone()).unwrap_or_default())),
                },
            }
        }
    }
}

impl Capture<'_> {
    fn name(&self) -> &str {
        let (Self::At(name, _) | Self::Fixed(FixedCapture { name, .. })) = *self;
        name.as_str()
    }
}

/// A record's text. Nearly all captures are in its first line, which is checked once for all of them.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    all: &'a [u8],
    /// It is empty if that is not valid UTF-8.
    first_line: &'a str,
}

impl<'a> Text<'a> {
    pub(crate) fn new(all: &'a [u8]) -> Self {
        Self::of(&Record::new(all, 0, 1, None))
    }

    pub(super) fn of(record: &Record<'a>) -> Self {
        Self { all: record.text, first_line: simdutf8::basic::from_utf8(record.first_line()).unwrap_or_default() }
    }
}

#[inline]
fn ends_in_mid_word(text: &[u8], range: &Range<usize>) -> bool {
    range.len() >= SHORTEST_MESSAGE
        && text.get(range.end - 1..=range.end).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        && text[range.clone()].contains(&b' ')
}

/// Gives a message the rest of its last word, and a mark if its line goes on.
fn completed(text: &[u8], range: &Range<usize>) -> String {
    let end = range.end + text[range.end..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
    let words = String::from_utf8_lossy(&text[range.start..end]);
    let rest_of_line = text[end..].split(|&byte| byte == b'\n').next().unwrap_or_default();
    if rest_of_line.trim_ascii().is_empty() { words.trim_end_matches('.').to_owned() } else { format!("{words} […]") }
}
