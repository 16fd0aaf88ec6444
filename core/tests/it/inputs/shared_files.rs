//! Several brokers in one export: each failure stays with its broker, its stack trace and its time.

use serde_json::json;

use super::{HEAP_FULL, LOG, analyze_one, diagnosis, expected, problems};

pub(super) struct Line {
    /// `kafka-1` or `kafka-2`.
    pub host: &'static str,
    /// That of its record, as `2024-03-05T06:07:08.090`.
    pub time: String,
    pub text: String,
}

impl Line {
    fn seconds(&self) -> &str {
        &self.time[..19]
    }

    fn epoch(&self) -> String {
        let millis = format!("{}Z", self.time).parse::<jiff::Timestamp>().unwrap().as_millisecond();
        format!("{}.{:03}000000", millis / 1000, millis % 1000)
    }
}

/// Broker 1's failures. Broker 2 names itself before each of those records, and so is always the nearest name.
fn records() -> Vec<Line> {
    let mut records: Vec<Line> = Vec::new();
    for line in LOG.lines() {
        if line.starts_with('[') {
            let time = line[1..24].replace(' ', "T").replace(',', ".");
            let text = format!("{} INFO [KafkaServer id=2] started (kafka.server.KafkaServer)", &line[..25]);
            records.push(Line { host: "kafka-2", time: time.clone(), text });
            records.push(Line { host: "kafka-1", time, text: line.to_owned() });
        } else {
            records.last_mut().unwrap().text += &format!("\n{line}");
        }
    }
    records
}

pub(super) fn lines() -> Vec<Line> {
    let mut lines = Vec::new();
    for Line { host, time, text } in records() {
        lines.extend(text.lines().map(|text| Line { host, time: time.clone(), text: text.to_owned() }));
    }
    lines
}

type Wrap = fn(&Line) -> String;

fn wrapped<'a>(lines: impl IntoIterator<Item = &'a Line>, wrap: Wrap) -> String {
    lines.into_iter().map(|line| wrap(line) + "\n").collect()
}

fn check(name: &str, text: &str) {
    let report = analyze_one(text);
    assert_eq!(diagnosis(&report), expected(), "{name}:\n{text}");
    assert_eq!(problems(&report), [""; 0], "{name}");
    let mut brokers: Vec<_> =
        report.sources.iter().filter_map(|source| Some((source.node.as_deref()?, source.records))).collect();
    brokers.sort_unstable();
    assert_eq!(brokers, [("broker-1", 4), ("broker-2", 4)], "{name}:\n{text}");
}

fn aws_logs_tail(line: &Line) -> String {
    format!("{}000+00:00 kafka/{}/4f2a {}", line.time, line.host, line.text)
}

fn awslogs(line: &Line) -> String {
    format!("/ecs/kafka {:10} {}", line.host, line.text)
}

fn in_letters(host: &str) -> String {
    host.replace("-1", "one").replace("-2", "two")
}

fn saw(line: &Line) -> String {
    format!("[{}Z] ({}) {}", line.seconds(), line.host, line.text)
}

fn logcli(line: &Line) -> String {
    format!(r#"{}Z {{note="a \"}}\"", pod="{}"}}   {}"#, line.seconds(), line.host, line.text.trim())
}

fn rfc_5424(line: &Line) -> String {
    let data = r#"[a@1 thread="[main\]" quote="\"] " path="C:\\"][b@1 raw="[x]"]"#;
    format!("<14>1 {}Z {} kafka 812 - {data} {}", line.time, line.host, line.text)
}

fn counted(line: &Line) -> String {
    let message = rfc_5424(line);
    format!("{} {message}", message.len())
}

fn journal(line: &Line) -> String {
    let time = line.epoch().replace('.', "");
    json!({"__REALTIME_TIMESTAMP": time[..16], "_HOSTNAME": line.host, "MESSAGE": line.text}).to_string()
}

fn gcloud(line: &Line) -> String {
    // Long values are folded, and one with a tab is put in double quotes.
    let payload = match line.text.contains('\t') {
        true => json!(line.text).to_string(),
        false => format!("'{}'", line.text.replace(" (", "\n  (").replace("\njava", "\n\n  java")),
    };
    format!(
        "---\ninsertId: x7k2\nlogName: projects/p/logs/stdout\nresource:\n  labels:\n    pod_name: {}\n  \
         type: k8s_container\nseverity: INFO\ntextPayload: {payload}\ntimestamp: '{}Z'",
        line.host, line.time
    )
}

#[test]
fn a_prefix_on_every_line() {
    let forms: &[(&str, Wrap)] = &[
        ("aws logs tail", aws_logs_tail),
        ("aws logs tail --format json", |line| {
            format!("{}000+00:00 {} \n{:#}", line.time, line.host, json!({"log": line.text, "stream": "stdout"}))
        }),
        ("awslogs", awslogs),
        ("awslogs, a group like a pod", |line| format!("kafka-logs {} {}", line.host, line.text)),
        ("awslogs --timestamp", |line| format!("/ecs/kafka {} {}Z {}", line.host, line.time, line.text)),
        ("awslogs --no-group", |line| format!("{:10} {}", line.host, line.text)),
        ("awslogs, plain words", |line| format!("/ecs/kafka {} {}", in_letters(line.host), line.text)),
        ("saw", saw),
        ("logcli", logcli),
        ("logcli, unknown labels", |line| format!("{}Z {{job=\"{}\"}} {}", line.seconds(), line.host, line.text)),
        ("logcli -o jsonl", |line| {
            json!({"labels": {"container": line.host}, "line": line.text, "timestamp": line.time}).to_string()
        }),
        ("RFC 5424", rfc_5424),
        ("RFC 5424 without a time", |line| format!("<14>1 - {} - - - - {}", line.host, line.text)),
        ("RFC 6587", counted),
        ("journalctl -o json-seq", |line| format!("\x1e{}", journal(line))),
        ("journalctl -o json-sse", |line| format!("data: {}\n", journal(line))),
        ("heroku logs", |line| format!("{}123+00:00 app[{}]: {}", line.time, line.host, line.text)),
        ("docker service logs -t", |line| format!("{}000000Z kafka.1.x7@{}    | {}", line.time, line.host, line.text)),
        ("kubectl", |line| format!("[pod/{}/kafka] {}000000Z {}", line.host, line.time, line.text)),
        ("stern -A", |line| format!("prod {} kafka {}", line.host, line.text)),
        ("kail", |line| format!("prod/{}[kafka]: {}", line.host, line.text)),
        ("kubetail", |line| format!("\x1b[32m[{} kafka]\x1b(B\x1b[m {}", line.host, line.text)),
        ("pdsh", |line| format!("{}: {}", line.host, line.text)),
        ("pdsh and grep", |line| format!("{}: /var/log/kafka/server.log:{}", line.host, line.text)),
        ("Fluentd's file", |line| format!("{}+00:00\t{}\t{}", line.seconds(), line.host, json!({"log": line.text}))),
        ("Fluentd's console", |line| {
            format!("{}000000 +0000 {}: {}", line.time.replace('T', " "), line.host, json!({"message": line.text}))
        }),
        ("Fluent Bit's console", |line| {
            let (time, Line { host, text, .. }) = (line.epoch(), line);
            format!(r#"[0] kafka: [[{time}, {{}}], {{"log"=>"{text}", "kubernetes"=>{{"pod_name"=>"{host}"}}}}]"#)
        }),
        ("Fluent Bit 1", |line| format!(r#"[0] {}: [{}, {{"log"=>"{}"}}]"#, line.host, line.epoch(), line.text)),
        ("Fluent Bit's file", |line| format!("{}: [{}, {}]", line.host, line.epoch(), json!({"log": line.text}))),
        ("Azure's Log Analytics", |line| {
            json!({"ContainerGroupName_s": line.host, "Log_s": line.text, "TimeGenerated": line.time}).to_string()
        }),
    ];
    for &(name, wrap) in forms {
        check(name, &wrapped(&lines(), wrap));
    }
}

#[test]
fn a_prefix_on_the_first_line_of_each_record() {
    let forms: [(&str, Wrap); 5] =
        [("aws", aws_logs_tail), ("awslogs", awslogs), ("saw", saw), ("logcli", logcli), ("RFC 6587", counted)];
    for (name, wrap) in forms {
        check(name, &wrapped(&records(), wrap));
    }
    check("plain words", &wrapped(&records(), |line| format!("{} {}", in_letters(line.host), line.text)));
}

#[test]
fn newest_first() {
    for (name, wrap) in [("logcli", logcli as Wrap), ("gcloud logging read", gcloud)] {
        check(name, &wrapped(lines().iter().rev(), wrap));
        check(name, &wrapped(records().iter().rev(), wrap));
    }
}

#[test]
fn syslog_messages_without_line_ends() {
    check("lines", &lines().iter().map(counted).collect::<String>());
    check("records", &records().iter().map(counted).collect::<String>());
}

#[test]
fn a_heading_above_each_writers_lines() {
    let records = records();
    for heading in [
        "HOST | CHANGED | rc=0 >>",
        "[1] 06:30:00 [SUCCESS] HOST",
        "---------------\nHOST\n---------------",
        "==> HOST/server.log <==",
    ] {
        let text: String = records
            .iter()
            .map(|record| format!("\n{}\n{}\n", heading.replace("HOST", record.host), record.text))
            .collect();
        check(heading, &text);
    }
}

#[test]
fn a_stores_own_fields_are_no_part_of_a_line() {
    let line = |text: &str| Line { host: "kafka-1", time: "2024-03-05T06:07:08.090".to_owned(), text: text.to_owned() };
    let lines = [
        line(
            "[2024-03-05 06:07:08,090] ERROR Error while appending records to orders-0 in dir /data \
             (kafka.server.LogDirFailureChannel)",
        ),
        line("java.io.IOException: No space left on device"),
    ];
    let summaries = |text: String| -> Vec<String> {
        analyze_one(text).findings.into_iter().map(|finding| finding.summary).collect()
    };
    let plain = summaries(wrapped(&lines, |line| line.text.clone()));
    assert!(plain.concat().contains("No space left on device"), "{plain:?}");
    assert_eq!(summaries(wrapped(&lines, gcloud)), plain);
}

#[test]
fn a_table_can_have_a_space_after_each_separator() {
    let rows = wrapped(&lines(), |line| format!("{}, {}, {}", line.host, line.time, line.text));
    check("CSV", &format!("host, time, message\n{rows}"));
}

#[test]
fn a_damaged_yaml_document_is_still_searched() {
    let text = wrapped(&lines()[..2], gcloud) + &format!("---\ninsertId: x\ntextPayload: '{HEAP_FULL}");
    assert_eq!(analyze_one(text).findings[0].rule, "jvm-heap-oom");
}

#[test]
fn a_layouts_own_first_words_name_no_writer() {
    for opening in ["[main] ", "main ", "INFO ", "info: ", "Tue "] {
        let text = format!("{opening}2024-03-05 06:07:08,090 Started\n").repeat(3);
        let report = analyze_one(text);
        assert_eq!((report.sources[0].stream.as_deref(), report.sources[0].records), (None, 3), "{opening}");
    }
}

#[test]
fn a_loggers_name_after_microseconds_names_no_writer() {
    let text =
        ["090001", "091000", "092002"].map(|part| format!("2024-03-05T06:07:08.{part}+00:00 app INFO Started\n"));
    assert_eq!(analyze_one(text.concat()).sources[0].stream, None);
}

#[test]
fn cloudwatch_names_a_writer_that_stamps_nothing() {
    let report = analyze_one(format!("2024-03-05T06:07:08.090000+00:00 importer ERROR Failed: {HEAP_FULL}\n"));
    assert_eq!(report.sources[0].stream.as_deref(), Some("importer"));
    assert_eq!(report.findings[0].first.unwrap().to_string(), "2024-03-05T06:07:08.090+00:00");
}

#[test]
fn a_setting_below_a_name_is_no_other_name() {
    let report =
        analyze_one("kafka-1 [2024-03-05 06:07:00,000] INFO KafkaConfig values: \n\tcompression.lz4.level = 9\n");
    let sources: Vec<_> = report.sources.iter().map(|source| (source.stream.as_deref(), source.records)).collect();
    assert_eq!(sources, [(Some("kafka-1"), 1)]);
}

#[test]
fn bitnamis_scripts_name_no_writer() {
    for image in ["kafka", "schema-registry"] {
        let report = analyze_one(format!("{image} 06:07:08.09 INFO  ==> Starting\n{HEAP_FULL}\n"));
        assert_eq!(report.sources[0].stream, None, "{image}");
    }
}
