//! Finds private keys: PEM blocks with any kind of line end, and the lines of one whose header is out of sight.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::{line_end, trim_end, trim_start};

/// PEM wraps its base64 at this width.
const PEM_WIDTH: usize = 64;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    let mut boundaries = boundaries(text).into_iter().peekable();
    while let Some(boundary) = boundaries.next() {
        let Range { start, end } = boundary.range;
        if boundary.is_footer {
            keys.push(last_line_start(text, start)..end);
        } else if let Some(footer) = boundaries.next_if(|next| next.is_footer) {
            keys.push(start..footer.range.end);
        } else {
            keys.push(start..cut_body_end(text, end));
        }
    }
    keys.extend(random_runs(text));
    keys
}

/// A header or a footer.
struct Boundary {
    range: Range<usize>,
    is_footer: bool,
}

/// A header counts without its `BEGIN`, because a saved report can have a mask in that place.
fn boundaries(text: &[u8]) -> Vec<Boundary> {
    static LABEL: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY"));
    let mut boundaries = Vec::new();
    for at in LABEL.find_iter(text) {
        let after = &text[at + LABEL.needle().len()..];
        let dashes = after.strip_prefix(b" BLOCK").unwrap_or(after);
        if !dashes.starts_with(b"--") {
            continue;
        }
        let words = trim_end(&text[..at], |byte| byte.is_ascii_uppercase() || byte == b' ');
        let start = if words.ends_with(b"-") { trim_end(words, |byte| byte == b'-').len() } else { at };
        let end = text.len() - trim_start(dashes, |byte| byte == b'-').len();
        boundaries.push(Boundary { range: start..end, is_footer: text[words.len()..].starts_with(b"END ") });
    }
    boundaries
}

/// Where the base64 before a footer starts.
fn last_line_start(text: &[u8], footer: usize) -> usize {
    let body = trim_end(&text[..footer], |byte| byte.is_ascii_whitespace());
    trim_end(body, |byte| is_base64(byte) || byte == b'\\').len()
}

/// The end of a key that has no footer: that of the header's line, or of the lines of base64 after it.
fn cut_body_end(text: &[u8], header_end: usize) -> usize {
    let mut end = line_end(text, header_end);
    // The last line is short, and with a prefix such as a stamp only its place shows what it is.
    let mut follows_full_line = false;
    while end < text.len() {
        let next_end = line_end(text, end + 1);
        let line = trim_end(&text[end + 1..next_end], |byte| matches!(byte, b' ' | b'\\')).trim_ascii_start();
        let is_full = !random_runs(line).is_empty();
        let is_cipher_header = memmem::find(line, b"Proc-Type:").or(memmem::find(line, b"DEK-Info:")).is_some();
        if !(is_full || follows_full_line || is_cipher_header || line.iter().all(|&byte| is_base64(byte))) {
            break;
        }
        (end, follows_full_line) = (next_end, is_full);
    }
    end
}

/// Runs of base64 that are as long as a line of a key. Long paths and class names have few capitals.
fn random_runs(text: &[u8]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    // A run that is long enough covers this byte, so most bytes need not be looked at.
    while let Some(&byte) = text.get(start + PEM_WIDTH - 1) {
        let at = start + PEM_WIDTH - 1;
        if !is_base64(byte) {
            start = at + 1;
            continue;
        }
        let run = trim_end(&text[..at], is_base64).len()..text.len() - trim_start(&text[at..], is_base64).len();
        start = run.end;
        let capitals = text[run.clone()].iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let small_letters = text[run.clone()].iter().filter(|byte| byte.is_ascii_lowercase()).count();
        if run.len() >= PEM_WIDTH && 4 * capitals >= run.len() && 8 * small_letters >= run.len() {
            runs.push(run);
        }
    }
    runs
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
