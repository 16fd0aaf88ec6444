//! Replays what the records claim of each partition, and leaves out the claims that were no longer true.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;

use super::claim::{BrokerIds, Claim, Epochs};
use super::partition::{Change, NO_LEADER, Partition, PartitionState, StateId, StateTable};
use crate::cluster::{Cluster, NamedValues, Signal};
use crate::diagnose::signals;
use crate::name;
use crate::time::{MINUTE, Millis};
use crate::tolerance::REFUSED_WITHIN;

/// A broker that wakes from a stall logs what is no longer true. After this long, a record that contradicts the known
/// state more likely follows a change that was not logged, or a topic that was made anew.
const LONGEST_STALL: Millis = 10 * MINUTE;
/// The table opens with the state in which nothing is known.
const UNKNOWN_STATE: StateId = StateId::from_raw_unchecked(0);

#[derive(Clone, Copy)]
enum Says {
    State,
    NoLeader,
    Refused,
    TopicRemoved,
}

const EVENTS: [(&str, Says); 4] = [
    (name::PARTITION_STATE, Says::State),
    (name::PARTITION_LEADERLESS, Says::NoLeader),
    (name::ISR_CHANGE_REFUSED, Says::Refused),
    (name::TOPIC_REMOVED, Says::TopicRemoved),
];

pub(crate) struct Partitions<'c> {
    by_name: IndexMap<&'c str, Replay<'c>, RandomState>,
    /// These are the positions of each topic's partitions in `by_name`.
    by_topic: HashMap<&'c str, Vec<usize>>,
    /// Each minute in which a partition changed is here with that partition's position, in order.
    by_minute: Vec<(Millis, usize)>,
    table: StateTable,
}

impl<'c> Partitions<'c> {
    pub(super) fn replay(cluster: &'c Cluster) -> Self {
        let table = StateTable::from_iter([PartitionState::default()]);
        let mut all = Self { by_name: IndexMap::default(), by_topic: HashMap::default(), by_minute: Vec::new(), table };
        let with_logs = cluster.nodes.all().filter(|&node| cluster.has_logs_of(node));
        let brokers_with_logs: Vec<i32> = with_logs.filter_map(|node| cluster.nodes.broker_id(node)).collect();
        // Repeats have the same captures, which are read once.
        let mut claims: HashMap<u64, Option<(usize, Box<Claim>)>> = HashMap::default();
        let captures = NamedValues::new(&cluster.catalog.messages, |_| true);
        for (signal, says) in signals::labelled(cluster, EVENTS) {
            let entry = claims.entry(captures.key(signal.message));
            let claim = entry.or_insert_with(|| all.read_claim(cluster, signal));
            match (says, claim) {
                (Says::TopicRemoved, _) => all.remove_topic(cluster, signal),
                (_, None) => {}
                (Says::Refused, Some((position, _))) => all.by_name[*position].undo_proposal(signal),
                (Says::State | Says::NoLeader, Some((position, claim))) => {
                    let leader = if matches!(says, Says::NoLeader) { Some(NO_LEADER) } else { claim.leader };
                    all.by_name[*position].apply(signal, claim, leader, &brokers_with_logs, &mut all.table);
                }
            }
        }
        for (position, replay) in all.by_name.values().enumerate() {
            let minutes = replay.changes.iter().map(|change| change.signal.time / MINUTE).dedup();
            all.by_minute.extend(minutes.map(|minute| (minute, position)));
        }
        all.by_minute.sort_unstable();
        all
    }

    /// A partition that is gone lacks nothing, and one that is made anew starts its epochs again.
    fn remove_topic(&mut self, cluster: &Cluster, signal: &'c Signal) {
        let topic = cluster.captures(signal).get(name::TOPIC);
        for &position in topic.and_then(|topic| self.by_topic.get(topic)).into_iter().flatten() {
            let mut changes = std::mem::take(&mut self.by_name[position].changes);
            if changes.last().is_some_and(|last| last.to != UNKNOWN_STATE) {
                changes.push(Change { signal, to: UNKNOWN_STATE, restated: signal.time });
            }
            self.by_name[position] = Replay { changes, ..Replay::default() };
        }
    }

    /// Returns it after the position of its partition in `by_name`.
    fn read_claim(&mut self, cluster: &'c Cluster, signal: &Signal) -> Option<(usize, Box<Claim>)> {
        let captures = cluster.captures(signal);
        let entry = self.by_name.entry(captures.get(name::PARTITION)?);
        let position = entry.index();
        if let (Entry::Vacant(_), Some(topic)) = (&entry, captures.get(name::TOPIC)) {
            self.by_topic.entry(topic).or_default().push(position);
        }
        entry.or_default();
        Some((position, Box::new(Claim::read(captures))))
    }

    pub(crate) fn get(&self, name: &str) -> Option<Partition<'_, 'c>> {
        let (&name, replay) = self.by_name.get_key_value(name)?;
        Some(Partition { name, changes: &replay.changes, table: &self.table })
    }

    /// They come in the order of their first records.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Partition<'_, 'c>> {
        self.by_name.iter().map(|(&name, replay)| Partition { name, changes: &replay.changes, table: &self.table })
    }

    /// Those that change in the minutes that `window` touches, and the `named` ones, in the order of [`Self::iter`].
    pub(crate) fn changing_in<'n>(
        &self,
        window: &RangeInclusive<Millis>,
        named: impl IntoIterator<Item = &'n str>,
    ) -> Vec<Partition<'_, 'c>> {
        let from = self.by_minute.partition_point(|&(minute, _)| minute < window.start() / MINUTE);
        let changing = self.by_minute[from..].iter().take_while(|&&(minute, _)| minute <= window.end() / MINUTE);
        let named = named.into_iter().filter_map(|name| self.by_name.get_index_of(name));
        let positions = changing.map(|&(_, position)| position).chain(named).sorted_unstable().dedup();
        let entries = positions.filter_map(|position| self.by_name.get_index(position));
        entries.map(|(&name, replay)| Partition { name, changes: &replay.changes, table: &self.table }).collect()
    }
}

/// What is known of one partition so far.
#[derive(Default)]
struct Replay<'c> {
    changes: Vec<Change<'c>>,
    replicas: BrokerIds,
    epochs: Epochs,
    last_heard: Millis,
    /// The last change is one that a leader only asked for, and it has asked for none since.
    is_proposed: bool,
}

impl<'c> Replay<'c> {
    fn apply(
        &mut self,
        signal: &'c Signal,
        claim: &Claim,
        leader: Option<i32>,
        brokers_with_logs: &[i32],
        table: &mut StateTable,
    ) {
        let current = self.changes.last().map_or(UNKNOWN_STATE, |change| change.to);
        let known = &table[current.index()];
        self.is_proposed &= !claim.is_proposal;
        let is_by_deposed_leader = claim.is_proposal && leader.zip(known.leader).is_some_and(|(new, old)| new != old);
        let is_outdated = is_by_deposed_leader || claim.epochs.are_older_than(self.epochs);
        if is_outdated && signal.time - self.last_heard < LONGEST_STALL {
            return;
        }
        self.last_heard = signal.time;
        self.epochs = claim.epochs.or(self.epochs);
        if let Some(last) = self.changes.last_mut()
            && leader.is_some()
            && leader == known.leader
        {
            last.restated = signal.time;
        }
        let leader = leader.or(known.leader);
        if leader == known.leader && claim.isr.is_none() {
            return;
        }
        let next = self.next_state(known, claim, leader, brokers_with_logs);
        let next = StateId::new(table.insert_full(next).0);
        if next != current {
            self.changes.push(Change { signal, to: next, restated: signal.time });
            self.is_proposed = claim.is_proposal;
            self.shift_partition_epoch(claim.is_proposal.into());
        }
    }

    /// Also learns the partition's replicas, which few records list.
    fn next_state(
        &mut self,
        known: &PartitionState,
        claim: &Claim,
        leader: Option<i32>,
        brokers_with_logs: &[i32],
    ) -> PartitionState {
        let isr = claim.isr.as_ref().or(known.isr.as_ref());
        let in_sync = isr.map_or(&[][..], BrokerIds::as_slice);
        let adding = claim.adding.as_ref().unwrap_or(&known.joining);
        let joining: BrokerIds = adding.iter().copied().filter(|id| !in_sync.contains(id)).collect();
        if let Some(replicas) = &claim.replicas {
            self.replicas.clone_from(replicas);
        }
        self.replicas.extend(claim.former_isr.iter().chain(in_sync).copied());
        self.replicas.retain(|id| !claim.removing.contains(id) && !joining.contains(id));
        self.replicas.sort_unstable();
        self.replicas.dedup();
        // Only a leader logs that a follower has caught up, so without its log a replica would seem missing for good.
        let is_watched = isr.is_some() && leader.is_none_or(|id| id == NO_LEADER || brokers_with_logs.contains(&id));
        let missing = self.replicas.iter().copied().filter(|id| is_watched && !in_sync.contains(id)).collect();
        PartitionState { leader, isr: isr.cloned(), missing, joining }
    }

    fn undo_proposal(&mut self, refusal: &Signal) {
        if std::mem::take(&mut self.is_proposed)
            && let Some(Change { signal: proposal, .. }) = self.changes.last()
            && proposal.writer() == refusal.writer()
            && refusal.time - proposal.time <= REFUSED_WITHIN
        {
            self.changes.pop();
            self.shift_partition_epoch(-1);
        }
    }

    /// A leader's own change raises the partition's epoch without logging it, and the controller can still send the
    /// older state afterwards.
    fn shift_partition_epoch(&mut self, step: i64) {
        self.epochs.partition = self.epochs.partition.map(|epoch| epoch.saturating_add(step));
    }
}
