//! What a line's own captures say of its writer and of whom it is about.

use std::collections::BTreeSet;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::controllers;
use super::nodes::{NodeId, Nodes, Role};
use crate::captures::Captures;
use crate::name;
use crate::scan::{MessageId, MessageList, NamedValues};

/// A client numbers a group's coordinator down from the largest integer, and no real broker id is this close to that.
const COORDINATOR_IDS: i32 = 1_000_000;

/// The id of a ZooKeeper session.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SessionId(u64);

index_vec::define_index_type! {
    pub(super) struct HintsId = u32;
}

/// Reads the hints of messages. Many have the same, which are mostly stored once.
pub(super) struct HintsTable<'a> {
    messages: &'a MessageList,
    said: NamedValues<'a>,
    all: IndexVec<HintsId, Hints>,
    by_key: HashMap<u64, HintsId>,
    /// Each node says that it starts these parts of a server.
    starts: BTreeSet<(NodeId, &'a str)>,
}

impl<'a> HintsTable<'a> {
    pub(super) fn new(messages: &'a MessageList) -> Self {
        let (all, by_key, starts) = Default::default();
        let said = NamedValues::new(messages, |capture| Said::default().field(capture).is_some());
        Self { messages, said, all, by_key, starts }
    }

    /// Adds the nodes that the message names.
    #[inline]
    pub(super) fn read(&mut self, message: MessageId, nodes: &mut Nodes) -> HintsId {
        *self.by_key.entry(self.said.key(message)).or_insert_with(|| {
            let said = Said::new(self.messages.captures(message));
            let hints = Hints::new(&said, nodes);
            self.starts.extend(hints.writer.zip(said.starts));
            self.all.push(hints)
        })
    }

    /// Notes what only all messages together tell of a node.
    pub(super) fn finish(self, nodes: &mut Nodes) -> IndexVec<HintsId, Hints> {
        controllers::mark_dedicated(&self.starts, nodes);
        self.all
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
    starts: Option<&'a str>,
}

impl<'a> Said<'a> {
    fn new(captures: Captures<'a>) -> Self {
        let mut said = Self::default();
        for (capture, slot) in captures.layout.slots() {
            if let Some(field) = said.field(capture) {
                *field = Some(captures.read(slot));
            }
        }
        said
    }

    #[inline]
    fn field(&mut self, capture: &str) -> Option<&mut Option<&'a str>> {
        Some(match capture {
            name::WRITER => &mut self.writer,
            name::MYID => &mut self.myid,
            name::ROLE => &mut self.role,
            name::LIBRARY => &mut self.library,
            name::CLIENT => &mut self.client,
            name::CLIENT_TYPE => &mut self.client_type,
            name::IN_WORKER => &mut self.in_worker,
            name::WORKER => &mut self.worker,
            name::BROKER => &mut self.broker,
            name::OLD_ISR => &mut self.old_isr,
            name::NEW_ISR => &mut self.new_isr,
            name::SESSION => &mut self.session,
            name::DURATION_MS => &mut self.duration_ms,
            name::SNAPSHOT => &mut self.snapshot,
            name::STARTS => &mut self.starts,
            _ => return None,
        })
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
