//! The lines of a file or a folder that name their writer, which tell who wrote the lines around them.
//!
//! That is only so where one server was writing. Where several write to one file at the same time, a line's neighbour
//! is as likely to be another's, so a line that names no writer gets none, unless it is part of one server's burst.

use rayon::prelude::*;

use super::{NodeId, Nodes, Role};
use crate::time::{MINUTE, Millis, SECOND};

/// A server that names itself this close to a line may have written it.
const PRESENT_WITHIN: Millis = 10 * MINUTE;
/// A server that starts, stops or fails logs a burst of lines, each this close to one that names it. The burst is its
/// own if the others stay quiet for much longer.
const BURST: Millis = 500;
const QUIET_AROUND_BURST: Millis = 10 * SECOND;
/// Sightings this close to the last are left out, which keeps a flood small.
const RESOLUTION: Millis = 100;
/// The records of one log are out of order by less than this.
const DISORDER: Millis = 2 * SECOND;

#[derive(Default)]
pub(super) struct Sightings {
    /// For each role, each writer with the times at which it was named.
    named: [Vec<(NodeId, Vec<Millis>)>; 4],
    lines: [usize; 4],
}

impl Sightings {
    #[inline]
    fn note(&mut self, time: Millis, role: Option<Role>, writer: Option<NodeId>, nodes: &Nodes) {
        if let Some(role) = role {
            self.lines[role as usize] += 1;
        }
        if let Some(writer) = writer {
            self.note_writer(nodes.role(writer), writer, &[time]);
        }
    }

    fn note_writer(&mut self, role: Role, writer: NodeId, times: &[Millis]) {
        let named = &mut self.named[role as usize];
        let position = match named.binary_search_by_key(&writer, |(node, _)| *node) {
            Ok(position) => position,
            // Two clients are enough to show that a file is shared, and there can be millions.
            Err(_) if role == Role::Client && named.len() > 1 => return,
            Err(position) => {
                named.insert(position, (writer, Vec::new()));
                position
            }
        };
        let own = &mut named[position].1;
        for &time in times {
            if own.last().is_none_or(|last| (time - last).abs() >= RESOLUTION) {
                own.push(time);
            }
        }
    }

    /// Takes in the writers that a file, or a part of one, names.
    pub(super) fn add(&mut self, other: &Self) {
        for role in [Role::Broker, Role::Zookeeper, Role::Client, Role::Unknown] {
            self.lines[role as usize] += other.lines[role as usize];
            for (writer, times) in &other.named[role as usize] {
                self.note_writer(role, *writer, times);
            }
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        for named in self.named.iter_mut().filter(|named| named.len() > 1) {
            named.iter_mut().for_each(|(_, times)| times.par_sort());
        }
        self
    }

    pub(super) fn has(&self, role: Role) -> bool {
        !self.named[role as usize].is_empty()
    }

    /// ZooKeeper often writes into a broker's file, and its own lines are the easier to tell.
    pub(super) fn usual_role(&self) -> Role {
        let seen =
            [Role::Zookeeper, Role::Client, Role::Broker].into_iter().filter(|&role| self.lines[role as usize] > 0);
        let is_broker = self.has(Role::Broker) || (self.lines[Role::Broker as usize] > 0 && !self.has(Role::Client));
        if is_broker {
            Role::Broker
        } else {
            seen.max_by_key(|&role| self.lines[role as usize]).unwrap_or(Role::Unknown)
        }
    }

    pub(super) fn only(&self, role: Role) -> Option<NodeId> {
        match self.named[role as usize][..] {
            [(only, _)] => Some(only),
            _ => None,
        }
    }

    /// The one server of this role that was writing at that time.
    pub(super) fn at(&self, role: Role, time: Millis) -> Option<NodeId> {
        if let Some(only) = self.only(role).or_else(|| self.only_within(role, time, PRESENT_WITHIN)) {
            return Some(only);
        }
        self.only_within(role, time, BURST).and(self.only_within(role, time, QUIET_AROUND_BURST))
    }

    fn only_within(&self, role: Role, time: Millis, distance: Millis) -> Option<NodeId> {
        let mut near = self.named[role as usize].iter().filter(|(_, times)| {
            let next = times.partition_point(|&named| named < time - distance);
            times.get(next).is_some_and(|&named| named <= time + distance)
        });
        let (first, _) = near.next()?;
        if near.next().is_none() { Some(*first) } else { None }
    }
}

/// The sightings of one file, which can be several logs that were joined or pasted one after the other.
#[derive(Default)]
pub(super) struct FileSightings {
    pub whole: Sightings,
    /// A part starts at each line where the time steps back.
    parts: Vec<(u32, Sightings)>,
    last_time: Millis,
    steps_forward: usize,
}

impl FileSightings {
    #[inline]
    pub(super) fn note(&mut self, line: u32, time: Millis, role: Option<Role>, writer: Option<NodeId>, nodes: &Nodes) {
        if self.parts.is_empty() || time < self.last_time - DISORDER {
            self.parts.push((line, Sightings::default()));
        } else if time > self.last_time {
            self.steps_forward += 1;
        }
        self.last_time = time;
        if let Some((_, part)) = self.parts.last_mut() {
            part.note(time, role, writer, nodes);
        }
    }

    pub(super) fn finish(mut self) -> Self {
        self.parts.iter().for_each(|(_, part)| self.whole.add(part));
        // An export that puts the newest first, or is in no order, steps back all the time.
        if self.parts.len() == 1 || self.parts.len() > self.steps_forward {
            self.parts.clear();
        }
        let parts = self.parts.into_iter().map(|(line, part)| (line, part.sorted())).collect();
        Self { whole: self.whole.sorted(), parts, ..self }
    }

    pub(super) fn at(&self, role: Role, line: u32, time: Millis) -> Option<NodeId> {
        let part = self.parts[..self.parts.partition_point(|(first, _)| *first <= line)].last();
        self.whole.only(role).or_else(|| part.map_or(&self.whole, |(_, part)| part).at(role, time))
    }
}
