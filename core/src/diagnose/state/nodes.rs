//! When each node was down, fenced, or the controller.

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::interval::Interval;
use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::diagnose::signals;
use crate::known::Known;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};
use crate::tolerance::JVM_STARTUP;
use crate::vocabulary::State;

/// A new controller is elected this soon after the session of the old one has expired.
const ELECTION: Millis = 10 * SECOND;
/// A broker that has begun to exit can go on logging for this long.
const LONGEST_SHUTDOWN: Millis = 5 * MINUTE;

pub(crate) struct NodePeriod<'c> {
    pub state: State,
    pub node: NodeId,
    pub interval: Interval<'c>,
}

index_vec::define_index_type! {
    struct PeriodId = u32;
}

#[derive(Clone, Copy)]
enum Change {
    Stopped,
    Started,
    HandedOver,
    Expired,
    Fenced,
    Unfenced,
    Elected,
}

const EVENTS: [(&str, Change); 7] = [
    (name::NODE_DOWN, Change::Stopped),
    (name::BROKER_STARTING, Change::Started),
    (name::NODE_HANDED_OVER, Change::HandedOver),
    (name::NODE_SESSION_EXPIRED, Change::Expired),
    (name::NODE_FENCED, Change::Fenced),
    (name::NODE_UNFENCED, Change::Unfenced),
    (name::CONTROLLER_ELECTED, Change::Elected),
];

#[derive(Default)]
struct Replay<'c> {
    periods: IndexVec<PeriodId, NodePeriod<'c>>,
    open: HashMap<(NodeId, State), PeriodId>,
    last_start: HashMap<NodeId, Millis>,
    /// For a node that was started with no stop before and has not joined since, these are the times it seemed down.
    /// They may be those of a second copy, beside one that kept running.
    doubtful: HashMap<NodeId, Vec<PeriodId>>,
    disproved: HashSet<PeriodId>,
    controller: Option<NodeId>,
    /// For each node, this is the last record in which ZooKeeper gave up on it.
    expired: HashMap<NodeId, &'c Signal>,
}

pub(super) fn replay<'c>(cluster: &'c Cluster) -> Vec<NodePeriod<'c>> {
    let mut replay = Replay::default();
    for (signal, change) in signals::labelled(cluster, EVENTS) {
        if let Some(node) = signal.broker()
            && cluster.nodes.is_known_broker(node)
        {
            replay.apply(cluster, node, change, signal);
        }
    }
    let standing = replay.periods.into_iter_enumerated().filter(|(id, _)| !replay.disproved.contains(id));
    let mut periods: Vec<_> = standing.map(|(_, period)| period).collect();
    periods.sort_by_key(|period| period.interval.start);
    end_at_signs_of_life(cluster, &mut periods);
    periods
}

/// The file with a node's start can be missing. It is down no longer once a record names it as its writer.
fn end_at_signs_of_life(cluster: &Cluster, periods: &mut [NodePeriod]) {
    // Each node's list has its earliest interval last.
    let mut waiting: IndexVec<NodeId, Vec<&mut Interval>> = cluster.nodes.all().map(|_| Vec::new()).collect();
    for period in periods.iter_mut().rev().filter(|period| period.state == State::Down) {
        waiting[period.node].push(&mut period.interval);
    }
    let writers = cluster.column(name::WRITER);
    for signal in cluster.signals.iter().filter(|signal| writers.get(signal.captures_id()).is_some()) {
        while let Some(down) = waiting[signal.writer()].pop_if(|down| signal.time > down.start + LONGEST_SHUTDOWN) {
            if down.end.is_none_or(|end| signal.time < end - JVM_STARTUP) {
                (down.end, down.known) = (Some(signal.time), Known::Inferred);
            }
        }
    }
}

impl<'c> Replay<'c> {
    fn apply(&mut self, cluster: &Cluster, node: NodeId, change: Change, signal: &'c Signal) {
        match change {
            Change::Stopped => {
                let down = self.open(node, State::Down, signal);
                if let Some(doubtful) = self.doubtful.get_mut(&node) {
                    doubtful.push(down);
                }
                self.close(node, State::Controller, signal);
            }
            Change::Started => self.start(cluster, node, signal),
            // Only a running broker hands over its partitions, so what seemed its stops were those of another process.
            Change::HandedOver => {
                if let Some(doubtful) = self.doubtful.remove(&node) {
                    self.disproved.extend(doubtful);
                    self.open.remove(&(node, State::Down));
                }
            }
            Change::Expired => {
                if cluster.nodes.role(signal.writer()) == Role::Zookeeper {
                    self.expired.insert(node, signal);
                }
            }
            Change::Fenced => {
                self.open(node, State::Fenced, signal);
            }
            Change::Unfenced => {
                self.close(node, State::Fenced, signal);
                self.close(node, State::Down, signal);
                self.doubtful.remove(&node);
                self.expired.remove(&node);
            }
            Change::Elected => self.elect(node, signal),
        }
    }

    fn start(&mut self, cluster: &Cluster, node: NodeId, signal: &Signal) {
        if !self.open.contains_key(&(node, State::Down)) {
            self.note_a_crash(cluster, node, signal);
            // One start logs several records, of which only the first finds the node down.
            if self.last_start.get(&node).is_none_or(|&earlier| signal.time - earlier > JVM_STARTUP) {
                self.doubtful.entry(node).or_default();
            }
        }
        self.close(node, State::Down, signal);
        self.last_start.insert(node, signal.time);
    }

    /// A node that starts with no stop before is known to have been down only while it was both fenced and silent.
    fn note_a_crash(&mut self, cluster: &Cluster, node: NodeId, start: &Signal) {
        let Some(&fenced) = self.open.get(&(node, State::Fenced)) else { return };
        let fenced = self.periods[fenced].interval;
        if self.last_start.get(&node).is_some_and(|&earlier| earlier >= fenced.start) {
            return;
        }
        let before_the_start = start.time - JVM_STARTUP..start.time;
        if let Some(silence) = cluster.presence(node).and_then(|presence| presence.longest_silence(before_the_start)) {
            let (start, end) = (fenced.start.max(silence.start), Some(start.time));
            let interval = Interval { start, end, known: Known::Inferred, ..fenced };
            self.periods.push(NodePeriod { state: State::Down, node, interval });
        }
    }

    fn elect(&mut self, node: NodeId, signal: &'c Signal) {
        if let Some(former) = self.controller.replace(node)
            && former != node
        {
            self.close(former, State::Controller, signal);
            // When it is the controller that drops out, nobody is there to log its loss.
            if let Some(expiry) = self.expired.remove(&former)
                && signal.time - expiry.time <= ELECTION
            {
                self.open(former, State::Fenced, expiry);
            }
        }
        self.open(node, State::Controller, signal);
    }

    /// A node that is already in the state stays in the same period.
    fn open(&mut self, node: NodeId, state: State, signal: &'c Signal) -> PeriodId {
        let entry = self.open.entry((node, state));
        *entry.or_insert_with(|| self.periods.push(NodePeriod { state, node, interval: Interval::opened_by(signal) }))
    }

    fn close(&mut self, node: NodeId, state: State, signal: &Signal) {
        if let Some(period) = self.open.remove(&(node, state)) {
            self.periods[period].interval.end = Some(signal.time);
        }
    }
}
