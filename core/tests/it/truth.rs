//! Single statements of a report that must be true of the lines behind them.

use ksleuth_core::report::{Detail, EffectKind, Report, Status, TextStyle, Time};
use ksleuth_core::{Analyzer, Input, Options};

use crate::compose::{Bundle, links, root, rules};
use crate::lines::{FENCED, NO_LEADER, STARTED};

const POLL_TIMEOUT: &str = "WARN [Consumer clientId=billing-1, groupId=billing] consumer poll timeout has expired.";
const NO_MAJORITY: &str = "INFO [RaftManager id=1] Did not receive fetch request from the majority of the voters";

fn screen(report: &Report) -> String {
    report.to_text(Detail::Everything, TextStyle::default()).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn consumer_config(client: &str) -> String {
    format!(
        "INFO ConsumerConfig values: \n\tbootstrap.servers = [mail:9092]\n\tclient.id = {client}\n\tmax.poll.records = 7"
    )
}

#[test]
fn findings_that_are_seconds_apart_each_quote_their_own_line() {
    let failed = "ERROR Exiting Kafka due to fatal exception during startup. (kafka.Kafka$)";
    let report = Bundle::default().line("a", 1, failed).line("a", 10, STARTED).line("a", 40, failed).report();
    assert_eq!(report.findings.iter().map(|finding| finding.evidence[0].line).collect::<Vec<_>>(), [1, 3]);
}

const EXPIRED: &str = "INFO [GroupCoordinator 0]: Member billing-1-2cb8abb3-20e9-498f-9512-4f961a3e65b5 in group \
    billing has failed, removing it from the group";

#[test]
fn an_old_log_is_not_given_the_default_of_a_later_release() {
    for (date, default) in
        [("2016-09-30", 30), ("2016-10-21", 10), ("2021-08-31", 10), ("2021-09-22", 45), ("2026-01-01", 45)]
    {
        let text = screen(&paste(&format!("[{date} 11:49:05,758] {EXPIRED}\n")));
        assert!(text.contains(&format!("(now {default} s if left at the default)")), "{text}");
    }
    assert!(screen(&paste(EXPIRED)).contains("(now 45 s if left at the default)"));
}

#[test]
fn the_time_column_of_a_viewer_gives_no_time() {
    let line = format!("[2020-01-17 10:24:24,876] {EXPIRED}\n");
    for column in ["Jan 17, 2020 @ 15:54:24.877", "2020-01-17T15:54:24.877+05:30\t", " 2020-01-17 15:54:24"] {
        let report = paste(&format!("{column}\n{line}{column}\n\n"));
        assert!(screen(&report).contains("records, 2020-01-17 10:24:24 (zone unknown)"), "{}", screen(&report));
    }
}

#[test]
fn the_time_column_of_a_viewer_dates_a_record_without_a_stamp() {
    for record in [EXPIRED, EXPIRED.trim_start_matches("INFO ")] {
        let text = screen(&paste(&format!("Jan 17, 2020 @ 15:54:24.877\n{record}\n")));
        assert!(text.contains("warning 2020-01-17 15:54:24"), "{text}");
    }
}

#[test]
fn a_client_has_its_own_settings_and_never_those_of_another() {
    let advice = |path, client| {
        screen(
            &Bundle::default().line(path, 0, &consumer_config(client)).line("billing.log", 600, POLL_TIMEOUT).report(),
        )
    };
    for (path, client) in [("billing.log", "billing-1"), ("billing.log", "")] {
        let own = advice(path, client);
        assert!(own.contains("(now 7)"), "{own}");
    }
    for (path, client) in [("mailer.log", "mailer-1"), ("billing.log", "mailer-1"), ("mailer.log", "")] {
        let anothers = advice(path, client);
        assert!(!anothers.contains("(now 7)") && !anothers.contains("mail:9092"), "{anothers}");
    }
}

#[test]
fn a_pause_is_measured_against_the_controllers_session_timeout() {
    let config = |id, role, timeout| {
        format!(
            "INFO KafkaConfig values: \n\tbroker.session.timeout.ms = {timeout}\n\tnode.id = {id}\n\tprocess.roles = [{role}]"
        )
    };
    let is_linked = |of_broker, of_controller| {
        let bundle = Bundle::default().pause(1, 100, 8.0).broker(1, 0, &config(1, "broker", of_broker));
        let bundle = bundle.line("c/server.log", 0, &config(9, "controller", of_controller));
        links(&bundle.line("c/server.log", 108, FENCED).report()).contains(&("gc-long-pause", "kraft-broker-fenced"))
    };
    assert!(is_linked(30_000, 9000));
    assert!(!is_linked(9000, 30_000));
}

#[test]
fn a_window_without_records_is_not_called_healthy() {
    let since = |time: &str| {
        let mut options = Options::default();
        options.since = Some(time.parse().unwrap());
        screen(&Bundle::default().broker(1, 60, "INFO Rolled a segment").report_with(options))
    };
    assert!(since("2024-03-05 12:00:30").contains("NOTHING FOUND"));
    assert!(since("2024-03-05 12:01:01").contains("NO RECORDS"));
}

#[test]
fn a_paste_without_stamps_gets_no_placeholder_for_its_times() {
    let report = paste(NO_LEADER);
    let look_next = report.incidents[0].look_next.as_deref().unwrap();
    assert!(look_next.starts_with("the brokers' logs (not among"), "{look_next}");
}

fn quorum_lost_for_two_minutes(third_voter_ends: u32) -> Report {
    let mut bundle = Bundle::default().broker(3, third_voter_ends, "INFO Rolled a segment");
    for second in (3000..3120).step_by(5) {
        bundle = bundle.broker(1, second, NO_MAJORITY);
    }
    bundle.broker(1, 3125, "INFO [RaftManager id=1] Completed transition to Leader(localId=1, epoch=9)").report()
}

#[test]
fn a_lost_quorum_is_an_effect_with_its_times() {
    let report = quorum_lost_for_two_minutes(2995);
    let incident = &report.incidents[0];
    let [effect] = &incident.effects[..] else { panic!("{:?}", incident.effects) };
    let length = effect.end.unwrap().as_millisecond() - effect.start.unwrap().as_millisecond();
    assert_eq!((effect.kind, length, effect.inferred), (EffectKind::NoController, 125_000, true));
    assert_eq!(incident.impact, ["No controller could be elected or reached for at least 2 min 5 s."]);
}

#[test]
fn a_voter_whose_files_merely_end_earlier_is_no_suspect() {
    assert!(quorum_lost_for_two_minutes(2995).incidents[0].suspect.as_ref().unwrap().starts_with("broker-3."));
    assert_eq!(quorum_lost_for_two_minutes(600).incidents[0].suspect, None);
}

#[test]
fn every_incident_has_its_effects_however_many_there_are() {
    let mut bundle = Bundle::default();
    for round in 0..110 {
        let unfenced = "INFO [QuorumController id=9] The request from broker 1 to unfence has been granted";
        bundle = bundle.line("c/server.log", round * 380, FENCED).line("c/server.log", round * 380 + 20, unfenced);
    }
    let report = bundle.report();
    assert_eq!(report.incidents.len(), 110);
    assert!(report.incidents.iter().all(|incident| incident.effects[0].kind == EffectKind::BrokerOut));
}

#[test]
fn a_recovery_in_the_logs_is_seen() {
    let denied = "INFO Principal = User:billing is Denied operation = WRITE from host = 192.0.2.8 on resource = Topic:LITERAL:orders";
    let granted = |principal| {
        format!(
            "INFO Replayed AccessControlEntryRecord for q1, setting StandardAcl(resourceType=TOPIC, resourceName=orders, \
             patternType=LITERAL, principal=User:{principal}, host=*, operation=ALL, permissionType=ALLOW)"
        )
    };
    let no_snapshot = "ERROR Unexpected exception\njava.io.IOException: No snapshot found, but there are log entries. Something is broken!";
    let bad_config = "ERROR Server died\norg.apache.kafka.common.config.ConfigException: No supported Kafka endpoints are configured.";
    for (failure, later, is_recovered) in [
        (denied, granted("billing"), true),
        (denied, granted("mailer"), false),
        (no_snapshot, "INFO Snapshotting: 0x0 to /data/version-2/snapshot.0".to_owned(), true),
        (bad_config, "INFO Server started, listening for requests...".to_owned(), true),
    ] {
        let report = Bundle::default().line("a.log", 0, failure).line("a.log", 60, &later).report();
        let incident = &report.incidents[0];
        assert_eq!(incident.status == Status::Recovered, is_recovered, "{} {later}", root(&report, incident).rule);
    }
    assert!(screen(&Bundle::default().line("a.log", 0, denied).report()).contains("--topic orders"));
}

fn paste(log: &str) -> Report {
    Analyzer::new(rules(), Options::default()).analyze(vec![Input::from_bytes("paste", log.as_bytes())])
}

#[test]
fn an_address_of_either_family_is_shown_whole() {
    for (logged, shown) in
        [("/0:0:0:0:0:0:0:1", "0:0:0:0:0:0:0:1"), ("/[2001:db8::7]", "2001:db8::7"), ("app/192.0.2.8", "192.0.2.8")]
    {
        for reason in ["SSL handshake failed", "Authentication failed: Invalid username or password"] {
            let line = format!(
                "INFO [SocketServer listenerType=BROKER, nodeId=1] Failed authentication with {logged} ({reason})"
            );
            let summary = paste(&line).findings.remove(0).summary;
            assert!(summary.contains(shown), "{summary}");
        }
    }
}

#[test]
fn a_long_message_is_not_cut_in_mid_word_without_a_mark() {
    let summary = |words| {
        let message = vec!["unsupported"; words].join(" ");
        paste(&format!("org.apache.kafka.common.config.ConfigException: {message}.")).findings.remove(0).summary
    };
    assert!(summary(30).ends_with(" unsupported […]."), "{}", summary(30));
    assert!(summary(12).ends_with(" unsupported."), "{}", summary(12));
}

#[test]
fn an_incident_that_was_over_days_ago_does_not_lead_one_that_is_open() {
    let leader = |day: u32| {
        let report = paste(&format!(
            "[2024-03-01 06:00:00,000] ERROR Unexpected exception\n\
             java.io.IOException: No snapshot found, but there are log entries. Something is broken!\n\
             [2024-03-01 06:01:00,000] INFO Snapshotting: 0x0 to /data/version-2/snapshot.0\n\
             [2024-03-0{day} 09:00:00,000] {POLL_TIMEOUT}\n"
        ));
        root(&report, &report.incidents[0]).rule.clone()
    };
    assert_eq!([leader(1), leader(4)], ["zk-data-corrupt", "poll-interval-exceeded"]);
}

#[test]
fn a_start_that_fails_at_once_is_no_recovery() {
    let failed = "ERROR Exiting Kafka due to fatal exception during startup. (kafka.Kafka$)";
    let stopped = "INFO [KafkaServer id=1] shut down completed (kafka.server.KafkaServer)";
    let status = |between| {
        let bundle = Bundle::default().broker(1, 100, failed).broker(1, 900, STARTED).broker(1, 901, between);
        bundle
            .broker(1, 906, stopped)
            .report()
            .incidents
            .iter()
            .map(|it| (millis(it.start), it.status))
            .min_by_key(|it| it.0)
            .unwrap()
            .1
    };
    assert_eq!(status("ERROR Error in acceptor (kafka.network.Acceptor)"), Status::Unresolved);
    assert_eq!(status("INFO Rolled a segment"), Status::Recovered);
}

fn millis(time: Option<Time>) -> Option<i64> {
    time.map(Time::as_millisecond)
}

#[test]
fn failed_starts_are_one_time_down() {
    let (starting, failed) = ("INFO starting (kafka.server.KafkaServer)", "ERROR Exiting Kafka. (kafka.Kafka$)");
    let mut bundle = Bundle::default().broker(1, 10, "INFO [KafkaServer id=1] shut down completed");
    for second in [100, 130, 160] {
        bundle = bundle.broker(1, second, starting).broker(1, second + 1, failed);
    }
    let report = bundle.broker(1, 190, starting).broker(1, 195, STARTED).report();
    assert_eq!(report.incidents[0].impact, ["broker-1 was already down, and stayed down for 94 s."]);
}

#[test]
fn a_refused_expansion_is_no_recovery() {
    let report = |answer| {
        Bundle::default()
            .broker(1, 100, "INFO [Partition orders-3 broker=1] Shrinking ISR from 1,2 to 1")
            .broker(1, 200, "INFO [Partition orders-3 broker=1] Expanding ISR from 1 to 1,2")
            .broker(1, 200, answer)
            .report()
    };
    let refused =
        "INFO [Partition orders-3 broker=1] Cached zkVersion [4] not equal to that in zookeeper, skip updating ISR";
    assert_eq!(report(refused).findings[0].recovered, None);
    assert_eq!(report("INFO Rolled a segment").incidents[0].status, Status::Recovered);
}

#[test]
fn a_trace_without_a_stamp_has_a_time_only_if_the_records_around_it_bound_that() {
    let trace = "INFO Registered a provider\nException in thread \"main\" java.lang.OutOfMemoryError: Java heap space";
    let is_dated = |earlier, later| {
        let bundle = Bundle::default().line("app.out", earlier, "INFO Polled").line("app.out", 300, trace);
        bundle.line("other.log", later, "INFO Polled").report().findings[0].first.is_some()
    };
    assert_eq!([is_dated(299, 310), is_dated(200, 9000), is_dated(299, 9000)], [true, true, false]);
}

#[test]
fn a_producer_is_not_said_to_have_failed_a_commit() {
    let summary = |prefix| {
        let log = format!(
            "[2024-03-01 06:00:00,000] INFO [{prefix}] Cluster ID: a\n\
             org.apache.kafka.clients.consumer.CommitFailedException: Commit cannot be completed"
        );
        paste(&log).findings.remove(0).summary
    };
    assert!(summary("Producer clientId=mailer").starts_with("A consumer could not commit"));
    assert!(summary("Consumer clientId=mailer, groupId=mail").starts_with("mailer could not commit"));
}

#[test]
fn a_clients_timeout_is_its_own_and_a_default_says_so() {
    let timed_out = "INFO [Producer clientId=shop] Disconnecting from node 1 due to request timeout.";
    let advice = |config: &str| {
        let bundle =
            Bundle::default().broker(1, 1, "INFO KafkaConfig values: \n\tbroker.id = 1\n\trequest.timeout.ms = 7000");
        let bundle = bundle.line("shop.log", 0, config);
        screen(
            &[100, 110, 120]
                .into_iter()
                .fold(bundle, |bundle, second| bundle.line("shop.log", second, timed_out))
                .report(),
        )
    };
    let own = advice("INFO ProducerConfig values: \n\tclient.id = shop\n\trequest.timeout.ms = 5000");
    assert!(own.contains("request.timeout.ms (now 5 s)"), "{own}");
    assert!(advice("INFO Starting").contains("request.timeout.ms (now 30 s if left at the default)"));
}

#[test]
fn look_next_asks_only_for_logs_that_are_missing() {
    let look_next = |bundle: Bundle| bundle.broker(9, 100, FENCED).report().incidents.remove(0).look_next.unwrap();
    assert!(look_next(Bundle::default()).starts_with("the log of broker-1 and the GC log of broker-1 from"));
    let with_its_log = Bundle::default().broker(1, 200, "INFO Rolled a segment");
    assert!(look_next(with_its_log).starts_with("the GC log of broker-1 from"));
    let with_both = Bundle::default().pause(1, 10, 0.01).pause(1, 200, 0.01);
    assert_eq!(look_next(with_both), "the kernel's log on the host of broker-1");
}

#[test]
fn commands_have_the_partition_and_the_offset_of_the_logs() {
    let text = screen(&paste("ERROR Error deserializing VALUE for partition orders-3 at offset 120."));
    assert!(text.contains("--partition 3 --offset 120") && text.contains("orders:3 --reset-offsets --to-offset 121"));
}

#[test]
fn a_stop_does_not_explain_what_began_after_the_next_start() {
    let refused = "WARN [ReplicaFetcher replicaId=2, leaderId=1, fetcherId=0] Connection to node 1 (b1/192.0.2.1:9092) could not be established.";
    let restarted = Bundle::default()
        .broker(1, 100, "INFO [KafkaServer id=1] Controlled shutdown succeeded")
        .broker(1, 112, STARTED);
    let report = (120..170).step_by(5).fold(restarted, |bundle, second| bundle.broker(2, second, refused)).report();
    assert_eq!(root(&report, &report.incidents[0]).rule, "broker-unreachable");
}

#[test]
fn the_timeline_folds_only_records_that_say_the_same() {
    let state = |partition, isr| {
        format!(
            "INFO [Controller id=1 epoch=3] Partition orders-{partition} state changed to (Leader:1,ISR:{isr},LeaderEpoch:7,ZkVersion:9,ControllerEpoch:3)"
        )
    };
    let bundle = [(0, "1"), (1, "1,2"), (2, "1")]
        .into_iter()
        .fold(Bundle::default(), |bundle, (partition, isr)| bundle.broker(1, 100, &state(partition, isr)));
    let events = bundle.report().timeline(&Default::default()).events;
    let states: Vec<_> = events.iter().filter(|it| !it.partitions.is_empty()).map(|it| (&*it.text, it.count)).collect();
    assert_eq!(states, [("orders-0 has leader 1 and ISR 1", 2), ("orders-1 has leader 1 and ISR 1,2", 1)]);
}

#[test]
fn a_failure_is_not_blamed_for_what_kept_a_later_start_from_lasting() {
    let report = Bundle::default()
        .broker(1, 100, "ERROR Exiting Kafka due to fatal exception during startup. (kafka.Kafka$)")
        .broker(1, 200, STARTED)
        .broker(1, 201, "WARN Error in acceptor (kafka.network.Acceptor)")
        .broker(1, 206, "INFO [KafkaServer id=1] shut down completed (kafka.server.KafkaServer)")
        .broker(1, 3000, STARTED)
        .report();
    assert!(
        screen(&report).contains("12:01:40 to 12:03:20 (1 min 40 s), recovered by 2024-03-05 12:50:00"),
        "{}",
        screen(&report)
    );
}

#[test]
fn a_fenced_producer_that_starts_anew_has_recovered() {
    let fenced = "ERROR [Producer clientId=shop, transactionalId=t] Producer attempted an operation with an old epoch.";
    let anew = "INFO [Producer clientId=shop, transactionalId=t] ProducerId set to 7 with epoch 4";
    let report = Bundle::default().line("shop.log", 0, fenced).line("shop.log", 5, anew).report();
    assert_eq!(report.incidents[0].status, Status::Recovered);
}

#[test]
fn a_jvm_that_collects_often_is_not_said_to_have_stood_still_all_that_time() {
    let mut files = Bundle::default().broker(1, 0, STARTED).broker(9, 22, FENCED).into_files();
    let collections = (10..20).map(|second| {
        format!("[2024-03-05T12:00:{second}.700+0000][gc] GC({second}) Pause Full (G1 Compaction Pause) 1020M->1010M(1024M) 700.000ms\n")
    });
    files.push(("b1/kafkaServer-gc.log".to_owned(), collections.collect::<String>().into()));
    let report = Analyzer::new(rules(), Options::default()).analyze(crate::samples::inputs(&files));
    assert!(screen(&report).contains("broker-1 stood still for 72% of 9.7 s"), "{}", screen(&report));
}

#[test]
fn a_broker_that_cannot_reach_an_unidentified_one_is_not_said_to_be_that_one() {
    for (line, node) in [
        ("Connection to node -2 (kafka-0/192.0.2.10:9093) could not be established.", None),
        ("Disconnecting from node -2 due to socket connection setup timeout.", None),
        ("Disconnecting from node -2 due to request timeout.", None),
        ("Error connecting to node kafka-0:9093 (id: -2 rack: null)\njava.net.UnknownHostException: kafka-0", None),
        ("Failed to send\norg.apache.kafka.common.errors.NetworkException: The server disconnected.", None),
        ("Error connecting to node kafka-0:9093 (id: 0 rack: null)\njava.net.NoRouteToHostException", Some("broker-0")),
    ] {
        let report = Bundle::default().line("server.log", 0, &format!("WARN [RaftManager id=1] {line}")).report();
        assert_eq!(Vec::from_iter(report.findings.iter().map(|finding| finding.node.as_deref())), [node], "{line}");
    }
}

#[test]
fn a_brief_failure_is_not_said_to_be_no_failure() {
    let failure = "ERROR [Consumer clientId=a, groupId=b] Offset commit failed on partition a-0 at offset 5: This is not the correct coordinator.";
    let brief = screen(&Bundle::default().line("app.log", 0, failure).report());
    assert!(brief.contains("coordinator-unavailable") && !brief.contains("No known failure"), "{brief}");
    assert!(screen(&Bundle::default().broker(1, 0, "INFO Rolled a segment").report()).contains("No known failure"));
}
