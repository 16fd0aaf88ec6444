//! Stamps in other languages and clocks, and dates that are no stamps.

use super::{HEAP_FULL, analyze};

/// The rule and time of each finding, and the first time of all.
fn read(text: &[u8]) -> (Vec<String>, String) {
    let report = analyze(&[("server.log", text)]);
    let findings = report.findings.iter().map(|finding| format!("{} {}", finding.rule, finding.first.unwrap()));
    (findings.collect(), report.overview.first.unwrap().to_string())
}

#[test]
fn a_french_log_in_latin_1() {
    let log =
        b"05 f\xe9vr. 2024 18:07:08,090 ERROR Exiting (a.B)\njava.net.BindException: Adresse d\xe9j\xe0 utilis\xe9e\n";
    assert_eq!(read(log).0, ["port-in-use 2024-02-05T18:07:08.090"]);
}

#[test]
fn a_table_that_a_spreadsheet_saved() {
    let table = format!("timestamp,host,message\n3/25/24 6:07 PM,kafka-1,{HEAP_FULL}\n");
    assert_eq!(read(table.as_bytes()).0, ["jvm-heap-oom 2024-03-25T18:07:00.000"]);
}

#[test]
fn mentioned_dates_neither_move_a_failure_nor_stretch_its_log() {
    let log = format!(
        "OpenJDK 64-Bit Server VM (25.201-b09) for linux-amd64 JRE (1.8.0_201-b09), built on Mar  4 2019 22:08:17 by \"x\"\n\
         [2024-03-05 06:07:08,090] ERROR Uncaught exception (a.B)\n\
         java.lang.IllegalStateException: no segment since 2021-01-01 00:00:00 was found\n\
         {HEAP_FULL}\n\
         [INFO] Finished at: 2024-03-05T07:00:00+05:30\n"
    );
    let (findings, first) = read(log.as_bytes());
    assert_eq!(findings, ["jvm-heap-oom 2024-03-05T06:07:08.090"]);
    assert_eq!(first, "2024-03-05T06:07:08.090");
}

#[test]
fn a_pod_was_killed_when_its_status_says() {
    let pod = "metadata:\n  creationTimestamp: \"2024-02-01T00:00:00Z\"\nstatus:\n  terminated:\n    \
               finishedAt: \"2024-03-05T06:06:50Z\"\n    reason: OOMKilled\n    startedAt: \"2024-02-01T00:00:05Z\"\n";
    let (findings, first) = read(pod.as_bytes());
    assert_eq!(findings, ["os-oom-kill 2024-03-05T06:06:50.000+00:00"]);
    assert_eq!(first, "2024-03-05T06:06:50.000+00:00");
}
