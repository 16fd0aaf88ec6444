//! Finds where a secret value ends, from its quotes and brackets or else from what it stands in.
//!
//! A value that is never closed was cut short, and runs to the end of its line.

use super::names::is_name_byte;
use super::{line_end, line_start, trim_end, trim_start};

/// Quotation marks, also as JSON encoders, XML and word processors write them, each with the mark that closes it.
const QUOTES: [(&str, &str); 8] = [
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("\\u0022", "\\u0022"),
    ("\\u0027", "\\u0027"),
    ("&quot;", "&quot;"),
    ("“", "”"),
    ("‘", "’"),
];

/// What a value without quotes stands in.
enum Place {
    /// It has a line to itself, as in a properties file, YAML or the output of `env`.
    Line,
    /// It is an item of a map or a connection string that has this separator.
    List(u8),
    /// It is a parameter of a URL.
    Query,
    /// It is inside this quotation mark together with its name, as in `'DB_PASS=a b'`.
    Quoted(u8),
    /// It is in a sentence or a command.
    Sentence,
}

/// The end of the value that starts at `start`.
pub(super) fn end(text: &[u8], start: usize) -> usize {
    let before = &text[line_start(text, start)..start];
    let rest = &text[start..continued_line_end(text, start)];
    if matches!(rest.trim_ascii_end(), b"|" | b"|-" | b"|+" | b">" | b">-" | b">+") {
        return yaml_block_end(text, start);
    }
    match quoted_length(rest).or_else(|| bracketed_length(rest)) {
        // A quote or a bracket inside a password seems to close it early.
        Some(length) if !ends_a_value(&rest[length..]) => start + length + word_length(&rest[length..]),
        Some(length) => start + length,
        None => start + bare_length(before, rest),
    }
}

/// The end of the line, or of the last one that a backslash joins to it.
fn continued_line_end(text: &[u8], at: usize) -> usize {
    let mut end = line_end(text, at);
    while end < text.len() && text[at..end].trim_ascii_end().ends_with(b"\\") {
        end = line_end(text, end + 1);
    }
    end
}

/// The end of the lines that are indented further than the one at `at`.
fn yaml_block_end(text: &[u8], at: usize) -> usize {
    let indent = indent_at(text, line_start(text, at));
    let mut end = line_end(text, at);
    while end < text.len() && indent_at(text, end + 1) > indent {
        end = line_end(text, end + 1);
    }
    end
}

fn indent_at(text: &[u8], line_start: usize) -> usize {
    text[line_start..].iter().take_while(|&&byte| byte == b' ').count()
}

fn ends_a_value(rest: &[u8]) -> bool {
    trim_start(rest, |byte| b",;.:)]}>/\"'\\".contains(&byte)).first().is_none_or(u8::is_ascii_whitespace)
        || matches!(rest, [b',' | b';' | b'&' | b')', ..] | [b'\\', b'n' | b'r', ..])
}

/// The length of a string with its quotes, if `text` starts with one.
fn quoted_length(text: &[u8]) -> Option<usize> {
    // Python and SQL put a letter before some strings.
    let unprefixed = match text {
        [b'b' | b'u' | b'r' | b'E' | b'N' | b'$', b'\'', ..] | [b'b', b'"', ..] => &text[1..],
        _ => text,
    };
    let (opening, close) = opening_quote(unprefixed)?;
    let escapes = opening.len() - close.len();
    let mut at = text.len() - unprefixed.len() + opening.len();
    let mut close = close.to_vec();
    // CSV doubles every quote.
    if close == b"\"" && text[at..].strip_prefix(opening).is_some_and(|rest| !ends_a_value(rest)) {
        at += opening.len();
        close.extend(opening);
    }
    while let Some(found) = memchr::memmem::find(&text[at..], &close) {
        // Each layer of JSON around a string doubles its backslashes and adds one to each quote.
        let backslashes = found - trim_end(&text[at..at + found], |byte| byte == b'\\').len();
        at += found + close.len();
        if backslashes % (2 * (escapes + 1)) != escapes {
            continue;
        }
        // A shell writes a quote inside a string as '\'', and SQL as two.
        match (&text[at..], trim_start(&text[at..], |byte| byte == b'\\')) {
            ([b'\\', ..], [b'\'', b'\'', rest @ ..]) | ([b'\'', rest @ ..], _) if close == b"'" => {
                at = text.len() - rest.len();
            }
            _ => return Some(at),
        }
    }
    Some(text.len())
}

/// The quotation mark that `text` starts with, with the backslashes before it, and the mark that closes it.
fn opening_quote(text: &[u8]) -> Option<(&[u8], &'static [u8])> {
    let backslashes = text.len() - trim_start(text, |byte| byte == b'\\').len();
    for (open, close) in QUOTES {
        let escapes = backslashes.saturating_sub(usize::from(open.starts_with('\\')));
        if text[escapes..].starts_with(open.as_bytes()) {
            return Some((&text[..escapes + open.len()], close.as_bytes()));
        }
    }
    None
}

/// The length of `[1, 2]`, `{a b}` or `Some(a b)`, if `text` starts with such a thing.
fn bracketed_length(text: &[u8]) -> Option<usize> {
    let type_length = text.len() - trim_start(text.strip_prefix(b"[]").unwrap_or(text), is_name_byte).len();
    if !text.get(type_length).is_some_and(|&byte| is_opening(byte)) {
        return None;
    }
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate().skip(type_length) {
        depth += i32::from(is_opening(byte)) - i32::from(is_closing(byte));
        if depth == 0 {
            return Some(at + 1);
        }
    }
    Some(text.len())
}

fn is_opening(byte: u8) -> bool {
    matches!(byte, b'(' | b'[' | b'{')
}

fn is_closing(byte: u8) -> bool {
    matches!(byte, b')' | b']' | b'}')
}

fn is_quoting(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'\\')
}

/// The length of a value without quotes at the start of `rest`. `before` is the part of its line that precedes it.
fn bare_length(before: &[u8], rest: &[u8]) -> usize {
    match place(before) {
        Place::Line => next_setting(rest, b' ').unwrap_or_else(|| without_logger(rest).len()),
        Place::List(separator) => match item_length(rest, separator) {
            Some(length) => length,
            None if is_inside_brackets(before) => rest.len(),
            None => word_length(rest),
        },
        Place::Query => next_setting(rest, b'&').unwrap_or(rest.len()).min(word_length(rest)),
        Place::Quoted(quote) => {
            let closing = (0..rest.len()).find(|&at| rest[at] == quote && ends_a_value(&rest[at + 1..]));
            trim_end(&rest[..closing.unwrap_or(rest.len())], |byte| byte == b'\\').len()
        }
        Place::Sentence => word_length(rest),
    }
}

fn place(before: &[u8]) -> Place {
    let through_name = trim_end(before, |byte| b" \t=:->".contains(&byte) || is_quoting(byte));
    let sign = &before[through_name.len()..];
    if !sign.iter().any(|byte| b"=:>".contains(byte)) {
        return Place::Sentence;
    }
    let mut lead = trim_end(through_name, is_name_byte);
    if sign.iter().any(|&byte| matches!(byte, b'"' | b'\'')) {
        lead = trim_end(lead, is_quoting);
    }
    let opens_line = matches!(lead.trim_ascii(), b"" | b"-" | b"+" | b"export" | b"+ export");
    let opens_message = lead.last().is_some_and(u8::is_ascii_whitespace)
        && [":", "]", "ERROR", "WARN", "INFO"].iter().any(|head| lead.trim_ascii_end().ends_with(head.as_bytes()));
    match lead {
        _ if opens_line || (opens_message && sign.contains(&b'=')) => Place::Line,
        // JSON has escaped the line end or the tab before the name.
        [.., b'\\'] => Place::Line,
        [.., quote @ (b'"' | b'\'')] => Place::Quoted(*quote),
        [.., b'?' | b'&'] => Place::Query,
        [.., b';'] | [.., b';', b' '] => Place::List(b';'),
        [.., b',' | b'(' | b'[' | b'{'] | [.., b',' | b'{', b' '] => Place::List(b','),
        _ => Place::Sentence,
    }
}

fn is_inside_brackets(before: &[u8]) -> bool {
    before.iter().filter(|&&byte| is_opening(byte)).count() > before.iter().filter(|&&byte| is_closing(byte)).count()
}

/// Up to the list's next setting or its closing bracket. A separator alone may be a part of the password.
fn item_length(text: &[u8], separator: u8) -> Option<usize> {
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate() {
        let rest = &text[at + 1..];
        if byte == separator && (rest.is_empty() || starts_with_setting(rest)) {
            return Some(at);
        }
        if is_closing(byte) && depth <= 0 && closes_a_list(rest) {
            return Some(at);
        }
        depth += i32::from(is_opening(byte)) - i32::from(is_closing(byte));
    }
    None
}

/// Whether a bracket that `rest` follows closes a list, and is no part of a password.
fn closes_a_list(rest: &[u8]) -> bool {
    let rest = trim_start(rest, |byte| b",;.:".contains(&byte) || is_closing(byte));
    rest.first().is_none_or(|&byte| byte.is_ascii_whitespace() || is_quoting(byte)) || starts_with_setting(rest)
}

/// Where a `separator` is followed by another setting.
fn next_setting(text: &[u8], separator: u8) -> Option<usize> {
    memchr::memchr_iter(separator, text).find(|&at| starts_with_setting(&text[at + 1..]))
}

fn starts_with_setting(text: &[u8]) -> bool {
    let name = trim_start(text, |byte| byte == b' ' || is_quoting(byte));
    let sign = trim_start(trim_start(name, is_name_byte), |byte| byte == b' ' || is_quoting(byte));
    // Base64 ends in equals signs too.
    name.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'-')
        && matches!(sign, [b'=', b' ' | b'!'..=b'<' | b'>'.., ..] | [b'-', b'>', ..] | [b':', b' ' | b'"', ..])
}

/// Kafka's layout ends a line with the logger's name in parentheses.
fn without_logger(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii_end();
    let Some(through_logger) = line.strip_suffix(b")") else { return line };
    let lead = trim_end(through_logger, |byte| is_name_byte(byte) || matches!(byte, b'$' | b':'));
    match lead.strip_suffix(b" (") {
        Some(message) if through_logger[lead.len()..].contains(&b'.') => message,
        _ => line,
    }
}

/// Up to the next space that is not escaped, or the end of the JSON string around it, without closing punctuation.
fn word_length(text: &[u8]) -> usize {
    let mut end = 0;
    while end < text.len() {
        match &text[end..] {
            [b'"', b',', b'"', ..] | [b'\\', b'n', b'\\', b't', ..] => break,
            [b'\\', b' ', ..] => end += 2,
            [b'\\', b'\n', next_line @ ..] => end = text.len() - next_line.trim_ascii_start().len(),
            [byte, ..] if byte.is_ascii_whitespace() => break,
            _ => end += 1,
        }
    }
    trim_end(&text[..end], |byte| matches!(byte, b',' | b';') || is_closing(byte) || is_quoting(byte)).len()
}
