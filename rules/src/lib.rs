//! ksleuth's library of known Kafka failures, as text. `ksleuth-core` parses it.

/// Every rule file and runbook, as its path below `rules/` and its content, sorted by path.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The same with each rule file as JSON, which takes a fraction of the time to read.
#[doc(hidden)]
pub static PARSED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/parsed.rs"));
