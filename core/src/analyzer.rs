//! The three steps of an analysis: scan, merge, finish.

use crate::cluster::Cluster;
use crate::report::Report;
use crate::scan::{self, Matcher};
use crate::{Digest, Input, Options, RuleSet, diagnose};

/// Applies a set of rules to logs.
pub struct Analyzer<'r> {
    rules: &'r RuleSet,
    matcher: Matcher<'r>,
    options: Options,
}

impl<'r> Analyzer<'r> {
    /// Prepares the search for the rules' strings.
    pub fn new(rules: &'r RuleSet, options: Options) -> Self {
        Self { rules, matcher: Matcher::new(rules), options }
    }

    /// Scans the inputs and diagnoses them.
    pub fn analyze(&self, inputs: Vec<Input>) -> Report {
        self.finish(self.scan(inputs))
    }

    /// Reads the inputs on rayon's current thread pool. An input that cannot be read becomes a note in the report.
    pub fn scan(&self, inputs: Vec<Input>) -> Digest {
        scan::scan(&self.matcher, inputs, &self.options)
    }

    /// Diagnoses a digest that was made with the same rules.
    pub fn finish(&self, digest: Digest) -> Report {
        // On the threads that scanned, whose allocator can then reuse what the digest frees.
        rayon::scope(|_| {
            let cluster = Cluster::new(self.rules, digest, &self.options);
            let report = diagnose::report(&cluster, &self.options);
            // Millions of signals take a while to free, which nobody need wait for if a thread is idle.
            if rayon::current_num_threads() > 1 {
                let logs = cluster.logs;
                rayon::spawn(move || drop(logs));
            }
            report.without_secrets()
        })
    }
}
