//! What the logs say of each node over time: its settings, version, mode, client library and address.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::{Logs, NodeId, Nodes, Role, Signal};
use crate::captures::Captures;
use crate::rule::{Kind, Version};
use crate::time::Millis;
use crate::{RuleSet, name};

pub(crate) struct Facts {
    by_name: IndexMap<Box<str>, History, RandomState>,
    values: IndexSet<Box<str>, RandomState>,
    /// The newest version that logs every wording that was seen.
    newest_possible: Version,
}

#[derive(Default)]
struct History {
    by_node: HashMap<NodeId, Vec<Observation>>,
    /// All nodes of a role together, for the nodes that logged nothing of it.
    by_role: [Vec<Observation>; 4],
}

#[derive(Clone)]
struct Observation {
    trust: Trust,
    time: Millis,
    /// Indexes `Facts::values`.
    value: u32,
}

/// A negotiated value overrides the configured one, and a running process the file that it may have read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    File,
    Dump,
    Logged,
}

impl Facts {
    pub(super) fn new(rules: &RuleSet, logs: &Logs, nodes: &Nodes) -> Self {
        let is_fact = |name: &str| {
            [name::VERSION, name::MODE, name::LIBRARY, name::BOOTSTRAP].contains(&name)
                || rules.settings.contains_key(name)
        };
        let newest = |signal: &Signal| {
            Some(rules.wordings(signal.kind).get(usize::from(signal.wording))?.kafka.as_ref()?.newest())
        };
        let newest_possible = logs.signals.par_iter().filter_map(newest).reduce(|| Version::NEWEST, Version::min);
        let mut facts = Self { by_name: IndexMap::default(), values: IndexSet::default(), newest_possible };
        let mut number = |(name, value): (&str, &str)| {
            let name = (facts.by_name.get_index_of(name))
                .unwrap_or_else(|| facts.by_name.insert_full(name.into(), History::default()).0);
            let value = facts.values.get_index_of(value).unwrap_or_else(|| facts.values.insert_full(value.into()).0);
            (name, value as u32)
        };
        let stated = logs.all_captures().map(Captures::iter);
        let stated: Vec<Vec<_>> =
            stated.map(|all| all.filter(|(name, _)| is_fact(name)).map(&mut number).collect()).collect();
        let mut last_stated = vec![None; nodes.all().count()];
        for signal in &logs.signals {
            let stated = &stated[signal.captures as usize];
            if stated.is_empty() || last_stated[signal.writer.index()].replace(signal.captures) == Some(signal.captures)
            {
                continue;
            }
            let trust = match rules.event(signal.kind) {
                Some(event) if event.dump => Trust::Dump,
                _ if signal.kind == Kind::PROPERTIES => Trust::File,
                _ => Trust::Logged,
            };
            for &(name, value) in stated {
                let history = &mut facts.by_name[name];
                let by_role = &mut history.by_role[nodes.role(signal.writer) as usize];
                for observations in [history.by_node.entry(signal.writer).or_default(), by_role] {
                    match observations.last() {
                        Some(last) if last.trust > trust || (last.trust == trust && last.value == value) => continue,
                        Some(last) if last.trust < trust => observations.clear(),
                        _ => {}
                    }
                    observations.push(Observation { trust, time: signal.time, value });
                }
            }
        }
        facts
    }

    pub(crate) fn of_node(&self, name: &str, node: NodeId, time: Millis) -> Option<&str> {
        self.in_force(self.by_name.get(name)?.by_node.get(&node)?, time)
    }

    pub(crate) fn of_role(&self, name: &str, role: Role, time: Millis) -> Option<&str> {
        self.in_force(&self.by_name.get(name)?.by_role[role as usize], time)
    }

    /// Each value that the nodes of a role had, oldest first.
    pub(crate) fn all_of_role(&self, name: &str, role: Role) -> impl Iterator<Item = &str> {
        self.by_name
            .get(name)
            .into_iter()
            .flat_map(move |history| &history.by_role[role as usize])
            .map(|seen| &*self.values[seen.value as usize])
    }

    pub(crate) fn newest_possible_version(&self) -> Version {
        self.newest_possible
    }

    /// Before the first observation, that one is the best guess.
    fn in_force(&self, observations: &[Observation], time: Millis) -> Option<&str> {
        let next = observations.partition_point(|observation| observation.time <= time);
        Some(&self.values[observations.get(next.saturating_sub(1))?.value as usize])
    }
}
