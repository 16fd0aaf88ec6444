//! Syslog as it is sent over TCP, where each message has its length before it and need not end its line.

use std::io::{self, BufRead, Read};

use super::Lines;
use super::layers::Layers;
use super::prefix::{Dialect, octet_count};
use crate::record::count_lines;

/// A count, a space and a priority.
const LONGEST_HEADER: usize = 16;

/// Whether a second message follows the first on its line. Messages that end their lines are read as lines.
pub(super) fn are_in(text: &[u8]) -> bool {
    let Ok((first, length)) = octet_count(text) else { return false };
    let Some((first, second)) = first.split_at_checked(length as usize) else { return false };
    !first.ends_with(b"\n") && octet_count(second).is_ok()
}

pub(super) fn read(lines: &mut Lines, layers: &mut Layers) -> io::Result<()> {
    let dialect = Dialect { syslog: true, ..Dialect::default() };
    let mut message = Vec::new();
    loop {
        let start = lines.text.peek(LONGEST_HEADER);
        let Ok((rest, length)) = octet_count(start) else {
            // What has no count is read as a line, so that one wrong count loses nothing.
            if !lines.next(&mut message)? {
                return Ok(());
            }
            layers.add_line(lines.number, &message, dialect);
            continue;
        };
        let header = start.len() - rest.len();
        lines.text.consume(header);
        message.clear();
        let end = lines.text.take(u64::from(length).min(lines.longest as u64)).read_to_end(&mut message);
        layers.add_line(lines.number + 1, message.trim_ascii_end(), dialect);
        lines.number += count_lines(&message);
        end?;
    }
}
