//! Logs that are still being written.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ksleuth_core::follow::{Change, Follower, News, Notice};
use ksleuth_core::raw::Query;
use ksleuth_core::report::Report;
use ksleuth_core::{Analyzer, Options};

use crate::compose::{root, rules};
use crate::fleet::gists;
use crate::samples::{inputs, names, unpacked};

const UPDATES: usize = 25;

/// Writes all files line by line in time order, with an update now and then.
fn replay(analyzer: &Analyzer, files: &[(String, Vec<u8>)]) -> (Report, Vec<Notice>) {
    let index = analyzer.index(analyzer.scan(inputs(files)));
    let records = index.list(|| inputs(files), &Query::default(), &Options::default(), usize::MAX / 4).records;
    // The tails are then short enough for most files to have several segments, and the window still holds all.
    let mut follower = Follower::with_window_size(analyzer, 4 << 20);
    let mut logs = BTreeMap::new();
    for (path, bytes) in files {
        logs.insert(&**path, (follower.open(path), (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')).peekable()));
    }
    let mut notices = Vec::new();
    for some in records.chunks(records.len().div_ceil(UPDATES)) {
        for record in some {
            let (log, lines) = logs.get_mut(&*record.path).unwrap();
            let last = record.line + record.text.matches('\n').count() as u64;
            lines.peeking_take_while(|&(number, _)| number <= last).for_each(|(_, line)| follower.append(*log, line));
        }
        notices.extend(follower.update().1);
    }
    for (log, lines) in logs.into_values() {
        lines.for_each(|(_, line)| follower.append(log, line));
    }
    let (report, last) = follower.finish();
    (report, [notices, last].concat())
}

#[test]
fn a_sample_that_is_replayed_ends_with_the_incidents_of_its_analysis() {
    let analyzer = Analyzer::new(rules(), Options::default());
    for sample in names() {
        let files = unpacked(&sample);
        let (whole, (followed, notices)) = (analyzer.analyze(inputs(&files)), replay(&analyzer, &files));
        assert_eq!(gists(&followed), gists(&whole), "{sample}");
        assert!(followed.findings == whole.findings, "{sample}");

        let latest: BTreeMap<_, _> = notices.iter().map(|notice| (&notice.incident.key, notice)).collect();
        let standing = latest.values().filter(|notice| !notice.withdrawn);
        let told =
            standing.map(|it| (&it.incident.key, it.change == Change::Closed, it.incident.end, it.incident.severity));
        let found = whole.incidents.iter().map(|it| (&it.key, !it.is_open(), it.end, it.severity));
        assert_eq!(told.collect_vec(), found.sorted_by_key(|it| it.0).collect_vec(), "{sample}");
        let mut keys = BTreeSet::new();
        assert!(notices.iter().all(|it| !keys.insert(&it.incident.key) || it.change == Change::Opened), "{sample}");
    }
}

fn line(second: u32, text: &str) -> String {
    let (day, hour, minute) = (5 + second / 86_400, second / 3600 % 24, second / 60 % 60);
    format!("[2024-03-{day:02} {hour:02}:{minute:02}:{:02},000] {text}\n", second % 60)
}

/// A broker whose window has room for a few minutes of its routine.
struct Broker<'a> {
    follower: Follower<'a>,
    log: ksleuth_core::follow::LogId,
    now: u32,
    notices: Vec<Notice>,
}

impl<'a> Broker<'a> {
    fn new(analyzer: &'a Analyzer<'a>) -> Self {
        let mut follower = Follower::with_window_size(analyzer, 64 << 10);
        let log = follower.open("server.log");
        let mut broker = Self { follower, log, now: 0, notices: Vec::new() };
        broker.log("INFO Cluster ID = AAAA (kafka.server.KafkaServer)");
        broker.log("INFO KafkaConfig values: \n\tbroker.id = 7\n\tlog.dirs = /data/seven\n (kafka.server.KafkaConfig)");
        broker.log("INFO [KafkaServer id=7] started (kafka.server.KafkaServer)");
        broker
    }

    fn log(&mut self, text: &str) -> Report {
        self.now += 10;
        self.follower.append(self.log, line(self.now, text).as_bytes());
        let (report, notices) = self.follower.update();
        self.notices.extend(notices);
        report
    }

    /// Logs this often enough for all that came before to leave the window.
    fn flood(&mut self, text: &str) -> Report {
        for _ in 0..20 {
            for _ in 0..100 {
                self.now += 10;
                self.follower.append(self.log, line(self.now, text).as_bytes());
            }
            self.log(text);
        }
        self.log(text)
    }

    fn changes(&self) -> Vec<Change> {
        assert!(self.notices.iter().map(|notice| &notice.incident.key).all_equal());
        self.notices.iter().map(|notice| notice.change).filter(|&change| change != Change::Updated).collect()
    }
}

const ROUTINE: &str = "INFO Deleted log segment (kafka.log.LogSegment)";

#[test]
fn the_writer_its_cluster_and_its_settings_outlast_the_window() {
    let analyzer = Analyzer::new(rules(), Options::default());
    let mut broker = Broker::new(&analyzer);
    let report = broker.flood(ROUTINE);
    assert!(report.sources[0].records < 1000 && broker.notices.is_empty());

    let report = broker.log("ERROR Error while appending records\njava.io.IOException: No space left on device");
    let incident = &report.incidents[0];
    assert_eq!(
        (root(&report, incident).node.as_deref(), incident.cluster.as_deref()),
        (Some("broker-7"), Some("AAAA"))
    );
    assert!(incident.advice.iter().any(|step| step.command.iter().any(|command| command.contains("/data/seven"))));
    assert_eq!(root(&report, incident).evidence[0].line, 2029);
}

#[test]
fn an_open_incident_outlasts_the_window_and_still_closes() {
    let analyzer = Analyzer::new(rules(), Options::default());
    let mut broker = Broker::new(&analyzer);
    broker.log("ERROR Shutdown broker because all log dirs in /data/seven have failed (kafka.log.LogManager)");
    broker.flood(ROUTINE);
    assert_eq!(broker.changes(), [Change::Opened]);
    broker.log("INFO [KafkaServer id=7] started (kafka.server.KafkaServer)");
    broker.flood(ROUTINE);
    assert_eq!(broker.changes(), [Change::Opened, Change::Closed]);
}

#[test]
fn a_failure_that_goes_on_for_longer_than_the_window_is_told_once() {
    let analyzer = Analyzer::new(rules(), Options::default());
    let mut broker = Broker::new(&analyzer);
    let report = broker.flood("ERROR Error while accepting connection\njava.io.IOException: Too many open files");
    assert_eq!(broker.changes(), [Change::Opened]);
    assert!(report.incidents.iter().any(|incident| incident.key == broker.notices[0].incident.key));
}

#[test]
fn only_lines_that_can_matter_are_notable_news() {
    let analyzer = Analyzer::new(rules(), Options::default());
    let Broker { mut follower, log, .. } = Broker::new(&analyzer);
    assert_eq!(follower.news(), News::Nothing);
    follower.append(log, line(99, ROUTINE).as_bytes());
    follower.append(log, b"[2024-03-05 00:09:00,000] ERROR java.lang.OutOfMemoryError: Java");
    assert_eq!(follower.news(), News::Routine);
    follower.append(log, b" heap space\n");
    assert_eq!(follower.news(), News::Notable);
}
