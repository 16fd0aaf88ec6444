//! Groups the warnings and errors that no rule explains.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::incident::{Incident, Window};
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::record::Level;
use crate::rule::Kind;
use crate::time::{MINUTE, Millis};

/// A kind is near an incident if its first record is this close to one of the first so many.
const NEAR: Millis = MINUTE;
const MOST_INCIDENTS: usize = 100;

/// The records that have the same level and the same template.
pub(crate) struct UnexplainedKind<'c> {
    pub level: &'c str,
    pub template: &'c str,
    pub first: &'c Signal,
    pub last: Millis,
    pub count: u64,
    /// This is a position in the ranking of the incidents.
    pub near_incident: Option<usize>,
}

impl UnexplainedKind<'_> {
    pub(crate) fn is_warning(&self) -> bool {
        self.level == Level::NAMES[Level::Warn as usize]
    }
}

/// Those that first appear near an incident come first, then the graver, then the more frequent.
pub(super) fn kinds<'c>(cluster: &'c Cluster<'c>, incidents: &[Incident], window: Window) -> Vec<UnexplainedKind<'c>> {
    let mut kinds: IndexMap<&str, UnexplainedKind, RandomState> = IndexMap::default();
    for signal in &cluster.signals {
        if signal.kind() != Kind::UNEXPLAINED || !window.overlaps(signal.time, signal.time) {
            continue;
        }
        let key = cluster.captures(signal).get(name::TEMPLATE).unwrap_or_default();
        let kind = kinds.entry(key).or_insert_with(|| {
            let (level, template) = key.split_once(' ').unwrap_or((key, ""));
            let near_incident = (incidents.iter().take(MOST_INCIDENTS))
                .position(|incident| (incident.start - NEAR..=incident.end + NEAR).contains(&signal.time));
            UnexplainedKind { level, template, first: signal, last: signal.time, count: 0, near_incident }
        });
        kind.last = signal.time;
        kind.count += 1;
    }
    let mut kinds: Vec<_> = kinds.into_values().collect();
    kinds.sort_by_key(|kind| (kind.near_incident.unwrap_or(usize::MAX), kind.is_warning(), Reverse(kind.count)));
    kinds
}
