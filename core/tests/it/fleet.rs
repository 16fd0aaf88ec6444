//! Logs of several clusters in one input.

use itertools::Itertools;
use ksleuth_core::report::{Detail, Incident, Report, TextStyle, UNPLACED};
use ksleuth_core::{Analyzer, Digest, Input, Options};
use proptest::prelude::*;

use crate::coherence::assert_coherent;
use crate::compose::{Bundle, links, root, rules};
use crate::samples::{inputs, names, unpacked};

const EXPIRED: &str = "INFO [ZooKeeperClient Kafka server] Session expired. (kafka.zookeeper.ZooKeeperClient)";
const NO_HEAP: &str = "ERROR java.lang.OutOfMemoryError: Java heap space";

/// Starts broker 1 of a cluster, which writes to `path`.
fn broker(bundle: Bundle, path: &str, second: u32, id: &str) -> Bundle {
    (bundle.line(path, second, &format!("INFO Cluster ID = {id} (kafka.server.KafkaServer)"))).line(
        path,
        second + 1,
        "INFO [KafkaServer id=1] started (kafka.server.KafkaServer)",
    )
}

fn two_clusters() -> Bundle {
    broker(broker(Bundle::default(), "prod/b1/server.log", 0, "AAAA"), "staging/b1/server.log", 0, "BBBB")
}

fn sees(client: &str, id: &str) -> String {
    format!("INFO [Producer clientId={client}] Cluster ID: {id} (org.apache.kafka.clients.Metadata)")
}

fn cluster_names(report: &Report) -> Vec<&str> {
    report.clusters.iter().filter_map(|cluster| cluster.name.as_deref()).sorted().collect()
}

fn clusters_of<'a>(report: &'a Report, path: &str) -> Vec<&'a str> {
    let source = report.sources.iter().filter(|source| source.path == path).exactly_one().unwrap();
    source.clusters.iter().map(String::as_str).sorted().collect()
}

fn named(globs: &[&str]) -> Options {
    let mut options = Options::default();
    options.clusters = globs.iter().map(|glob| glob.parse().unwrap()).collect();
    options
}

/// All that an incident says, without the paths and the ids that depend on what else was read.
pub(crate) fn gist(report: &Report, incident: &Incident) -> String {
    let Incident { key, severity, status, confidence, start, end, impact, .. } = incident;
    let findings = incident.findings.iter().map(|&id| report.finding(id).unwrap());
    let findings: Vec<_> = findings.map(|it| (&it.rule, &it.node, &it.summary, it.count)).sorted().collect();
    let cause = &root(report, incident).summary;
    format!("{key} {severity} {status:?} {confidence:?} {start:?} {end:?} {cause} {impact:?} {findings:?}")
}

pub(crate) fn gists(report: &Report) -> Vec<String> {
    report.incidents.iter().map(|incident| gist(report, incident)).sorted().collect()
}

/// The report on all files, once each cluster's part of it has also come from a plan and the digests of its own files.
fn checked_by_plans(files: &[(String, Vec<u8>)]) -> Report {
    let analyzer = Analyzer::new(rules(), Options::default());
    let digests = inputs(files).into_iter().map(|input| analyzer.scan(vec![input])).collect_vec();
    let plans = analyzer.plan(&digests.iter().map(|digest| analyzer.outline(digest)).collect_vec());
    let together = analyzer.analyze(inputs(files));
    assert_eq!(plans.len(), together.clusters.len() + together.unplaced.iter().len());
    for plan in plans {
        let mut own = Digest::default();
        plan.digests().for_each(|position| own.merge(digests[position].clone()));
        let planned = analyzer.finish_cluster(own, &plan);
        let part = together.of_cluster(plan.name().unwrap_or(UNPLACED)).unwrap_or_else(|| together.clone());
        let [ours, theirs] = [&planned, &part].map(|report| {
            // Only a report on several clusters numbers the keys that those have in common.
            let gists = gists(report).into_iter().map(|gist| gist.split_once(' ').unwrap().1.to_owned());
            (gists.sorted().collect_vec(), report.findings.len(), report.sources.len())
        });
        assert_eq!(ours, theirs, "{:?}", plan.name());
    }
    together
}

#[test]
fn a_pause_in_one_cluster_expires_no_session_in_another() {
    let logs = |id| {
        let paused = broker(Bundle::default(), "b1/server.log", 0, "AAAA").pause(1, 100, 30.0);
        broker(paused, "other/server.log", 0, id).line("other/server.log", 131, EXPIRED).report()
    };
    assert_eq!(links(&logs("AAAA")).len(), 1);
    assert_eq!(links(&logs("BBBB")), []);
}

#[test]
fn a_machine_that_was_wiped_is_one_cluster_with_a_history() {
    let before = broker(Bundle::default(), "b1/server.log.1", 0, "AAAA").line("app.log", 5, &sees("billing", "AAAA"));
    let report = broker(before, "b1/server.log", 600, "BBBB").report();
    assert!(!report.is_fleet());
    assert_eq!(
        (report.clusters[0].id.as_deref(), &*report.clusters[0].former_ids),
        (Some("BBBB"), &["AAAA".into()][..])
    );
}

#[test]
fn a_server_that_is_refused_for_its_id_stays_with_those_that_refuse_it() {
    let refused = "INFO [BrokerLifecycleManager id=2] Unable to register broker 2 because the controller returned error \
                   INCONSISTENT_CLUSTER_ID (kafka.server.BrokerLifecycleManager)";
    let logs = broker(Bundle::default(), "b1/server.log", 0, "AAAA");
    let logs = logs.line("b2/server.log", 0, "INFO Cluster ID = BBBB (kafka.server.KafkaServer)");
    assert!(!logs.line("b2/server.log", 5, refused).report().is_fleet());
}

#[test]
fn files_of_two_clusters_in_one_folder_are_named_by_their_first_words() {
    let logs = broker(broker(Bundle::default(), "logs/eu-server.log", 0, "AAAA"), "logs/us-server.log", 0, "BBBB");
    let report = logs.line("logs/us-controller.log", 9, "INFO [Controller id=1] Ready").report();
    assert_eq!(cluster_names(&report), ["eu", "us"]);
    assert_eq!(clusters_of(&report, "logs/us-controller.log"), ["us"]);
}

#[test]
fn a_client_is_placed_by_id_then_by_address_then_by_path_or_else_not_at_all() {
    let registered = "INFO Registered broker 1 at path /brokers/ids/1 with addresses: PLAINTEXT://s1.example.com:9092";
    let config = "INFO ProducerConfig values: \n\tbootstrap.servers = [x.example.com:9092, s1.example.com:9092]\n\tclient.id = b\n";
    let silent = "INFO [Producer clientId=c] Closing the Kafka producer";
    let logs = (two_clusters().line("staging/b1/server.log", 2, registered))
        .line("staging/by-id.log", 3, &sees("a", "AAAA"))
        .line("prod/by-address.log", 3, config)
        .line("prod/by-path.log", 3, silent)
        .line("lost.log", 3, silent)
        .line("lost.log", 4, NO_HEAP);
    let report = checked_by_plans(&logs.into_files());
    let paths = ["staging/by-id.log", "prod/by-address.log", "prod/by-path.log", "lost.log"];
    assert_eq!(paths.map(|path| clusters_of(&report, path).concat()), ["prod", "staging", "prod", ""]);
    assert_eq!(report.incidents[0].cluster, None);
    assert_eq!(report.of_cluster(UNPLACED).unwrap().incidents.len(), 1);
    assert!(report.to_text(Detail::Answer, TextStyle::default()).contains("Nothing shows the cluster of lost.log."));
}

#[test]
fn a_client_of_a_cluster_whose_servers_are_not_there_is_kept_apart() {
    let report =
        broker(Bundle::default(), "prod/server.log", 0, "AAAA").line("dev/app.log", 3, &sees("a", "CCCC")).report();
    assert_eq!(cluster_names(&report), ["dev", "prod"]);

    let without_id = Bundle::default().broker(1, 0, "INFO Kafka version: 3.7.0");
    assert!(!without_id.line("a.log", 3, &sees("a", "AAAA")).line("c.log", 3, &sees("c", "CCCC")).report().is_fleet());
}

#[test]
fn each_client_of_a_mirror_goes_to_its_own_cluster() {
    let expired = "WARN [Producer clientId=to] Got error produce response with correlation id 5 on topic-partition \
                   orders-0, retrying (9 attempts left). Error: NOT_ENOUGH_REPLICAS";
    let logs = two_clusters().line("mm.log", 3, &sees("from", "AAAA")).line("mm.log", 3, &sees("to", "BBBB"));
    let report = checked_by_plans(&logs.line("mm.log", 60, expired).into_files());
    assert_eq!(clusters_of(&report, "mm.log"), ["prod", "staging"]);
    let found = report.findings.iter().filter(|finding| finding.evidence[0].path == "mm.log");
    assert_eq!(found.map(|finding| finding.cluster.as_deref()).collect_vec(), [Some("staging")]);
}

#[test]
fn a_shared_zookeeper_gives_each_cluster_its_own_sessions_and_both_its_failure() {
    let mut logs = two_clusters();
    for (path, session) in [("prod/b1/server.log", "0x10a"), ("staging/b1/server.log", "0x10b")] {
        let opened = format!(
            "INFO Session establishment complete on server zk, session id = {session}, negotiated timeout = 18000"
        );
        let established =
            format!("INFO Established session {session} with negotiated timeout 18000 for client /192.0.2.7:4011");
        logs = logs.line(path, 2, &opened).line("zk/zookeeper.log", 2, &established);
    }
    let expiring =
        "INFO Expiring session 0x10b, timeout of 18000ms exceeded (org.apache.zookeeper.server.ZooKeeperServer)";
    let logs = logs.line("zk/zookeeper.log", 100, expiring).line("zk/zookeeper.log", 3000, NO_HEAP);
    let report = checked_by_plans(&logs.into_files());
    assert_eq!(clusters_of(&report, "zk/zookeeper.log"), ["prod", "staging"]);
    let found = report.findings.iter().map(|finding| (&*finding.rule, finding.cluster.as_deref().unwrap()));
    assert_eq!(
        found.collect_vec(),
        [("zk-session-expired", "staging"), ("jvm-heap-oom", "prod"), ("jvm-heap-oom", "staging")]
    );
    assert!(report.incidents.iter().map(|incident| &incident.key).all_unique());
    assert_eq!(report.incidents[0].coincides_with, [report.incidents[1].key.clone()]);
    assert!(report.to_text(Detail::Answer, TextStyle::default()).contains("AT THE SAME TIME  jvm-heap-oom began"));
}

#[test]
fn failures_far_apart_do_not_coincide() {
    let report =
        two_clusters().line("prod/b1/server.log", 100, NO_HEAP).line("staging/b1/server.log", 400, NO_HEAP).report();
    assert_eq!((report.incidents.len(), report.coincidences().count()), (2, 0));
}

#[test]
fn clusters_without_ids_get_a_warning_and_can_be_parted_by_name() {
    let logs = || {
        let line = "INFO [GroupCoordinator 1]: Loading group metadata";
        let lines = [("a/server.log", 0), ("b/server.log", 5), ("a/server.log", 60), ("b/server.log", 70)];
        lines.into_iter().fold(Bundle::default(), |logs, (path, second)| logs.line(path, second, line))
    };
    assert!(logs().report().mixed_clusters_warning().unwrap().starts_with("broker-1 has two logs of the same time"));

    let parted = logs().report_with(named(&["a=prod", "b/=staging"]));
    assert_eq!((cluster_names(&parted), parted.mixed_clusters_warning()), (vec!["prod", "staging"], None));
    assert!(logs().report_with(named(&["a=prod"])).unplaced.is_some());
    assert_eq!(cluster_names(&two_clusters().report_with(named(&["*=all"]))), ["all"]);
}

#[test]
fn each_cluster_is_compared_with_its_own_baseline() {
    let logs = |in_staging| {
        let config = |value| format!("INFO KafkaConfig values: \n\tbroker.id = 1\n\tmin.insync.replicas = {value}\n");
        two_clusters().line("prod/b1/server.log", 2, &config(2)).line("staging/b1/server.log", 2, &config(in_staging))
    };
    let mut options = Options::default();
    options.baseline = Some(logs(1).report().to_baseline());
    let report = logs(3).report_with(options);
    let changes = |name| report.of_cluster(name).unwrap().baseline.unwrap().changes;
    assert_eq!(changes("prod"), []);
    assert_eq!(changes("staging").iter().map(|it| (&*it.before, &*it.after)).collect_vec(), [("1", "3")]);
}

#[test]
fn a_fleet_is_saved_opened_and_redacted_whole() {
    let report = two_clusters().line("staging/b1/server.log", 100, NO_HEAP).report();
    assert!(Report::from_json(report.to_json().as_bytes()).unwrap() == report);
    assert!(report.to_markdown(Detail::Answer).lines().next().unwrap().contains("cluster staging"));
    assert!(report.to_chat(Detail::Answer).lines().next().unwrap().ends_with("(cluster staging)"));
    let redacted = report.redact();
    assert_eq!(redacted.of_cluster("cluster-1").unwrap().incidents.len(), 1);
    assert!(["staging", "BBBB"].iter().all(|name| !redacted.to_json().contains(name)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_mix_of_samples_split_into_any_digests_gives_each_clusters_own_incidents(
        samples in prop::sample::subsequence(names(), 1..7),
        choices in prop::collection::vec(0..5usize, 97),
    ) {
        let analyzer = Analyzer::new(rules(), Options::default());
        let of_each: Vec<_> = samples.iter().map(|sample| unpacked(sample)).collect();
        let alone: Vec<_> = of_each.iter().flat_map(|files| gists(&analyzer.analyze(inputs(files)))).sorted().collect();

        let files = of_each.concat();
        let together = checked_by_plans(&files);
        prop_assert_eq!(&gists(&together), &alone);
        prop_assert!(together.unplaced.is_none() && together.findings.is_sorted_by_key(|finding| finding.id));
        for name in cluster_names(&together) {
            assert_coherent(&together.of_cluster(name).unwrap());
        }

        let mut digests = Vec::new();
        for (number, files) in choices.iter().cycle().zip(files).into_group_map() {
            let mut bytes = Vec::new();
            analyzer.write_digest(analyzer.scan(inputs(&files)), "store", &mut bytes).unwrap();
            digests.push((format!("{number}.digest"), bytes));
        }
        let merged = analyzer.analyze(digests.iter().map(|(path, bytes)| Input::from_bytes(path, bytes)).collect());
        prop_assert_eq!(gists(&merged), alone);
    }
}
