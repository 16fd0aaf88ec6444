//! Each partition's leader and ISR over time.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use super::Stretch;
use crate::captures::Captures;
use crate::cluster::{Cluster, Signal};
use crate::diagnose::lines::tagged_lines;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};

const NO_LEADER: i32 = -1;
/// A broker that wakes from a stall logs what is no longer true. After this long, a line that contradicts the known
/// state more likely follows a change that was not logged, or a topic that was made anew.
const LONGEST_STALL: Millis = 10 * MINUTE;
const REFUSED_WITHIN: Millis = 5 * SECOND;

/// Each line of a partition makes several, so they stay off the heap.
type BrokerIds = SmallVec<[i32; 6]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::diagnose) struct Standing {
    pub leader: Option<i32>,
    pub isr: Option<BrokerIds>,
    /// The replicas that should be in the ISR and are not, if the logs would show their return.
    pub missing: BrokerIds,
    /// The new replicas that have yet to join it.
    pub joining: BrokerIds,
}

impl Standing {
    pub(in crate::diagnose) fn is_offline(&self) -> bool {
        self.leader == Some(NO_LEADER)
    }
}

pub(in crate::diagnose) struct Partitions<'c> {
    by_name: IndexMap<&'c str, Replay<'c>, RandomState>,
    /// Few, however many partitions there are.
    standings: IndexSet<Standing, RandomState>,
}

#[derive(Default)]
struct Replay<'c> {
    /// Each with a position in `standings`.
    changes: Vec<(&'c Signal, u32)>,
    replicas: BrokerIds,
    epochs: [Option<i64>; 2],
    last_heard: Millis,
    /// Whether the last change is one that a leader only asked for, and the last that it asked for.
    is_proposed: bool,
}

#[derive(Clone, Copy)]
pub(in crate::diagnose) struct Partition<'p, 'c> {
    pub name: &'c str,
    changes: &'p [(&'c Signal, u32)],
    standings: &'p IndexSet<Standing, RandomState>,
}

impl<'c> Partitions<'c> {
    pub(super) fn replay(cluster: &'c Cluster) -> Self {
        let events = [
            (name::PARTITION_STATE, Says::State),
            (name::PARTITION_LEADERLESS, Says::NoLeader),
            (name::ISR_CHANGE_REFUSED, Says::Refused),
        ];
        let mut all = Self { by_name: IndexMap::default(), standings: IndexSet::from_iter([Standing::default()]) };
        let writers =
            cluster.nodes.all().filter(|&node| cluster.nodes.is_known_broker(node) && cluster.has_logs_of(node));
        let heard: Vec<i32> = writers.filter_map(|node| cluster.nodes.id(node)?.parse().ok()).collect();
        let mut claims: HashMap<u32, Option<(usize, Box<Claim>)>> = HashMap::default();
        for (line, says) in tagged_lines(cluster, events) {
            let read = || {
                let captures = cluster.captures(line);
                let entry = all.by_name.entry(captures.get(name::PARTITION)?);
                let position = entry.index();
                entry.or_default();
                Some((position, Box::new(Claim::read(captures))))
            };
            let Some((position, claim)) = claims.entry(line.captures).or_insert_with(read) else { continue };
            let replay = &mut all.by_name[*position];
            match says {
                Says::State => replay.apply(line, claim, claim.leader, &heard, &mut all.standings),
                Says::NoLeader => replay.apply(line, claim, Some(NO_LEADER), &heard, &mut all.standings),
                Says::Refused => replay.undo_proposal(line),
            }
        }
        all
    }

    pub(in crate::diagnose) fn iter(&self) -> impl Iterator<Item = Partition<'_, 'c>> {
        let standings = &self.standings;
        self.by_name.iter().map(move |(&name, replay)| Partition { name, changes: &replay.changes, standings })
    }
}

#[derive(Clone, Copy)]
enum Says {
    State,
    NoLeader,
    Refused,
}

/// What one line says of a partition.
struct Claim {
    leader: Option<i32>,
    epochs: [Option<i64>; 2],
    is_proposal: bool,
    isr: Option<BrokerIds>,
    former_isr: BrokerIds,
    replicas: Option<BrokerIds>,
    adding: Option<BrokerIds>,
    removing: BrokerIds,
}

impl Claim {
    fn read(captures: Captures) -> Self {
        let list = |name| captures.get(name).map(broker_ids);
        Self {
            leader: captures.get(name::LEADER).and_then(|id| id.parse().ok()),
            epochs: name::EPOCHS.map(|name| captures.get(name)?.parse().ok()),
            is_proposal: captures.get(name::NEW_ISR).is_some(),
            isr: list(name::ISR).or_else(|| list(name::NEW_ISR)),
            former_isr: list(name::OLD_ISR).unwrap_or_default(),
            replicas: list(name::REPLICAS),
            adding: list(name::ADDING),
            removing: list(name::REMOVING).unwrap_or_default(),
        }
    }
}

impl<'c> Replay<'c> {
    fn apply(
        &mut self,
        line: &'c Signal,
        claim: &Claim,
        leader: Option<i32>,
        heard: &[i32],
        standings: &mut IndexSet<Standing, RandomState>,
    ) {
        let position = self.changes.last().map_or(0, |&(_, position)| position as usize);
        let known = &standings[position];
        self.is_proposed &= !claim.is_proposal;
        let is_older = claim.epochs.iter().zip(self.epochs).any(|(new, known)| new.is_some() && *new < known);
        let is_deposed = claim.is_proposal && leader.zip(known.leader).is_some_and(|(new, known)| new != known);
        if (is_older || is_deposed) && line.time - self.last_heard < LONGEST_STALL {
            return;
        }
        self.last_heard = line.time;
        self.epochs.iter_mut().zip(claim.epochs).for_each(|(known, new)| *known = new.or(*known));
        let leader = leader.or(known.leader);
        if leader == known.leader && claim.isr.is_none() {
            return;
        }

        let isr = claim.isr.as_ref().or(known.isr.as_ref());
        let in_sync = |id: &i32| isr.is_some_and(|isr| isr.contains(id));
        let adding = claim.adding.as_ref().unwrap_or(&known.joining);
        let joining: BrokerIds = adding.iter().copied().filter(|id| !in_sync(id)).collect();
        if let Some(replicas) = &claim.replicas {
            self.replicas.clone_from(replicas);
        }
        self.replicas.extend(claim.former_isr.iter().chain(isr.into_iter().flatten()).copied());
        self.replicas.retain(|id| !claim.removing.contains(id) && !joining.contains(id));
        self.replicas.sort_unstable();
        self.replicas.dedup();
        // Only a leader logs that a follower has caught up, so without its log a replica would seem missing for good.
        let is_watched = isr.is_some() && leader.is_none_or(|leader| leader == NO_LEADER || heard.contains(&leader));
        let missing = self.replicas.iter().copied().filter(|id| is_watched && !in_sync(id)).collect();

        let (next, _) = standings.insert_full(Standing { leader, isr: isr.cloned(), missing, joining });
        if next != position {
            self.changes.push((line, next as u32));
            self.is_proposed = claim.is_proposal;
            self.count_a_change(claim.is_proposal.into());
        }
    }

    fn undo_proposal(&mut self, refusal: &Signal) {
        let is_answered = |line: &Signal| line.writer == refusal.writer && refusal.time - line.time <= REFUSED_WITHIN;
        let is_proposed = std::mem::take(&mut self.is_proposed);
        if self.changes.pop_if(|(line, _)| is_proposed && is_answered(line)).is_some() {
            self.count_a_change(-1);
        }
    }

    /// A leader's own change raises the partition's epoch without logging it, and the controller can still send the
    /// older state afterwards.
    fn count_a_change(&mut self, step: i64) {
        let [_, partition_epoch] = &mut self.epochs;
        *partition_epoch = partition_epoch.map(|epoch| epoch.saturating_add(step));
    }
}

/// The first number of each item, sorted. An item may have commas inside parentheses.
pub(in crate::diagnose) fn broker_ids(list: &str) -> BrokerIds {
    let mut depth = 0;
    let items = list.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth <= 0
    });
    let first_number = |item: &str| item.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    let mut ids: BrokerIds = items.filter_map(first_number).collect();
    ids.sort_unstable();
    ids
}

impl<'p, 'c> Partition<'p, 'c> {
    pub(in crate::diagnose) fn changes(self) -> impl Iterator<Item = (&'c Signal, &'p Standing)> {
        self.changes.iter().map(move |&(line, position)| (line, &self.standings[position as usize]))
    }

    /// The standing just before `time`.
    pub(in crate::diagnose) fn before(self, time: Millis) -> Option<&'p Standing> {
        let next = self.changes.partition_point(|(line, _)| line.time < time);
        self.standings.get_index(self.changes[..next].last()?.1 as usize)
    }

    /// The times in which `test` held, as far as they overlap `window`.
    pub(in crate::diagnose) fn stretches(
        self,
        window: RangeInclusive<Millis>,
        test: impl Fn(&Standing) -> bool,
    ) -> impl Iterator<Item = Stretch<'c>> {
        let holds = move |&(_, position): &(&Signal, u32)| test(&self.standings[position as usize]);
        let mut next = self.changes.partition_point(|(line, _)| line.time < *window.start());
        next -= self.changes[..next].iter().rev().take_while(|change| holds(change)).count();
        std::iter::from_fn(move || {
            let mut in_window = self.changes[next..].iter().take_while(|(line, _)| line.time <= *window.end());
            let first = next + in_window.position(&holds)?;
            next = first + self.changes[first..].iter().take_while(|change| holds(change)).count();
            let end = self.changes.get(next).map(|(line, _)| line.time);
            Some(Stretch { end, ..Stretch::from(self.changes[first].0) })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::broker_ids;

    #[test]
    fn every_spelling_of_a_list_gives_its_ids() {
        for list in ["3,1", "[3, 1]", "State(brokerId=3, brokerEpoch=77), State(brokerId=1, brokerEpoch=-1)"] {
            assert_eq!(broker_ids(list)[..], [1, 3], "{list}");
        }
        assert!(broker_ids("[]").is_empty());
    }
}
