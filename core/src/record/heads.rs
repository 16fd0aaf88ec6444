//! Reads the heads of a text's lines, with a short cut for Kafka's own layout: `[2024-03-05 06:07:08,090] INFO `.
//!
//! That checks a stamp's bytes all at once, and reads the date only when the hour changes. `docs/performance.md` says what
//! it buys.

use std::ops::Range;

use wide::u8x16;

use super::{Head, Level};
use crate::time::{MINUTE, Millis, SECOND, Stamp};

/// Each byte of a stamp lies between those of these two.
const LOWEST: &Opening = b"[0000-00-00 00:00:00,000] ";
const HIGHEST: &Opening = b"[9999-99-99 29:59:59,999] ";
const STAMP: Range<usize> = 1.."[0000-00-00 00:00:00,000".len();
const UP_TO_THE_HOUR: usize = "[0000-00-00 00".len();

type Opening = [u8; 26];

/// Gives each line what [`Head::parse`] would.
pub(super) fn read<'a>(lines: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<Option<Head>> {
    let mut heads = vec![None; lines.len()];
    let mut last_hour: Option<(&[u8], Millis)> = None;
    for (head, line) in heads.iter_mut().zip(lines) {
        let Some((opening, rest)) = line.split_first_chunk().filter(|(opening, _)| is_usual(opening)) else {
            parse(line, head);
            continue;
        };
        let digit = |at: usize| Millis::from(opening[at] & 0xf);
        let pair = |at: usize| 10 * digit(at) + digit(at + 1);
        let in_hour = pair(15) * MINUTE + pair(18) * SECOND + pair(21) * 10 + digit(23);
        if let Some((hour, start)) = last_hour
            && hour[..UP_TO_THE_HOUR] == opening[..UP_TO_THE_HOUR]
            && let Some((level, length)) = level(rest)
        {
            let (stamp, message_start) = (Some(Stamp::without_zone(start + in_hour)), opening.len() + length);
            *head = Some(Head { stamp, level: Some(level), stamp_span: STAMP, message_start });
        } else {
            parse(line, head);
            let stamp = head.as_ref().filter(|head| head.stamp_span == STAMP).and_then(|head| head.stamp);
            last_hour = stamp.map(|stamp| (&opening[..], stamp.wall - in_hour));
        }
    }
    heads
}

/// A head that is moved just after its fields were written stalls the processor, so each is written in its place.
#[inline(never)]
fn parse(line: &[u8], head: &mut Option<Head>) {
    *head = Head::parse(line);
}

/// It leaves out the date, which is compared with one that has been read.
#[inline(always)]
fn is_usual(opening: &Opening) -> bool {
    let end = |text: &Opening| u8x16::from_array(text.last_chunk().copied().unwrap_or_default());
    end(opening).max(end(LOWEST)).min(end(HIGHEST)) == end(opening)
}

#[inline(always)]
fn level(text: &[u8]) -> Option<(Level, usize)> {
    match text.first_chunk()? {
        [b'I', b'N', b'F', b'O', b' ', _] => Some((Level::Info, 4)),
        [b'W', b'A', b'R', b'N', b' ', _] => Some((Level::Warn, 4)),
        b"DEBUG " => Some((Level::Debug, 5)),
        b"TRACE " => Some((Level::Trace, 5)),
        b"ERROR " => Some((Level::Error, 5)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn each_line_has_the_head_that_it_has_alone(
            lines in prop::collection::vec(
                r"\[2024-(02-2[89]|02-30|03-01) (09|23|24):[056]9:(07|59|60|6x)[,.][0-9]{3}\] (INFO|WARN|DEBUG|ERROR|FATAL|x)[ :]a?b?",
                0..60,
            ),
        ) {
            let lines = lines.iter().map(String::as_bytes);
            prop_assert_eq!(read(lines.clone()), Vec::from_iter(lines.map(Head::parse)));
        }
    }
}
