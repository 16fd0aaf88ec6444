//! What a line's own captures say of its writer and of whom it is about.

use std::ops::Index;

use foldhash::HashMap;
use index_vec::IndexVec;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::nodes::{NodeId, Nodes, Role};
use crate::captures::Captures;
use crate::cluster::logs::{CapturesId, Catalog};
use crate::name;

/// A client numbers a group's coordinator down from the largest integer, and no real broker id is this close to that.
const COORDINATOR_IDS: i32 = 1_000_000;

/// The id of a ZooKeeper session.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SessionId(u64);

index_vec::define_index_type! {
    struct HintsId = u32;
}

/// The hints of each set of captures. Many sets have the same, which are stored once.
pub(super) struct HintsBySet {
    distinct: IndexVec<HintsId, Hints>,
    positions: IndexVec<CapturesId, HintsId>,
}

impl HintsBySet {
    /// Adds the nodes that the captures name.
    pub(super) fn new(catalog: &Catalog, nodes: &mut Nodes) -> Self {
        let said = |set: usize| Said::new(catalog.captures.get(set.into()));
        let keys = Vec::from_par_iter((0..catalog.captures.len()).into_par_iter().map(|set| said(set).hash));
        let (mut distinct, mut by_key) = (IndexVec::new(), HashMap::default());
        let positions = keys
            .into_iter()
            .enumerate()
            .map(|(set, key)| *by_key.entry(key).or_insert_with(|| distinct.push(Hints::new(&said(set), nodes))));
        Self { positions: positions.collect(), distinct }
    }
}

impl Index<CapturesId> for HintsBySet {
    type Output = Hints;

    fn index(&self, set: CapturesId) -> &Hints {
        &self.distinct[self.positions[set]]
    }
}

pub(super) struct Hints {
    pub writer: Option<NodeId>,
    pub role: Option<Role>,
    pub client: Option<NodeId>,
    /// Only a Connect worker logs the line, which may also say which one.
    pub is_of_a_worker: bool,
    pub worker: Option<NodeId>,
    /// The list is empty if the line is about a broker that it does not identify.
    pub brokers: Option<Box<[NodeId]>>,
    pub session: Option<SessionId>,
    pub duration_ms: u32,
    /// The line is a row of a snapshot, which some tool printed and no node wrote.
    pub is_of_a_snapshot: bool,
}

impl Hints {
    fn new(said: &Said, nodes: &mut Nodes) -> Self {
        let client = said.client.map(|id| nodes.with_id(Role::Client, id));
        if let (Some(client), Some(client_type)) = (client, said.client_type) {
            nodes.note_client_type(client, client_type);
        }
        let server = said.server(nodes);
        let is_of_a_worker = server.is_none() && said.in_worker.is_some();
        let worker = said.worker.filter(|_| is_of_a_worker).map(|address| nodes.worker(address));
        let role = match server {
            Some(server) => Some(nodes.role(server)),
            None if is_of_a_worker => Some(Role::Client),
            None => said.role(),
        };
        let brokers = said.broker.map(broker_ids).or_else(|| said.isr_changes());
        Self {
            writer: if role == Some(Role::Client) { client } else { server },
            role,
            client,
            is_of_a_worker,
            worker,
            brokers: brokers.map(|ids| ids.iter().map(|&id| nodes.broker(id)).collect()),
            session: said.session.and_then(session_id),
            duration_ms: said.duration_ms.and_then(|text| text.parse::<f64>().ok()).unwrap_or(0.0) as u32,
            is_of_a_snapshot: said.snapshot.is_some(),
        }
    }
}

/// The captures that hints come from, read in one pass.
#[derive(Default)]
struct Said<'a> {
    writer: Option<&'a str>,
    myid: Option<&'a str>,
    role: Option<&'a str>,
    library: Option<&'a str>,
    client: Option<&'a str>,
    client_type: Option<&'a str>,
    in_worker: Option<&'a str>,
    worker: Option<&'a str>,
    broker: Option<&'a str>,
    old_isr: Option<&'a str>,
    new_isr: Option<&'a str>,
    session: Option<&'a str>,
    duration_ms: Option<&'a str>,
    snapshot: Option<&'a str>,
    /// Sets with the same values of these captures, in the same order, have the same hash.
    hash: u64,
}

impl<'a> Said<'a> {
    fn new(captures: Captures<'a>) -> Self {
        let mut said = Self::default();
        for (capture, value) in captures.iter() {
            *match capture {
                name::WRITER => &mut said.writer,
                name::MYID => &mut said.myid,
                name::ROLE => &mut said.role,
                name::LIBRARY => &mut said.library,
                name::CLIENT => &mut said.client,
                name::CLIENT_TYPE => &mut said.client_type,
                name::IN_WORKER => &mut said.in_worker,
                name::WORKER => &mut said.worker,
                name::BROKER => &mut said.broker,
                name::OLD_ISR => &mut said.old_isr,
                name::NEW_ISR => &mut said.new_isr,
                name::SESSION => &mut said.session,
                name::DURATION_MS => &mut said.duration_ms,
                name::SNAPSHOT => &mut said.snapshot,
                _ => continue,
            } = Some(value);
            said.hash = xxh3_64_with_seed(value.as_bytes(), xxh3_64_with_seed(capture.as_bytes(), said.hash));
        }
        said
    }

    /// The broker, controller or ZooKeeper server that names itself as the writer.
    fn server(&self, nodes: &mut Nodes) -> Option<NodeId> {
        let Some(id) = self.writer.and_then(broker_id) else { return Some(nodes.with_id(Role::Zookeeper, self.myid?)) };
        let broker = nodes.broker(id);
        if self.role == Some("controller") {
            nodes.mark_as_dedicated_controller(broker);
        }
        Some(broker)
    }

    fn role(&self) -> Option<Role> {
        match self.role {
            Some("broker" | "controller") => Some(Role::Broker),
            Some("zookeeper") => Some(Role::Zookeeper),
            Some("client") => Some(Role::Client),
            _ => self.library.map(|_| Role::Client),
        }
    }

    /// The brokers that left the ISR or joined it.
    fn isr_changes(&self) -> Option<Vec<i32>> {
        let (old, new) = (broker_ids(self.old_isr?), self.new_isr.map(broker_ids).unwrap_or_default());
        Some(old.iter().chain(&new).copied().filter(|id| old.contains(id) != new.contains(id)).collect())
    }
}

fn broker_ids(list: &str) -> Vec<i32> {
    list.split(',').filter_map(broker_id).collect()
}

fn broker_id(text: &str) -> Option<i32> {
    match text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-').parse::<i32>().ok()? {
        // Clients number their bootstrap addresses below zero.
        ..0 => None,
        id if i32::MAX - id < COORDINATOR_IDS => Some(i32::MAX - id),
        id => Some(id),
    }
}

fn session_id(text: &str) -> Option<SessionId> {
    let id = match text.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok()?,
        None => text.parse().ok()?,
    };
    // Zero stands for a session that was never opened.
    if id == 0 { None } else { Some(SessionId(id)) }
}
