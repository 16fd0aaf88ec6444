//! Decides who wrote each line and whom it is about.
//!
//! Few lines name their writer. The others take it from the ZooKeeper session that they mention, from the lines
//! around them, from the other rotations of their log, or from the files beside it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::logs::push;
use super::sightings::{FileSightings, Sightings};
use super::signal::Gist;
use super::source::Source;
use super::{Logs, NodeId, Nodes, Role};
use crate::captures::Captures;
use crate::name;
use crate::scan::RawSignal;

/// What a line's own text says.
struct Hints {
    writer: Option<NodeId>,
    role: Option<Role>,
    client: Option<NodeId>,
    /// `Some` but empty if the line is about a broker that it does not identify.
    brokers: Option<Vec<NodeId>>,
    session: Option<u64>,
    duration: u32,
}

pub(super) fn identify(logs: &mut Logs) -> Nodes {
    let mut nodes = Nodes::new();
    let hints: Vec<Hints> = logs.all_captures().map(|captures| Hints::new(captures, &mut nodes)).collect();
    let owners = name_writers(logs, &hints, &mut nodes);
    name_subjects(logs, &hints, &owners, &nodes);
    nodes
}

/// Returns the broker that owns each ZooKeeper session.
fn name_writers(logs: &mut Logs, hints: &[Hints], nodes: &mut Nodes) -> HashMap<u64, NodeId> {
    let sight = |source: &Source| {
        let mut file = FileSightings::default();
        for signal in source.signals(&logs.raw) {
            let hints = &hints[logs.gist(signal).captures as usize];
            file.note(signal.line, signal.stamp.wall(), hints.role, hints.writer, nodes);
        }
        file.finish()
    };
    let files: Vec<FileSightings> = logs.sources.par_iter().map(sight).collect();
    let mut places: HashMap<u32, Sightings> = HashMap::default();
    // For each series of rotations, its broker if it names exactly one.
    let mut series: HashMap<u32, Option<NodeId>> = HashMap::default();
    for (source, FileSightings { whole: file, .. }) in logs.sources.iter().zip(&files) {
        places.entry(source.place).or_default().add(file);
        if file.has(Role::Broker) {
            let only = series.entry(source.series).or_insert(file.only(Role::Broker));
            *only = only.filter(|&only| Some(only) == file.only(Role::Broker));
        }
    }
    let places: HashMap<_, _> = places.into_iter().map(|(place, seen)| (place, seen.sorted())).collect();

    let mut owners: HashMap<u64, NodeId> = HashMap::default();
    // Lines that say the same can have different writers, each of which needs a gist of its own.
    let mut variants: HashMap<(u32, NodeId), u32> = HashMap::default();
    for ((index, source), file) in (0..).zip(&mut logs.sources).zip(files) {
        let (usual_role, place) = (file.whole.usual_role(), &places[&source.place]);
        let by_path = source.broker_by_path.as_ref().filter(|_| usual_role == Role::Broker && !place.has(Role::Broker));
        let by_name =
            by_path.map(|id| nodes.with_id(Role::Broker, id)).or(series.get(&source.series).copied().flatten());
        let mut anonymous = [None; 4];
        let mut counts: HashMap<NodeId, usize> = HashMap::default();
        source.change_signals(&mut logs.raw, |signal| {
            let (gist, time) = (&mut logs.gists[signal.gist as usize], signal.stamp.wall());
            let hints = &hints[gist.captures as usize];
            // A broker holds clients of its own, whose lines look like any client's.
            let role =
                hints.role.filter(|&role| role != Role::Client || usual_role != Role::Broker).unwrap_or(usual_role);
            let owner =
                hints.session.filter(|_| role == Role::Broker).and_then(|session| owners.get(&session).copied());
            let near = || match role {
                Role::Client => file.whole.only(role),
                _ if file.whole.has(role) => file.at(role, signal.line, time),
                Role::Broker | Role::Unknown => by_name.or_else(|| place.at(Role::Broker, time)),
                _ => place.at(role, time),
            };
            let writer = hints.writer.or(owner).or_else(near).unwrap_or_else(|| {
                let home = if role == Role::Client { index } else { source.place };
                *anonymous[role as usize].get_or_insert_with(|| nodes.anonymous(role, home))
            });
            if let Some(session) = hints.session.filter(|_| role == Role::Broker && nodes.id(writer).is_some()) {
                owners.entry(session).or_insert(writer);
            }
            *counts.entry(writer).or_default() += 1;
            if [NodeId::NOBODY, writer].contains(&gist.writer) {
                gist.writer = writer;
            } else {
                let variant = Gist { writer, ..*gist };
                signal.gist = *variants.entry((signal.gist, writer)).or_insert_with(|| push(&mut logs.gists, variant));
            }
        });
        source.writer = counts.into_iter().max_by_key(|&(node, count)| (count, node)).map(|(node, _)| node);
    }
    owners
}

/// A line about several brokers becomes a signal for each.
fn name_subjects(logs: &mut Logs, hints: &[Hints], owners: &HashMap<u64, NodeId>, nodes: &Nodes) {
    let mut further = Vec::with_capacity(logs.gists.len());
    for index in 0..logs.gists.len() {
        let gist = &mut logs.gists[index];
        let (hints, writer) = (&hints[gist.captures as usize], gist.writer);
        let writer_if = |roles: &[Role]| roles.contains(&nodes.role(writer)).then_some(writer);
        let owner = || owners.get(&hints.session?).copied();
        gist.client = hints.client.or_else(|| writer_if(&[Role::Client]));
        gist.broker = match &hints.brokers {
            Some(brokers) => brokers.first().copied(),
            None => owner().or_else(|| writer_if(&[Role::Broker, Role::Unknown])),
        };
        gist.duration = hints.duration;
        let (gist, first) = (*gist, logs.gists.len() as u32);
        logs.gists.extend(hints.brokers.iter().flatten().skip(1).map(|&broker| Gist { broker: Some(broker), ..gist }));
        further.push(first..logs.gists.len() as u32);
    }
    if logs.gists.len() > further.len() {
        for position in 0..logs.raw.signals.len() {
            let signal = logs.raw.signals[position];
            for gist in further[signal.gist as usize].clone() {
                logs.raw.signals.push(RawSignal { gist, ..signal });
            }
        }
    }
}

impl Hints {
    fn new(captures: Captures, nodes: &mut Nodes) -> Self {
        let client = captures.get(name::CLIENT).map(|id| nodes.with_id(Role::Client, id));
        let broker = captures.get(name::WRITER).and_then(broker_id).map(|id| nodes.with_id(Role::Broker, &id));
        let server = broker.or_else(|| Some(nodes.with_id(Role::Zookeeper, captures.get(name::MYID)?)));
        let role = server.map(|server| nodes.role(server)).or(match captures.get(name::ROLE) {
            Some("broker" | "controller") => Some(Role::Broker),
            Some("zookeeper") => Some(Role::Zookeeper),
            Some("client") => Some(Role::Client),
            _ => captures.get(name::LIBRARY).map(|_| Role::Client),
        });
        if let Some(controller) = broker.filter(|_| captures.get(name::ROLE) == Some("controller")) {
            nodes.mark_as_dedicated_controller(controller);
        }
        let ids = |name| Some(captures.get(name)?.split(',').filter_map(broker_id).collect::<Vec<_>>());
        let changed = || {
            let (old, new) = (ids(name::OLD_ISR)?, ids(name::NEW_ISR).unwrap_or_default());
            Some(old.iter().chain(&new).filter(|id| old.contains(id) != new.contains(id)).cloned().collect())
        };
        let brokers = ids(name::BROKER).or_else(changed);
        Self {
            writer: server.or(client.filter(|_| role == Some(Role::Client))),
            role,
            client,
            brokers: brokers.map(|ids| ids.iter().map(|id| nodes.with_id(Role::Broker, id)).collect()),
            session: captures.get(name::SESSION).and_then(session_id),
            duration: captures.get(name::DURATION_MS).and_then(|text| text.parse::<f64>().ok()).unwrap_or(0.0) as u32,
        }
    }
}

/// Clients number a bootstrap address below zero, and a coordinator down from the largest integer.
fn broker_id(text: &str) -> Option<String> {
    let id: i32 = text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-').parse().ok().filter(|&id| id >= 0)?;
    Some(if i32::MAX - id < 1_000_000 { i32::MAX - id } else { id }.to_string())
}

/// Zero stands for a session that was never opened.
fn session_id(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16)).ok().filter(|&id| id != 0)
}
