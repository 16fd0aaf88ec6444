//! The same log gives the same diagnosis however it arrives.

mod ci;
mod clocks;
mod containers;
mod limits;
mod nodes;
mod own_output;
mod shared_files;
mod stamps;
mod text;
mod times;
mod wrappers;

use ksleuth_core::report::Report;
use ksleuth_core::{Analyzer, Input, Options};

use crate::compose::rules;

/// One failure shows only in a stack trace, and the other only by a string with quotes before it.
const LOG: &str = r#"[2024-03-05 06:07:00,000] INFO [KafkaServer id=1] started (kafka.server.KafkaServer)
[2024-03-05 06:07:08,090] ERROR Error while accepting connection (kafka.network.Acceptor)
java.io.IOException: Too many open files
	at sun.nio.ch.ServerSocketChannelImpl.accept0(Native Method)
[2024-03-05 06:17:00,500] ERROR Uncaught exception in "kafka-scheduler-1" (kafka.utils.KafkaScheduler)
java.lang.OutOfMemoryError: Java heap space
[2024-03-05 06:18:00,000] INFO Rolled new log segment (kafka.log.Log)
"#;

const HEAP_FULL: &str = "java.lang.OutOfMemoryError: Java heap space";

fn analyze_with(files: &[(&str, &[u8])], options: Options) -> Report {
    let inputs = files.iter().map(|(path, bytes)| Input::from_bytes(path, bytes));
    Analyzer::new(rules(), options).analyze(inputs.collect())
}

/// Also holds the report to be the same when every record is a chunk of its own.
fn analyze(files: &[(&str, &[u8])]) -> Report {
    let mut tiny = Options::default();
    tiny.chunk_size = 1;
    let report = analyze_with(files, Options::default());
    assert_eq!(report, analyze_with(files, tiny));
    report
}

fn analyze_one(bytes: impl AsRef<[u8]>) -> Report {
    analyze(&[("input", bytes.as_ref())])
}

/// Each finding's rule, node, count and time, without the zone.
fn diagnosis(report: &Report) -> Vec<String> {
    let findings = report.findings.iter().map(|finding| {
        let time = finding.first.map(|time| time.to_string()[..23].to_owned());
        format!(
            "{} {} x{} {}",
            finding.rule,
            finding.node.as_deref().unwrap_or("-"),
            finding.count,
            time.unwrap_or_default()
        )
    });
    findings.collect()
}

fn expected() -> [&'static str; 2] {
    ["too-many-open-files broker-1 x1 2024-03-05T06:07:08.090", "jvm-heap-oom broker-1 x1 2024-03-05T06:17:00.500"]
}

/// Each path that was skipped or partly read, with the reason.
fn problems(report: &Report) -> Vec<String> {
    let partly = report.sources.iter().flat_map(|source| source.problems.iter().map(|reason| (&source.path, reason)));
    let skipped = report.skipped.iter().map(|file| (&file.path, &file.reason));
    partly.chain(skipped).map(|(path, reason)| format!("{path}: {reason}")).collect()
}
