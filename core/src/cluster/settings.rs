//! Each node's settings over time. Its version, mode, client library, address and platform are kept like settings.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::logs::Catalog;
use super::signal::Signal;
use super::who::{NodeId, Nodes, Role};
use crate::captures::Captures;
use crate::rule::{Kind, Version};
use crate::scan::MessageId;
use crate::time::Millis;
use crate::{RuleSet, name};

const KEPT_LIKE_SETTINGS: [&str; 9] = [
    name::VERSION,
    name::MODE,
    name::LIBRARY,
    name::BOOTSTRAP,
    name::PLATFORM,
    name::CLUSTER_PLATFORM,
    name::POD,
    name::NAMESPACE,
    name::REST_URL,
];

index_vec::define_index_type! {
    struct SettingValueId = u32;
}

pub(crate) struct Settings {
    by_name: IndexMap<Box<str>, History, RandomState>,
    values: IndexSet<Box<str>, RandomState>,
    /// This is the newest version that logs every wording that was seen.
    pub newest_possible_version: Version,
}

/// The values of one setting. Each list is in time order, and has only the most trusted kind of observation.
#[derive(Default)]
struct History {
    by_node: HashMap<NodeId, Vec<Observation>>,
    /// These are all nodes of a role together, for the nodes that logged nothing of the setting.
    by_role: [Vec<Observation>; Role::ALL.len()],
    /// For each value, this is the first node that had it.
    holders: HashMap<SettingValueId, NodeId>,
    /// Each node with each value that it had at some time.
    had: HashSet<(NodeId, SettingValueId)>,
    /// The same for each role.
    role_had: HashSet<(Role, SettingValueId)>,
}

#[derive(Clone, Copy)]
struct Observation {
    trust: Trust,
    time: Millis,
    value: SettingValueId,
    /// This is the position, among all signals, of the one that states it.
    signal: usize,
}

/// A value, with the position among all signals of the one that states it.
#[derive(Clone, Copy)]
pub(crate) struct StatedValue<'a> {
    pub value: &'a str,
    pub signal: usize,
}

/// A negotiated value overrides the configured one, and a running process the file that it may have read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    File,
    Dump,
    Logged,
}

impl Settings {
    /// The signals must be in time order.
    pub(super) fn new(rules: &RuleSet, catalog: &Catalog, signals: &[Signal], nodes: &Nodes) -> Self {
        let newest_possible_version = (signals.par_iter().filter_map(|signal| newest_version_that_logs(rules, signal)))
            .reduce(|| Version::NEWEST, Version::min);
        let mut settings = Self { by_name: IndexMap::default(), values: IndexSet::default(), newest_possible_version };
        let has_settings = catalog.messages.has_any(|name| is_a_setting(rules, name));
        // Each message has the hash of its captures, and the settings among those.
        let mut by_message: HashMap<MessageId, (u64, Box<[_]>)> = HashMap::default();
        let mut last_stated: HashMap<NodeId, u64> = HashMap::default();
        for (index, signal) in signals.iter().enumerate().filter(|(_, signal)| has_settings(signal.message)) {
            let (hash, stated) = &*by_message.entry(signal.message).or_insert_with(|| {
                let captures = catalog.messages.captures(signal.message);
                (captures.hash(), settings.intern(rules, captures).into())
            });
            let speaker = signal.speaker(nodes);
            if last_stated.insert(speaker, *hash) == Some(*hash) {
                continue;
            }
            let trust = trust(rules, signal.kind());
            for &(position, value) in stated {
                let (history, observation) =
                    (&mut settings.by_name[position], Observation { trust, time: signal.time, value, signal: index });
                history.holders.entry(value).or_insert(speaker);
                history.had.insert((speaker, value));
                history.role_had.insert((nodes.role(speaker), value));
                observe(history.by_node.entry(speaker).or_default(), observation);
                observe(&mut history.by_role[nodes.role(speaker).index()], observation);
            }
        }
        settings
    }

    /// Returns the settings among some captures, each as its position in `by_name` and its value.
    fn intern(&mut self, rules: &RuleSet, captures: Captures) -> Vec<(usize, SettingValueId)> {
        let mut stated = Vec::new();
        for (name, value) in captures.having(|name| is_a_setting(rules, name)) {
            let position = (self.by_name.get_index_of(name))
                .unwrap_or_else(|| self.by_name.insert_full(name.into(), History::default()).0);
            let value = self.values.get_index_of(value).unwrap_or_else(|| self.values.insert_full(value.into()).0);
            stated.push((position, value.into()));
        }
        stated
    }

    pub(crate) fn of_node(&self, name: &str, node: NodeId, time: Millis) -> Option<&str> {
        Some(self.stated_by_node(name, node, time)?.value)
    }

    pub(crate) fn stated_by_node(&self, name: &str, node: NodeId, time: Millis) -> Option<StatedValue<'_>> {
        self.in_force(self.by_name.get(name)?.by_node.get(&node)?, time)
    }

    pub(crate) fn of_role(&self, name: &str, role: Role, time: Millis) -> Option<&str> {
        Some(self.stated_by_role(name, role, time)?.value)
    }

    pub(crate) fn stated_by_role(&self, name: &str, role: Role, time: Millis) -> Option<StatedValue<'_>> {
        self.in_force(&self.by_name.get(name)?.by_role[role.index()], time)
    }

    /// The nodes that have stated a setting, in no order.
    pub(crate) fn nodes_with(&self, name: &str) -> impl Iterator<Item = NodeId> {
        self.by_name.get(name).into_iter().flat_map(|history| history.by_node.keys().copied())
    }

    /// A node that had this value at some time.
    pub(crate) fn holder(&self, name: &str, value: &str) -> Option<NodeId> {
        self.by_name.get(name)?.holders.get(&self.values.get_index_of(value)?.into()).copied()
    }

    /// Each value that the nodes of a role had, oldest first.
    pub(crate) fn all_of_role(&self, name: &str, role: Role) -> impl Iterator<Item = &str> {
        let observations = self.by_name.get(name).map_or(&[][..], |history| &history.by_role[role.index()]);
        observations.iter().map(|observation| &*self.values[observation.value.index()])
    }

    pub(crate) fn node_had(&self, name: &str, node: NodeId, value: &str) -> bool {
        self.find(name, value).is_some_and(|(history, value)| history.had.contains(&(node, value)))
    }

    pub(crate) fn role_had(&self, name: &str, role: Role, value: &str) -> bool {
        self.find(name, value).is_some_and(|(history, value)| history.role_had.contains(&(role, value)))
    }

    fn find(&self, name: &str, value: &str) -> Option<(&History, SettingValueId)> {
        Some((self.by_name.get(name)?, self.values.get_index_of(value)?.into()))
    }

    /// The last value of each setting on each node that has one, in no order.
    pub(crate) fn latest(&self) -> impl Iterator<Item = (&str, NodeId, &str)> {
        self.by_name.iter().flat_map(move |(name, history)| {
            let by_node = history.by_node.iter();
            by_node.filter_map(move |(&node, all)| Some((&**name, node, self.in_force(all, Millis::MAX)?.value)))
        })
    }

    /// Before the first observation, that one is the best guess.
    fn in_force(&self, observations: &[Observation], time: Millis) -> Option<StatedValue<'_>> {
        let next = observations.partition_point(|observation| observation.time <= time);
        let Observation { value, signal, .. } = *observations.get(next.saturating_sub(1))?;
        Some(StatedValue { value: &self.values[value.index()], signal })
    }
}

fn is_a_setting(rules: &RuleSet, name: &str) -> bool {
    KEPT_LIKE_SETTINGS.contains(&name) || rules.settings.contains_key(name)
}

fn newest_version_that_logs(rules: &RuleSet, signal: &Signal) -> Option<Version> {
    Some(rules.wordings(signal.kind()).get(signal.wording())?.kafka.as_ref()?.newest())
}

fn trust(rules: &RuleSet, kind: Kind) -> Trust {
    match rules.event(kind) {
        Some(event) if event.dump => Trust::Dump,
        _ if kind == Kind::PROPERTIES => Trust::File,
        _ => Trust::Logged,
    }
}

fn observe(observations: &mut Vec<Observation>, new: Observation) {
    match observations.last() {
        Some(last) if last.trust > new.trust || (last.trust == new.trust && last.value == new.value) => return,
        Some(last) if last.trust < new.trust => observations.clear(),
        _ => {}
    }
    observations.push(new);
}
