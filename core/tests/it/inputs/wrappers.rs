use serde_json::{Value, json};

use super::{HEAP_FULL, LOG, analyze_one, diagnosis, expected, problems};

/// Each line, with the time of its record as `06:07:08.090`.
fn lines() -> Vec<(String, &'static str)> {
    let mut time = String::new();
    let timed = |line: &'static str| {
        if line.starts_with('[') {
            time = line[12..24].replace(',', ".");
        }
        (time.clone(), line)
    };
    LOG.lines().map(timed).collect()
}

fn each_line(wrap: impl Fn(&str, &str) -> String) -> String {
    lines().iter().map(|(time, line)| wrap(time, line) + "\n").collect()
}

fn utc(time: &str) -> String {
    format!("2024-03-05T{time}000000Z")
}

fn millis(time: &str) -> i64 {
    utc(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

fn reversed(text: &str) -> String {
    text.lines().rev().map(|line| format!("{line}\n")).collect()
}

fn cri(time: &str, line: &str) -> String {
    let (first, last) = line.split_at(line.len() - 10);
    format!("{0} stdout P {first}\n{0} stdout F {last}", utc(time))
}

struct Record {
    time: String,
    level: &'static str,
    message: &'static str,
    logger: &'static str,
    trace: String,
}

fn records() -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    for (time, line) in lines() {
        match line.get(26..).filter(|_| line.starts_with('[')).and_then(|rest| rest.split_once(' ')) {
            Some((level, rest)) => {
                let (message, logger) = rest.trim_end_matches(')').rsplit_once(" (").unwrap();
                records.push(Record { time, level, message, logger, trace: String::new() });
            }
            None => records.last_mut().unwrap().trace += &format!("{line}\n"),
        }
    }
    records
}

fn each_record(spell: impl Fn(&Record) -> Value) -> String {
    records().iter().map(|record| format!("{}\n", spell(record))).collect()
}

fn logstash(Record { time, level, message, logger, trace }: &Record) -> Value {
    json!({"@timestamp": utc(time), "level": level, "logger_name": logger, "message": message, "stack_trace": trace})
}

fn log4j2(Record { time, level, message, logger, trace }: &Record) -> Value {
    let cause = trace.lines().next().and_then(|line| line.split_once(": ")).map(|(name, message)| {
        json!({"name": name, "message": message, "extendedStackTrace": [{"class": "a.B", "method": "c", "line": 1}]})
    });
    json!({
        "instant": {"epochSecond": millis(time) / 1000, "nanoOfSecond": millis(time) % 1000 * 1_000_000},
        "level": level, "loggerName": logger, "message": message,
        "thrown": cause.map(|cause| json!({"name": "a.Wrapper", "message": "failed", "cause": cause})),
    })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The diagnosis is the plain log's, and each quote starts as its line does.
fn check(name: &str, text: &str) {
    let report = analyze_one(text);
    assert_eq!(diagnosis(&report), expected(), "{name}:\n{text}");
    assert_eq!(problems(&report), [""; 0], "{name}");
    for evidence in report.findings.iter().flat_map(|finding| &finding.evidence) {
        let opening = evidence.text.split(" … ").next().unwrap();
        assert!(text.lines().nth(evidence.line as usize - 1).unwrap().starts_with(opening), "{name}: {evidence:?}");
    }
    // Indented JSON has the exception on lines of its own, and the record is quoted by that of its message.
    let quote = &report.findings[1].evidence[0].text;
    assert!(
        quote.contains("OutOfMemoryError") || quote.trim().starts_with(r#""message": "Uncaught"#),
        "{name}: {quote}"
    );
}

#[test]
fn prefixes() {
    let journal = each_line(|time, line| format!("Mar 05 {} host-1 kafka-server-start.sh[812]: {line}", &time[..8]));
    for (name, text) in [
        ("compose", each_line(|_, line| format!("\x1b[36mkafka-1  | \x1b[0m{line}\nweb_1    | GET /health"))),
        ("kubectl", each_line(|time, line| format!("[pod/kafka-0/kafka] {} {line}", utc(time)))),
        ("stern", each_line(|_, line| format!("kafka-0 kafka {line}"))),
        ("grep", each_line(|_, line| format!("b1/server.log.2024-03-05-06:17:{line}"))),
        ("CRI", each_line(cri)),
        ("a store's time", each_line(|time, line| format!("2024-03-05 {time}\t{line}"))),
        ("journal, newest first", reversed(&journal)),
        ("journal", journal),
        ("rsyslog", each_line(|time, line| format!("{} host-1 kafka[8]: {}", utc(time), line.replace('\t', "#011")))),
        ("RFC 5424", each_line(|time, line| format!("<14>1 {} host-1 kafka 8 - - {line}", utc(time)))),
    ] {
        check(name, &text);
    }
}

#[test]
fn json_lines() {
    let docker = |time: &str, text: String| json!({"log": text, "stream": "stdout", "time": utc(time)}).to_string();
    let ecs = |Record { time, level, message, logger, trace }: &Record| json!({"@timestamp": utc(time), "log.level": level, "log": {"logger": logger}, "message": message, "error.stack_trace": trace});
    let journal = |time: &str, line: &str| {
        json!({"__REALTIME_TIMESTAMP": (millis(time) * 1000).to_string(), "MESSAGE": line.as_bytes()}).to_string()
    };
    let in_runtime = records().iter().map(|record| cri(&record.time, &logstash(record).to_string()) + "\n").collect();
    for (name, text) in [
        ("docker", each_line(|time, line| docker(time, format!("{line}\n")))),
        ("a store of docker's", reversed(&each_line(|time, line| docker(time, line.to_owned())))),
        ("journal", each_line(journal)),
        ("Logstash", each_record(logstash)),
        ("Logstash, newest first", reversed(&each_record(logstash))),
        ("ECS", each_record(ecs)),
        ("log4j2", each_record(log4j2)),
        ("Logstash in CRI", in_runtime),
    ] {
        check(name, &text);
    }
}

#[test]
fn exports() {
    let newest_first =
        |spell: fn(&str, &str) -> Value| lines().iter().rev().map(|(time, line)| spell(time, line)).collect::<Vec<_>>();
    let hits: Vec<_> = [2, 0, 3, 1].map(|rank| json!({"_id": rank, "_source": logstash(&records()[rank])})).into();
    let cloudwatch = newest_first(|time, line| json!({"timestamp": millis(time), "message": line}));
    let insights = newest_first(
        |time, line| json!([{"field": "@timestamp", "value": utc(time)}, {"field": "@message", "value": line}]),
    );
    let loki = newest_first(|time, line| json!([format!("{}000000", millis(time)), line]));
    let by_line =
        reversed(&each_line(|time, line| format!("{},{}", quoted(&format!("Mar 5, 2024 @ {time}")), quoted(line))));
    let row = |Record { time, level, message, trace, .. }: &Record| {
        format!("{};{};{}\r\n", utc(time), level.to_lowercase(), quoted(&format!("{message}\n{trace}")))
    };
    for (name, text) in [
        ("Elasticsearch", json!({"took": 3, "hits": {"total": {"value": 4}, "hits": hits}}).to_string()),
        ("CloudWatch", format!("$ aws logs get-log-events\n{:#}", json!({"events": cloudwatch}))),
        ("Logs Insights", format!("{:#}", json!({"results": insights, "status": "Complete"}))),
        ("Loki", json!({"data": {"result": [{"stream": {"pod": "kafka-0"}, "values": loki}]}}).to_string()),
        (
            "a list that is cut off",
            format!("{:#}", json!(records().iter().map(log4j2).collect::<Vec<_>>()))
                .split("new log")
                .next()
                .unwrap()
                .to_owned(),
        ),
        ("Kibana", format!("\"@timestamp\",message\n{by_line}")),
        ("columns", format!("Date;Status;Content\r\n{}", records().iter().map(row).collect::<String>())),
    ] {
        check(name, &text);
    }
}

#[test]
fn services_that_share_a_file_are_separate_writers() {
    let other = |line: &str| line.replace("id=1", "id=2").replace(HEAP_FULL, "a.Harmless");
    let report = analyze_one(each_line(|_, line| format!("kafka-1  | {line}\nkafka-2  | {}", other(line))));
    let sources: Vec<_> =
        report.sources.iter().map(|source| (source.stream.as_deref(), source.node.as_deref())).collect();
    assert_eq!(sources, [(Some("kafka-1"), Some("broker-1")), (Some("kafka-2"), Some("broker-2"))]);
    let [files, heap] = expected();
    assert_eq!(diagnosis(&report), [files, &files.replace("broker-1", "broker-2"), heap]);
}

#[test]
fn a_wrapper_gives_the_zone_and_the_time_of_lines_without_one() {
    let text = each_line(|time, line| format!("2024-03-04T21{}000000Z {line}", &time[2..]));
    let report = analyze_one(format!("{text}2024-03-04T23:00:00.000000000Z {HEAP_FULL}\n"));
    let times: Vec<_> = report.findings.iter().map(|finding| finding.first.unwrap().to_string()).collect();
    assert_eq!(
        times,
        ["2024-03-05T06:07:08.090+09:00", "2024-03-05T06:17:00.500+09:00", "2024-03-05T08:00:00.000+09:00"]
    );
}

#[test]
fn json_that_is_no_log_is_left_alone() {
    let pod = json!({"status": {"conditions": [{"message": "not ready"}], "lastState": {"reason": "OOMKilled"}}});
    assert_eq!(analyze_one(format!("{pod:#}")).findings[0].rule, "os-oom-kill");
}

#[test]
fn a_record_is_kept_beside_the_records_inside_it() {
    let record = json!({"time": utc("06:00:00.000"), "message": HEAP_FULL, "tries": [{"time": utc("05:00:00.000"), "message": "a"}]});
    assert_eq!(diagnosis(&analyze_one(record.to_string())), ["jvm-heap-oom - x1 2024-03-05T06:00:00.000"]);
}

#[test]
fn a_log_that_has_run_for_long_is_read_like_a_short_one() {
    let mut start = String::new();
    for second in 0..1800 {
        let time = format!("05:{:02}:{:02}", second / 60, second % 60);
        start +=
            &format!("{} stdout F [2024-03-05 {time},000] INFO Rolled new log segment\n", utc(&format!("{time}.000")));
    }
    let rest = each_line(|time, line| format!("{} stdout F {line}", utc(time)));
    check("in order", &format!("{start}{rest}"));
    check("with split lines", &format!("{start}{}", each_line(cri)));
    check("with a step back", &format!("{start}{}\n{rest}", start.lines().next().unwrap()));
}
