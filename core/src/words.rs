//! Numbers, lists, spans and text from logs, as a reader is shown them.

use std::borrow::Cow;

use crate::time::{DAY, HOUR, MINUTE, Millis, SECOND};

/// `1,234`.
pub fn number(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 file`, `2 files`.
pub fn count(amount: impl TryInto<u64>, noun: &str) -> String {
    let amount = number(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// `a, b, c and 4 more`.
pub fn some_of<S: AsRef<str>>(names: &[S], most: usize) -> String {
    let shown: Vec<&str> = names.iter().take(most).map(S::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), number(more)),
    }
}

/// `a, b or c`.
pub(crate) fn all_of(items: &[String], conjunction: &str) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// `text` with each control character spelled as an escape, so that it is safe to print to a terminal.
#[doc(hidden)]
pub fn printable(text: &str) -> Cow<'_, str> {
    // The second kind reorders the text around it.
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\t' => out.push(' '),
            c if is_active(c) => out.extend(c.escape_default()),
            c => out.push(c),
        }
    }
    Cow::Owned(out)
}

/// `+09:00`.
pub(crate) fn offset_in_words(minutes: i16) -> String {
    format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
}

/// `350 ms`, `68.4 s`, `12 min 3 s`, `3 h 5 min`.
pub fn span_in_words(span: Millis) -> String {
    match span {
        ..SECOND => format!("{span} ms"),
        SECOND..100_000 => format!("{} s", ((span + 50) / 100) as f64 / 10.0),
        100_000..HOUR => in_two_units(span, (MINUTE, "min"), (SECOND, "s")),
        HOUR..DAY => in_two_units(span, (HOUR, "h"), (MINUTE, "min")),
        DAY.. => in_two_units(span, (DAY, "d"), (HOUR, "h")),
    }
}

fn in_two_units(span: Millis, (large, large_unit): (Millis, &str), (small, small_unit): (Millis, &str)) -> String {
    let rounded = span.saturating_add(small / 2);
    match rounded % large / small {
        0 => format!("{} {large_unit}", rounded / large),
        rest => format!("{} {large_unit} {rest} {small_unit}", rounded / large),
    }
}

/// `512 bytes`, `64 KiB`, `3 MiB`: the largest unit that says it exactly.
pub(crate) fn size_in_words(bytes: usize) -> String {
    let mut units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    let (shift, unit) = units.find(|(shift, _)| bytes > 0 && bytes.is_multiple_of(1 << shift)).unwrap_or((0, "bytes"));
    format!("{} {unit}", bytes >> shift)
}

/// The strict check is several times faster than the lossy conversion, and nearly all text passes it.
#[inline]
pub(crate) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_read_naturally() {
        let words = [350, 6000, 68_400, 125_000, 951_700, 11_100_000, 2 * DAY].map(span_in_words);
        assert_eq!(words, ["350 ms", "6 s", "68.4 s", "2 min 5 s", "15 min 52 s", "3 h 5 min", "2 d"]);
    }
}
