//! When each node was down, fenced, or the controller.

use foldhash::{HashMap, HashSet};

use super::Stretch;
use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::diagnose::lines::tagged_lines;
use crate::name;
use crate::report::State;
use crate::time::{MINUTE, Millis, SECOND};

/// A JVM writes its GC log for a while before the broker in it logs anything.
const JVM_START: Millis = 30 * SECOND;
/// A new controller is elected this soon after the session of the old one has expired.
const ELECTION: Millis = 10 * SECOND;
/// A broker that has begun to exit can go on logging for this long.
const LAST_WORDS: Millis = 5 * MINUTE;

pub(in crate::diagnose) struct NodePeriod<'c> {
    pub state: State,
    pub node: NodeId,
    pub time: Stretch<'c>,
}

#[derive(Clone, Copy)]
enum Turn {
    Stopped,
    Started,
    HandedOver,
    Expired,
    Fenced,
    Unfenced,
    Elected,
}

#[derive(Default)]
struct Replay<'c> {
    periods: Vec<NodePeriod<'c>>,
    open: HashMap<(NodeId, State), usize>,
    last_start: HashMap<NodeId, Millis>,
    /// For a node that was started with no stop before and has not joined since, the times it seemed down. They may
    /// be those of a second copy, beside one that kept running.
    doubtful: HashMap<NodeId, Vec<usize>>,
    disproved: HashSet<usize>,
    controller: Option<NodeId>,
    /// The last line in which ZooKeeper gave up on each.
    expired: HashMap<NodeId, &'c Signal>,
}

pub(super) fn replay<'c>(cluster: &'c Cluster) -> Vec<NodePeriod<'c>> {
    let events = [
        (name::NODE_DOWN, Turn::Stopped),
        (name::BROKER_STARTING, Turn::Started),
        (name::NODE_HANDED_OVER, Turn::HandedOver),
        (name::NODE_SESSION_EXPIRED, Turn::Expired),
        (name::NODE_FENCED, Turn::Fenced),
        (name::NODE_UNFENCED, Turn::Unfenced),
        (name::CONTROLLER_ELECTED, Turn::Elected),
    ];
    let mut replay = Replay::default();
    for (line, turn) in tagged_lines(cluster, events) {
        let Some(node) = line.broker.filter(|&node| cluster.nodes.is_known_broker(node)) else { continue };
        match turn {
            Turn::Stopped => {
                replay.open(node, State::Down, line);
                if let Some(doubtful) = replay.doubtful.get_mut(&node) {
                    doubtful.extend(replay.open.get(&(node, State::Down)));
                }
                replay.close(node, State::Controller, line);
            }
            Turn::Started => {
                replay.note_a_crash(cluster, node, line);
                // One start logs several lines, of which only the first finds the node down.
                let is_anew = replay.last_start.get(&node).is_none_or(|&earlier| line.time - earlier > JVM_START);
                if is_anew && !replay.open.contains_key(&(node, State::Down)) {
                    replay.doubtful.entry(node).or_default();
                }
                replay.close(node, State::Down, line);
                replay.last_start.insert(node, line.time);
            }
            Turn::HandedOver => {
                if let Some(doubtful) = replay.doubtful.remove(&node) {
                    replay.disproved.extend(doubtful);
                    replay.open.remove(&(node, State::Down));
                }
            }
            Turn::Expired => {
                replay.expired.extend((cluster.nodes.role(line.writer) == Role::Zookeeper).then_some((node, line)));
            }
            Turn::Fenced => replay.open(node, State::Fenced, line),
            Turn::Unfenced => {
                [State::Fenced, State::Down].into_iter().for_each(|old| replay.close(node, old, line));
                replay.doubtful.remove(&node);
                replay.expired.remove(&node);
            }
            Turn::Elected => {
                if let Some(former) = replay.controller.replace(node).filter(|&former| former != node) {
                    replay.close(former, State::Controller, line);
                    // When it is the controller that drops out, nobody is there to log its loss.
                    if let Some(expiry) = replay.expired.remove(&former).filter(|at| line.time - at.time <= ELECTION) {
                        replay.open(former, State::Fenced, expiry);
                    }
                }
                replay.open(node, State::Controller, line);
            }
        }
    }
    let kept = replay.periods.into_iter().enumerate().filter(|(position, _)| !replay.disproved.contains(position));
    let mut periods: Vec<_> = kept.map(|(_, period)| period).collect();
    periods.sort_by_key(|period| period.time.start);
    end_at_signs_of_life(cluster, &mut periods);
    periods
}

/// The file with a node's start can be missing. It is down no longer once a line names it as its writer.
fn end_at_signs_of_life(cluster: &Cluster, periods: &mut [NodePeriod]) {
    let mut waiting: Vec<Vec<&mut Stretch>> = cluster.nodes.all().map(|_| Vec::new()).collect();
    for period in periods.iter_mut().rev().filter(|period| period.state == State::Down) {
        waiting[period.node.index()].push(&mut period.time);
    }
    let writers = cluster.column(name::WRITER);
    for line in cluster.logs.signals.iter().filter(|line| writers.get(line.captures).is_some()) {
        while let Some(down) = waiting[line.writer.index()].pop_if(|down| line.time > down.start + LAST_WORDS) {
            if down.end.is_none_or(|end| line.time < end - JVM_START) {
                down.end = Some(line.time);
            }
        }
    }
}

impl<'c> Replay<'c> {
    fn open(&mut self, node: NodeId, state: State, line: &'c Signal) {
        self.open.entry((node, state)).or_insert_with(|| {
            self.periods.push(NodePeriod { state, node, time: Stretch::from(line) });
            self.periods.len() - 1
        });
    }

    fn close(&mut self, node: NodeId, state: State, line: &Signal) {
        if let Some(position) = self.open.remove(&(node, state)) {
            self.periods[position].time.end = Some(line.time);
        }
    }

    /// A start with no stop before it. The node is known to have been down only while it was both fenced and silent.
    fn note_a_crash(&mut self, cluster: &Cluster, node: NodeId, start: &Signal) {
        let Some(&fenced) = self.open.get(&(node, State::Fenced)) else { return };
        let fenced = self.periods[fenced].time;
        let has_started_since = self.last_start.get(&node).is_some_and(|&earlier| earlier >= fenced.start);
        if has_started_since || self.open.contains_key(&(node, State::Down)) {
            return;
        }
        let silence = cluster.presence(node).and_then(|own| own.longest_silence(start.time - JVM_START..start.time));
        if let Some(silence) = silence {
            let time = Stretch { start: fenced.start.max(silence.start), end: Some(start.time), ..fenced };
            self.periods.push(NodePeriod { state: State::Down, node, time });
        }
    }
}
