//! Several clusters, digests, and runs from cron.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::program::{GC_PAUSE, every_output, json, ksleuth, output, refusal};

const FLEET: [&str; 3] = ["samples/disk-full/logs.tar.zst", "samples/healthy/logs.tar.zst", GC_PAUSE];

fn with_fleet<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [args, &FLEET].concat()
}

#[test]
fn the_first_screen_has_a_row_for_each_cluster_and_then_the_worst_incident() {
    insta::assert_snapshot!(output(&FLEET));
}

#[test]
fn one_cluster_of_a_fleet_reads_as_it_does_alone() {
    assert_eq!(output(&with_fleet(&["--only", "gc-pause-zookeeper"])), output(&[GC_PAUSE]));
    for form in [&["timeline", "--raw"][..], &["--format", "markdown"]] {
        assert_eq!(
            output(&[form, &with_fleet(&["--only", "gc-pause-zookeeper"])].concat()),
            output(&[form, &[GC_PAUSE]].concat())
        );
    }
    assert!(
        refusal(&with_fleet(&["--only", "prod"])).contains("these logs are of disk-full, gc-pause-zookeeper, healthy")
    );
}

#[test]
fn every_output_of_a_fleet_says_which_cluster_it_speaks_of() {
    for (form, printed) in every_output(&with_fleet(&["--cluster", "disk-full=orchard"])) {
        assert!(printed.contains("orchard"), "{form}");
    }
    for (form, printed) in every_output(&with_fleet(&["--cluster", "disk-full=orchard", "--redact"])) {
        assert!(printed.contains("cluster-1") && !printed.contains("orchard"), "{form}");
    }
}

#[test]
fn a_key_is_the_same_in_any_zone_and_window() {
    let key = |args: &[&str]| json(&[&[GC_PAUSE], args].concat())["incidents"][0]["key"].clone();
    assert!(key(&[]).as_str().is_some_and(|key| !key.is_empty()));
    for args in [&["--tz", "Asia/Seoul"][..], &["--since", "2026-12-28 20:33:41"], &["--brief"]] {
        assert_eq!(key(args), key(&[]), "{args:?}");
    }
}

#[test]
fn a_digest_goes_through_a_pipe_and_is_an_input() {
    let digest =
        ksleuth(&[GC_PAUSE, "--format", "digest", "--origin", "b1"]).assert().success().get_output().stdout.clone();
    let printed = ksleuth(&["-", "--format", "json"]).write_stdin(digest.clone()).output().unwrap().stdout;
    let report: Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!(report["incidents"][0]["key"], json(&[GC_PAUSE])["incidents"][0]["key"]);
    assert!(report["sources"][0]["path"].as_str().unwrap().starts_with("b1:samples/"));

    let refused = ksleuth(&["timeline", "--raw", "-"]).write_stdin(digest).assert().code(2).get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&refused).contains("a digest holds no records"));
    assert!(refusal(&[GC_PAUSE, "--format", "digest", "--redact"]).contains("--redact has no effect on a digest"));
}

#[test]
fn lengths_count_back_from_now_in_this_machines_zone_where_the_logs_show_none() {
    let folder = tempfile::tempdir().unwrap();
    let line = |minutes_ago, id, text: &str| {
        let time = Timestamp::now() - SignedDuration::from_mins(minutes_ago) + SignedDuration::from_hours(9);
        format!("[{},000] {text} [GroupCoordinator {id}]: x\n", time.strftime("%F %T"))
    };
    let failure = line(40, 1, "ERROR java.lang.OutOfMemoryError: Java heap space");
    fs::write(folder.path().join("kafka-1.log"), failure + &line(1, 1, "INFO")).unwrap();
    fs::write(folder.path().join("kafka-2.log"), line(30, 2, "INFO")).unwrap();
    let run = |args: &[&str]| ksleuth(args).arg(folder.path()).env("TZ", "JST-9").output().unwrap();

    assert_eq!(run(&["--since", "1h", "--fail-on", "error"]).status.code(), Some(1));
    assert_eq!(run(&["--since", "15m", "--fail-on", "error"]).status.code(), Some(0));
    assert_eq!(run(&["--fail-on-silence", "45m"]).status.code(), Some(0));
    let silent = run(&["--fail-on-silence", "10m"]);
    let said = String::from_utf8(silent.stderr).unwrap();
    assert_eq!(silent.status.code(), Some(1));
    assert!(said.contains("broker-2 has logged nothing for 30 min") && !said.contains("broker-1"), "{said}");
}
