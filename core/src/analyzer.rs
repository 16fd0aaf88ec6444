//! The three steps of an analysis: scan, merge, finish.

use crate::report::Report;
use crate::scan::{self, Matcher};
use crate::{Digest, Input, Options, RuleSet, cluster, diagnose, narrate};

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
        // This runs on the threads that scanned, whose allocator can then reuse what the digest frees.
        rayon::scope(|_| {
            let cluster = cluster::build(self.rules, digest, &self.options);
            let diagnosis = diagnose::diagnose(&cluster, &self.options);
            narrate::log_reasons(&cluster, &diagnosis);
            let report = narrate::report(&cluster, diagnosis, self.options.detailed);
            // Millions of signals take a while to free, which nobody need wait for if a thread is idle.
            if rayon::current_num_threads() > 1 {
                let bulk = (cluster.signals, cluster.catalog);
                rayon::spawn(move || drop(bulk));
            }
            report.without_secrets()
        })
    }
}
