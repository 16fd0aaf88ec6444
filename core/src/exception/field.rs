//! Reads the error that a structured logger gives as a field, as is usual in Go, Rust and Fluentd.

use std::sync::LazyLock;

use regex::Regex;

use super::clues::Clues;
use super::{Exception, regex};

static OF_AN_ERROR: Clues<1> = Clues::new(["err"]);
static OF_AN_OBJECT: Clues<1> = Clues::new([" {\""]);

/// A value without quotes runs up to the next field.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"(?:^|[\s{,;])"?(?:error|err)"?(?:(?:=|: ?)"(?<quoted>(?:[^"\\]|\\.)+)""#,
        r#"|=(?<bare>[^"\s].*?)(?: [\w.]+=|$))|[,;] err: (?<rest>.+)"#,
    ))
});
static CLASS: LazyLock<Regex> = LazyLock::new(|| regex(r#"\berror_class="?([\w:.]+)"#));

/// Go wraps an error by putting words and a colon before it, so the innermost is what follows the last colon.
pub(super) fn wrapped_errors(message: &str) -> Vec<Exception> {
    if !OF_AN_ERROR.any_is_in(message) {
        return Vec::new();
    }
    let Some(found) = ERROR.captures(message) else { return Vec::new() };
    let value = found.iter().skip(1).flatten().next().map_or("", |value| value.as_str()).replace("\\\"", "\"");
    if matches!(value.as_str(), "<nil>" | "nil" | "null" | "None" | "NONE" | "0") {
        return Vec::new();
    }
    if let Some(class) = CLASS.captures(message) {
        return vec![Exception::new(&class[1], &value)];
    }
    let parts = match last_joint(&value) {
        Some(joint) => vec![&value[..joint], &value[joint + ": ".len()..]],
        None => vec![&*value],
    };
    parts.into_iter().map(|part| Exception { class: None, message: part.to_owned() }).collect()
}

/// A record in JSON is spelled as its level and its message, and then as it was written.
pub(super) fn drop_repeat(message: &mut String) {
    if !OF_AN_OBJECT.any_is_in(message) {
        return;
    }
    let Some((words, object)) = message.split_once(" {\"") else { return };
    let words = ["WARN ", "ERROR ", "FATAL "].iter().find_map(|level| words.strip_prefix(level)).unwrap_or(words);
    if !words.is_empty() && object.contains(words) {
        *message = words.to_owned();
    }
}

/// A colon in brackets belongs to one error, and so does one after a single word, as in `Local: Queue full`.
fn last_joint(value: &str) -> Option<usize> {
    let (mut depth, mut last, mut part_start) = (0, None, 0);
    for (at, character) in value.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ':' if depth == 0 && value[at..].starts_with(": ") && value[part_start..at].trim().contains(' ') => {
                (last, part_start) = (Some(at), at + 1);
            }
            _ => {}
        }
    }
    last.filter(|&at| !value[at + 1..].trim().is_empty())
}
