//! Digests as files.

use std::io::Read;

use itertools::Itertools;
use ksleuth_core::report::Report;
use ksleuth_core::{Analyzer, Digest, Input, Options, RuleFile, RuleSet, Share};

use crate::compose::rules;
use crate::fleet::gists;
use crate::samples::{inputs, unpacked};

const LOG: &str = "[2024-03-05 06:07:08,090] ERROR java.lang.OutOfMemoryError: Java heap space\n";

fn digest_with(rules: &RuleSet, origin: &str, inputs: Vec<Input>) -> Vec<u8> {
    let (analyzer, mut bytes) = (Analyzer::new(rules, Options::default()), Vec::new());
    analyzer.write_digest(analyzer.scan(inputs), origin, &mut bytes).unwrap();
    bytes
}

fn digest(origin: &str, log: &str) -> Vec<u8> {
    digest_with(rules(), origin, vec![Input::from_bytes("server.log", log.as_bytes())])
}

fn analyze(files: &[(String, Vec<u8>)]) -> Report {
    Analyzer::new(rules(), Options::default()).analyze(inputs(files))
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = memchr::memmem::find(bytes, old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

#[test]
fn machines_with_the_same_paths_stay_apart_even_under_one_host_name() {
    let files = unpacked("gc-pause-zookeeper");
    let by_machine = files.iter().into_group_map_by(|(path, _)| path.rsplit('/').nth(1).unwrap());
    for has_one_name in [false, true] {
        let mut digests = Vec::new();
        for (&machine, files) in &by_machine {
            let inputs = files.iter().map(|(path, bytes)| Input::from_bytes(path.rsplit('/').next().unwrap(), bytes));
            let origin = if has_one_name { "localhost" } else { machine };
            digests.push((format!("{machine}.digest"), digest_with(rules(), origin, inputs.collect())));
        }
        let report = analyze(&digests);
        assert_eq!(gists(&report), gists(&analyze(&files)));
        let path =
            if has_one_name { "prod-kafka-a.digest!/localhost:./server.log" } else { "prod-kafka-a:./server.log" };
        assert!(report.sources.iter().any(|source| source.path == path));
        let size = |files: &[(String, Vec<u8>)]| files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
        assert!(5 * size(&digests) < size(&files));
    }
}

#[test]
fn a_digest_of_digests_keeps_their_origins() {
    let inner = digest("b1", LOG);
    let outer =
        digest_with(rules(), "jump", vec![Input::from_bytes("b1.digest", &inner), Input::from_bytes("/own.log", b"x")]);
    let report = analyze(&[("all.digest".into(), outer)]);
    assert_eq!(report.sources.iter().map(|source| &*source.path).collect_vec(), ["b1:./server.log", "jump:/own.log"]);
}

#[test]
fn one_that_does_not_fit_is_refused_by_name_and_the_rest_is_read() {
    let good = digest("b1", LOG);
    let other_rules = RuleSet::load(&[RuleFile::new("off.toml", "disable = [\"disk-full\"]")]).unwrap();
    let mut flipped = good.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let through_a_terminal = good.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] });
    for (bad, reason) in [
        (digest_with(&other_rules, "b2", vec![Input::from_bytes("a.log", b"x")]), "made with other rules"),
        (replaced(&good, "version ", "version 9"), "scan the logs again with this version"),
        (replaced(&good, "format ", "format 9"), "scan the logs again with this version"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (good[..30].to_vec(), "cut short"),
        (flipped, "damaged"),
        (through_a_terminal.collect(), "without -t"),
    ] {
        let report = analyze(&[("good".into(), good.clone()), ("bad".into(), bad)]);
        assert_eq!((report.incidents.len(), &*report.skipped[0].path), (1, "bad"));
        assert!(report.skipped[0].reason.contains(reason), "{}", report.skipped[0].reason);
    }
}

#[test]
fn no_secret_leaves_the_machine() {
    let log = "[2024-03-05 06:07:08,090] ERROR Cannot connect to jdbc:postgresql://app:hunter2a@db.example.com/x\n\
        [2024-03-05 06:07:09,090] WARN Odd login with password=hunterb in it\n\
        java.lang.IllegalStateException: bad config sasl.jaas.config=Plain required password=\"hunterc\";\n\
        \tat a.B.c(B.java:1)\n\
        [2024-03-05 06:07:10,090] ERROR java.lang.OutOfMemoryError: Java heap space, ssl.key.password=hunterd\n\
        [2024-03-05 06:07:11,090] INFO Processing override for entityPath: brokers/1 with config: Map(ssl.key.password -> huntere)\n";
    let bytes = digest("b1", log);
    let packed = &bytes[memchr::memmem::find(&bytes, b"\n\n").unwrap() + 2..];
    let mut content = Vec::new();
    flate2::read::DeflateDecoder::new(packed).read_to_end(&mut content).unwrap();
    let content = String::from_utf8_lossy(&content);
    assert!(content.contains("Odd login") && !content.contains("hunter"), "{content}");
    assert_eq!(gists(&analyze(&[("d".into(), bytes)])), gists(&analyze(&[("server.log".into(), log.into())])));
}

#[test]
fn the_shares_of_an_archive_together_give_its_report() {
    let mut options = Options::default();
    (options.detailed, options.chunk_size) = (true, 4 << 10);
    let analyzer = Analyzer::new(rules(), options);
    let archive = std::fs::read(crate::samples::folder().join("disk-full/logs.tar.zst")).unwrap();
    let (cut, imported) = (&archive[..archive.len() * 3 / 4], digest("host", LOG));
    for bytes in [&archive, cut, &imported] {
        let input = || Input::from_bytes("input", bytes);
        for workers in [0, 2, 7] {
            let mut all = Digest::default();
            Share::all(workers).for_each(|share| all.merge_share(analyzer.scan_share(input(), share)));
            assert!(analyzer.finish(all) == analyzer.analyze(vec![input()]), "{workers} workers");
        }
    }
}
