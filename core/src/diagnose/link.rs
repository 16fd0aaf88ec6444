//! Gives each episode its one cause, from those that fit. The links form a forest.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::episode::{EpisodeId, Episodes};
use super::fit::{Fit, Misfit, Rank, Trial};
use super::nearby::{Candidates, Entry, Nearby};
use crate::cluster::Cluster;
use crate::known::Known;
use crate::rule::{Cause, Kind};

#[derive(Clone, Copy)]
pub(crate) struct Link<'c> {
    pub cause: EpisodeId,
    pub by: &'c Cause,
    /// This is the position of `by` among the `[[caused_by]]` of the effect's rule.
    pub caused_by: usize,
    pub fit: Fit,
    /// This is the next best cause that would explain the effect by itself, and is as close a fit.
    pub rival: Option<(EpisodeId, &'c Cause)>,
}

impl Link<'_> {
    pub(crate) fn is_seen(&self) -> bool {
        self.fit.known == Known::Seen
    }

    pub(crate) fn rank(&self) -> Rank {
        self.fit.rank(self.caused_by, self.cause)
    }
}

/// A few effects can take most of the time, and those are close together.
const EFFECTS_PER_TASK: usize = 64;

/// For each episode, the link to its cause. Routine ones, which can be most, have none.
pub(crate) type Links<'c> = IndexVec<EpisodeId, Option<Box<Link<'c>>>>;

pub(super) fn find<'c>(cluster: &'c Cluster<'c>, episodes: &Episodes<'c>) -> Links<'c> {
    let search = Search::new(cluster, episodes);
    let effects = (0..episodes.len()).into_par_iter().with_max_len(EFFECTS_PER_TASK).map(EpisodeId::new);
    let mut links: Links =
        Vec::from_par_iter(effects.map(|effect| search.best(effect, |cause| cause != effect))).into();
    // Cycles are broken latest first, so that where two symptoms could each explain the other, the earlier is the cause.
    for effect in episodes.indices().rev() {
        if links[effect].as_ref().is_some_and(|link| closes_a_cycle(&links, link.cause, effect)) {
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
    std::iter::successors(Some(episode), |&episode| links[episode].as_ref().map(|link| link.cause))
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
    nearby: Nearby<'a, 'c>,
    /// For each rule and each of its `[[caused_by]]`, these are the rules that it names and that have episodes.
    possible_causes: Vec<Vec<Vec<Kind>>>,
}

impl<'a, 'c> Search<'a, 'c> {
    fn new(cluster: &'c Cluster<'c>, episodes: &'a Episodes<'c>) -> Self {
        let rules = cluster.rules;
        let nearby = Nearby::new(episodes);
        let mut possible_causes = Vec::new();
        for (kind, rule) in rules.kinds().zip(&rules.rules) {
            let ways = if nearby.has_any(kind) { &rule.caused_by[..] } else { &[] };
            possible_causes.push(Vec::from_iter(ways.iter().map(|by| {
                let named = by.rule.iter().filter_map(|id| rules.kind(id));
                named.filter(|&kind| nearby.has_any(kind)).collect()
            })));
        }
        Self { episodes, nearby, possible_causes }
    }

    /// Each `[[caused_by]]` of the effect's rule that names a rule with episodes, after its position and with those rules.
    fn ways(&self, effect: EpisodeId) -> impl Iterator<Item = (usize, (&'c Cause, &Vec<Kind>))> {
        let effect = &self.episodes[effect];
        let ways = effect.rule.caused_by.iter().zip(&self.possible_causes[effect.kind.index()]);
        ways.enumerate().filter(|(_, (_, rules))| !rules.is_empty())
    }

    /// Ranks all causes that fit.
    fn best(&self, effect: EpisodeId, is_allowed: impl Fn(EpisodeId) -> bool) -> Option<Box<Link<'c>>> {
        let mut fitting: Vec<Link> = Vec::new();
        for (caused_by, (by, rules)) in self.ways(effect) {
            let trial = Trial::new(&self.episodes[effect], by);
            for rule in rules {
                let causes = self.nearby.find(*rule, (&self.episodes[effect], by), &trial);
                if !trial.is_frequent_enough(|| self.records_of(&causes)) {
                    continue;
                }
                let best = self.best_fit(effect, &trial, causes, &is_allowed);
                fitting.extend(best.map(|(cause, fit)| Link { cause, by, caused_by, fit, rival: None }));
            }
        }
        fitting.sort_by_key(Link::rank);
        let (best, others) = fitting.split_first()?;
        let rival = others.iter().find(|other| other.fit.tier() == best.fit.tier() && self.is_a_rival(other, best));
        Some(Box::new(Link { rival: rival.map(|rival| (rival.cause, rival.by)), ..*best }))
    }

    /// Thousands of a group's clients can fail in one minute. The nearest in time mostly leaves few others a chance.
    fn best_fit(
        &self,
        effect: EpisodeId,
        trial: &Trial<'_, 'c>,
        mut causes: Candidates,
        is_allowed: impl Fn(EpisodeId) -> bool,
    ) -> Option<(EpisodeId, Fit)> {
        let better = |best: Option<(EpisodeId, Fit)>, &Entry { episode, start, end, .. }: &Entry| {
            let beats_the_best =
                |fit: &Fit| best.is_none_or(|(cause, best)| fit.rank(0, episode) < best.rank(0, cause));
            let best_case = trial.best_case(start, end);
            if !beats_the_best(&best_case) {
                return best;
            }
            let fit = trial.fit(&self.episodes[episode]).ok();
            debug_assert!(fit.is_none_or(|fit| best_case.rank(0, episode) <= fit.rank(0, episode)));
            fit.filter(|fit| beats_the_best(fit) && is_allowed(episode)).map(|fit| (episode, fit)).or(best)
        };
        let nearest = causes.around(self.episodes[effect].first).fold(None, better);
        if let Some((_, fit)) = nearest {
            causes.narrow_to(trial.window_to_match(fit));
        }
        causes.all().fold(nearest, better)
    }

    /// A planned stop is no rival to a failure.
    fn is_a_rival(&self, other: &Link, best: &Link) -> bool {
        let (episode, chosen) = (&self.episodes[other.cause], &self.episodes[best.cause]);
        episode.rule.root_cause && episode.kind != chosen.kind && !other.by.excuses
    }

    fn candidates(&self, effect: EpisodeId) -> Vec<Candidate<'c>> {
        let mut candidates = Vec::new();
        for (caused_by, (by, rules)) in self.ways(effect) {
            let trial = Trial::new(&self.episodes[effect], by);
            for rule in rules {
                let near = self.nearby.find(*rule, (&self.episodes[effect], by), &trial);
                let is_frequent_enough = trial.is_frequent_enough(|| self.records_of(&near));
                for cause in self.nearby.find_widely(*rule, &trial).filter(|&cause| cause != effect) {
                    let fit = trial.fit(&self.episodes[cause]);
                    let verdict = if fit.is_ok() && !is_frequent_enough { Err(Misfit::TooRare) } else { fit };
                    candidates.push(Candidate { cause, caused_by, verdict });
                }
            }
        }
        candidates
    }

    fn records_of(&self, causes: &Candidates) -> usize {
        causes.all().map(|entry| self.episodes[entry.episode].signals.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;
    use crate::diagnose::diagnose;
    use crate::{Analyzer, Input, Options, RuleSet, cluster};

    const FAILURES: [&str; 3] = [
        "WARN [Consumer clientId=cN, groupId=gM] consumer poll timeout has expired. This means the time between",
        "ERROR [Consumer clientId=cN, groupId=gM] Offset commit failed on partition a-0 at offset 5: The coordinator is \
         not aware of this member.",
        "INFO [GroupCoordinator 1]: Member cN-3f2a9c1e-0b7d-4c55-9e10-6a1b2c3d4e5f in group gM has failed, removing it \
         from the group",
    ];

    #[test]
    fn the_cause_is_the_best_of_all_that_fit_however_few_are_tried() {
        let (rules, options) = (RuleSet::load(&[]).unwrap(), Options::default());
        let analyzer = Analyzer::new(&rules, options.clone());
        let config = ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() };
        proptest!(config, |(records in prop::collection::vec((0..400_u32, 0..FAILURES.len(), 0..16_u32), 40..80))| {
            let lines = records.iter().sorted().map(|&(second, failure, client)| {
                let words = FAILURES[failure].replace("cN", &format!("c{client}")).replace("gM", &format!("g{}", client % 2));
                format!("[2024-03-05 06:{:02}:{:02},000] {words}\n", second / 60, second % 60)
            });
            let digest = analyzer.scan(vec![Input::from_bytes("all.log", lines.collect::<String>().as_bytes())]);
            let cluster = cluster::build(&rules, digest, &options);
            let episodes = diagnose(&cluster, &options).episodes;
            let (search, mut links) = (Search::new(&cluster, &episodes), 0);
            for effect in episodes.indices() {
                let all = search.candidates(effect).into_iter();
                let best = all.filter_map(|it| Some(it.verdict.ok()?.rank(it.caused_by, it.cause))).min();
                prop_assert_eq!(search.best(effect, |cause| cause != effect).map(|link| link.rank()), best);
                links += usize::from(best.is_some());
            }
            prop_assert!(links > 0);
        });
    }
}
