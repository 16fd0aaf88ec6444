//! Whom an incident of unknown cause points at.

use crate::compose::Bundle;
use crate::lines::{FENCED, NO_LEADER, VANISHED, with_unclean_restart};

#[test]
fn silence_is_evidence_only_of_a_process_that_logged_regularly() {
    let suspect = |every: usize| {
        let seconds = (1..980).step_by(every).chain([1010]);
        let bundle = seconds.fold(Bundle::default(), |bundle, second| bundle.broker(1, second, "INFO busy"));
        bundle.broker(9, 1000, FENCED).report().incidents[0].suspect.clone().unwrap_or_default()
    };
    assert!(suspect(2).contains("it or its host stood still"), "{}", suspect(2));
    assert!(suspect(120).contains("too seldom to prove it"), "{}", suspect(120));

    let without_its_logs = Bundle::default().broker(9, 1000, FENCED).report();
    let incident = &without_its_logs.incidents[0];
    assert!(incident.suspect.as_ref().is_some_and(|suspect| suspect.contains("its own are missing")));
    assert!(incident.not_seen[0].contains("broker-1"));
}

#[test]
fn the_suspect_for_a_partition_without_a_leader_is_its_last_replica_in_sync() {
    let state = "INFO [Controller id=2 epoch=8] Partition orders-3 state changed to (Leader:-1,ISR:7,LeaderEpoch:5,\
                 ZkVersion:9,ControllerEpoch:8) after removing replica 7 from the ISR";
    let suspect = |bundle: Bundle| bundle.broker(2, 100, NO_LEADER).report().incidents[0].suspect.clone();
    assert!(suspect(Bundle::default().broker(2, 99, state)).is_some_and(|it| it.starts_with("broker-7. It was")));
    assert_eq!(suspect(Bundle::default()), None);
}

#[test]
fn a_silence_that_begins_after_the_incident_does_not_date_the_death() {
    let suspect = |last_record| {
        let bundle = Bundle::default().broker(2, 100, VANISHED).broker(1, last_record, "INFO busy");
        let bundle = bundle.broker(1, 998, "INFO starting (kafka.server.KafkaServer)");
        with_unclean_restart(bundle, 1000).report().incidents[0].suspect.clone()
    };
    assert!(suspect(90).is_some_and(|suspect| suspect.contains("died or was killed in that time")));
    assert_eq!(suspect(700), None);
}

#[test]
fn the_suspects_for_a_lost_quorum_are_its_silent_members() {
    let election =
        "INFO [RaftManager id=1] Election has timed out, backing off for 100ms before becoming a candidate again";
    let suspect = |seconds_of_3: &[u32]| {
        let bundle = (100..160).step_by(3).fold(Bundle::default(), |bundle, second| bundle.broker(1, second, election));
        let bundle = bundle.broker(2, 95, "INFO busy").broker(2, 170, "INFO busy");
        let bundle = seconds_of_3.iter().fold(bundle, |bundle, &second| bundle.broker(3, second, "INFO busy"));
        bundle.report().incidents[0].suspect.clone().unwrap_or_default()
    };
    assert!(suspect(&[95, 130, 170]).starts_with("broker-2. It logged nothing"));
    assert!(suspect(&[95]).starts_with("broker-2, broker-3. They logged nothing"));
}
