//! When each node was down, fenced, or the controller.

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::interval::Interval;
use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::diagnose::signals;
use crate::known::Known;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};
use crate::tolerance::{AFTERMATH, JVM_STARTUP, LOG_GAP};
use crate::vocabulary::State;

/// A new controller is elected this soon after the session of the old one has expired.
const ELECTION: Millis = 10 * SECOND;
/// A broker that has begun to exit can go on logging for this long.
const LONGEST_SHUTDOWN: Millis = 5 * MINUTE;

pub(crate) struct NodePeriod<'c> {
    pub state: State,
    pub node: NodeId,
    pub interval: Interval<'c>,
    /// The node was down because it was told to stop, and had first handed over what it could.
    pub is_orderly: bool,
    /// The node's start is missing, so it was back at some time before the interval's end.
    pub ends_at_sign_of_life: bool,
    /// A node that was down first tried to start then.
    first_attempt: Option<Millis>,
}

index_vec::define_index_type! {
    struct PeriodId = u32;
}

#[derive(Clone, Copy)]
enum Change {
    Stopped,
    Starting,
    Started,
    HandedOver,
    Expired,
    Fenced,
    Unfenced,
    Elected,
}

const EVENTS: [(&str, Change); 8] = [
    (name::NODE_DOWN, Change::Stopped),
    (name::BROKER_STARTING, Change::Starting),
    (name::BROKER_STARTED, Change::Started),
    (name::NODE_HANDED_OVER, Change::HandedOver),
    (name::NODE_SESSION_EXPIRED, Change::Expired),
    (name::NODE_FENCED, Change::Fenced),
    (name::NODE_UNFENCED, Change::Unfenced),
    (name::CONTROLLER_ELECTED, Change::Elected),
];

/// A node that was down is on its way back. The line that says it has started may never come, or be in a missing file.
#[derive(Clone, Copy)]
struct Return {
    time: Millis,
    known: Known,
    /// If nothing has undone it by then, the node is taken to have been back since `time`.
    settles_at: Millis,
}

#[derive(Default)]
struct Replay<'c> {
    periods: IndexVec<PeriodId, NodePeriod<'c>>,
    open: HashMap<(NodeId, State), PeriodId>,
    returning: HashMap<NodeId, Return>,
    last_start: HashMap<NodeId, Millis>,
    last_stop: HashMap<NodeId, Millis>,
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
            replay.settle_return(node, signal.time);
            replay.apply(cluster, node, change, signal);
        }
    }
    for node in cluster.nodes.known_brokers() {
        replay.settle_last_return(cluster, node);
    }
    let standing = replay.periods.into_iter_enumerated().filter(|(id, _)| !replay.disproved.contains(id));
    let mut periods: Vec<_> = standing.map(|(_, period)| period).collect();
    periods.sort_by_key(|period| period.interval.start);
    end_at_signs_of_life(cluster, &mut periods);
    periods
}

/// The file with a node's start can be missing. It is down no longer once a record names it as its writer.
fn end_at_signs_of_life(cluster: &Cluster, periods: &mut [NodePeriod]) {
    // Each node's list has its earliest period last.
    let mut waiting: HashMap<NodeId, Vec<&mut NodePeriod>> = HashMap::default();
    for period in periods.iter_mut().rev().filter(|period| period.state == State::Down) {
        waiting.entry(period.node).or_default().push(period);
    }
    let writers = cluster.column(name::WRITER);
    for signal in &cluster.signals {
        let Some(waiting) = waiting.get_mut(&signal.writer()).filter(|_| writers.has(signal.message)) else { continue };
        while let Some(down) = waiting.pop_if(|down| signal.time > down.interval.start + LONGEST_SHUTDOWN) {
            let starts = down.first_attempt.map(|attempt| attempt - JVM_STARTUP);
            if starts.or(down.interval.end.map(|end| end - AFTERMATH)).is_none_or(|start| signal.time < start) {
                (down.interval.end, down.interval.known) = (Some(signal.time), Known::Inferred);
                down.ends_at_sign_of_life = true;
            }
        }
    }
}

impl<'c> Replay<'c> {
    fn apply(&mut self, cluster: &Cluster, node: NodeId, change: Change, signal: &'c Signal) {
        match change {
            Change::Stopped => {
                // A start that failed a while ago cannot stop again, so this is the copy that kept running.
                let has_tried_since = self.returning.remove(&node).is_some();
                let last_stop = self.last_stop.insert(node, signal.time);
                let is_down = self.open.contains_key(&(node, State::Down));
                if is_down && !has_tried_since && last_stop.is_some_and(|earlier| signal.time - earlier > JVM_STARTUP) {
                    self.disprove_doubtful(node);
                }
                let down = self.open(node, State::Down, signal);
                if let Some(doubtful) = self.doubtful.get_mut(&node) {
                    doubtful.push(down);
                }
                self.close(node, State::Controller, signal.time);
            }
            Change::Starting => self.begin_start(cluster, node, signal),
            Change::Started => {
                self.returning.remove(&node);
                self.doubtful.remove(&node);
                self.close(node, State::Down, signal.time);
                self.close(node, State::Fenced, signal.time);
            }
            Change::HandedOver => self.hand_over(node, signal),
            Change::Expired => {
                if cluster.nodes.role(signal.writer()) == Role::Zookeeper {
                    self.expired.insert(node, signal);
                }
            }
            Change::Fenced => {
                self.open(node, State::Fenced, signal);
            }
            Change::Unfenced => {
                self.close(node, State::Fenced, signal.time);
                self.note_return(node, signal.time, Known::Seen, AFTERMATH);
                self.doubtful.remove(&node);
                self.expired.remove(&node);
            }
            Change::Elected => self.elect(node, signal),
        }
    }

    /// A broker serves nothing from its hand-over on, whether or not it gets to log the end of its shutdown.
    fn hand_over(&mut self, node: NodeId, signal: &'c Signal) {
        // Only a running broker hands over its partitions, so what seemed its stops were those of another process.
        self.disprove_doubtful(node);
        self.settle_return(node, Millis::MAX);
        if !self.open.contains_key(&(node, State::Down)) {
            let down = self.open(node, State::Down, signal);
            self.periods[down].is_orderly = true;
        }
    }

    fn disprove_doubtful(&mut self, node: NodeId) {
        if let Some(doubtful) = self.doubtful.remove(&node) {
            self.disproved.extend(doubtful);
            self.open.remove(&(node, State::Down));
            self.returning.remove(&node);
        }
    }

    fn begin_start(&mut self, cluster: &Cluster, node: NodeId, signal: &Signal) {
        if !self.open.contains_key(&(node, State::Down)) {
            self.note_a_crash(cluster, node, signal);
        }
        match self.open.get(&(node, State::Down)) {
            Some(&down) => {
                self.periods[down].first_attempt.get_or_insert(signal.time);
                self.note_return(node, signal.time, Known::Inferred, LOG_GAP);
            }
            None => {
                self.doubtful.entry(node).or_default();
            }
        }
        self.last_start.insert(node, signal.time);
    }

    fn note_return(&mut self, node: NodeId, time: Millis, known: Known, settles_after: Millis) {
        let has_joined = self.returning.get(&node).is_some_and(|earlier| earlier.known == Known::Seen);
        if self.open.contains_key(&(node, State::Down)) && !has_joined {
            self.returning.insert(node, Return { time, known, settles_at: time + settles_after });
        }
    }

    fn settle_return(&mut self, node: NodeId, now: Millis) {
        let Some(&Return { time, known, settles_at }) = self.returning.get(&node) else { return };
        if now < settles_at {
            return;
        }
        self.returning.remove(&node);
        if let Some(down) = self.open.remove(&(node, State::Down)) {
            let interval = &mut self.periods[down].interval;
            (interval.end, interval.known) = (Some(time), interval.known.max(known));
        }
    }

    /// A node that has joined is back. One that has only begun to start may still be at it when its logs end.
    fn settle_last_return(&mut self, cluster: &Cluster, node: NodeId) {
        if self.returning.get(&node).is_some_and(|last| last.known == Known::Seen) {
            self.settle_return(node, Millis::MAX);
        } else if let Some(span) = cluster.span_of_node(node) {
            self.settle_return(node, span.last);
        }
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
            let down = self.open(node, State::Down, fenced.opened_by);
            let interval = &mut self.periods[down].interval;
            (interval.start, interval.known) = (fenced.start.max(silence.start), Known::Inferred);
        }
    }

    fn elect(&mut self, node: NodeId, signal: &'c Signal) {
        if let Some(former) = self.controller.replace(node)
            && former != node
        {
            self.close(former, State::Controller, signal.time);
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
        let interval = Interval::opened_by(signal);
        let period =
            NodePeriod { state, node, interval, is_orderly: false, ends_at_sign_of_life: false, first_attempt: None };
        *self.open.entry((node, state)).or_insert_with(|| self.periods.push(period))
    }

    fn close(&mut self, node: NodeId, state: State, time: Millis) {
        if let Some(period) = self.open.remove(&(node, state)) {
            self.periods[period].interval.end = Some(time);
        }
    }
}
