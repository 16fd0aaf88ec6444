//! Gives each episode its one cause, from those that fit. The links form a forest.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::episode::{EpisodeId, Episodes};
use super::fit::{Fit, Misfit, Rank, Trial};
use crate::cluster::Cluster;
use crate::known::Known;
use crate::rule::{Cause, Kind};
use crate::time::Millis;

#[derive(Clone, Copy)]
pub(crate) struct Link<'c> {
    pub cause: EpisodeId,
    pub by: &'c Cause,
    /// This is the position of `by` among the `[[caused_by]]` of the effect's rule.
    pub caused_by: usize,
    pub fit: Fit,
}

impl Link<'_> {
    pub(crate) fn is_seen(&self) -> bool {
        self.fit.known == Known::Seen
    }

    pub(crate) fn rank(&self) -> Rank {
        self.fit.rank(self.cause)
    }
}

/// For each episode, the link to its cause.
pub(crate) type Links<'c> = IndexVec<EpisodeId, Option<Link<'c>>>;

pub(super) fn find<'c>(cluster: &'c Cluster<'c>, episodes: &Episodes<'c>) -> Links<'c> {
    let search = Search::new(cluster, episodes);
    let effects = (0..episodes.len()).into_par_iter().map(EpisodeId::new);
    let mut links: Links =
        Vec::from_par_iter(effects.map(|effect| search.best(effect, |cause| cause != effect))).into();
    // Cycles are broken latest first, so that where two symptoms could each explain the other, the earlier is the cause.
    for effect in episodes.indices().rev() {
        if links[effect].is_some_and(|link| closes_a_cycle(&links, link.cause, effect)) {
            links[effect] = search.best(effect, |cause| !closes_a_cycle(&links, cause, effect));
        }
    }
    links
}

/// Only the links of the episodes after `effect` are followed. Those are final, and form no cycle among themselves.
fn closes_a_cycle(links: &Links, cause: EpisodeId, effect: EpisodeId) -> bool {
    ancestry(links, cause).find(|&ancestor| ancestor <= effect) == Some(effect)
}

/// The episode itself, then its cause, and so on to the root.
pub(super) fn ancestry(links: &Links, episode: EpisodeId) -> impl Iterator<Item = EpisodeId> {
    std::iter::successors(Some(episode), |&episode| links[episode].map(|link| link.cause))
}

/// An episode that was tried as the cause of another.
pub(crate) struct Candidate<'c> {
    pub cause: EpisodeId,
    /// This is the position of the `[[caused_by]]` among those of the effect's rule.
    pub caused_by: usize,
    pub verdict: Result<Fit, Misfit<'c>>,
}

/// Repeats the search, for those who want to see it. For each episode in turn, it gives every episode in the window of
/// one of its `[[caused_by]]`, and the nearest of each rule on either side of that window.
pub(crate) fn candidates<'c>(
    cluster: &'c Cluster<'c>,
    episodes: &Episodes<'c>,
) -> impl Iterator<Item = Vec<Candidate<'c>>> {
    let search = Search::new(cluster, episodes);
    episodes.indices().map(move |effect| search.candidates(effect))
}

struct Search<'a, 'c> {
    episodes: &'a Episodes<'c>,
    /// For each rule, these are its episodes in the order of their starts.
    by_rule: Vec<Vec<Entry>>,
    /// For each rule and each of its `[[caused_by]]`, these are the rules that it names and that have episodes.
    possible_causes: Vec<Vec<Vec<Kind>>>,
}

struct Entry {
    episode: EpisodeId,
    start: Millis,
    /// Neither this episode nor any before it in the list ends later, which bounds a search backwards.
    latest_end: Millis,
}

impl<'a, 'c> Search<'a, 'c> {
    fn new(cluster: &'c Cluster<'c>, episodes: &'a Episodes<'c>) -> Self {
        let rules = cluster.rules;
        let mut by_rule: Vec<Vec<Entry>> = rules.rules.iter().map(|_| Vec::new()).collect();
        for (id, episode) in episodes.iter_enumerated() {
            by_rule[episode.kind.index()].push(Entry { episode: id, start: episode.start, latest_end: episode.end() });
        }
        for entries in &mut by_rule {
            entries.sort_by_key(|entry| entry.start);
            for later in 1..entries.len() {
                entries[later].latest_end = entries[later].latest_end.max(entries[later - 1].latest_end);
            }
        }
        let mut possible_causes = Vec::new();
        for rule in &rules.rules {
            possible_causes.push(Vec::from_iter(rule.caused_by.iter().map(|by| {
                let named = by.rule.iter().filter_map(|id| rules.kind(id));
                named.filter(|kind| by_rule.get(kind.index()).is_some_and(|entries| !entries.is_empty())).collect()
            })));
        }
        Self { episodes, by_rule, possible_causes }
    }

    /// Each `[[caused_by]]` of the effect's rule that names a rule with episodes, after its position and with those rules.
    fn ways(&self, effect: EpisodeId) -> impl Iterator<Item = (usize, (&'c Cause, &Vec<Kind>))> {
        let effect = &self.episodes[effect];
        let ways = effect.rule.caused_by.iter().zip(&self.possible_causes[effect.kind.index()]);
        ways.enumerate().filter(|(_, (_, rules))| !rules.is_empty())
    }

    /// The first `[[caused_by]]` that has a fitting cause decides.
    fn best(&self, effect: EpisodeId, is_allowed: impl Fn(EpisodeId) -> bool) -> Option<Link<'c>> {
        for (caused_by, (by, rules)) in self.ways(effect) {
            let trial = Trial::new(&self.episodes[effect], by);
            let mut best: Option<Link> = None;
            for rule in rules {
                let entries = &self.by_rule[rule.index()];
                for &Entry { episode: cause, .. } in &entries[in_window(entries, &trial)] {
                    if let Ok(fit) = trial.fit(&self.episodes[cause])
                        && is_allowed(cause)
                    {
                        best = best.into_iter().chain([Link { cause, by, caused_by, fit }]).min_by_key(Link::rank);
                    }
                }
            }
            if best.is_some() {
                return best;
            }
        }
        None
    }

    fn candidates(&self, effect: EpisodeId) -> Vec<Candidate<'c>> {
        let mut candidates = Vec::new();
        for (caused_by, (by, rules)) in self.ways(effect) {
            let trial = Trial::new(&self.episodes[effect], by);
            for rule in rules {
                let entries = &self.by_rule[rule.index()];
                let window = in_window(entries, &trial);
                let widened = &entries[window.start.saturating_sub(1)..entries.len().min(window.end + 1)];
                for &Entry { episode: cause, .. } in widened.iter().filter(|entry| entry.episode != effect) {
                    candidates.push(Candidate { cause, caused_by, verdict: trial.fit(&self.episodes[cause]) });
                }
            }
        }
        candidates
    }
}

/// The entries that are near enough in time to be worth trying.
fn in_window(entries: &[Entry], trial: &Trial) -> std::ops::Range<usize> {
    let end = entries.partition_point(|entry| entry.start <= trial.latest_start());
    entries[..end].partition_point(|entry| entry.latest_end < trial.earliest_end())..end
}
