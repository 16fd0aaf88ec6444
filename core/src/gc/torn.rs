//! Finds the pauses that start in mid-line.
//!
//! A second JVM that is started with the same GC log overwrites it from the top, while the first goes on writing at its
//! own offset. Where their texts meet, a line breaks off and another follows without a line end.

use super::{Fragment, jdk8};
use crate::record::stamp;
use crate::time::Stamp;

/// How far into an ISO stamp its `T` stands.
const DATE_LENGTH: usize = "2024-03-05".len();

/// A line that breaks off, and the entry that was written over its end.
pub(crate) struct TornLine<'a> {
    pub before: &'a [u8],
    pub stamp: Stamp,
    pub entry: &'a [u8],
}

impl<'a> TornLine<'a> {
    /// Splits the line at the last pause that has a dated stamp of its own and is no part of the text before it.
    pub(crate) fn find(line: &'a [u8]) -> Option<Self> {
        // A stamp that opens the line is its own.
        let first = 1 + usize::from(line.starts_with(b"["));
        for date in memchr::memrchr_iter(b'T', line.get(first + DATE_LENGTH..)?).map(|distance| first + distance) {
            let Some((stamp, length)) = stamp::iso(&line[date..]) else { continue };
            let is_decorator = line[..date].ends_with(b"[");
            let (before, entry) = line.split_at(if is_decorator { date - 1 } else { date });
            if before.trim_ascii().is_empty() {
                return None;
            }
            let opens_a_pause = if is_decorator {
                // Unified logging can put a second stamp, in UTC, right after the first.
                !is_only_decorators(before) && Fragment::parse(entry).is_some_and(|entry| entry.opens.is_some())
            } else {
                jdk8::opens_pause_after_date(&line[date + length..]) && !jdk8::nests_a_pause(before)
            };
            if opens_a_pause {
                return Some(Self { before, stamp, entry });
            }
        }
        None
    }
}

fn is_only_decorators(text: &[u8]) -> bool {
    text.split_inclusive(|&byte| byte == b']').all(|part| part.starts_with(b"[") && part.ends_with(b"]"))
}
