//! Tells a record's stamp from a date that its text only mentions, by what stands around it.
//!
//! A layout puts fields before its stamp, such as a level, a thread, a host or a wrapper's prefix, and a message after
//! it. A mentioned date follows words or a key, and often ends its line or clause. A line that is mistaken for a record
//! of its own gets a wrong time and is torn from its stack trace, so a date in doubt is taken for a mention.

use std::ops::Range;

use super::{Level, stamp};

/// The keys under which a structured line has its own time, in lower case.
const TIME_KEYS: &[&str] =
    &["time", "timestamp", "@timestamp", "ts", "t", "@t", "date", "$date", "datetime", "asctime", "_time", "logtime"];

/// A container's status is no log, and only these of its fields tell when it was killed and restarted.
const STATUS_KEYS: &[&str] = &["finished", "finishedat", "started", "lasttimestamp"];

/// Words that tie a date into a sentence.
const LINKING_WORDS: &[&str] = &[
    "at", "on", "to", "from", "since", "until", "till", "before", "after", "between", "and", "of", "for", "by", "than",
    "is", "was",
];

/// Whether the date at `span` is the time of the record that `line` opens.
pub(super) fn is_stamp(line: &[u8], span: Range<usize>) -> bool {
    let (before, after) = (line[..span.start].trim_ascii_start(), &line[span.end..]);
    if matches!(before, [] | [b'[']) || opens_a_record(line, &span) || is_container_status(&line[..span.start]) {
        return true;
    }
    let key = key_at_end(before);
    if before.starts_with(b"{\"") {
        return key.is_some_and(|key| is_one_of(key, TIME_KEYS));
    }
    match (key, preamble(before)) {
        (Some(key), _) if !is_one_of(key, TIME_KEYS) => false,
        // In logfmt any field can come before the time, the message too.
        (Some(_), _) if is_logfmt(before) => true,
        (_, Preamble::Prose) => false,
        (_, Preamble::Names) => has_message(after),
        (_, Preamble::Fields) => true,
    }
}

/// Whether a record starts at `span` whatever was printed before it. A level or the rest of a GC log's decorations
/// after the stamp shows that, and so does librdkafka's form.
pub(super) fn opens_a_record(line: &[u8], span: &Range<usize>) -> bool {
    if line[span.start] == b'%' {
        return true;
    }
    let after = &line[span.end..];
    let next = &after[after.iter().take_while(|byte| b"[] |-:".contains(byte)).count()..];
    let is_uptime_next = after.starts_with(b": ") && stamp::uptime(&after[2..]).is_ok();
    Level::at_start(next).is_some() || is_uptime_next || after.starts_with(b": [") || after.starts_with(b"][")
}

fn is_container_status(before: &[u8]) -> bool {
    let mut names = before.split(|&byte| !is_name_byte(byte)).filter(|name| !name.is_empty() && !is_weekday(name));
    before.starts_with(b" ") && names.next().is_some_and(|name| is_one_of(name, STATUS_KEYS)) && names.next().is_none()
}

/// Whether more than a zone's name follows, and not as the rest of a sentence or list.
fn has_message(after: &[u8]) -> bool {
    let rest = after.trim_ascii();
    let rest = &rest[rest.iter().take_while(|byte| byte.is_ascii_uppercase()).count()..];
    let rest = &rest[rest.iter().take_while(|byte| b"])>}\"".contains(byte)).count()..];
    !matches!(rest, [] | [b',' | b';' | b'.'] | [b',' | b';' | b'.', b' ', ..] | [b'\'', ..])
}

/// The key of `key=`, `key = "` or `"key": "`.
fn key_at_end(before: &[u8]) -> Option<&[u8]> {
    let rest = trim_end(before, b" \"'[(");
    let rest = rest.strip_suffix(b"=").or_else(|| trim_end(rest.strip_suffix(b":")?, b" ").strip_suffix(b"\""))?;
    // A row of equals signs is only decoration.
    if rest.ends_with(b"=") { None } else { trim_end(rest, b" ").rsplit(|&byte| !is_name_byte(byte)).next() }
}

fn is_logfmt(before: &[u8]) -> bool {
    let first_key = before.iter().take_while(|&&byte| is_name_byte(byte)).count();
    before.get(first_key) == Some(&b'=') && key_at_end(before).is_some_and(|key| key.len() + 2 < before.len())
}

/// What stands before a date.
enum Preamble {
    /// Only levels, weekdays, punctuation and what is in brackets.
    Fields,
    /// Also names, which can be those of a host, a thread or a logger, or the label of a value.
    Names,
    Prose,
}

fn preamble(before: &[u8]) -> Preamble {
    let mut found = Preamble::Fields;
    let mut last_name: &[u8] = &[];
    // These describe the run of plain words, with one space between each two, that ends at `rest`.
    let (mut words, mut opens_with_capital) = (0, false);
    let mut rest = before;
    while !rest.is_empty() {
        let length = rest.iter().take_while(|&&byte| is_name_byte(byte)).count();
        if length == 0 {
            words = 0;
            rest = past_punctuation(rest);
            continue;
        }
        let (name, next) = rest.split_at(length);
        rest = next.strip_prefix(b" ").unwrap_or(next);
        if !name.iter().any(|&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) || is_level(name) {
            (words, last_name) = (0, &[]);
            continue;
        }
        if is_weekday(name) {
            continue;
        }
        (found, last_name) = (Preamble::Names, name);
        words = if is_plain_word(name) { words + 1 } else { 0 };
        if words == 1 {
            opens_with_capital = name[0].is_ascii_uppercase();
        }
        // Two words in lower case can still be a pod and its container.
        let is_sentence = words >= 3 || (words == 2 && opens_with_capital);
        let is_exception = (name.ends_with(b"Exception") || name.ends_with(b"Error")) && next.starts_with(b":");
        if is_sentence || is_exception {
            return Preamble::Prose;
        }
    }
    if is_one_of(last_name, LINKING_WORDS) { Preamble::Prose } else { found }
}

/// Skips one mark, a colour code, or a pair of brackets with all that is in it: a thread's name can be any text.
fn past_punctuation(text: &[u8]) -> &[u8] {
    let closing = match text[0] {
        b'[' => memchr::memchr(b']', text),
        b'(' => memchr::memchr(b')', text),
        0x1b => memchr::memchr(b'm', text),
        _ => None,
    };
    &text[closing.unwrap_or(0) + 1..]
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || matches!(byte, b'.' | b'_' | b'-' | b'/' | b'@' | b'$')
}

/// A word as a sentence has it: no digits, no punctuation, and no capital but perhaps the first letter.
fn is_plain_word(name: &[u8]) -> bool {
    let is_lower = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
    (is_lower(&name[0]) || name[0].is_ascii_uppercase()) && name[1..].iter().all(is_lower)
}

fn is_level(name: &[u8]) -> bool {
    Level::named_in_any_case(name).is_some()
}

fn is_weekday(name: &[u8]) -> bool {
    matches!(name, b"Mon" | b"Tue" | b"Wed" | b"Thu" | b"Fri" | b"Sat" | b"Sun")
}

fn is_one_of(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

fn trim_end<'a>(text: &'a [u8], marks: &[u8]) -> &'a [u8] {
    &text[..text.len() - text.iter().rev().take_while(|byte| marks.contains(byte)).count()]
}

#[cfg(test)]
mod tests {
    use crate::record::Head;
    use crate::time::civil;

    fn time_of(line: &str) -> Option<String> {
        Some(civil(Head::parse(line.as_bytes())?.stamp?.wall).to_string())
    }

    #[test]
    fn fields_and_wrappers_can_stand_before_a_stamp() {
        for line in [
            "INFO  [Kafka consumer of the orders] 2024-03-05 06:07:08 Fetcher.java:12 - text",
            "[main] INFO a.B 2024-03-05 06:07:08 - text",
            "INFO main 2024-03-05 06:07:08 text",
            "[INFO 2024-03-05 06:07:08 a.B] text",
            "WARNING:kafka.conn:2024-03-05 06:07:08:text",
            "ERROR, 2024-03-05 06:07:08, text",
            "Error: 2024/03/05 06:07:08 text",
            "E, [2024-03-05T06:07:08 #7] ERROR -- : text",
            "sarama: 2024/03/05 06:07:08 text",
            "prod billing 2024-03-05 06:07:08 text",
            "INFO   | jvm 1    | 2024/03/05 06:07:08 | text",
            "kafka-1  | 2024-03-05 06:07:08 [main] text",
            "b1/server.log:7:[2024-03-05 06:07:08] text",
            "192.0.2.9 - alice [05/Mar/2024:06:07:08 +0000] \"GET / HTTP/1.1\"",
            "####<Mar 5, 2024 6:07:08 AM UTC> <Error> <text>",
            "Tue Mar 05 2024 06:07:08 GMT+0900 (Japan Standard Time)",
            "=== 2024-03-05 06:07:08 ===",
            "\x1b[32mINFO\x1b[0m[2024-03-05T06:07:08Z] text",
            "Mar  5 09:00:00 host app[8]: 2024-03-05 06:07:08 [main] INFO text",
            "[61.500s][2024-03-05T06:07:08.000+0000][info][gc] text",
            "time=\"2024-03-05T06:07:08Z\" level=info msg=text",
            "level=info msg=\"lost the only broker\" ts=2024-03-05T06:07:08Z",
            r#"{"message":"valid until 2031-01-01 00:00:00","@timestamp":"2024-03-05T06:07:08Z"}"#,
            "Waiting for the broker to start[2024-03-05 06:07:08,000] INFO text",
            " CMS: abort preclean due to time 2024-03-05T06:07:08.000-0800: 7.195: [CMS-concurrent-abortable-preclean",
            "        finishedAt: \"2024-03-05T06:07:08Z\"",
            "      Finished:     Tue, 05 Mar 2024 06:07:08 +0100",
            "INFO Got this from the client: %3|1709618828.000|FAIL|text",
        ] {
            assert_eq!(time_of(line).as_deref(), Some("2024-03-05T06:07:08"), "{line}");
        }
    }

    #[test]
    fn a_mentioned_date_is_no_stamp() {
        for line in [
            "OpenJDK 64-Bit Server VM (25.201-b09) for linux-amd64 JRE (1.8.0_201-b09), built on Mar  4 2019 22:08:17 by \"x\"",
            "[main] INFO org.eclipse.jetty.server.Server - jetty-9.4.18; built: 2019-04-29T20:42:08.989Z; git: e1bc",
            "ZooKeeper version 3.6.3, built on 04/08/2021 16:35:00 GMT",
            "[INFO] Finished at: 2025-06-21T17:59:32+05:30",
            "java.security.cert.CertificateExpiredException: NotAfter: Tue Mar 05 06:07:08 UTC 2024",
            "NotAfter: Tue Mar 05 06:07:08 UTC 2024",
            "            Not After : Mar  5 06:07:08 2024 GMT",
            "notAfter=Mar  5 06:07:08 2024 GMT",
            "  Validity: [From: Tue Mar 05 06:07:08 UTC 2024,",
            "    \"not after\"          : \"2024-03-05 06:07:08.000 UTC\",",
            "Valid from: Tue Mar 05 06:07:08 UTC 2024 until: Wed Mar 05 06:07:08 UTC 2025",
            "java.lang.IllegalArgumentException: 2024-03-05 06:07:08 is in the past",
            "ValueError: time data '2024-03-05 06:07:08' does not match",
            "  Detail: Key (created)=(2024-03-05 06:07:08) already exists.",
            "    timestamp.initial = 2024-03-05 06:07:08",
            "timestamp=2024-03-05 06:07:08",
            "  \"timestamp\": \"2024-03-05T06:07:08Z\",",
            "  creationTimestamp: \"2024-03-05T06:07:08Z\"",
            r#"{"id":7,"created":"2024-03-05T06:07:08Z"}"#,
            "INFO offset 17 at 2024-03-05 06:07:08 was skipped",
            "WARN Token expires [2024-03-05 06:07:08] and cannot be renewed",
            "Expires: 2024-03-05 06:07:08 CET",
        ] {
            assert_eq!(time_of(line), None, "{line}");
        }
    }

    #[test]
    fn a_line_keeps_its_own_short_stamp() {
        for line in [
            "09:00:00 [main] INFO a.B - 2024-03-05 06:07:08 was skipped",
            "09:00:00 Server started on 2024-03-05 06:07:08 with 3 threads",
        ] {
            assert_eq!(time_of(line).as_deref(), Some("1970-01-01T09:00:00"), "{line}");
        }
    }
}
