//! Which node wrote the failing lines, which do not name their writer.

use ksleuth_core::{Analyzer, Input, Options};

use super::{HEAP_FULL, analyze};
use crate::compose::rules;

fn started(id: u32, time: &str) -> String {
    format!("[2024-03-05 {time},000] INFO [KafkaServer id={id}] started (kafka.server.KafkaServer)\n")
}

/// The node of a failure in the file `failing`. Broker 1 logs at the same moment, and broker 2 an hour before.
fn failed(of_broker_1: &str, of_broker_2: Option<&str>, failing: &str) -> Option<String> {
    let failure = format!("[2024-03-05 06:00:00,000] ERROR Uncaught exception (kafka.server.KafkaApis)\n{HEAP_FULL}\n");
    let (one, two) = (started(1, "06:00:00"), started(2, "05:00:00"));
    let mut files = vec![(of_broker_1, one.as_bytes()), (failing, failure.as_bytes())];
    files.extend(of_broker_2.map(|path| (path, two.as_bytes())));
    analyze(&files).findings.remove(0).node
}

#[test]
fn the_name_of_a_file_ties_it_to_its_broker() {
    for (one, two, failing) in [
        ("reports/logs/prod-kafka-1.log", None, "reports/logs/prod-kafka-2-kafka.log.0"),
        ("s3/2024-03-05-06/Broker-1_06-00_1a2b.log.gz", None, "s3/2024-03-05-06/Broker-2_06-00_3c4d.log.gz"),
        ("kafka-broker-a.example.log", Some("kafka-broker-b.example.log.1"), "kafka-broker-b.example.log"),
        ("kafka_broker/a/logs/server.log", Some("kafka_broker/b/logs/server.log"), "kafka_broker/b/diagnostics/out"),
        ("broker1-server.log", Some("broker2-server.log"), "broker2-controller.log"),
        ("alpha.log", Some("beta.log.1"), "beta.log"),
    ] {
        assert_eq!(failed(one, two, failing).as_deref(), Some("broker-2"), "{failing}");
    }
}

#[test]
fn another_machines_file_is_not_given_to_the_only_broker_that_is_known() {
    assert_eq!(failed("kafka-1.log", None, "kafka-2.log"), None);
    assert_eq!(failed("kafka-2024-03-04.log", None, "kafka-2024-03-05.log").as_deref(), Some("broker-1"));
}

fn failure(time: &str) -> String {
    format!("[2024-03-05 {time},000] ERROR Uncaught exception (kafka.server.KafkaApis)\n{HEAP_FULL}\n")
}

fn node_of_failure(lines: &[String]) -> Option<String> {
    analyze(&[("export.log", lines.concat().as_bytes())]).findings.remove(0).node
}

#[test]
fn a_line_among_those_of_several_brokers_is_not_given_to_its_neighbour() {
    let mut lines = [started(2, "06:00:00"), started(1, "06:00:07"), failure("06:00:08"), started(1, "06:00:09")];
    assert_eq!(node_of_failure(&lines), None);
    lines.reverse();
    assert_eq!(node_of_failure(&lines), None, "newest first");
}

#[test]
fn a_line_is_of_the_one_broker_that_used_the_file_at_that_time() {
    let lines = [started(1, "02:00:00"), started(2, "06:00:00"), failure("06:00:30"), started(1, "09:00:00")];
    assert_eq!(node_of_failure(&lines).as_deref(), Some("broker-2"));
}

#[test]
fn a_line_is_part_of_one_brokers_burst_while_the_others_are_quiet() {
    let burst = [started(2, "06:00:30"), failure("06:00:30")].concat();
    assert_eq!(node_of_failure(&[started(1, "06:00:00"), burst.clone()]).as_deref(), Some("broker-2"));
    assert_eq!(node_of_failure(&[started(1, "06:00:25"), burst]), None);
}

#[test]
fn a_burst_goes_on_as_long_as_its_lines_follow_each_other_closely() {
    let failures =
        (0..8).map(|step| failure("06:00:30").replace("30,000", &format!("{},{}00", 30 + step / 2, step % 2 * 5)));
    let lines: Vec<_> = [started(1, "06:00:00"), started(2, "06:00:30")].into_iter().chain(failures).collect();
    let findings = analyze(&[("server.log", lines.concat().as_bytes())]).findings;
    assert_eq!((findings.len(), findings[0].node.as_deref(), findings[0].count), (1, Some("broker-2"), 8));
}

#[test]
fn logs_that_were_joined_one_after_the_other_keep_their_brokers() {
    let first = [started(1, "06:00:00"), started(1, "06:00:08"), started(1, "06:00:20")];
    let second = [started(2, "06:00:00"), failure("06:00:08"), started(2, "06:00:20")];
    assert_eq!(node_of_failure(&[first, second].concat()).as_deref(), Some("broker-2"));
}

#[test]
fn two_inputs_of_one_name_stay_two_logs() {
    let logs = [1, 2].map(|id| started(id, "06:00:00") + &failure(&format!("06:00:0{id}")));
    let [one, two] = logs.each_ref().map(|log| ("server.log", log.as_bytes()));
    let report = analyze(&[one, two]);
    let found: Vec<_> = report.findings.iter().map(|finding| (finding.node.as_deref(), &finding.evidence[0])).collect();
    assert_eq!(found.iter().map(|(node, _)| *node).collect::<Vec<_>>(), [Some("broker-1"), Some("broker-2")]);
    assert_eq!((report.sources.len(), found[1].1.line), (2, 3));
    assert_eq!(report, analyze(&[two, one]));

    let analyzer = Analyzer::new(rules(), Options::default());
    let mut digest = analyzer.scan(vec![Input::from_bytes(one.0, one.1)]);
    digest.merge(analyzer.scan(vec![Input::from_bytes(two.0, two.1)]));
    assert_eq!(report, analyzer.finish(digest));
}
