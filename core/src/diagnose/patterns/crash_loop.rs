//! The consumers that keep leaving their group and joining it as a new member.

use foldhash::fast::RandomState;
use index_vec::IndexVec;
use indexmap::IndexMap;
use itertools::Itertools;

use super::own_causes::OwnCauses;
use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::inference::Inference;
use crate::diagnose::signals;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};

const FEWEST_RETURNS: usize = 3;
/// Kubernetes waits at most five minutes before it starts a container again.
const LONGEST_PAUSE: Millis = 6 * MINUTE;
/// No process starts anew faster than this. A consumer that is made for each request does, and is another mistake.
const SHORTEST_RESTART: Millis = SECOND;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Left,
    Expired,
    Joined,
}

const EVENTS: [(&str, Move); 3] =
    [(name::MEMBER_LEFT, Move::Left), (name::MEMBER_EXPIRED, Move::Expired), (name::MEMBER_ADDED, Move::Joined)];

pub(super) fn members<'c>(cluster: &'c Cluster, own_causes: &OwnCauses) -> Vec<Inference<'c>> {
    let mut by_member: IndexMap<_, Vec<(&Signal, Move)>, RandomState> = IndexMap::default();
    // Most clients come and go once, and are not worth a list.
    let mut counts: IndexVec<NodeId, usize> = cluster.nodes.all().map(|_| 0).collect();
    let kinds = Vec::from_iter(EVENTS.iter().flat_map(|(id, _)| signals::kinds(cluster, id)));
    let moves = cluster.signals.iter().filter(|signal| kinds.contains(&signal.kind()));
    moves.filter_map(Signal::client).for_each(|client| counts[client] += 1);
    if counts.iter().all(|&count| count < 2 * FEWEST_RETURNS) {
        return Vec::new();
    }
    for (signal, step) in signals::labelled(cluster, EVENTS) {
        if let Some(client) = signal.client().filter(|&client| counts[client] >= 2 * FEWEST_RETURNS)
            && let Some(group) = cluster.captures(signal).get(name::GROUP)
        {
            by_member.entry((client, group)).or_default().push((signal, step));
        }
    }
    let mut found = Vec::new();
    for ((client, _), moves) in by_member.iter_mut().filter(|(_, moves)| moves.len() >= 2 * FEWEST_RETURNS) {
        // A coordinator can log one move in two lines.
        moves.dedup_by(|later, earlier| later.1 == earlier.1 && later.0.time - earlier.0.time < SHORTEST_RESTART);
        for run in moves.chunk_by(|a, b| b.0.time - a.0.time <= LONGEST_PAUSE) {
            found.extend(crash_loop(own_causes, *client, run));
        }
    }
    found
}

/// A session expires well after its process has died, so the next process can join at any time around that.
fn is_a_return(pair: &[(&Signal, Move)]) -> bool {
    match *pair {
        [(left, Move::Left), (back, Move::Joined)] => back.time - left.time >= SHORTEST_RESTART,
        [(_, Move::Expired), (_, Move::Joined)] => true,
        _ => false,
    }
}

fn crash_loop<'c>(own_causes: &OwnCauses, client: NodeId, moves: &[(&'c Signal, Move)]) -> Option<Inference<'c>> {
    let positions: Vec<usize> = moves.windows(2).positions(is_a_return).collect();
    if positions.len() < FEWEST_RETURNS {
        return None;
    }
    let moves = &moves[positions[0]..positions[positions.len() - 1] + 2];
    let joins = moves.iter().filter(|&&(_, step)| step == Move::Joined).count();
    let returns = joins.min(moves.len() - joins);
    let signals: Vec<&Signal> = moves.iter().map(|&(signal, _)| signal).collect();
    let (first, last) = (signals[0].time, signals[signals.len() - 1].time);
    // A slow or paused consumer comes back as a new member too, without having died.
    let mut own =
        own_causes.overlapping(client, first..=last).filter(|episode| episode.first <= last && episode.last >= first);
    if own.any(|episode| episode.is_serious() && episode.value_hashes(name::ENDS).next().is_none()) {
        return None;
    }
    Some(Inference::new(name::CRASH_LOOP, Some(client), signals).with(name::TIMES, [returns.to_string()]))
}
