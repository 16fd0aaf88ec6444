//! Removes what a terminal or an editor adds for the eye: escape sequences, which mostly set colours, and spaces that
//! do not break.

use std::borrow::Cow;

use anstream::adapter::strip_str;
use memchr::memchr2_iter;

const ESCAPE: u8 = 0x1b;
const BELL: char = '\x07';
const HARD_SPACE: &str = "\u{a0}";

#[inline]
pub(super) fn strip(text: &[u8]) -> Cow<'_, [u8]> {
    let hard_space = HARD_SPACE.as_bytes();
    let mut candidates = memchr2_iter(ESCAPE, hard_space[0], text);
    if !candidates.any(|at| text[at] == ESCAPE || text[at..].starts_with(hard_space)) {
        return text.into();
    }
    printable(text).into()
}

#[cold]
fn printable(text: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    // A sequence that is never closed must not swallow the next line, and Buildkite closes its own with a bell.
    for part in String::from_utf8_lossy(text).replace(HARD_SPACE, " ").split_inclusive(['\n', BELL]) {
        for printable in strip_str(part) {
            kept.extend_from_slice(printable.as_bytes());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(text: &[u8]) -> String {
        String::from_utf8_lossy(&strip(text)).into_owned()
    }

    #[test]
    fn tabs_and_letters_stay() {
        assert_eq!(stripped("\x1b[31m\tat für.Ü(日本)\x1b(B\x1b[m".as_bytes()), "\tat für.Ü(日本)");
        assert_eq!(stripped(b"caf\xe9\x1b[0m 20\xb0C"), "caf\u{fffd} 20\u{fffd}C");
    }

    #[test]
    fn an_unclosed_sequence_ends_with_its_line() {
        assert!(stripped(b"failed \x1b]0;title\nCaused by: a.B").ends_with("Caused by: a.B"));
    }
}
