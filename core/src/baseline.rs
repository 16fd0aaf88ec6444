//! What the logs held when all was well.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::exception::Trace;
use crate::record::Level;
use crate::signature::{self, Signature};
use crate::time::Millis;

/// A good run to compare with, from [`Analyzer::baseline`](crate::Analyzer::baseline) or
/// [`Report::to_baseline`](crate::report::Report::to_baseline). It can be serialized to pass between workers of the same
/// build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The signature of one record of each kind, with the number of its records, by the first word of its message.
    kinds: BTreeMap<String, Vec<(String, u64)>>,
    /// An older report has a line of each kind, and not its exception.
    pub(crate) lacks_exceptions: bool,
    /// A saved report lists only the first kinds.
    pub(crate) unlisted_kinds: usize,
    /// From its first record to its last, if they have dates.
    pub(crate) span: Option<Millis>,
    /// Each rule that had findings above `info`, with their nodes.
    pub(crate) troubles: BTreeMap<String, BTreeSet<Option<String>>>,
    /// The number of its logs that could be read.
    pub(crate) sources: usize,
    pub(crate) versions: Vec<String>,
    /// The value of each setting on each node, by their names. The nodes without a name have the empty one.
    pub(crate) settings: BTreeMap<String, BTreeMap<String, String>>,
    /// A run of several clusters has the baseline of each here, after its names and ids.
    pub(crate) clusters: Vec<(Vec<String>, Baseline)>,
}

impl Baseline {
    /// Whether none of its logs could be read, so that everything would seem new.
    pub fn is_empty(&self) -> bool {
        self.sources == 0
    }

    /// The part that a cluster with these names or ids is compared with. One that is not in the baseline is compared
    /// with the records of all clusters, and with no settings.
    pub(crate) fn of_cluster<'a>(&self, mut names: impl Iterator<Item = &'a String>) -> &Self {
        let own = names.find_map(|name| self.clusters.iter().find(|(known, _)| known.contains(name)));
        own.map_or(self, |(_, baseline)| baseline)
    }

    pub(crate) fn add_kind(&mut self, level: Level, trace: &Trace, records: u64) {
        let spelled = Signature::spell(level, trace);
        let Some(signature) = Signature::parse(&spelled) else { return };
        self.kinds.entry(first_word(&signature).to_owned()).or_default().push((spelled, records));
    }

    /// How many of its records are like this one, if any is.
    pub(crate) fn records_like(&self, level: Level, trace: &Trace) -> Option<u64> {
        let spelled = Signature::spell(level, trace);
        let own = Signature::parse(&spelled)?;
        let kinds = self.kinds.get(first_word(&own))?.iter();
        let alike = kinds.filter(|(text, _)| Signature::parse(text).is_some_and(|usual| self.are_alike(&usual, &own)));
        alike.map(|&(_, records)| records).reduce(u64::saturating_add)
    }

    fn are_alike(&self, usual: &Signature, own: &Signature) -> bool {
        if self.lacks_exceptions {
            return usual.level == own.level && signature::are_alike(usual.logged_words(), own.logged_words());
        }
        usual.key() == own.key() && signature::are_alike(&usual.words, &own.words)
    }

    pub(crate) fn has_trouble(&self, rule: &str) -> bool {
        self.troubles.contains_key(rule)
    }

    pub(crate) fn has_trouble_on(&self, rule: &str, node: Option<&str>) -> bool {
        self.troubles.get(rule).is_some_and(|nodes| nodes.contains(&node.map(str::to_owned)))
    }
}

fn first_word<'a>(signature: &Signature<'a>) -> &'a str {
    signature.words.first().copied().unwrap_or_default()
}
