//! Masks secrets in text from logs. Knows nothing of records, rules or reports.
//!
//! A secret is found in one of three ways. `names` finds words such as `ssl.key.password`, and `patterns` knows where
//! the value of such a name can stand. Other patterns need no name, as for the password in a URL. `private_keys` finds
//! keys, which can span lines. Where a pattern only knows the start of a secret, `value` finds its end.
//!
//! Every search sees the original text and yields ranges, which are merged at the end. So no match can hide another.

mod names;
mod patterns;
mod private_keys;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

pub(crate) const MASK: &str = "[masked]";

/// `text` with `[masked]` in place of each secret. It keeps its number of lines.
pub(crate) fn mask_secrets(text: String) -> String {
    let bytes = text.as_bytes();
    let mut secrets = patterns::find(bytes);
    secrets.extend(private_keys::find(bytes));
    if secrets.is_empty() {
        return text;
    }

    let (mut masked, mut done) = (Vec::new(), 0);
    for secret in merged(secrets) {
        masked.extend(&bytes[done..secret.start]);
        let line_count = bytes[secret.clone()].split(|&byte| byte == b'\n').count();
        masked.extend(vec![MASK; line_count].join("\n").as_bytes());
        done = secret.end;
    }
    masked.extend(&bytes[done..]);
    String::from_utf8_lossy(&masked).into_owned()
}

/// The same bytes in ranges that are in order and do not touch.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Where the line that holds the byte at `at` starts.
fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// Where the line that holds the byte at `at` ends, before its line feed.
fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

/// `text` without those bytes at its start that `is_skipped` accepts.
fn trim_start(text: &[u8], is_skipped: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_skipped(byte)).count()..]
}

/// `text` without those bytes at its end that `is_skipped` accepts.
fn trim_end(text: &[u8], is_skipped: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|&&byte| is_skipped(byte)).count()]
}
