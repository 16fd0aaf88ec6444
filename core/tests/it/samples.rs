//! The analyzer against what the lab did in each recording.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use ksleuth_core::report::{Confidence, Detail, Report, Severity, SourceKind, State, TextStyle};
use ksleuth_core::{Analyzer, Input, Options};
use proptest::prelude::*;
use serde::Deserialize;

use crate::coherence::assert_coherent;
use crate::compose::{root, rules};

#[derive(Deserialize)]
struct Truth {
    faults: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    node: Option<String>,
    root: Vec<String>,
    #[serde(default)]
    may_be_unknown: bool,
}

pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples")
}

pub(crate) fn names() -> Vec<String> {
    let samples = fs::read_dir(folder()).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = samples.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub(crate) fn files(sample: &str) -> Vec<(String, Vec<u8>)> {
    let all = walkdir::WalkDir::new(folder().join(sample)).sort_by_file_name().into_iter().flatten();
    let logs = all.filter(|entry| entry.file_type().is_file() && entry.file_name() != "truth.json");
    logs.map(|entry| (entry.path().display().to_string(), fs::read(entry.path()).expect("a sample reads"))).collect()
}

/// Its files as they lay on the machines, below the sample's name.
pub(crate) fn unpacked(sample: &str) -> Vec<(String, Vec<u8>)> {
    let mut all = Vec::new();
    for (path, bytes) in files(sample) {
        if !path.ends_with(".tar.zst") {
            all.push((path[path.rfind(sample).unwrap()..].to_owned(), bytes));
            continue;
        }
        let mut archive = tar::Archive::new(ruzstd::decoding::StreamingDecoder::new(&bytes[..]).unwrap());
        for mut entry in archive.entries().unwrap().flatten().filter(|it| it.header().entry_type().is_file()) {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).unwrap();
            all.push((format!("{sample}/{}", entry.path().unwrap().display()), content));
        }
    }
    all
}

pub(crate) fn inputs(files: &[(String, Vec<u8>)]) -> Vec<Input<'_>> {
    files.iter().map(|(path, bytes)| Input::from_bytes(path, bytes)).collect()
}

fn detailed() -> Options {
    let mut options = Options::default();
    options.detailed = true;
    options
}

pub(crate) fn analyze(sample: &str) -> Report {
    Analyzer::new(rules(), detailed()).analyze(inputs(&files(sample)))
}

#[test]
fn every_sample_has_the_right_root_and_node() {
    let names = names();
    assert!(names.len() >= 24);
    for name in names {
        let truth: Truth = serde_json::from_slice(&fs::read(folder().join(&name).join("truth.json")).unwrap()).unwrap();
        let report = analyze(&name);
        assert_coherent(&report);
        assert_eq!(report.incidents.len(), truth.faults.len(), "{name}");
        assert!(!truth.faults.is_empty() || report.findings.iter().all(|finding| finding.severity == Severity::Info));
        assert_eq!(report.unexplained.errors, 0, "{name}");
        for fault in &truth.faults {
            let is_found = report.incidents.iter().any(|incident| {
                let root = root(&report, incident);
                let admits_doubt = fault.may_be_unknown && incident.confidence == Confidence::Unknown;
                (fault.root.contains(&root.rule) || admits_doubt) && (fault.node.is_none() || fault.node == root.node)
            });
            assert!(is_found, "{name}");
        }
        // The lab keeps a recording only once the cluster has healed.
        let periods = report.history.iter().flat_map(|history| &history.periods);
        let open: Vec<_> = periods
            .filter(|period| period.end.is_none() && !matches!(period.state, State::Controller | State::Rebalancing))
            .collect();
        assert!(open.is_empty(), "{name}: {open:?}");
    }
}

#[test]
fn the_first_screen_of_an_unclean_election_says_to_turn_it_off() {
    let screen = analyze("unclean-election").to_text(Detail::Answer, TextStyle::default());
    assert!(screen.contains("unclean.leader.election.enable=false"), "{screen}");
}

#[test]
fn a_new_groups_first_position_is_not_worth_ruling_out() {
    for sample in ["dead-sink-task", "dead-stream-thread"] {
        let report = analyze(sample);
        assert!(report.findings.iter().any(|finding| finding.rule == "no-committed-offset"), "{sample}");
        assert_eq!(report.incidents[0].not_the_cause, [""; 0], "{sample}");
    }
}

#[test]
fn an_incident_is_there_since_its_own_end_and_not_a_moment_later() {
    for sample in ["broker-killed", "disk-full", "gc-pause-kraft", "gc-pause-zookeeper", "unclean-election"] {
        let (files, whole) = (unpacked(sample), analyze(sample));
        let incident = &whole.incidents[0];
        let is_there_since = |millisecond| {
            let mut options = Options::default();
            options.since = Some(whole.time_at(millisecond).into());
            let report = Analyzer::new(crate::compose::rules(), options).analyze(inputs(&files));
            report.incidents.iter().any(|it| it.key == incident.key)
        };
        let end = incident.end.unwrap().as_millisecond();
        assert_eq!([end, end + 1].map(is_there_since), [true, false], "{sample}");
    }
}

#[test]
fn logs_in_different_zones_come_onto_one_clock() {
    let report = analyze("gc-pause-mixed-zones");
    let times: Vec<_> = report.coverage.iter().map(|node| node.last.as_millisecond()).collect();
    assert!(times.len() >= 5);
    let copies = report.sources.iter().filter(|source| source.path.ends_with("kafkaServer.out"));
    assert_eq!(copies.map(|source| source.kind).collect::<Vec<_>>(), [SourceKind::Log; 3]);
    assert!(times.iter().max().unwrap() - times.iter().min().unwrap() < 120_000);
}

#[test]
fn incidents_in_outline_read_the_same_as_long_as_they_are_only_listed() {
    let files = ["two-faults", "disk-full", "missing-acl"].map(files).concat();
    let report = |incidents_in_full| {
        let mut options = Options::default();
        (options.incidents_in_full, options.clusters) = (incidents_in_full, vec!["*=one".parse().unwrap()]);
        Analyzer::new(rules(), options).analyze(inputs(&files))
    };
    let whole = report(None);
    assert!(whole.incidents.len() > 2);
    for (in_full, detail) in [(1, Detail::Answer), (2, Detail::Incident(2))] {
        let short = report(Some(in_full));
        assert!(short.findings.len() < whole.findings.len());
        assert_eq!(short.to_text(detail, TextStyle::default()), whole.to_text(detail, TextStyle::default()));
    }
    assert!(report(Some(whole.incidents.len())) == whole);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_report_is_the_same_for_any_chunk_size_thread_count_and_file_order(
        (sample, files) in prop::sample::select(&["gc-pause-zookeeper", "stale-isr-version", "two-faults"][..])
            .prop_flat_map(|sample| (Just(sample), Just((0..files(sample).len()).collect::<Vec<_>>()).prop_shuffle())),
        chunk_size in prop_oneof![1..200usize, 200..100_000usize],
        threads in 1..5usize,
        split in any::<prop::sample::Index>(),
    ) {
        let all = self::files(sample);
        let shuffled: Vec<_> = files.into_iter().map(|position| all[position].clone()).collect();
        let (first, second) = shuffled.split_at(split.index(shuffled.len()));
        let mut options = detailed();
        options.chunk_size = chunk_size;
        let analyzer = Analyzer::new(rules(), options);
        let report = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut digest = analyzer.scan(inputs(second));
            digest.merge(analyzer.scan(inputs(first)));
            analyzer.finish(digest)
        });
        prop_assert!(report == analyze(sample));
    }
}
