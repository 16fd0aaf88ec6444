//! `--redact`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::program::{GC_PAUSE, every_output, json, output};

#[test]
fn none_of_a_samples_names_is_left_in_any_format() {
    let names = ["audit_events", "archiver", "collector", "prod-kafka", "prod-zk", "127.0.0.1", "gc-pause-zookeeper"];
    let open: String = every_output(&[GC_PAUSE]).into_iter().map(|(_, printed)| printed).collect();
    names.iter().for_each(|name| assert!(open.contains(name), "{name} is no name in the sample"));
    for (form, printed) in every_output(&[GC_PAUSE, "--redact"]) {
        // The rules' own explanations speak of the garbage collector.
        let printed = printed.replace("he collector", "");
        names.iter().for_each(|name| assert!(!printed.contains(name), "{form} has {name}"));
        assert!(printed.contains("broker-0") && printed.contains("topic1"), "{form}");
    }
}

#[test]
fn the_diagnosis_is_the_same_under_aliases() {
    let [open, redacted] = [&[GC_PAUSE][..], &[GC_PAUSE, "--redact"]].map(json);
    let story = |report: &Value| {
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|it| ["id", "rule", "severity", "first", "count"].map(|key| it[key].clone())).collect::<Vec<_>>()
    };
    assert_eq!(story(&open), story(&redacted));
    assert_eq!((&open["redacted"], &redacted["redacted"]), (&Value::Bool(false), &Value::Bool(true)));
}

#[test]
fn a_timeline_is_filtered_by_real_names_and_has_the_reports_aliases() {
    let all = output(&["timeline", GC_PAUSE, "--redact", "--format", "csv"]);
    let events = json(&["timeline", GC_PAUSE, "--redact", "--partition", "audit_events-3"]);
    assert!(events["events"].as_array().unwrap().iter().any(|event| event["partitions"][0] == "topic1-3"));
    assert!(all.contains("topic1-3") && output(&[GC_PAUSE, "--redact", "--all"]).contains("topic1-3"));
}

#[test]
fn names_are_found_in_lines_that_no_rule_knows() {
    let lines = [
        "from 10.20.30.40:51234 and [2001:db8::7]:9092 and /fe80:0:0:0:a:b:c:d:9092",
        "to SSL://acme1.eu.acme.com:9093, then acme1 and acmebox/10.20.30.40 and acmemaster:2181",
        "for User:acmebob, acme-svc@ACME.CORP and CN=acme-app,OU=AcmeOps,O=Acme Widgets",
        r"in /home/acmealice/kafka and C:\Users\acmecarol\kafka",
        "with topic=acme.orders, partition acme_pay-12, groupId=acme-billing, clientId=acme-web-1",
        "about acme.orders-7 and acme-billing once more, by org.apache.kafka.common.network.Selector at 06:07:08",
    ];
    let folder = TempDir::new().unwrap();
    let log: String = lines.map(|line| format!("[2024-03-05 06:07:08,000] ERROR Odd {line}\n")).concat();
    fs::create_dir(folder.path().join("acme-node7")).unwrap();
    fs::write(folder.path().join("acme-node7/acme-eu.log.1"), &log).unwrap();
    fs::write(folder.path().join("server.log"), "").unwrap();

    let outputs = every_output(&[folder.path().to_str().unwrap(), "--redact"]);
    for (form, printed) in &outputs {
        for name in ["acme", "widgets", "10.20.30", "2001:db8", "fe80"] {
            assert!(!printed.to_lowercase().contains(name), "{form} has {name}: {printed}");
        }
    }
    let kept =
        ["ip1:51234", "/ip1 ", "-7 and group1", "org.apache.kafka.common.network.Selector at 06:07:08", ".log.1"];
    kept.iter().for_each(|text| assert!(outputs[1].1.contains(text), "{text}: {}", outputs[1].1));
}

/// A log with one error that no rule knows for each message.
fn log_of(messages: &[String]) -> TempDir {
    let mut log = String::new();
    for (index, message) in messages.iter().enumerate() {
        // A word without digits keeps the messages from being counted as one kind.
        log += &format!("[2024-03-05 06:07:08,000] ERROR O{}dd. {message}\n", "o".repeat(index));
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("server.log"), log).unwrap();
    folder
}

#[test]
fn a_topic_is_learned_from_every_spelling_of_a_partition() {
    let spellings = [
        "Error while appending records to TOPIC-0 in dir /data",
        "TOPIC-12 is offline",
        "Gave up on [TOPIC,0]",
        "Gave up on List((TOPIC,3))",
        "Gave up on ('TOPIC', 3)",
        "rdkafka#consumer-1: TOPIC [0]: offset reset",
        "Delivery to TOPIC[3]@17 failed",
        "Could not commit: TOPIC [[3]] @17",
        "kafka: error while consuming TOPIC/3: no leader",
        "consumer/TOPIC/3 abandoned its subscription",
        "Lost partition TOPIC:3",
        "Lost topic=TOPIC partition=0",
        "Lost topic TOPIC partition 0",
        "Lost partition 0 of topic TOPIC at last",
        "Lost TopicPartition(topic='TOPIC', partition=0)",
        "Lost OffsetCommitRequestTopic(name='TOPIC', partitions=[])",
        "Lost 4Rk1_9mXQ0eJbXo-7tYxgA:TOPIC-0",
        "Lost [a.b-1, TOPIC-0]",
        "Lost [TOPIC-0]",
        "Lost {a.b-1=5, TOPIC-0=7}",
        "Lost TOPIC-0@17",
        "Expiring 3 record(s) for TOPIC-0:12000 ms has passed, and so TOPIC waits",
        "Lost /data/TOPIC-0/00000000000000000000.log",
        r"Lost D:\data\TOPIC-0\leader-epoch-checkpoint",
        "Lost Log(dir=/data/TOPIC-0)",
        "Lost /data/TOPIC-0.5f3c9a0e7b1d4c2a8e6f0b9d7c5a3e1f-delete",
        "Lost TOPIC-0.5f3c9a0e7b1d4c2a8e6f0b9d7c5a3e1f-future/00000000000000000000.index",
        "NoNode for /brokers/topics/TOPIC/partitions/0/state",
    ];
    let mut messages = Vec::new();
    for (index, spelling) in spellings.iter().enumerate() {
        messages.push(spelling.replace("TOPIC", &format!("pay{}roll", "y".repeat(index))));
    }
    let logs = log_of(&messages);
    let (logs, saved) = (logs.path().to_str().unwrap(), TempDir::new().unwrap());
    let saved = saved.path().join("report.json");
    fs::write(&saved, output(&[logs, "--format", "json"])).unwrap();

    let mut outputs = every_output(&[logs, "--redact"]);
    outputs.push(("saved".to_owned(), output(&[saved.to_str().unwrap(), "--redact", "--format", "json"])));
    for (form, printed) in &outputs {
        let leaks: Vec<&str> = printed.lines().filter(|line| line.contains("yroll")).collect();
        assert!(leaks.is_empty(), "{form}: {leaks:#?}");
    }
    let without_numbers = outputs[outputs.len() - 1].1.replace(char::is_numeric, "");
    assert!(without_numbers.contains("records to topic- in dir /data"), "{without_numbers}");
}

#[test]
fn other_numbered_things_do_not_become_topics() {
    let messages = [
        "Lost broker-1 and controller-2 in us-east-1",
        "[ReplicaFetcherThread-0-1] and [data-plane-kafka-request-handler-3] and pool-2-thread-1 stopped",
        "Exception in thread \"sweeper-1\" and in http-nio-8080-exec-4",
        "Job{id=archive-0} and task archive-1 stopped",
        "Expected UTF-8 or ISO-8859-1 with SCRAM-SHA-512, got ORA-01017, see KIP-500",
        "Started on 05-Mar-2024 from /opt/kafka_2.13-3.6.0/libs/zstd-jni-1.5.5-1.jar",
        "Failed with status [3] for attempt [2] on 1/2",
    ]
    .map(str::to_owned);
    let logs = log_of(&messages);
    let head = "2024-03-05 06:07:09,000 ERROR [sweeper-2] Stopped\n";
    fs::write(logs.path().join("app.log"), head).unwrap();
    let report = json(&[logs.path().to_str().unwrap(), "--redact"]);
    let kinds = report["unexplained"]["top"].as_array().unwrap();
    let quotes: Vec<&str> = kinds.iter().map(|kind| kind["example"]["text"].as_str().unwrap()).collect();
    for message in messages.iter().map(String::as_str).chain([head.trim_end()]) {
        assert!(quotes.iter().any(|quote| quote.ends_with(message)), "{message}: {quotes:#?}");
    }
}

#[test]
fn secrets_reach_no_output_with_or_without_aliases() {
    let label = "PRIVATE KEY-----";
    let logs = log_of(&[
        format!("ssl.keystore.key=-----BEGIN {label} HUNTER HUNTER -----END {label}"),
        format!("Invalid PEM keystore configs -----BEGIN {label}\nHUNTER\n-----END {label}"),
        "No suitable driver found for jdbc:oracle:thin:app/HUNTER@db:1521/orcl".to_owned(),
        "Loaded db2.password = HUNTER".to_owned(),
        r"Loaded db2.password \u003d HUNTER".to_owned(),
        "Rejected {Authorization=[Basic HUNTER]}".to_owned(),
        "Failed to parse CREATE USER app IDENTIFIED BY 'HUNTER'".to_owned(),
        "Invalid value HUNTER for configuration ssl.key.password: Expected value to be a string".to_owned(),
    ]);
    let logs = logs.path().to_str().unwrap();
    for (form, printed) in [every_output(&[logs]), every_output(&[logs, "--redact"])].concat() {
        assert!(printed.contains("[masked]") && !printed.contains("HUNTER"), "{form}: {printed}");
    }
}
