//! What an incident did to nodes, partitions, records and groups.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::episode::Episode;
use super::incident::Incident;
use super::last_sign;
use super::state::{NodePeriod, Partition, Standing, States, Stretch};
use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::name;
use crate::report::State;
use crate::time::{MINUTE, Millis, NO_TIME, SECOND, span_in_words};
use crate::words::{count, number, some_of};

const SKEW: Millis = 2 * SECOND;
/// Twice the time in which a controller gives leaderships back by default.
const LEADERS_RETURN_WITHIN: Millis = 10 * MINUTE;
const MOST_NAMES: usize = 3;
const MOST_OUTAGES: usize = 20;

/// Other incidents may overlap this one, so only what touches its own brokers, partitions and groups counts.
struct Reach<'a, 'c> {
    cluster: &'c Cluster<'c>,
    states: &'a States<'c>,
    members: Vec<&'a Episode<'c>>,
    root: &'a Episode<'c>,
    start: Millis,
    window: RangeInclusive<Millis>,
    logs_end: Millis,
    brokers: BTreeMap<i32, NodeId>,
    partitions: HashSet<&'c str>,
}

/// The gravest first.
pub(super) fn sentences<'c>(states: &States<'c>, incident: &Incident, episodes: &[Episode<'c>]) -> Vec<String> {
    let root = &episodes[incident.root];
    let cluster = root.scope.cluster;
    let members: Vec<_> = incident.members.iter().map(|&member| &episodes[member]).collect();
    let nodes = members.iter().filter_map(|episode| episode.node).filter(|&node| cluster.nodes.is_known_broker(node));
    let reach = Reach {
        cluster,
        states,
        root,
        start: incident.start,
        window: incident.start - SKEW..=incident.end + SKEW,
        logs_end: cluster.span().map_or(incident.end, |(_, last)| last),
        brokers: nodes.filter_map(|node| Some((cluster.nodes.id(node)?.parse().ok()?, node))).collect(),
        partitions: members.iter().flat_map(|episode| episode.values(name::PARTITION)).collect(),
        members,
    };
    if incident.end == NO_TIME {
        return Vec::new();
    }
    let on_partitions = [reach.truncated(true), reach.offline(), reach.under_replicated()].into_iter().flatten();
    let on_nodes = reach.absent_nodes().into_iter().chain(reach.replicas()).chain(reach.leaders());
    on_partitions
        .chain(on_nodes)
        .chain(reach.controller())
        .chain(reach.groups())
        .chain(reach.truncated(false))
        .collect()
}

impl<'c> Reach<'_, 'c> {
    fn is_ours(&self, node: NodeId) -> bool {
        self.brokers.values().any(|&ours| ours == node)
    }

    /// Any new leader makes the old one drop what it had not passed on. The rules say when it is more than that.
    fn truncated(&self, is_serious: bool) -> Option<String> {
        let serious = self.members.iter().filter(|episode| episode.is_serious());
        let is_in_a_serious_finding = |line: &Signal| {
            let mut near = serious.clone().filter(|episode| episode.kind == line.kind);
            near.any(|episode| episode.node == line.broker && (episode.first..=episode.last).contains(&line.time))
        };
        let mut lost: BTreeMap<&str, u64> = BTreeMap::new();
        for cut in self.states.truncations.iter().filter(|cut| self.window.contains(&cut.line.time)) {
            if self.is_ours(cut.line.writer) && is_in_a_serious_finding(cut.line) == is_serious {
                let most = lost.entry(cut.partition).or_default();
                *most = cut.offsets.max(*most);
            }
        }
        let total = lost.values().fold(0, |total: u64, &offsets| total.saturating_add(offsets));
        let partitions = some_of(&lost.into_keys().collect::<Vec<_>>(), MOST_NAMES);
        let which = if is_serious { "may have been acknowledged" } else { "had not been replicated" };
        (total > 0).then(|| format!("{} of {partitions} got truncated, which {which}.", count(total, "offset")))
    }

    /// The times in which one of the brokers could not serve, whether or not the controller knew.
    fn outages(&self) -> Vec<(i32, Stretch<'c>)> {
        let id = |node| self.brokers.iter().find(|&(_, &ours)| ours == node).map(|(&id, _)| id);
        let stall = self.root.longest().filter(|_| self.root.rule.root_cause && self.root.is_serious());
        let stall = stall.zip(self.root.node).and_then(|(line, node)| {
            Some((id(node)?, Stretch { opened_by: line, start: line.start(), end: Some(line.time) }))
        });
        let stops = self.node_periods(State::Down).filter_map(|period| Some((id(period.node)?, period.time)));
        let losses = self.node_periods(State::Fenced).filter_map(|period| {
            let (id, line) = (id(period.node)?, period.time.opened_by);
            let is_its = |episode: &&&Episode| {
                let is_same = episode.kind == line.kind && episode.node == Some(period.node);
                // An orderly stop closes its session, so one that expired tells of a failure however mild its finding.
                let is_failure = episode.is_serious() || self.cluster.nodes.role(line.writer) == Role::Zookeeper;
                is_same && is_failure && (episode.first..=episode.last).contains(&line.time)
            };
            let start = last_sign::before_fencing(self.cluster, period, self.members.iter().find(is_its)?)?;
            // A GC log dates a stall exactly.
            let is_dated_better = stall.is_some_and(|(stalled, time)| {
                stalled == id && time.start <= line.time && time.end.is_some_and(|end| end >= line.time)
            });
            (!is_dated_better).then_some((id, Stretch { start, ..period.time }))
        });
        stall.into_iter().chain(losses).chain(stops).take(MOST_OUTAGES).collect()
    }

    fn offline(&self) -> Option<String> {
        let outages = self.outages();
        self.partitions_that(["had no working leader"; 2], |partition| {
            let is_led_by_ours = |time| {
                let leader = partition.before(time).and_then(|standing| standing.leader);
                leader.is_some_and(|leader| self.brokers.contains_key(&leader))
            };
            let offline = partition.stretches(self.window.clone(), Standing::is_offline);
            let mut stretches: Vec<_> =
                offline.filter(|stretch| self.concerns(partition, stretch, is_led_by_ours(stretch.start))).collect();
            for &(id, outage) in &outages {
                if partition.before(outage.start).is_some_and(|standing| standing.leader == Some(id)) {
                    let is_anothers = |standing: &Standing| !standing.is_offline() && standing.leader != Some(id);
                    let taken_over = partition.stretches(outage.start..=*self.window.end(), is_anothers).next();
                    let taken_over = taken_over.map(|led| led.start);
                    // A broker that has lost a partition does not serve it again just by waking.
                    let follows =
                        |offline: &Stretch| (outage.start..=taken_over.unwrap_or(Millis::MAX)).contains(&offline.start);
                    let end = match stretches.iter().position(follows) {
                        Some(offline) => stretches.remove(offline).end,
                        None => taken_over.into_iter().chain(outage.end).min(),
                    };
                    stretches.push(Stretch { end, ..outage });
                }
            }
            stretches
        })
    }

    fn under_replicated(&self) -> Option<String> {
        self.partitions_that(["was under-replicated", "were under-replicated"], |partition| {
            let lacks_ours = |time| {
                let missing = partition.before(time + 1).into_iter().flat_map(|standing| &standing.missing);
                missing.into_iter().any(|id| self.brokers.contains_key(id))
            };
            let short = partition.stretches(self.window.clone(), |standing| !standing.missing.is_empty());
            short.filter(|stretch| self.concerns(partition, stretch, lacks_ours(stretch.start))).collect()
        })
    }

    /// What began long before and never ended may only have had its end in a file that is missing.
    fn concerns(&self, partition: Partition, stretch: &Stretch, is_by_our_broker: bool) -> bool {
        let is_recent = stretch.start >= self.start - LEADERS_RETURN_WITHIN;
        (is_recent && self.partitions.contains(partition.name))
            || (is_by_our_broker && self.window.contains(&stretch.start))
    }

    /// `did` has the words for one partition and for several.
    fn partitions_that(&self, did: [&str; 2], of: impl Fn(Partition<'_, 'c>) -> Vec<Stretch<'c>>) -> Option<String> {
        let (mut names, mut stretches) = (Vec::new(), Vec::new());
        for partition in self.states.partitions.iter() {
            let own = of(partition);
            names.extend((!own.is_empty()).then_some(partition.name));
            stretches.extend(own);
        }
        // People know their own topics better than the internal ones.
        names.sort_unstable_by_key(|name| (name.starts_with("__"), name.len(), *name));
        let they_did = match names.as_slice() {
            [] => return None,
            [only] => format!("{only} {}", did[0]),
            _ => format!("{} ({}) {}", count(names.len(), "partition"), some_of(&names, MOST_NAMES - 1), did[1]),
        };
        let longest = stretches.iter().filter_map(Stretch::length).max().map(span_in_words);
        let open = stretches.iter().filter(|stretch| stretch.end.is_none()).count();
        // A broker that was away hears only on its return what its partitions went through.
        let is_heard_late = |stretch: &Stretch| {
            let line = stretch.opened_by;
            let is_news = self.cluster.captures(line).get(name::LEADER).is_some_and(|leader| leader.starts_with('-'));
            is_news && stretch.start == line.time && Some(line.writer) == self.root.node
        };
        let up_to = match stretches.len() {
            _ if stretches.iter().all(is_heard_late) => "at least ",
            1 => "",
            _ => "up to ",
        };
        Some(match (longest, open) {
            (Some(longest), 0) => format!("{they_did} for {up_to}{longest}."),
            (Some(longest), _) => {
                format!("{they_did}: {} with no end in these logs, the rest for up to {longest}.", number(open))
            }
            (None, _) => format!("{they_did}, with no end in these logs."),
        })
    }

    fn node_periods(&self, state: State) -> impl Iterator<Item = &NodePeriod<'c>> {
        let all = &self.states.nodes;
        let from = all.partition_point(|period| period.time.start < *self.window.start());
        let in_window = all[from..].iter().take_while(|period| period.time.start <= *self.window.end());
        in_window.filter(move |period| period.state == state)
    }

    fn absent_nodes(&self) -> Vec<String> {
        let sentence = |&node: &NodeId| {
            let (state, periods) = [(State::Fenced, "out of the cluster"), (State::Down, "down")]
                .into_iter()
                .map(|(state, words)| {
                    let own = self.node_periods(state).filter(|period| period.node == node);
                    (words, own.map(|period| period.time).collect::<Vec<_>>())
                })
                .filter(|(_, periods)| !periods.is_empty())
                .max_by_key(|(_, periods)| total(periods).unwrap_or(Millis::MAX))?;
            let times = if periods.len() > 1 { format!(" {} times,", periods.len()) } else { String::new() };
            let name = self.cluster.nodes.name(node)?;
            Some(match total(&periods) {
                Some(total) => format!("{name} was {state}{times} for {}.", span_in_words(total)),
                None => format!("{name} was {state}{times} and is not seen to return."),
            })
        };
        self.brokers.values().filter_map(sentence).take(MOST_NAMES).collect()
    }

    /// Of a follower that was running, whether it was slow or stuck.
    fn replicas(&self) -> Vec<String> {
        let lag_limit = self.root.scope.setting(name::LAG_LIMIT).and_then(|millis| millis.parse::<Millis>().ok());
        let sentence = |(&id, &node): (&i32, &NodeId)| {
            if [State::Fenced, State::Down].into_iter().any(|state| self.node_periods(state).any(|of| of.node == node))
            {
                return None;
            }
            let (mut most_returns, mut longest, mut stuck_since) = (0, 0, None);
            for partition in self.states.partitions.iter() {
                let absences = partition.stretches(self.window.clone(), |standing| standing.missing.contains(&id));
                let absences: Vec<_> = absences.filter(|absence| self.window.contains(&absence.start)).collect();
                most_returns = absences.iter().filter(|absence| absence.end.is_some()).count().max(most_returns);
                longest = absences.iter().filter_map(Stretch::length).fold(longest, Millis::max);
                stuck_since = stuck_since.or(absences.last().filter(|absence| absence.end.is_none()).copied());
            }
            let name = self.cluster.nodes.name(node)?;
            // Only the leader logs a return, so it is that log which must go on without one.
            let watched =
                |absence: Stretch| Some(self.cluster.span_of_node(absence.opened_by.writer)?.1 - absence.start);
            match stuck_since.and_then(watched) {
                Some(watched) if lag_limit.is_some_and(|limit| watched / 2 > limit) => Some(format!(
                    "{name} looks stuck, not slow: it had not caught up {} later.",
                    span_in_words(watched)
                )),
                _ if most_returns > 1 => Some(format!(
                    "{name} was slow, not stuck: it caught up {most_returns} times, within {} each.",
                    span_in_words(longest)
                )),
                _ => None,
            }
        };
        self.brokers.iter().filter_map(sentence).take(MOST_NAMES).collect()
    }

    /// The leaderships that the broker at the root lost, and those that it did not get back.
    fn leaders(&self) -> Option<String> {
        let (&id, &node) = self.brokers.iter().find(|&(_, &node)| Some(node) == self.root.node)?;
        let later = (self.window.end() + LEADERS_RETURN_WITHIN).min(self.logs_end);
        let leads = |standing: Option<&Standing>| standing.is_some_and(|standing| standing.leader == Some(id));
        let is_anothers = |standing: &Standing| !standing.is_offline() && standing.leader != Some(id);
        let (mut moved, mut regained) = (0, 0);
        for partition in self.states.partitions.iter().filter(|partition| leads(partition.before(*self.window.start())))
        {
            if partition.stretches(self.window.clone(), is_anothers).next().is_some() {
                moved += 1;
                regained += usize::from(leads(partition.before(later + 1)));
            }
        }
        let name = self.cluster.nodes.name(node).filter(|_| moved > 0)?;
        let lost = format!("{name} lost the lead of {}", count(moved, "partition"));
        let waited = span_in_words((later - (self.window.end() - SKEW)).max(0));
        Some(match regained {
            0 => format!("{lost} and had none back {waited} later, which leaves the leaders skewed."),
            _ if regained < moved => {
                format!("{lost} and had {regained} back {waited} later, which leaves the leaders skewed.")
            }
            _ => format!("{lost}, and got it back."),
        })
    }

    fn controller(&self) -> Option<String> {
        let elected = self.node_periods(State::Controller).next()?;
        let earlier = self.states.nodes.iter().take_while(|period| period.time.start < elected.time.start);
        let former = earlier.filter(|period| period.state == State::Controller).last()?.node;
        let [from, to] = [former, elected.node].map(|node| self.cluster.nodes.name(node));
        (self.is_ours(former) && from != to).then_some(format!("The controller moved from {} to {}.", from?, to?))
    }

    fn groups(&self) -> Vec<String> {
        let serious = self.members.iter().filter(|episode| episode.is_serious());
        let ours: BTreeSet<&str> = serious.flat_map(|episode| episode.values(name::GROUP)).collect();
        let sentences = self.states.groups.iter().filter(|group| ours.contains(group.name)).filter_map(|group| {
            let rounds = group.rebalances.iter().map(|round| round.time);
            let rounds: Vec<_> = rounds.filter(|round| self.window.contains(&round.start)).collect();
            let spent: Millis = rounds.iter().filter_map(Stretch::length).sum();
            let times = match rounds.len() {
                0 => return None,
                1 => "once".to_owned(),
                times => count(times, "time"),
            };
            let spent = if spent >= SECOND { format!(", which took {}", span_in_words(spent)) } else { String::new() };
            Some(format!("Group {} rebalanced {times}{spent}.", group.name))
        });
        sentences.take(MOST_NAMES).collect()
    }
}

/// `None` if one has no end.
fn total(stretches: &[Stretch]) -> Option<Millis> {
    stretches.iter().map(Stretch::length).sum()
}
