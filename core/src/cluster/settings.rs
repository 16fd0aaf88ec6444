//! Each node's settings over time. Its version, mode, client library, address and platform are kept like settings.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::logs::Catalog;
use super::signal::Signal;
use super::who::{NodeId, Nodes, Role, Statements};
use crate::captures::Captures;
use crate::read_ahead::read_ahead;
use crate::rule::{Kind, Version};
use crate::scan::{MessageId, NamedValues};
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

impl History {
    /// Whether it is the latest that is known both of the node and of its role, and so is no news.
    fn ends_with(&self, node: NodeId, nodes: &Nodes, (trust, value): (Trust, SettingValueId)) -> bool {
        let fits = |all: &Vec<Observation>| all.last().is_some_and(|last| last.trust >= trust && last.value == value);
        fits(&self.by_role[nodes.role(node).index()]) && self.by_node.get(&node).is_some_and(fits)
    }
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
    pub(super) fn new(
        (rules, catalog, nodes): (&RuleSet, &Catalog, &Nodes),
        signals: &[Signal],
        newest_possible_version: Version,
    ) -> Self {
        let mut settings = Self { by_name: IndexMap::default(), values: IndexSet::default(), newest_possible_version };
        let (messages, is_wanted) = (&catalog.messages, |name: &str| is_a_setting(rules, name));
        let (has_settings, values) = (messages.has_any(is_wanted), NamedValues::new(messages, is_wanted));
        let mut by_values: HashMap<u64, Box<[_]>> = HashMap::default();
        let mut last_stated: HashMap<NodeId, MessageId> = HashMap::default();
        let all = read_ahead(signals.iter().enumerate(), |(_, signal)| messages.touch(signal.message));
        for (index, signal) in all.filter(|(_, signal)| has_settings(signal.message)) {
            let captures = messages.captures(signal.message);
            let entry = by_values.entry(values.key(signal.message));
            let stated = &**entry.or_insert_with(|| settings.intern(rules, captures).into());
            let (speaker, trust) = (signal.speaker(nodes), trust(rules, signal.kind()));
            let last = last_stated.insert(speaker, signal.message);
            if stated.iter().all(|&(at, value)| settings.by_name[at].ends_with(speaker, nodes, (trust, value)))
                || last.is_some_and(|last| last == signal.message || messages.captures(last).hash() == captures.hash())
            {
                continue;
            }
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

/// The newest version that logs every wording that was seen.
pub(super) fn newest_possible_version(rules: &RuleSet, statements: &Statements) -> Version {
    let wordings = statements.iter().filter_map(|it| rules.wordings(it.kind).get(usize::from(it.wording)));
    wordings.filter_map(|wording| Some(wording.kafka.as_ref()?.newest())).fold(Version::NEWEST, Version::min)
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
