use std::io::{Cursor, Write};

use ksleuth_core::{Analyzer, Input, Limits, Options};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::write::SimpleFileOptions;

use super::{LOG, analyze_one, diagnosis, expected, problems};
use crate::compose::rules;

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

type Pack = fn(&[u8]) -> Vec<u8>;

pub(super) const CODECS: [Pack; 4] = [gzip, zstd, bzip2, xz];
pub(super) const ARCHIVES: [Pack; 2] = [|bytes| tar(&[("a", bytes)]), |bytes| zip(&[("a", bytes)])];

/// Lines that compress poorly, so that half of the packed bytes hold about half of them.
fn long_log() -> String {
    let line =
        |number: u64| format!("[2024-03-05 07:00:00,000] INFO Read {}\n", number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    LOG.to_owned() + &(0..20_000).map(line).collect::<String>()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_nesting_gives_the_same_diagnosis(layers in prop::collection::vec(0..6_usize, 1..6), is_piped: bool) {
        let packs = [&CODECS[..], &ARCHIVES].concat();
        let bytes = layers.iter().fold(LOG.as_bytes().to_vec(), |bytes, &layer| packs[layer](&bytes));
        let input = if is_piped { Input::new("input", || Ok(&bytes[..])) } else { Input::from_bytes("input", &bytes) };
        let report = Analyzer::new(rules(), Options::default()).analyze(vec![input]);

        prop_assert_eq!(diagnosis(&report), expected());
        prop_assert_eq!(problems(&report), [""; 0]);
        let archives = layers.iter().filter(|&&layer| layer >= CODECS.len()).count();
        prop_assert_eq!(&report.findings[0].evidence[0].path, &format!("input{}", "!/a".repeat(archives)));
    }
}

#[test]
fn streams_that_were_joined_are_all_read() {
    let (first, second) = LOG.as_bytes().split_at(200);
    for pack in CODECS {
        assert_eq!(diagnosis(&analyze_one([pack(first), pack(second)].concat())), expected());
    }
    let report = analyze_one([tar(&[("./a", b"")]), tar(&[("a", LOG.as_bytes())])].concat());
    assert_eq!(diagnosis(&report), expected());
    assert_eq!(report.sources.iter().map(|source| &source.path).collect::<Vec<_>>(), ["input!/a", "input!/a (2)"]);
}

#[test]
fn a_zip_that_was_written_to_a_pipe_is_read_from_one() {
    let mut archive = zip::ZipWriter::new_stream(Vec::new());
    for (name, bytes) in [("heap.bin", &[1, 2, 3].repeat(50)[..]), ("server.log", LOG.as_bytes())] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    let report = analyze_one(gzip(&archive.finish().unwrap().into_inner()));
    assert_eq!(diagnosis(&report), expected());
    assert_eq!(problems(&report), ["input!/heap.bin: not a text file, or UTF-16 without a byte order mark"]);
}

#[test]
fn what_comes_before_a_cut_is_analyzed() {
    let log = long_log();
    for (pack, name) in CODECS.into_iter().zip(["gzip", "zstd", "bzip2", "xz"]) {
        let bytes = pack(&tar(&[("server.log", log.as_bytes()), ("lost.log", b"text")]));
        let report = analyze_one(&bytes[..bytes.len() / 2]);
        assert_eq!(diagnosis(&report), expected(), "{name}");
        assert!(report.sources[0].records > 6000, "{name}");
        let reason = format!("the {name} data is cut short");
        assert_eq!(
            problems(&report),
            [format!("input!/server.log: {reason}"), format!("input: anything after server.log: {reason}")]
        );
    }
    for pack in ARCHIVES {
        let bytes = pack(log.as_bytes());
        let report = analyze_one(&bytes[..bytes.len() / 2]);
        assert_eq!(diagnosis(&report), expected());
        assert_eq!(problems(&report)[0], "input!/a: the archive is cut short");
    }
}

#[test]
fn a_changed_byte_is_noticed() {
    let log = long_log();
    for (pack, name) in [(gzip as Pack, "gzip"), (zstd, "zstd"), (bzip2, "bzip2"), (xz, "xz"), (ARCHIVES[1], "zip")] {
        let mut bytes = pack(log.as_bytes());
        let middle = bytes.len() / 2;
        bytes[middle] ^= 0x55;
        let report = super::analyze_with(&[("input", &bytes)], Options::default());
        assert_eq!(diagnosis(&report), expected(), "{name}");
        assert!(problems(&report)[0].ends_with(&format!("the {name} data is corrupt")), "{:?}", problems(&report));
    }
}

#[test]
fn files_that_are_no_logs_are_named() {
    let mut batch = [[0; 11].as_slice(), &[200, 0, 0, 0, 0, 2]].concat();
    batch.extend(LOG.bytes());
    let library = zip(&[("META-INF/MANIFEST.MF", b""), ("messages.txt", LOG.as_bytes())]);
    let report = analyze_one(tar(&[
        ("a/00000000000000000000.log", b""),
        ("b/renamed-segment", &batch),
        ("c/heap", b"JAVA PROFILE 1.0.2\0"),
        ("d/kafka.jar", b""),
        ("e/renamed-jar", &library),
        ("f/zeros", &[0; 5000]),
        ("g/empty.tgz", &gzip(&tar(&[("folder/", b"")]))),
    ]));
    assert!(report.sources.is_empty());
    assert_eq!(
        problems(&report),
        [
            "input!/a/00000000000000000000.log: a Kafka data file, not a log",
            "input!/b/renamed-segment: a Kafka data file, not a log",
            "input!/c/heap: a heap dump",
            "input!/d/kafka.jar: a Java library",
            "input!/e/renamed-jar: a Java library",
            "input!/f/zeros: holds only NUL bytes",
            "input!/g/empty.tgz: the archive holds no files",
        ]
    );
}

#[test]
fn an_excerpt_is_found_by_its_path_without_reading_on() {
    let inner = zip(&[("other.log", b"no"), ("b1/server.log", b"one\r\npassword=hunter2\r\nthree")]);
    let bytes = gzip(&tar(&[("inner.zip", &inner), ("large.log", long_log().as_bytes())]));
    let mut unread = &bytes[..];
    let input = Input::new("bundle.tgz", || Ok(&mut unread));
    let path = "bundle.tgz!/inner.zip!/b1/server.log";
    assert!(input.holds(path) && !input.holds("bundle.tgz.old"));

    let excerpt = input.excerpt(path, 2..=9, &Limits::default()).unwrap();
    assert_eq!((excerpt.first_line, excerpt.lines), (2, vec!["password=[masked]".to_owned(), "three".to_owned()]));
    assert!(unread.len() > bytes.len() / 2);
    let missing = Input::from_bytes("bundle.tgz", &bytes).excerpt("bundle.tgz!/none", 1..=1, &Limits::default());
    assert_eq!(missing.unwrap_err().to_string(), "bundle.tgz!/none: not in this input");
}

#[test]
fn entries_of_one_name_are_all_read_under_names_of_their_own() {
    let files = ["a.log", "b.log", "a.log (2)"].map(|name| (name, LOG.as_bytes()));
    // The zip writer refuses a name that it has seen, which other writers do not.
    let mut zipped = zip(&files);
    for at in memchr::memmem::find_iter(&zipped.clone(), "b.log") {
        zipped[at] = b'a';
    }
    for archive in [zipped, tar(&[files[0], files[0], files[2]])] {
        let paths: Vec<_> = analyze_one(archive).sources.into_iter().map(|source| source.path).collect();
        assert_eq!(paths, ["input!/a.log", "input!/a.log (2)", "input!/a.log (2) (2)"]);
    }
}
