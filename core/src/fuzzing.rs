//! What the targets in `fuzz/` and the property tests run. Each function panics if a promise of the parsers is broken.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::gc;
use crate::input::{self, Chunk, Problem, Sink, StreamName};
use crate::record::{Head, stamp};
use crate::sample::{self, Sample};
use crate::time::{DAY, Millis, Stamp};
use crate::{Analyzer, Input, Options, RuleFile, RuleSet};

/// Any line gives a head that lies within it, and a time that arithmetic cannot overflow on.
pub fn timestamps(line: &[u8]) {
    const TEN_THOUSAND_YEARS: Millis = 10_000 * 366 * DAY;
    let head = Head::parse(line).unwrap_or_default();
    assert!(head.stamp_span.end <= head.message_start && head.message_start <= line.len());
    for stamp in head.stamp.into_iter().chain(stamp::field(line)) {
        for stamp in [stamp, stamp.with_day_and_month_swapped(), stamp.in_year_nearest(20_000 * DAY)] {
            assert!(stamp.instant(0).abs() < TEN_THOUSAND_YEARS);
        }
    }
}

/// Any text, wrapped or not, gives the same records at any chunk size, on lines that the file has.
pub fn records(text: &[u8]) {
    let [whole, in_pieces] = [usize::MAX, 1].map(|chunk_size| read(text, chunk_size));
    assert_eq!(whole, in_pieces);
    // Without a NUL byte or a signature, it is neither UTF-16 nor an archive.
    if text.iter().all(|&byte| (1..0x80).contains(&byte)) {
        let lines = text.split(|byte| b"\n\r".contains(byte)).count() as u64;
        assert!(whole.records.values().flatten().all(|(line, ..)| (1..=lines).contains(line)));
    }
}

/// Any bytes are either read or accounted for.
pub fn archives(bytes: &[u8]) {
    for input in [Input::from_bytes("input", bytes), Input::new("input", || Ok(bytes))] {
        let mut count = Count(0);
        input::read(input, &small_limits(), &mut count);
        assert!(count.0 > 0);
    }
}

/// Any GC log gives no pause that runs backwards, and the same pauses whether or not its samples are absorbed.
pub fn gc(text: &[u8]) {
    let mut samples: Vec<(Stamp, Sample)> = Vec::new();
    for line in text.split(|&byte| byte == b'\n') {
        gc::cause(&String::from_utf8_lossy(line));
        let stamp = Head::parse(line).and_then(|head| head.stamp).unwrap_or_default();
        sample::read(line, |sample, own_stamp| samples.push((own_stamp.unwrap_or(stamp), sample)));
    }
    let apart = pauses(&samples);
    assert!(apart.len() <= samples.len() && apart.iter().all(|(_, wall, _)| *wall >= 0));
    samples.dedup_by(|(_, later), (_, earlier)| earlier.absorb(later));
    assert_eq!(pauses(&samples), apart);
}

fn pauses(samples: &[(Stamp, Sample)]) -> Vec<(Stamp, Millis, Option<gc::Heap>)> {
    let fragments = samples.iter().filter_map(|(stamp, sample)| Some((*stamp, sample.as_gc()?.clone(), ())));
    gc::assemble(fragments).iter().map(|pause| (pause.start, pause.wall(), pause.heap)).collect()
}

/// A rule file is either refused with its name and a line, or can be explained and applied.
pub fn rules(file: &[u8]) {
    static BUILT_IN: LazyLock<Option<RuleSet>> = LazyLock::new(|| RuleSet::load(&[]).ok());
    let text = String::from_utf8_lossy(file);
    match RuleSet::load(&[RuleFile::new("user.toml", &text)]) {
        Err(error) => assert!(error.to_string().starts_with("user.toml:"), "{error}"),
        Ok(rules) => {
            let is_new = |id: &&str| BUILT_IN.as_ref().is_some_and(|built_in| built_in.kind(id).is_none());
            for id in rules.rules.iter().map(|rule| rule.id.as_str()).filter(is_new) {
                assert!(rules.explain(id).is_some());
            }
            // The file holds its own examples.
            Analyzer::new(&rules, Options::default()).analyze(vec![Input::from_bytes("examples.log", file)]);
        }
    }
}

fn small_limits() -> Options {
    let mut options = Options::default();
    (options.limits.record_size, options.limits.decoder_memory) = (1000, 16 << 20);
    options
}

fn read(bytes: &[u8], chunk_size: usize) -> Collected {
    let mut collected = Collected::default();
    input::read(Input::from_bytes("input", bytes), &Options { chunk_size, ..small_limits() }, &mut collected);
    collected
}

/// A record's line in the file, its stamp, its text and its quote.
type Seen = (u64, Option<Stamp>, Vec<u8>, Vec<u8>);

#[derive(Debug, Default, PartialEq)]
struct Collected {
    records: BTreeMap<(String, StreamName), Vec<Seen>>,
    problems: Vec<Problem>,
}

impl Sink for Collected {
    fn chunk(&mut self, chunk: Chunk) {
        let seen = self.records.entry((chunk.path.to_string(), chunk.stream.clone())).or_default();
        for record in chunk.records() {
            let head = record.head.cloned().unwrap_or_default();
            assert!(head.stamp_span.end <= record.text.len() && head.message_start <= record.first_line().len());
            let (line, text) = record.line_at(record.text.len());
            seen.push((
                chunk.line_in_file(line),
                head.stamp,
                record.text.to_vec(),
                chunk.as_in_file(line, text).into(),
            ));
        }
    }

    fn problem(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

struct Count(usize);

impl Sink for Count {
    fn chunk(&mut self, _: Chunk) {
        self.0 += 1;
    }

    fn problem(&mut self, _: Problem) {
        self.0 += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

    /// The fuzzer's seeds, which include what it has found.
    fn seeds(target: &str) -> Vec<Vec<u8>> {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds").join(target);
        let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
    }

    /// A seed with a few stretches replaced by stretches of other seeds, or by any byte.
    fn mutated(target: &str) -> impl Strategy<Value = Vec<u8>> {
        let seed = || prop::sample::select(seeds(target));
        let edit = (any::<[prop::sample::Index; 2]>(), 0..40_usize, 0..40_usize, seed(), any::<Option<u8>>());
        (seed(), prop::collection::vec(edit, 1..5)).prop_map(|(mut bytes, edits)| {
            for ([at, from], removed, added, other, byte) in edits {
                let (at, from) = (at.index(bytes.len() + 1), from.index(other.len() + 1));
                let added = other[from..].iter().copied().take(added).chain(byte);
                bytes.splice(at..bytes.len().min(at + removed), added);
            }
            bytes
        })
    }

    fn holds(target: &str, check: fn(&[u8]), cases: u32) {
        seeds(target).iter().for_each(|seed| check(seed));
        let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let mut runner = TestRunner::new(config);
        if let Err(TestError::Fail(reason, bytes)) = runner.run(&mutated(target), |bytes| {
            check(&bytes);
            Ok(())
        }) {
            panic!("{reason}\non b\"{}\"", bytes.escape_ascii());
        }
    }

    #[test]
    fn timestamps() {
        holds("timestamps", |lines| lines.split(|&byte| byte == b'\n').for_each(super::timestamps), 1000);
    }

    #[test]
    fn records() {
        holds("records", super::records, 2000);
    }

    #[test]
    fn archives() {
        holds("archives", super::archives, 500);
    }

    #[test]
    fn gc() {
        holds("gc", super::gc, 1000);
    }

    #[test]
    fn rules() {
        holds("rules", super::rules, 20);
    }
}
