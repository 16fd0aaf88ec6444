//! Separates a message from the logger's name, which layouts put before or after it.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// Spring Boot puts a process id first, and most layouts the thread.
static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(?:\d+ --- )?(?:\[[^\]]*\] *)*(?:- )?",
        r"(?<logger>[A-Za-z_][\w$]*(?:(?:\.|::)[\w$]+)*)(?::\d+)?(?<joint> +[-:](?: +|$)|: ?)",
    ))
});

/// It gives a facility and the client's name, and no logger.
static LIBRDKAFKA: LazyLock<Regex> = LazyLock::new(|| regex(r"^[A-Z_]+\|[^|]*\| "));

/// Returns the logger and the message. Only a record's first line can have the logger before the message.
pub(super) fn split(line: &str, is_first: bool) -> (Option<&str>, &str) {
    let line = if is_first { line.trim_start_matches([']', ':', '|', '-', ' ', '\t']) } else { line };
    if is_first
        && line.contains('|')
        && let Some(prefix) = LIBRDKAFKA.find(line)
    {
        return (None, &line[prefix.end()..]);
    }
    if let Some((message, logger)) = logger_after(line) {
        return (Some(logger), message.trim_end());
    }
    if is_first
        && let Some(found) = BEFORE.captures(line)
        && let Some(logger) = found.name("logger")
        // Ruby opens an exception with its file and line.
        && !line[found.get_match().end()..].starts_with("in ")
        && is_logger(logger.as_str(), &found["joint"])
    {
        return (Some(logger.as_str()), &line[found.get_match().end()..]);
    }
    (None, line)
}

/// Kafka's own layout ends in `(a.B)`, to which Connect adds the line, `(a.B:7)`, and Strimzi the thread, `(a.B) [main]`.
fn logger_after(line: &str) -> Option<(&str, &str)> {
    let Some(before_bracket) = line.strip_suffix(']') else { return logger_at_end(line) };
    let thread_from = before_bracket.rfind(']').map_or(0, |earlier| earlier + 1);
    before_bracket[thread_from..].match_indices(" [").find_map(|(at, _)| logger_at_end(&line[..thread_from + at]))
}

fn logger_at_end(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_suffix(')')?;
    let opening = memchr::memrchr(b'(', line.as_bytes())?;
    let inside = &line[opening + 1..];
    let length = inside.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte)).count();
    let (logger, rest) = inside.split_at(length);
    let is_a_name =
        logger.contains('.') && !(logger.starts_with('.') || logger.ends_with('.') || logger.contains(".."));
    let is_a_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_a_name && (rest.is_empty() || rest.strip_prefix(':').is_some_and(is_a_number)) {
        Some((&line[..opening], logger))
    } else {
        None
    }
}

/// A message can also open with a word or an exception, and then a colon.
fn is_logger(name: &str, joint: &str) -> bool {
    if joint.starts_with(' ') {
        return name.contains(['.', '$']) || name.chars().filter(char::is_ascii_uppercase).count() > 1;
    }
    let is_exception = name.contains(".errors.") || ["Exception", "Error"].iter().any(|word| name.contains(word));
    name.contains(['.', ':']) && !is_exception
}
