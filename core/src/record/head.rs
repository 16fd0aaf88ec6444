//! Tells whether a line opens a record, and reads its time and level.
//!
//! Layouts differ in order and punctuation, but all put a stamp and a level near the start. So none is named
//! here: both are searched for, after a quick try of the usual places.

use std::ops::Range;

use super::{Level, placement, stamp};
use crate::time::Stamp;

/// How far into a line its stamp may start.
const STAMP_REACH: usize = 96;
/// How far behind the stamp its level may end: a thread's name can stand between them.
const LEVEL_REACH: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Head {
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    /// Where the stamp is in the line; empty without one.
    pub stamp_span: Range<usize>,
    /// Where the stamp and the level are both over.
    pub message_start: usize,
}

impl Head {
    #[inline(always)]
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        match line.first()? {
            // A stack trace or a config dump, unless a paste was indented.
            b'\t' if !matches!(line.trim_ascii_start(), [b'[' | b'0'..=b'9', ..]) => None,
            &first => {
                let start = usize::from(first == b'[');
                match stamp::iso(&line[start..]) {
                    Some((stamp, length)) => Some(Self::around(line, stamp, start..start + length)),
                    None => Self::search(line),
                }
            }
        }
    }

    fn search(line: &[u8]) -> Option<Self> {
        let indent = line.iter().take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace()).count();
        let start = indent + usize::from(line.get(indent) == Some(&b'['));
        let text = &line[start..];
        if text.starts_with(b"at ") || text.starts_with(b"Caused by: ") {
            return None;
        }
        if let Some(head) = Self::stamped(line, start) {
            return Some(head);
        }
        // slf4j's simple logger opens with the thread: `[main] INFO`.
        let after_thread = || Some(start + memchr::memchr(b']', text).filter(|_| start > indent)? + "] ".len());
        let level_at = |at: usize| {
            Self::of_level(line.get(at..)?).map(|head| Self { message_start: at + head.message_start, ..head })
        };
        level_at(start).or_else(|| level_at(after_thread()?))
    }

    fn stamped(line: &[u8], start: usize) -> Option<Self> {
        let text = &line[start..];
        let undated = || stamp::undated(text).map(|(stamp, length)| Self::around(line, stamp, start..start + length));
        match Self::find_dated(line, start) {
            Some((stamp, span)) if span.start == start || placement::opens_a_record(line, &span) => {
                Some(Self::around(line, stamp, span))
            }
            Some((stamp, span)) => match undated() {
                // After a stamp and a level comes the message. Without a level, the first stamp can be a wrapper's.
                Some(own) if own.level.is_some() && own.message_start < span.start => Some(own),
                _ => Some(Self::around(line, stamp, span)),
            },
            None => undated().or_else(|| Self::without_seconds(line, start)),
        }
    }

    /// Listings of files have such times too, so it takes a level to make one a stamp.
    fn without_seconds(line: &[u8], start: usize) -> Option<Self> {
        if !line.get(start)?.is_ascii_digit() {
            return None;
        }
        let (stamp, length) = stamp::to_the_minute(&line[start..])?;
        let span = start..start + length;
        if placement::opens_a_record(line, &span) { Some(Self::around(line, stamp, span)) } else { None }
    }

    /// The first date and time that the line does not merely mention.
    fn find_dated(line: &[u8], start: usize) -> Option<(Stamp, Range<usize>)> {
        let end = start + stamp::possible_reach(&line[start..], STAMP_REACH);
        let mut at = start;
        while at < end {
            let found = if stamp::may_start(line, at) { stamp::dated(&line[at..]) } else { None };
            match found {
                Some((stamp, length)) if placement::is_stamp(line, at..at + length) => {
                    return Some((stamp, at..at + length));
                }
                Some((_, length)) => at += length,
                None => at += 1,
            }
        }
        None
    }

    pub(crate) fn opens_with_stamp(line: &[u8]) -> bool {
        let may_open_with_one = |text: &[u8]| {
            text.first().is_some_and(u8::is_ascii_digit)
                || stamp::dated(text).is_some()
                || stamp::undated(text).is_some()
        };
        // One mark, such as a bracket, can come before it.
        let after_a_mark = line.split_first().filter(|(first, _)| !first.is_ascii_alphabetic());
        (may_open_with_one(line) || after_a_mark.is_some_and(|(_, rest)| may_open_with_one(rest)))
            && Self::parse(line).is_some_and(|head| head.stamp.is_some() && head.stamp_span.start <= 1)
    }

    /// Whether a record is nothing but this stamp.
    #[inline]
    pub(super) fn is_all_of(&self, record: &[u8]) -> bool {
        self.level.is_none() && record.trim_ascii().len() == self.stamp_span.len()
    }

    /// The head of a line that opens with its level.
    pub(crate) fn of_level(line: &[u8]) -> Option<Self> {
        let (level, message_start) = Level::at_start(line).or_else(|| Level::of_dotnet(line))?;
        Some(Self { level: Some(level), message_start, ..Self::default() })
    }

    #[inline(always)]
    fn around(line: &[u8], stamp: Stamp, stamp_span: Range<usize>) -> Self {
        let end = stamp_span.end;
        let usual = end + line[end..].iter().take_while(|byte| b"] ".contains(byte)).count();
        let level = match &line[stamp_span.start..] {
            [b'%', priority, ..] => Some((Level::from_priority(*priority), end)),
            [initial @ b'A'..=b'Z', b'0'..=b'9', ..] => Level::from_initial(*initial).map(|level| (level, end)),
            _ => match Level::at_start(&line[usual..]) {
                Some((level, length)) => Some((level, usual + length)),
                None => Level::find(&line[..line.len().min(end + LEVEL_REACH)])
                    .or_else(|| Level::after_stamp(&line[end..]).map(|(level, length)| (level, end + length))),
            },
        };
        let message_start = level.map_or(end, |(_, after)| after.max(end));
        Self { stamp: Some(stamp), level: level.map(|(level, _)| level), stamp_span, message_start }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::civil;

    fn read(line: &str) -> String {
        let Some(head) = Head::parse(line.as_bytes()) else { return "continues".to_owned() };
        let stamp = head.stamp.map(|stamp| format!("{} {:?}", civil(stamp.wall), stamp.offset));
        format!("{} {:?}", stamp.unwrap_or_default(), head.level)
    }

    #[test]
    fn server_and_java_client_layouts() {
        for line in [
            "[2024-03-05 06:07:08,090] WARN text (a.B)",
            "2024-03-05 06:07:08,090] WARN text (a.B)",
            "  [2024-03-05 06:07:08,090] WARN text (a.B)",
            "\0\0\0[2024-03-05 06:07:08,090] WARN text (a.B)",
            "2024-03-05 06:07:08,090 WARN text (a.B) [main]",
            "2024-03-05T06:07:08,090 WARN a.B: ERROR in the text",
            "2024-03-05 06:07:08,090 [myid:1] - WARN  [main:B@7] - text",
            "[WARN] 2024-03-05 06:07:08,090 [main] a.B run - text",
            "2024-03-05 06:07:08.090  WARN 77 --- [main] a.B : text",
            "2024-03-05 06:07:08.090123 [pool-1-thread-1] WARNING a.B - text",
            "2024/03/05 06:07:08.090 level=warning msg=text",
            "05 Mar 2024 06:07:08,090 WARN text",
            "2024-03-05 06:07:08.090 [warn]: #0 text",
            "[2024/03/05 06:07:08.090] [ warn] [output:kafka] text",
            "2024-03-05T06:07:08.090\twarn\tsink/kafka.go:12\ttext",
        ] {
            assert_eq!(read(line), "2024-03-05T06:07:08.09 None Some(Warn)", "{line}");
        }
        assert_eq!(read("2024-03-05 06:07:08 INFO  [main] B:88 - text"), "2024-03-05T06:07:08 None Some(Info)");
        assert_eq!(read("24/03/05 06:07:08 INFO B: text"), "2024-03-05T06:07:08 None Some(Info)");
    }

    #[test]
    fn stamps_with_a_zone() {
        assert_eq!(read("2024-03-05T06:07:08.090-0330: 1.5: [GC"), "2024-03-05T06:07:08.09 Some(-210) None");
        assert_eq!(read(r#"{"level":"error","ts":"2024-03-05T06:07:08Z"}"#), "2024-03-05T06:07:08 Some(0) Some(Error)");
        assert_eq!(
            read("%4|1709618828.090|FAIL|rdkafka#producer-1| text"),
            "2024-03-05T06:07:08.09 Some(0) Some(Warn)"
        );
    }

    #[test]
    fn heads_without_a_date() {
        assert_eq!(read("06:07:08.090 [main] INFO a.B - text"), "1970-01-01T06:07:08.09 None Some(Info)");
        assert_eq!(read("[61.500s][info][gc] Using G1"), "1970-01-01T00:01:01.5 None None");
        assert_eq!(read("WARNING:kafka.coordinator:text"), " Some(Warn)");
        assert_eq!(read("fail: Shop.Consumer[0]"), " Some(Error)");
    }

    #[test]
    fn a_stamp_of_any_form_can_open_a_line() {
        for stamp in ["2024-03-05 06:07:08", "Mar 5, 2024 6:07:08 AM", "Mar  5 06:07:08", "%4|1709618828.090|FAIL|"] {
            assert!(Head::opens_with_stamp(format!("{stamp} WARN text").as_bytes()), "{stamp}");
            assert!(!Head::opens_with_stamp(format!("WARN at {stamp}").as_bytes()), "{stamp}");
        }
        for line in ["[06:07:08.090] INFO text", "I0305 06:07:08.090123 1 a.go:7] text", "[2024-03-05 06:07] INFO text"]
        {
            assert!(Head::opens_with_stamp(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn other_lines_continue_a_record() {
        for line in ["", "\tat a.B.c(B.java:1)", "java.io.IOException: ERROR", "ERRORS = 3", "2024-13-45 06:07:08 x"] {
            assert_eq!(read(line), "continues", "{line}");
        }
    }
}
