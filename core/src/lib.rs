//! Finds what failed in a set of Apache Kafka logs, when, why, and what to do about it.
//!
//! ```
//! use ksleuth_core::{Analyzer, Input, Options, RuleSet};
//!
//! let log = "2024-03-05T06:07:08.090+0100: 9.1: [GC pause (young), 30.0 secs]\n [Times: user=0.1 sys=0.0, real=30.0 secs]";
//! let rules = RuleSet::load(&[])?;
//! let report = Analyzer::new(&rules, Options::default()).analyze(vec![Input::from_bytes("gc.log", log.as_bytes())]);
//!
//! let root = report.finding(report.incidents[0].root).expect("an incident's root is a finding");
//! assert_eq!(root.rule, "host-stall");
//! # Ok::<(), ksleuth_core::RuleError>(())
//! ```
//!
//! Data flows one way. In parallel, `input` cuts streams into chunks, `record` and `sample` read them, and `scan` keeps
//! what the records that a `rule` matches say, as a [`Digest`]. Then, once, `cluster` works out who wrote what and when,
//! `diagnose` finds the facts, and `narrate` writes them as a [`report`].
//!
//! Front ends hand in readers, and nothing here touches a network or a clock, so a terminal and a browser get the same
//! answer. The only files that it opens itself are the system's zone files, when a [`Zone`] is parsed from a name.

mod analyzer;
mod baseline;
mod captures;
mod cluster;
mod diagnose;
mod exception;
pub mod follow;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod gc;
mod glob;
mod input;
mod known;
mod limits;
mod literal;
mod lookup;
mod manual;
mod name;
mod narrate;
mod options;
mod own_output;
mod prefilter;
pub mod raw;
mod read_ahead;
mod record;
pub mod report;
mod rule;
mod rule_tests;
mod sample;
mod scan;
mod secrets;
mod signature;
mod snapshot;
mod text_store;
mod time;
mod tolerance;
mod vocabulary;
mod words;

pub use crate::analyzer::Analyzer;
pub use crate::baseline::Baseline;
pub use crate::cluster::{ClusterPlan, Outline};
pub use crate::input::{Excerpt, Input};
pub use crate::limits::Limits;
pub use crate::lookup::{Relevance, RuleMatch};
pub use crate::manual::RuleSummary;
pub use crate::options::{ClusterName, DetailsFor, InputZone, Moment, OptionError, Options, Zone};
pub use crate::rule::{RuleError, RuleFile, RuleSet};
pub use crate::rule_tests::TestOutcome;
pub use crate::scan::{Digest, Share};
