//! The lines of a file or a folder that name their writer, which tell who wrote the lines around them.
//!
//! That is only so where one server was writing. Where several write to one file at the same time, a line's neighbour
//! is as likely to be another's. There a line that names no writer gets none, unless it is part of one server's burst.

use super::hints::Hints;
use super::nodes::{NodeId, Nodes, Role};
use crate::time::{MINUTE, Millis, SECOND};
use crate::tolerance::CLOCK_SKEW;

/// A server that names itself this close to a line may have written it.
const PRESENT_WITHIN: Millis = 10 * MINUTE;
/// A server that starts, stops or fails logs a burst of lines, each this close to the next. The burst is its own if
/// it names itself in it, and the others stay quiet for much longer.
const BURST: Millis = 500;
const QUIET_AROUND_BURST: Millis = 10 * SECOND;
/// Sightings this close to the last are left out, which keeps a flood small.
const RESOLUTION: Millis = 100;

#[derive(Default)]
pub(super) struct Sightings {
    /// For each role, this has each writer with the times at which it named itself. It is sorted by writer.
    named: [Vec<(NodeId, Vec<Millis>)>; Role::ALL.len()],
    /// For each role, this counts the lines that only a process of that role logs.
    lines: [usize; Role::ALL.len()],
    pub has_worker_lines: bool,
    /// These are the first two workers that named themselves, which is enough to show that there are several.
    pub workers: Vec<NodeId>,
}

impl Sightings {
    #[inline]
    fn note(&mut self, time: Option<Millis>, hints: &Hints, nodes: &Nodes) {
        if let Some(role) = hints.role {
            self.lines[role.index()] += 1;
        }
        if let Some(writer) = hints.writer {
            self.note_writer(nodes.role(writer), writer, time.as_slice());
        }
        self.has_worker_lines |= hints.is_of_a_worker;
        if let Some(worker) = hints.worker {
            self.note_worker(worker);
        }
    }

    fn note_worker(&mut self, worker: NodeId) {
        if self.workers.len() < 2 && !self.workers.contains(&worker) {
            self.workers.push(worker);
        }
    }

    fn note_writer(&mut self, role: Role, writer: NodeId, times: &[Millis]) {
        let named = &mut self.named[role.index()];
        let position = match named.binary_search_by_key(&writer, |(node, _)| *node) {
            Ok(position) => position,
            // Two clients are enough to show that a file is shared, and there can be millions.
            Err(_) if role == Role::Client && named.len() > 1 => return,
            Err(position) => {
                named.insert(position, (writer, Vec::new()));
                position
            }
        };
        let (_, own) = &mut named[position];
        for &time in times {
            if own.last().is_none_or(|last| (time - last).abs() >= RESOLUTION) {
                own.push(time);
            }
        }
    }

    /// Takes in the sightings of a file, or of a part of one.
    pub(super) fn add(&mut self, other: &Self) {
        self.has_worker_lines |= other.has_worker_lines;
        other.workers.iter().for_each(|&worker| self.note_worker(worker));
        for role in Role::ALL {
            self.lines[role.index()] += other.lines[role.index()];
            for (writer, times) in &other.named[role.index()] {
                self.note_writer(role, *writer, times);
            }
        }
    }

    /// Prepares for `at`, which searches the times only where several writers were seen.
    pub(super) fn sort(&mut self) {
        for named in self.named.iter_mut().filter(|named| named.len() > 1) {
            named.iter_mut().for_each(|(_, times)| times.sort());
        }
    }

    pub(super) fn has(&self, role: Role) -> bool {
        !self.named[role.index()].is_empty()
    }

    /// ZooKeeper often writes into a broker's file. Its lines are the easier to tell, so the broker's role wins.
    pub(super) fn usual_role(&self) -> Role {
        let has_client = self.has(Role::Client) || self.has_worker_lines;
        if self.has(Role::Broker) || (self.lines[Role::Broker.index()] > 0 && !has_client) {
            return Role::Broker;
        }
        if self.has_worker_lines {
            return Role::Client;
        }
        let seen =
            [Role::Zookeeper, Role::Client, Role::Broker].into_iter().filter(|role| self.lines[role.index()] > 0);
        seen.max_by_key(|role| self.lines[role.index()]).unwrap_or(Role::Unknown)
    }

    pub(super) fn only(&self, role: Role) -> Option<NodeId> {
        match self.named[role.index()][..] {
            [(only, _)] => Some(only),
            _ => None,
        }
    }

    /// The one server of this role that was writing at that time. The line before was `previous`, if its writer is known.
    pub(super) fn at(&self, role: Role, time: Millis, previous: Option<(NodeId, Millis)>) -> Option<NodeId> {
        if let Some(only) = self.only(role).or_else(|| self.only_within(role, time, PRESENT_WITHIN)) {
            return Some(only);
        }
        let server = self.only_within(role, time, QUIET_AROUND_BURST)?;
        let goes_on = previous.is_some_and(|(writer, then)| writer == server && (time - then).abs() <= BURST);
        if goes_on { Some(server) } else { self.only_within(role, time, BURST) }
    }

    fn only_within(&self, role: Role, time: Millis, distance: Millis) -> Option<NodeId> {
        let mut near = self.named[role.index()].iter().filter(|(_, times)| {
            let next = times.partition_point(|&named| named < time - distance);
            times.get(next).is_some_and(|&named| named <= time + distance)
        });
        let (first, _) = near.next()?;
        if near.next().is_none() { Some(*first) } else { None }
    }
}

/// The sightings of one source, which can be several logs that were joined or pasted one after the other.
pub(super) struct SourceSightings {
    pub whole: Sightings,
    /// A tool printed it, so it says nothing of who wrote the files beside it.
    pub is_a_snapshot: bool,
    /// A part starts at each line where the time steps back. There are none if the source is one log.
    parts: Vec<(u32, Sightings)>,
}

impl SourceSightings {
    /// Takes each signal's line, time and hints, in the order of the lines. The times can be many, and are kept only if
    /// the source's place `is_shared` by several servers.
    pub(super) fn new<'a>(
        signals: impl Iterator<Item = (u32, Millis, &'a Hints)>,
        is_shared: bool,
        nodes: &Nodes,
    ) -> Self {
        let mut parts: Vec<(u32, Sightings)> = Vec::new();
        let (mut last_time, mut steps_forward) = (0, 0);
        let mut is_a_snapshot = false;
        for (line, time, hints) in signals {
            is_a_snapshot |= hints.is_of_a_snapshot;
            if parts.is_empty() || time < last_time - CLOCK_SKEW {
                parts.push((line, Sightings::default()));
            } else if time > last_time {
                steps_forward += 1;
            }
            last_time = time;
            if let Some((_, part)) = parts.last_mut() {
                part.note(is_shared.then_some(time), hints, nodes);
            }
        }
        let mut whole = if parts.len() == 1 { parts.remove(0).1 } else { Sightings::default() };
        parts.iter().for_each(|(_, part)| whole.add(part));
        whole.sort();
        // An export that puts the newest first, or is in no order, steps back all the time.
        if parts.len() > steps_forward {
            parts.clear();
        }
        parts.iter_mut().for_each(|(_, part)| part.sort());
        Self { whole, is_a_snapshot, parts }
    }

    /// The one server of this role that was writing there at that time.
    pub(super) fn at(&self, role: Role, line: u32, time: Millis, previous: Option<(NodeId, Millis)>) -> Option<NodeId> {
        let part = self.parts[..self.parts.partition_point(|(first_line, _)| *first_line <= line)].last();
        part.map_or(&self.whole, |(_, part)| part).at(role, time, previous)
    }
}
