//! Cuts a stream where records start, so that a chunk can be scanned without its neighbours. A record without a stamp
//! takes that of the one before it, so the two stay together.

use std::io::{self, BufRead};
use std::sync::Arc;

use memchr::{memchr_iter, memrchr, memrchr_iter};

use super::{Buffer, Buffered, Chunk, Problem, Sink};
use crate::Options;
use crate::record::Head;
use crate::words::size_in_words;

/// No chunk is larger than a record may be, which makes a forced cut fall in the same place whatever the chunk size.
/// The text starts at `start` in the input, if it stands there as it is.
pub(super) fn cut(
    path: &Arc<str>,
    start: Option<u64>,
    reader: &mut Buffered,
    options: &Options,
    sink: &mut dyn Sink,
) -> io::Result<()> {
    let longest = options.limits.record_size.max(1);
    let mut first_line = 1;
    let mut text = Buffer::new();
    let mut has_long_line = false;
    let mut offset = start.map(|start| start + reader.position());
    let end = loop {
        match text.fill(reader, options.chunk_size.max(2 * text.len()).clamp(1, longest)) {
            Ok(true) => {}
            end => break end.map(drop),
        }
        let rest = match last_stamped_start(&text) {
            Some(start) => text.split_off(start),
            None if text.len() < longest => continue,
            None => match last_start(&text, |_| true).or_else(|| Some(memrchr(b'\n', &text)? + 1)) {
                Some(start) => text.split_off(start),
                None if close_hole(&mut text) => {
                    offset = None;
                    continue;
                }
                None => {
                    (has_long_line, offset) = (true, None);
                    text.extend(b"\n");
                    if let Err(error) = reader.skip_until(b'\n') {
                        break Err(error);
                    }
                    Buffer::new()
                }
            },
        };
        let chunk = Chunk::plain(path, first_line, offset, std::mem::replace(&mut text, rest));
        first_line = chunk.next_line();
        sink.chunk(chunk);
        offset = start.map(|start| start + reader.position() - text.len() as u64);
        if sink.is_done(path) {
            return Ok(());
        }
    };
    // What came before a read error is still analyzed, and an empty file is still listed.
    if !text.is_empty() || (first_line == 1 && end.is_ok()) {
        sink.chunk(Chunk::plain(path, first_line, offset, text));
    }
    if has_long_line {
        sink.problem(long_lines(path, longest));
    }
    end
}

pub(super) fn long_lines(path: &Arc<str>, longest: usize) -> Problem {
    let reason = format!("lines of more than {} were cut short (limit: --max-record-size)", size_in_words(longest));
    Problem { path: path.clone(), reason }
}

pub(crate) fn last_stamped_start(text: &[u8]) -> Option<usize> {
    last_start(text, |head| head.stamp.is_some())
}

/// The start of the last complete line, other than the first, that opens such a record.
fn last_start(text: &[u8], is_wanted: impl Fn(&Head) -> bool) -> Option<usize> {
    let mut line_ends = memrchr_iter(b'\n', text);
    let mut end = line_ends.next()?;
    line_ends.find_map(|previous_end| {
        let line = &text[previous_end + 1..std::mem::replace(&mut end, previous_end)];
        Head::parse(line).filter(&is_wanted).map(|_| previous_end + 1)
    })
}

/// Takes the NUL bytes out of a line that is mostly those, which saves the record that follows them.
fn close_hole(line: &mut Buffer) -> bool {
    let is_hole = 2 * memchr_iter(0, line).count() > line.len();
    if is_hole {
        let kept: Vec<u8> = line.iter().copied().filter(|&byte| byte != 0).collect();
        line.truncate(0);
        line.extend(&kept);
    }
    is_hole
}
