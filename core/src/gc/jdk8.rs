//! The format of JDK 8 and before: `12.3: [GC (Allocation Failure) [ParNew: ...] 9M->8M(31M), 0.01 secs] [Times: ...]`.

use memchr::{memchr2_iter, memrchr};
use nom::Parser;
use nom::bytes::complete::tag;
use nom::sequence::terminated;

use super::tokens::{self, millionths};
use super::{Fragment, Micros, Opening};
use crate::time::Millis;

/// Spaces whose sizes are printed like the heap's.
const PARTS: [&[u8]; 3] = [b"Metaspace: ", b"Perm : ", b"PermGen: "];
const CONCURRENT: [&[u8]; 3] = [b"GC concurrent", b"CMS-concurrent", b"Concurrent "];

pub(super) fn fragment(line: &[u8]) -> Option<Fragment> {
    let mut fragment = Fragment::default();
    // The depth at which a concurrent phase opened: its times are not a pause's.
    let mut concurrent_from = None;
    let mut after_concurrent = false;
    for at in memchr2_iter(b'[', b']', line) {
        let (before, rest) = (&line[..at], &line[at + 1..]);
        if line[at] == b']' {
            fragment.depth = fragment.depth.saturating_sub(1);
            if concurrent_from == Some(fragment.depth) {
                (concurrent_from, after_concurrent) = (None, true);
            } else if let Some(duration) = duration_at_end(before) {
                (fragment.duration, after_concurrent) = (Some(duration), false);
            }
            continue;
        }
        if CONCURRENT.iter().any(|phase| rest.starts_with(phase)) {
            concurrent_from = Some(fragment.depth);
        } else if let Some(times) = rest.strip_prefix(b"Times: ").filter(|_| !after_concurrent) {
            fragment.times = tokens::times(times).ok().map(|(_, times)| times);
        } else if let Some(full) = opening(rest).filter(|_| fragment.opens.is_none()) {
            fragment.opens = Some(Opening { full, stamped_at_end: false });
            fragment.uptime = uptime(before);
            // Brackets that an earlier entry left open on this line are not this pause's.
            fragment.depth = 0;
        }
        fragment.depth = fragment.depth.saturating_add(1);
    }
    if fragment.duration.is_some() || line.trim_ascii_start().starts_with(b"[Eden: ") {
        let is_whole = |before: &[u8]| !PARTS.iter().any(|part| before.ends_with(part));
        fragment.heap = tokens::heap_changes(line).rfind(|(before, _)| is_whole(before)).map(|(_, heap)| heap);
    }
    let Fragment { opens, duration, heap, times, .. } = &fragment;
    (opens.is_some() || duration.is_some() || heap.is_some() || times.is_some()).then_some(fragment)
}

/// Whether the text that follows a date goes straight on to a pause, with at most an uptime and a GC id before it.
pub(super) fn opens_pause_after_date(text: &[u8]) -> bool {
    let numbers = text.iter().take_while(|byte| byte.is_ascii_digit() || b":., #".contains(byte)).count();
    text[numbers..].strip_prefix(b"[").and_then(opening).is_some()
}

/// Whether a pause that follows this text is a part of the pause in it, as a young collection is of a CMS remark.
pub(super) fn nests_a_pause(text: &[u8]) -> bool {
    text.trim_ascii_end().ends_with(b" K)]")
}

/// Whether the text after a `[` opens a pause, and then whether that is a full collection.
fn opening(text: &[u8]) -> Option<bool> {
    if text.starts_with(b"Full GC") || text.starts_with(b"Pause Full") {
        return Some(true);
    }
    // Shenandoah's port to JDK 8 names its pauses as unified logging does.
    if text.starts_with(b"Pause ") {
        return Some(false);
    }
    let name = text.strip_prefix(b"GC")?.trim_ascii_start();
    let is_named = [b"pause".as_slice(), b"remark", b"cleanup"].iter().any(|word| name.starts_with(word));
    (is_named || name.first().is_none_or(|&byte| b"([-".contains(&byte) || byte.is_ascii_digit())).then_some(false)
}

/// `, 0.0282200 secs` or `, 1.250 ms` before a `]`.
fn duration_at_end(text: &[u8]) -> Option<Micros> {
    let (number, per_micro) = match text.strip_suffix(b" secs") {
        Some(number) => (number, 1),
        None => (text.strip_suffix(b" ms")?, 1000),
    };
    let start = memrchr(b' ', number)?;
    let (rest, value) = millionths(&number[start + 1..]).ok()?;
    (rest.is_empty() && number[..start].ends_with(b",")).then_some(value / per_micro)
}

/// The last `12.345: ` before a pause's bracket.
fn uptime(before: &[u8]) -> Option<Millis> {
    let mut words = before.rsplit(|&byte| byte == b' ');
    words.find_map(|word| Some(terminated(millionths, tag(":")).parse(word).ok()?.1 / 1000))
}
