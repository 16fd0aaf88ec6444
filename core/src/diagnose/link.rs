//! Gives each episode its one cause, where subject, order and size fit. The links form a forest.

use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;

use super::episode::Episode;
use super::excuse::Stops;
use super::late_recovery::PROMPT;
use crate::cluster::{Cluster, NodeId};
use crate::name;
use crate::report::Severity;
use crate::rule::Cause;
use crate::time::{DAY, Millis, NO_TIME, SECOND, is_dated};

/// A recovery that one machine logs can seem this much earlier than the restart that another does.
const SKEW: Millis = 2 * SECOND;

#[derive(Clone, Copy)]
pub(super) struct Link<'c> {
    pub cause: usize,
    pub by: &'c Cause,
    /// Whether the lines name a shared subject. If not, the link rests on time alone.
    pub is_seen: bool,
    /// Whether it fell within a planned cause. It may still have gone on too long to be harmless.
    is_excused: bool,
}

/// Why an episode is not the cause of another. The later ones came closer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Misfit<'c> {
    /// They differ in the capture of this name.
    Subject(&'c str),
    TooLate,
    TooEarly,
    TooMild,
    /// It would have had to last this long.
    TooShort(Millis),
}

/// `None` if `cause` fits under this `[[caused_by]]`.
pub(super) fn misfit<'c>(episodes: &[Episode<'c>], cause: usize, effect: usize, by: &'c Cause) -> Option<Misfit<'c>> {
    Search::new(episodes[effect].scope.cluster, episodes, effect, by).fit(cause).err()
}

/// For each episode, the link to its cause.
pub(super) type Links<'c> = Vec<Option<Link<'c>>>;

/// Also lowers to `info` the episodes that a planned cause excuses.
pub(super) fn find<'c>(cluster: &'c Cluster<'c>, episodes: &mut [Episode<'c>]) -> Links<'c> {
    let mut by_rule: Vec<Vec<Span>> = cluster.rules.rules.iter().map(|_| Vec::new()).collect();
    for (index, episode) in episodes.iter().enumerate() {
        by_rule[episode.kind.index()].push(Span { index, start: episode.start, latest_end: episode.end() });
    }
    for spans in &mut by_rule {
        spans.sort_by_key(|span| span.start);
        for later in 1..spans.len() {
            spans[later].latest_end = spans[later].latest_end.max(spans[later - 1].latest_end);
        }
    }

    let spans_of = |by: &Cause| -> Vec<&[Span]> {
        let spans = by.rule.iter().filter_map(|id| by_rule.get(cluster.rules.kind(id)?.index()));
        spans.map(Vec::as_slice).filter(|spans| !spans.is_empty()).collect()
    };
    let ways: Vec<Vec<_>> = (cluster.rules.rules.iter())
        .map(|rule| rule.caused_by.iter().map(|by| (by, spans_of(by))).filter(|(_, spans)| !spans.is_empty()).collect())
        .collect();

    let best = |effect: usize, is_allowed: &dyn Fn(usize) -> bool| {
        ways[episodes[effect].kind.index()].iter().find_map(|(by, candidates)| {
            let search = Search::new(cluster, episodes, effect, by);
            let fitting =
                candidates.iter().flat_map(|spans| search.near(spans)).filter_map(|span| search.fit(span.index).ok());
            let allowed = fitting.filter(|(link, _)| is_allowed(link.cause));
            allowed.min_by_key(|&(link, distance)| (Reverse(link.is_seen), distance, link.cause)).map(|(link, _)| link)
        })
    };
    let all = (0..episodes.len()).into_par_iter();
    let mut links: Links = all.map(|effect| best(effect, &|cause| cause != effect)).collect();
    // Breaks cycles, latest first, so that where two symptoms could each explain the other, the earlier is the cause.
    for effect in (0..episodes.len()).rev() {
        let is_acyclic = |cause| ancestry(&links, cause).find(|&above| above <= effect) != Some(effect);
        if links[effect].is_some_and(|link| !is_acyclic(link.cause)) {
            links[effect] = best(effect, &is_acyclic);
        }
    }
    let stops = Stops::new(cluster);
    for (episode, link) in episodes.iter_mut().zip(&links) {
        if link.is_some_and(|link| link.is_excused && !stops.outlasts(episode, link.by)) {
            (episode.severity, episode.because) = (Severity::Info, None);
        }
    }
    links
}

/// The episode itself, then its cause, and so on to the root.
pub(super) fn ancestry(links: &Links, episode: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(episode), |&episode| links[episode].map(|link| link.cause))
}

/// An episode in a list that is sorted by `start`.
struct Span {
    index: usize,
    start: Millis,
    /// Of this episode and all before it, which bounds a search backwards.
    latest_end: Millis,
}

/// The search for one effect's cause under one `[[caused_by]]`.
struct Search<'a, 'c> {
    cluster: &'c Cluster<'c>,
    episodes: &'a [Episode<'c>],
    effect: &'a Episode<'c>,
    by: &'c Cause,
    before: Millis,
    within: Millis,
}

impl<'a, 'c> Search<'a, 'c> {
    fn new(cluster: &'c Cluster<'c>, episodes: &'a [Episode<'c>], effect: usize, by: &'c Cause) -> Self {
        let effect = &episodes[effect];
        Self {
            cluster,
            episodes,
            effect,
            by,
            before: effect.scope.span(&by.before),
            within: effect.scope.span(&by.within),
        }
    }

    fn near<'s>(&self, spans: &'s [Span]) -> impl Iterator<Item = &'s Span> + use<'s> {
        let (first, within) = (self.effect.first, self.within);
        let outage_end = if self.by.same_outage { self.effect.end() + SKEW } else { self.effect.last };
        let latest = outage_end.max(self.effect.last + self.before);
        let not_later = &spans[..spans.partition_point(|span| span.start <= latest)];
        not_later.iter().rev().take_while(move |span| span.latest_end + within >= first)
    }

    /// The link, and how far apart the two are.
    fn fit(&self, candidate: usize) -> Result<(Link<'c>, Millis), Misfit<'c>> {
        let (cause, effect, by) = (&self.episodes[candidate], self.effect, self.by);
        let mut is_seen = !by.same.is_empty();
        for name in by.same.iter() {
            is_seen &= self.share(cause, name).ok_or(Misfit::Subject(name))?;
        }
        let untimely = if cause.start > effect.first { Misfit::TooLate } else { Misfit::TooEarly };
        // Too much happens in the hours that a state can last for time alone to tie anything to it.
        let end = if is_seen || cause.end() - cause.last <= PROMPT { cause.end() } else { cause.last };
        let least = by.lasting.as_ref().map(|least| cause.scope.span(least));
        let distance = match (least, cause.longest()) {
            _ if is_dated(cause.last) != is_dated(effect.last) => None,
            (Some(least), Some(longest)) if Millis::from(longest.duration) < least => {
                return Err(Misfit::TooShort(least));
            }
            (Some(least), Some(_)) => {
                let long = cause.lines.iter().filter(|line| Millis::from(line.duration) >= least);
                long.filter_map(|line| self.distance(line.start(), line.time)).min()
            }
            (Some(least), None) if end - cause.start < least => return Err(Misfit::TooShort(least)),
            _ if by.same_outage => self.distance_in_one_outage(cause, end),
            _ => self.distance(cause.start, end),
        };
        let distance = distance.ok_or(untimely)?;
        if cause.severity < by.at_least {
            return Err(Misfit::TooMild);
        }
        // Without stamps, only lines that were pasted together can be taken to belong together.
        if effect.last == NO_TIME && cause.lines[0].source != effect.lines[0].source {
            is_seen = false;
        }
        let is_excused = by.excuses && effect.last <= end + self.within;
        Ok((Link { cause: candidate, by, is_seen, is_excused }, distance))
    }

    /// `None` if the effect is not in the window of a cause that lasted from `start` to `end`. An episode can open
    /// with a harmless line long before the trouble, so most of its lines count as well as its first.
    fn distance(&self, start: Millis, end: Millis) -> Option<Millis> {
        let lines = &self.effect.lines;
        let from = lines.partition_point(|line| line.time < start - self.before);
        let to = lines.partition_point(|line| line.time <= end + self.within);
        let onset = lines.get(from).filter(|_| from < to && (from == 0 || 2 * (to - from) > lines.len()))?.time;
        Some((start - onset).max(onset - end).max(0))
    }

    /// A death shows at the next start, however much later that is, but not at the start after that. So where the
    /// earlier of the two has a recovery, the later one must lead up to it.
    fn distance_in_one_outage(&self, cause: &Episode, end: Millis) -> Option<Millis> {
        let (earlier, later) =
            if cause.first <= self.effect.first { (cause, self.effect) } else { (self.effect, cause) };
        let Some(recovery) = earlier.recovery else { return self.distance(cause.start, end) };
        let leads_up_to_it = (later.first - SKEW..=later.end() + self.within).contains(&recovery.time);
        (leads_up_to_it && later.first - earlier.last <= DAY).then(|| (recovery.time - later.end()).abs())
    }

    /// `None` if the two differ, else whether both are known to agree.
    fn share(&self, cause: &Episode<'c>, name: &str) -> Option<bool> {
        let writers = |episode: &Episode| -> HashSet<NodeId> {
            episode.lines.chunk_by(|a, b| a.writer == b.writer).map(|run| run[0].writer).collect()
        };
        let nodes = |a: NodeId, b: NodeId| (a == b || self.cluster.nodes.may_be_one(a, b)).then_some(a == b);
        match name {
            name::NODE => cause.node.zip(self.effect.node).map_or(Some(false), |(a, b)| nodes(a, b)),
            name::REPORTER => {
                let Some(node) = cause.node else { return Some(false) };
                writers(self.effect).into_iter().filter_map(|writer| nodes(node, writer)).max()
            }
            name::WRITER => {
                let theirs = writers(self.effect);
                writers(cause).into_iter().flat_map(|a| theirs.iter().filter_map(move |&b| nodes(a, b))).max()
            }
            _ => {
                let ours: HashSet<u32> = cause.numbered(name).map(|(_, number)| number).collect();
                let mut theirs = self.effect.numbered(name).peekable();
                let is_unknown = ours.is_empty() || theirs.peek().is_none();
                if is_unknown { Some(false) } else { theirs.any(|(_, number)| ours.contains(&number)).then_some(true) }
            }
        }
    }
}
