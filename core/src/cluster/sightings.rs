//! The lines of a file or a folder that say who wrote them.

use rayon::prelude::*;

use super::{NodeId, Nodes, Role};
use crate::time::{Millis, SECOND};

/// Where several servers share a file, a line this close to one that names its writer is taken to be from it.
const NEARBY: Millis = 10 * SECOND;
const NEAR_CURSOR: usize = 16;

#[derive(Default)]
pub(super) struct Sightings {
    named: [Vec<(Millis, NodeId)>; 4],
    /// For each role, whether more than one node was seen.
    is_shared: [bool; 4],
    lines: [usize; 4],
}

impl Sightings {
    #[inline]
    pub(super) fn note(&mut self, time: Millis, role: Option<Role>, writer: Option<NodeId>, nodes: &Nodes) {
        if let Some(role) = role {
            self.lines[role as usize] += 1;
        }
        if let Some(writer) = writer {
            let role = nodes.role(writer) as usize;
            let last = self.named[role].last();
            self.is_shared[role] |= last.is_some_and(|&(_, other)| other != writer);
            // One for each second is exact enough, and keeps a flood small.
            if last.is_none_or(|&(seen_at, other)| other != writer || seen_at / SECOND != time / SECOND) {
                self.named[role].push((time, writer));
            }
        }
    }

    /// Takes in the writers that a file names.
    pub(super) fn add(&mut self, file: &Self) {
        for (role, named) in file.named.iter().enumerate() {
            let is_another = self.named[role].last().zip(named.first()).is_some_and(|(a, b)| a.1 != b.1);
            self.is_shared[role] |= file.is_shared[role] || is_another;
            self.named[role].extend(named);
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        self.named
            .iter_mut()
            .zip(self.is_shared)
            .filter(|(_, is_shared)| *is_shared)
            .for_each(|(seen, _)| seen.par_sort());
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
        self.named[role as usize].first().filter(|_| !self.is_shared[role as usize]).map(|&(_, node)| node)
    }

    /// `cursor` is where the last search ended, as the next one mostly ends there too or just after.
    pub(super) fn at(&self, role: Role, time: Millis, cursor: &mut usize) -> Option<NodeId> {
        self.only(role).or_else(|| {
            let seen = &self.named[role as usize];
            let is_earlier = |&(seen_at, _): &(Millis, NodeId)| seen_at < time;
            let next = match seen.get(*cursor..*cursor + NEAR_CURSOR) {
                Some([first, second, ..]) if is_earlier(first) && !is_earlier(second) => *cursor + 1,
                Some(near @ [first, .., last]) if is_earlier(first) && !is_earlier(last) => {
                    *cursor + near.partition_point(is_earlier)
                }
                _ => seen.partition_point(is_earlier),
            };
            *cursor = next.saturating_sub(1);
            let around = &seen[next.saturating_sub(1)..seen.len().min(next + 1)];
            let &(seen_at, nearest) = around.iter().min_by_key(|(seen_at, _)| seen_at.abs_diff(time))?;
            let all_agree = around.iter().all(|&(_, node)| node == nearest);
            (all_agree || (seen_at - time).abs() <= NEARBY).then_some(nearest)
        })
    }
}
