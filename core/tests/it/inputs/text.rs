use ksleuth_core::report::{Detail, TextStyle};

use super::{HEAP_FULL, LOG, analyze, analyze_one, diagnosis, expected, problems};

fn each_line(change: impl Fn(&str) -> String) -> Vec<u8> {
    LOG.lines().map(change).collect::<String>().into()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn damage_and_habit_change_nothing() {
    let (start, rest) = LOG.as_bytes().split_at(LOG.find('\n').unwrap() + 1);
    for (name, bytes) in [
        ("CRLF", each_line(|line| format!("{line}\r\n"))),
        ("CR", each_line(|line| format!("{line}\r"))),
        ("spaces that do not break", LOG.replace(' ', "\u{a0}").into()),
        ("BOM", format!("\u{feff}{LOG}").into()),
        ("UTF-16", utf16(&format!("\u{feff}{LOG}"), u16::to_le_bytes)),
        ("UTF-16, big-endian", utf16(&format!("\u{feff}{LOG}"), u16::to_be_bytes)),
        ("UTF-16, cut inside a character", [&utf16(&format!("\u{feff}{LOG}"), u16::to_le_bytes)[..], b"["].concat()),
        ("Latin-1", [LOG.as_bytes(), b"Zugriff verweigert: f\xfcr alle\n"].concat()),
        ("a hole at the start", [&[0; 3 << 20], LOG.as_bytes()].concat()),
        ("a hole in the middle", [start, &[0; 3 << 20], rest].concat()),
        ("cut at both ends", LOG[1..LOG.len() - 30].into()),
        ("a prompt", format!("root@kafka-1:~# tail server.log\n\n{LOG}").into()),
        ("indents and blank lines", each_line(|line| format!("    {line}\n\n"))),
        ("tabs", each_line(|line| format!("\t{line}\n"))),
        ("quoted", each_line(|line| format!("> {line}\n"))),
        ("colours", LOG.replace("ERROR", "\x1b[1;31mERROR\x1b[m").replace("Too many", "Too \x1b[4mmany").into()),
    ] {
        let report = analyze_one(bytes);
        assert_eq!(diagnosis(&report), expected(), "{name}");
        assert_eq!(problems(&report), [""; 0], "{name}");
    }
}

#[test]
fn utf16_without_a_mark_is_skipped_with_the_reason() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let report = analyze(&[("server.log", LOG.as_bytes()), ("wide.log", &utf16(LOG, bytes))]);
        assert_eq!(problems(&report), ["wide.log: not a text file, or UTF-16 without a byte order mark"]);
        assert_eq!(diagnosis(&report), expected());
    }
}

#[test]
fn a_byte_that_is_not_utf8_leaves_its_neighbours_alone() {
    for opening in ["", "\u{feff}", "\x1b[31m"] {
        let text = [opening.as_bytes(), b"[2024-03-05 06:17:00,500] ERROR \xe9", HEAP_FULL.as_bytes(), b" \xb0C\n"];
        let quote = analyze_one(text.concat()).findings[0].evidence[0].text.clone();
        assert!(quote.ends_with(&format!("\u{fffd}{HEAP_FULL} \u{fffd}C")), "{quote}");
    }
}

#[test]
fn every_kind_of_escape_sequence_reads_like_a_clean_file() {
    for (name, sequence) in [
        ("tput sgr0 on xterm", "\x1b(B\x1b[m"),
        ("tput sgr0 in screen", "\x1b[m\x0f"),
        ("true colour", "\x1b[38:2::255:0:0m"),
        ("a link", "\x1b]8;;file://host/server.log\x1b\\"),
        ("a title", "\x1b]0;kafka-1\x07"),
        ("Buildkite's time", "\x1b_bk;t=1709618828090\x07"),
        ("saving the cursor", "\x1b7"),
    ] {
        let text = each_line(|line| format!("{sequence}{}\n", line.replace(" ", &format!("{sequence} "))));
        let report = analyze_one(text);
        assert_eq!(diagnosis(&report), expected(), "{name}");
        assert_eq!(report.sources[0].records, 4, "{name}");
        assert!(report.to_text(Detail::Answer, TextStyle::default()).contains(HEAP_FULL), "{name}");
    }
}

#[test]
fn lines_without_a_stamp_take_the_one_before_or_else_the_first() {
    let stamped = format!("[2024-03-05 06:17:00,500] ERROR Uncaught exception\n{HEAP_FULL}\n");
    let report =
        analyze_one(format!("{HEAP_FULL}\n\n{stamped}[2024-03-05 09:00:00,000] INFO Later\nERROR {HEAP_FULL}\n"));
    assert_eq!(
        diagnosis(&report),
        ["jvm-heap-oom - x2 2024-03-05T06:17:00.500", "jvm-heap-oom - x1 2024-03-05T09:00:00.000"]
    );
}

#[test]
fn a_crash_report_is_one_record() {
    let report = analyze_one(
        "#\n# There is insufficient memory for the Java Runtime Environment to continue.\n\
         # Native memory allocation (mmap) failed to map 1073741824 bytes for committing reserved memory.\n",
    );
    assert_eq!(report.sources[0].records, 1);
    assert_eq!(report.findings.iter().map(|finding| finding.count).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_copy_counts_once_and_another_broker_twice() {
    let console = &LOG.as_bytes()[LOG.find("\n[").unwrap() + 1..];
    assert_eq!(diagnosis(&analyze(&[("b1/server.log", LOG.as_bytes()), ("b1/kafkaServer.out", console)])), expected());
    let other = LOG.replace("id=1", "id=2");
    assert_eq!(analyze(&[("b1/server.log", LOG.as_bytes()), ("b2/server.log", other.as_bytes())]).findings.len(), 4);
}

#[test]
fn a_copy_counts_once_where_it_leaves_the_writer_open() {
    let started = |id, time| format!("[2024-03-05 {time},000] INFO [KafkaServer id={id}] started\n");
    let failure = &LOG[LOG.find("\n[").unwrap() + 1..];
    let console = [&started(2, "01:00:00"), failure, &started(3, "12:00:00")].concat();
    let log = started(1, "05:00:00") + failure;
    assert_eq!(
        diagnosis(&analyze(&[("server.log", log.as_bytes()), ("kafkaServer.out", console.as_bytes())])),
        expected()
    );
}

#[test]
fn other_text_is_not_called_healthy() {
    let report = analyze_one("192.0.2.9 - - [05/Mar/2024:06:07:08 +0000] \"GET /health HTTP/1.1\" 200\n");
    assert!(report.to_text(Detail::Answer, TextStyle::default()).contains("NO KAFKA LOGS"));
}

#[test]
fn a_terminal_gets_the_logged_line_and_no_control_character() {
    let prefixed = each_line(|line| format!("\x1b[36mkafka-1  |\x1b[0m {line}\x07\n"));
    let report = analyze(&[("in\x1b]0;put", &prefixed)]);
    assert!(report.to_text(Detail::Answer, TextStyle::default()).contains("> java."));
    assert!(!report.to_text(Detail::Everything, TextStyle::default()).contains(['\x1b', '\x07']));
}
