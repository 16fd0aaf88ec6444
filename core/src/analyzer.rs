//! The three steps of an analysis: scan, merge, finish.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::cluster::{Cluster, ClusterPlan, Label, Outline, Part};
use crate::report::{self, Report};
use crate::scan::{self, Extent, Matcher};
use crate::{Baseline, Digest, Input, Options, RuleSet, Share, cluster, diagnose, narrate, raw};

/// A report lists this many kinds of unexplained record.
const MOST_KINDS: usize = 100;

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
        scan::scan(&self.matcher, inputs, Extent::default(), &self.options)
    }

    /// Reads all of an input, and scans only a share of it. [`Digest::merge_share`] makes the whole of those.
    pub fn scan_share(&self, input: Input, share: Share) -> Digest {
        scan::scan(&self.matcher, vec![input], Extent { share, ..Extent::default() }, &self.options)
    }

    /// Scans the rest of a file, from one of its lines on.
    pub(crate) fn scan_from_line(&self, input: Input, first_line: u64) -> Digest {
        scan::scan(
            &self.matcher,
            vec![input],
            Extent { lines_before: first_line - 1, ..Extent::default() },
            &self.options,
        )
    }

    pub(crate) fn rules(&self) -> &'r RuleSet {
        self.rules
    }

    /// Writes a digest as a file, with its secrets masked. The same version with the same rules takes that as an
    /// [`Input`], on any machine. `origin` names the machine that has the logs, and goes before each of their paths.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_digest(&self, digest: Digest, origin: &str, out: &mut dyn Write) -> io::Result<()> {
        scan::write_digest(digest, self.rules, origin, out)
    }

    /// Diagnoses a digest that was made with the same rules. Each cluster in it is diagnosed on its own.
    pub fn finish(&self, digest: Digest) -> Report {
        self.report(digest, &self.options, MOST_KINDS, |_| ()).0
    }

    /// Like [`Analyzer::finish`], with an index through which the records themselves can be read again.
    pub fn finish_with_index(&self, digest: Digest) -> (Report, raw::Index) {
        let (report, indexes) = self.report(digest, &self.options, MOST_KINDS, raw::Index::new);
        (report, raw::Index::merge(indexes))
    }

    /// The little of a digest that [`Analyzer::plan`] needs.
    pub fn outline(&self, digest: &Digest) -> Outline {
        Outline::new(digest, self.rules)
    }

    /// Tells the clusters apart as [`Analyzer::finish`] would, if all the digests were merged. No two of those may have
    /// a path in common.
    pub fn plan(&self, outlines: &[Outline]) -> Vec<ClusterPlan> {
        cluster::plan(outlines, &self.options.clusters)
    }

    /// Diagnoses one cluster. The digest is that of [its own](ClusterPlan::digests), merged.
    pub fn finish_cluster(&self, digest: Digest, plan: &ClusterPlan) -> Report {
        let part = Part { label: plan.label.clone(), digest: plan.select(digest) };
        let (report, _) = self.report_on(part, &self.options, MOST_KINDS, |_| ());
        report::merge(vec![report], self.options.around, MOST_KINDS)
    }

    /// Only the index, which takes less time and memory.
    pub fn index(&self, digest: Digest) -> raw::Index {
        raw::Index::merge(self.for_each_cluster(digest, &self.options, |Part { label, digest }| {
            (label.name, raw::Index::new(&cluster::build(self.rules, digest, &self.options)))
        }))
    }

    /// What the digest of a good run holds, for [`Options::baseline`]. The options' window does not apply to it.
    pub fn baseline(&self, digest: Digest) -> Baseline {
        let Options { input_zones, clusters, limits, .. } = self.options.clone();
        let options = Options { input_zones, clusters, limits, ..Options::default() };
        self.report(digest, &options, usize::MAX, |_| ()).0.to_baseline()
    }

    fn for_each_cluster<T: Send>(&self, digest: Digest, options: &Options, work: impl Fn(Part) -> T + Sync) -> Vec<T> {
        // This runs on the threads that scanned, whose allocator can then reuse what the digest frees.
        rayon::scope(|_| {
            cluster::split(digest, self.rules, &options.clusters).into_par_iter().with_max_len(1).map(&work).collect()
        })
    }

    /// `also` gets to see each cluster before that is freed. Its results come with the clusters' names.
    fn report<T: Send>(
        &self,
        digest: Digest,
        options: &Options,
        most_kinds: usize,
        also: fn(&Cluster) -> T,
    ) -> (Report, Vec<(Option<String>, T)>) {
        let results = self.for_each_cluster(digest, options, |part| self.report_on(part, options, most_kinds, also));
        let (reports, others) = results.into_iter().unzip();
        (report::merge(reports, options.around, most_kinds), others)
    }

    fn report_on<T>(
        &self,
        Part { label, digest }: Part,
        options: &Options,
        most_kinds: usize,
        also: fn(&Cluster) -> T,
    ) -> (Report, (Option<String>, T)) {
        let (name, options) = (label.name.clone(), &for_cluster(options, &label));
        let cluster = cluster::build(self.rules, digest, options);
        let diagnosis = diagnose::diagnose(&cluster, options);
        narrate::log_reasons(&cluster, &diagnosis);
        let report = narrate::report(&cluster, label, diagnosis, options, most_kinds);
        let other = also(&cluster);
        // Millions of signals take a while to free, which nobody need wait for if a thread is idle. But a detailed
        // report is large, and needs the room.
        if rayon::current_num_threads() > 1 && !options.detailed {
            let bulk = cluster.into_bulk();
            rayon::spawn(move || drop(bulk));
        } else {
            drop(cluster);
        }
        (report.without_secrets(), (name, other))
    }
}

fn for_cluster(options: &Options, label: &Label) -> Options {
    let baseline = options.baseline.as_ref().map(|all| all.of_cluster(label.ids.iter().chain(&label.name)).clone());
    Options { baseline, ..options.clone() }
}
