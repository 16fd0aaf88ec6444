//! Groups the warnings and errors that no rule explains into kinds, and orders those.
//!
//! `mine` decides which signatures are one kind, and `trend` whether a kind is new, growing or steady.

mod mine;
mod trend;

use std::cmp::Reverse;

use foldhash::HashMap;

use self::mine::Template;
pub(super) use self::trend::FEWEST_FOR_A_RATE;
pub(crate) use self::trend::Trend;
use super::episode::{EpisodeId, Episodes};
use super::incident::{Incident, Window};
use crate::baseline::Baseline;
use crate::captures::ValueHash;
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::record::Level;
use crate::rule::Kind;
use crate::signature::Signature;
use crate::time::{MINUTE, Millis, is_dated};

/// A kind is near an incident if its first record is this close to one of the first so many.
const NEAR: Millis = MINUTE;
const MOST_INCIDENTS: usize = 100;
/// In more records than this, a line without a level that merely has the words of a complaint is any text.
const MOST_RECORDS_WITH_MERE_WORDS: u64 = 50;

/// The records that have the same level and exception, and much the same words.
pub(crate) struct UnexplainedKind<'c> {
    /// It has `*` for each word in which the records differ.
    pub signature: Signature<'c>,
    /// They are in order, and there is at least one.
    pub signals: Vec<&'c Signal>,
    pub trend: Trend,
    /// This is the first of the episodes that its records became.
    pub episode: Option<EpisodeId>,
    /// This is a position in the ranking of the incidents.
    pub near_incident: Option<usize>,
}

impl UnexplainedKind<'_> {
    pub(crate) fn is_warning(&self) -> bool {
        self.signature.level == Level::Warn
    }
}

/// They come in the order of their first records.
pub(super) fn kinds<'c>(cluster: &'c Cluster<'c>, baseline: Option<&Baseline>) -> Vec<UnexplainedKind<'c>> {
    let templates = mine::templates(cluster.catalog.messages.values(name::SIGNATURE).map(|(_, text)| text));
    let mut by_signature: HashMap<ValueHash, usize> = HashMap::default();
    for (position, template) in templates.iter().enumerate() {
        by_signature.extend(template.members.iter().map(|&text| (ValueHash::of(text), position)));
    }
    let takes_mere_words = cluster.records() <= MOST_RECORDS_WITH_MERE_WORDS;
    let (signatures, mere_words) = (cluster.column(name::SIGNATURE), cluster.column(name::MERE_WORDS));
    let unexplained = cluster.signals.iter().filter(|signal| signal.kind() == Kind::UNEXPLAINED);
    let counted = unexplained.filter(|signal| takes_mere_words || !mere_words.has(signal.message));
    let placed = counted.filter_map(|signal| Some((*by_signature.get(&signatures.get(signal.message)?)?, signal)));
    // There can be millions, and lists that grow would have much room to spare.
    let mut counts = vec![0; templates.len()];
    placed.clone().for_each(|(position, _)| counts[position] += 1);
    let mut signals = Vec::from_iter(counts.into_iter().map(Vec::with_capacity));
    placed.for_each(|(position, signal)| signals[position].push(signal));
    let mut kinds = Vec::new();
    for (Template { signature, .. }, signals) in templates.into_iter().zip(signals) {
        if !signals.is_empty() {
            let trend = trend::of(cluster, signature.level, &signals, baseline);
            kinds.push(UnexplainedKind { signature, signals, trend, episode: None, near_incident: None });
        }
    }
    kinds.sort_by_key(|kind| kind.signals[0]);
    kinds
}

/// Keeps the records in the window. The kinds that became findings or are rising come first, and background last. Between
/// them the graver come first, then those that begin near an incident, and then the more frequent.
pub(super) fn ranked<'c>(
    mut kinds: Vec<UnexplainedKind<'c>>,
    episodes: &Episodes<'c>,
    incidents: &[Incident],
    window: Window,
) -> Vec<UnexplainedKind<'c>> {
    let unknown = episodes.iter_enumerated().filter(|(_, it)| it.is_unknown() && window.overlaps(it.first, it.last));
    let by_first_signal: HashMap<_, _> = unknown.map(|(id, episode)| (place(episode.first_signal()), id)).collect();
    for kind in &mut kinds {
        kind.episode = kind.signals.iter().find_map(|signal| by_first_signal.get(&place(signal)).copied());
        kind.signals.retain(|signal| window.overlaps(signal.time, signal.time));
        if let Some(first) = kind.signals.first().filter(|_| !kind.trend.is_background()) {
            kind.near_incident = incidents.iter().take(MOST_INCIDENTS).position(|incident| {
                is_dated(first.time) == is_dated(incident.end)
                    && (incident.start - NEAR..=incident.end + NEAR).contains(&first.time)
            });
        }
    }
    kinds.retain(|kind| !kind.signals.is_empty());
    kinds.sort_by_key(|kind| {
        let stands_out = kind.episode.is_some() || kind.trend.is_rising();
        let near = if stands_out { 0 } else { kind.near_incident.unwrap_or(usize::MAX) };
        let (signature, records) = (&kind.signature, kind.signals.len());
        (
            !stands_out,
            kind.trend.is_background() && !stands_out,
            !signature.is_grave(),
            near,
            !signature.has_class(),
            Reverse(records),
        )
    });
    kinds
}

fn place(signal: &Signal) -> (usize, u32) {
    (signal.source().index(), signal.line)
}
