//! `--debug` says why the answer is what it is.

use crate::program::{GC_PAUSE, ksleuth, output};

fn run(args: &[&str], input: &str) -> (String, String) {
    let run = ksleuth(&[args, &["--debug"]].concat()).write_stdin(input).assert().success();
    let [stdout, stderr] = [&run.get_output().stdout, &run.get_output().stderr];
    (String::from_utf8(stdout.clone()).unwrap(), String::from_utf8(stderr.clone()).unwrap())
}

/// The indented lines under the first line that has all these words.
fn section<'a>(log: &'a str, words: &[&str]) -> Vec<&'a str> {
    let from_heading =
        log.lines().skip_while(|line| line.starts_with("debug:  ") || !words.iter().all(|word| line.contains(word)));
    from_heading.skip(1).take_while(|line| line.starts_with("debug:  ")).collect()
}

fn has(lines: &[&str], words: &[&str]) -> bool {
    lines.iter().any(|line| words.iter().all(|word| line.contains(word)))
}

#[test]
fn it_gives_the_reasons_for_nodes_zones_causes_and_facts() {
    let (_, log) = run(&[GC_PAUSE], "");
    let server_log = section(&log, &["source", "prod-kafka-a/server.log"]);
    assert!(has(&server_log, &["writer (seen): broker-0"]), "{server_log:#?}");
    assert!(has(&server_log, &["zone (inferred): -08:00", "prod-kafka-a/kafkaServer-gc.log"]), "{server_log:#?}");
    assert!(has(&section(&log, &["source", "prod-kafka-a/kafkaServer-gc.log"]), &["GC log (inferred): of broker-0"]));

    let expiry = section(&log, &["zk-session-expired on broker-0"]);
    assert!(has(&expiry, &["gc-long-pause on broker-0", "fits (seen", "CHOSEN"]), "{expiry:#?}");
    assert!(has(&expiry, &["zk-connection-lost", "but an earlier [[caused_by]] has a cause"]), "{expiry:#?}");
    assert!(has(&section(&log, &["controller-moved"]), &["gc-long-pause", "no, `writer` is not the same"]));

    let incident = section(&log, &["incident 1"]);
    assert!(has(&incident, &["impact (seen): broker-0 was out of the cluster"]), "{incident:#?}");
    assert!(has(&incident, &["evidence: ", ".log:"]), "{incident:#?}");
}

#[test]
fn it_changes_no_report_and_is_the_same_on_any_number_of_threads() {
    let (report, log) = run(&[GC_PAUSE, "--threads", "1"], "");
    assert_eq!(report, output(&[GC_PAUSE]));
    assert_eq!(log, run(&[GC_PAUSE, "--threads", "3"], "").1);
}

#[test]
fn a_name_from_a_log_stays_text_and_keeps_no_secret() {
    let line = "[2024-03-05 06:07:08,090] WARN [Consumer clientId=a\u{202e}b;password=hunter2, groupId=g] Odd\n";
    let (_, log) = run(&["-"], line);
    assert!(log.contains(r"a\u{202e}b") && !log.contains("hunter2"), "{log}");
}
