//! A log that a CI job printed keeps its own stamps and its stack traces.

use ksleuth_core::report::Report;

use super::shared_files::lines;
use super::{HEAP_FULL, LOG, analyze_one, diagnosis, expected};

/// As of 19:37:30 on the log's day. One record is then 13 hours and 30 minutes old, which could pass for a zone.
const PREFIXES: [&str; 12] = [
    "[2024-03-05T19:37:30.123Z] ",
    "19:37:30  ",
    "00:04:10.123 ",
    "250.123  ",
    "2024-03-05 19:37:30.123 | ",
    "[2024-03-05 19:37:30] ",
    "2024-03-05T19:37:30.1234567Z ",
    "test (17, ubuntu)\tShow logs\t2024-03-05T19:37:30.1234567Z ",
    "2024-03-05T19:37:30.123456Z 01O ",
    "[19:37:30]W:\t [Step 2/3] ",
    "[19:37:30] : ",
    "build\t05-Mar-2024 19:37:30\t",
];

fn printed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn first_times(report: &Report) -> Vec<String> {
    report.findings.iter().map(|finding| finding.first.map(|time| time.to_string()).unwrap_or_default()).collect()
}

#[test]
fn a_log_that_is_printed_hours_later() {
    for prefix in PREFIXES {
        let report = analyze_one(printed(prefix, LOG));
        assert_eq!(diagnosis(&report), expected(), "{prefix}");
        assert_eq!(first_times(&report), ["2024-03-05T06:07:08.090", "2024-03-05T06:17:00.500"], "{prefix}");
        assert_eq!(report.sources[0].records, 4, "{prefix}");
    }
}

#[test]
fn a_log_that_comes_after_a_long_build() {
    let build = format!("Started by timer\n{}+ cat server.log\n", "Downloading a dependency\n".repeat(5000));
    for prefix in PREFIXES.into_iter().chain([""]) {
        assert_eq!(diagnosis(&analyze_one(printed(prefix, &(build.clone() + LOG)))), expected(), "{prefix}");
    }
}

#[test]
fn compose_under_a_ci_prefix() {
    let services: String = lines().iter().map(|line| format!("{}  | {}\n", line.host, line.text)).collect();
    for prefix in PREFIXES {
        let text = printed(prefix, &format!("+ docker compose logs\n{services}"));
        assert_eq!(diagnosis(&analyze_one(text)), expected(), "{prefix}");
    }
}

#[test]
fn jobs_of_one_run_are_separate_machines() {
    let job = |name: &str, log: &str| printed(&format!("{name}\tTest\t2024-03-05T19:37:30.1234567Z kafka  | "), log);
    let report = analyze_one(job("a", LOG) + &job("b", LOG.lines().next().unwrap()));
    let streams: Vec<_> = report.sources.iter().filter_map(|source| source.stream.as_deref()).collect();
    assert_eq!(streams, ["a/kafka", "b/kafka"]);
}

#[test]
fn a_log_that_is_printed_as_it_is_written_gets_its_zone() {
    let text: String = lines()
        .iter()
        .filter(|line| line.host == "kafka-1")
        .map(|line| format!("[{}Z] {}\n", line.time.replace("T06", "T05"), line.text))
        .collect();
    assert_eq!(first_times(&analyze_one(text)), ["2024-03-05T06:07:08.090+01:00", "2024-03-05T06:17:00.500+01:00"]);
}

#[test]
fn an_old_log_after_a_running_one_moves_no_clock() {
    let running = "[2024-03-05T07:00:00.000Z] [2024-03-05 07:00:00,000] INFO Testing\n\
                   [2024-03-05T07:01:00.000Z] [2024-03-05 07:01:00,000] INFO Done\n";
    // The first failure is an hour old, and the last line has no stamp.
    let old = printed("[2024-03-05T07:07:30.000Z] ", &format!("[2024-03-05 06:00:00,000] INFO Starting\n{LOG}"));
    let report = analyze_one(format!("{running}{old}[2024-03-05T07:07:30.000Z] ERROR Failed: {HEAP_FULL}\n"));
    assert_eq!(first_times(&report), ["2024-03-05T06:07:08.090+00:00", "2024-03-05T06:17:00.500+00:00"]);
}

#[test]
fn an_old_log_without_dates_is_not_given_the_time_of_printing() {
    let report = analyze_one(printed(PREFIXES[0], &LOG.replace("2024-03-05 ", "")));
    assert_eq!(first_times(&report), ["", ""]);
}
