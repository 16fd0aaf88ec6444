//! How the settings of topics, brokers and clients changed.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::captures::Captures;
use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::signals;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};

/// Every node logs one change within this time.
const AT_ONCE: Millis = 5 * SECOND;
/// A node whose start is not seen to end is done with replaying old changes after this long.
const LONGEST_REPLAY: Millis = 2 * MINUTE;
const UNSET: &str = "null";
const HIDDEN: &str = "[hidden]";

/// A setting's first known value, or a new one.
pub(crate) struct Assignment<'c> {
    pub signal: &'c Signal,
    pub entity: Entity<'c>,
    pub setting: &'c str,
    /// There is none if it was unset or is not known.
    pub old: Option<&'c str>,
    pub new: Option<&'c str>,
    /// Somebody changed it then. Otherwise a node only mentioned it.
    pub is_a_change: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entity<'c> {
    /// These settings are in the cluster's metadata, under this type and name.
    Dynamic { kind: &'c str, name: &'c str, principal: Option<&'c str> },
    /// These are what a server started with.
    Process(NodeId),
}

#[derive(Clone, Copy)]
enum Says {
    Starting,
    Started,
    One,
    All,
    Dump,
}

const EVENTS: [(&str, Says); 6] = [
    (name::BROKER_STARTING, Says::Starting),
    (name::BROKER_STARTED, Says::Started),
    (name::SETTING_SET, Says::One),
    (name::SETTINGS_LISTED, Says::All),
    (name::BROKER_CONFIG, Says::Dump),
    (name::KAFKA_VERSION, Says::Dump),
];

#[derive(Default)]
struct Replay<'c> {
    assignments: Vec<Assignment<'c>>,
    values: HashMap<Entity<'c>, IndexMap<&'c str, Option<&'c str>>>,
    last_set: HashMap<Entity<'c>, Millis>,
    /// A node that starts logs all settings that there are, and is done by then.
    replays_until: HashMap<NodeId, Millis>,
    creations: HashMap<&'c str, Vec<Millis>>,
}

/// They come in time order.
pub(super) fn replay<'c>(cluster: &'c Cluster) -> Vec<Assignment<'c>> {
    let mut replay = Replay { creations: creations(cluster), ..Replay::default() };
    for (signal, says) in signals::labelled(cluster, EVENTS) {
        let (captures, writer) = (cluster.captures(signal), signal.writer());
        match says {
            Says::Starting => _ = replay.replays_until.insert(writer, signal.time + LONGEST_REPLAY),
            Says::Started => _ = replay.replays_until.insert(writer, signal.time + AT_ONCE),
            Says::One => replay.read_one(signal, captures),
            Says::All => replay.read_all(signal, captures),
            Says::Dump if cluster.nodes.is_known_broker(writer) => replay.read_dump(cluster, signal, captures),
            Says::Dump => {}
        }
    }
    replay.assignments
}

/// Where the controller's log is missing, a topic's first leaders tell when it was created.
fn creations<'c>(cluster: &'c Cluster) -> HashMap<&'c str, Vec<Millis>> {
    let mut creations: HashMap<_, Vec<_>> = HashMap::default();
    if [name::SETTING_SET, name::SETTINGS_LISTED].iter().all(|id| signals::named(cluster, id).next().is_none()) {
        return creations;
    }
    for (signal, is_certain) in
        signals::labelled(cluster, [(name::TOPIC_CREATED, true), (name::LEADER_EPOCH_STARTED, false)])
    {
        let captures = cluster.captures(signal);
        if let Some(topic) = captures.get(name::TOPIC)
            && (is_certain || captures.get(name::LEADER_EPOCH) == Some("0"))
        {
            creations.entry(topic).or_default().push(signal.time);
        }
    }
    creations
}

fn entity(captures: Captures<'_>) -> Option<Entity<'_>> {
    let name = captures.get(name::ENTITY).or(captures.get(name::TOPIC)).or(captures.get(name::CLIENT));
    let name = name.or(captures.get(name::BROKER)).unwrap_or_default();
    Some(Entity::Dynamic { kind: captures.get(name::ENTITY_TYPE)?, name, principal: captures.get(name::PRINCIPAL) })
}

impl<'c> Replay<'c> {
    fn read_one(&mut self, signal: &'c Signal, captures: Captures<'c>) {
        let (Some(entity), Some(setting)) = (entity(captures), captures.get(name::SETTING)) else { return };
        // The broker itself logs the value that the controller hides.
        let value = captures.get(name::VALUE).filter(|&value| value != UNSET);
        if value != Some(HIDDEN) {
            let earlier = self.last_set.insert(entity, signal.time);
            // Such a value only says that there is another, so the same one later is a further change.
            if captures.get(name::OPAQUE).is_some() && earlier.is_some_and(|time| signal.time - time > AT_ONCE) {
                self.values.entry(entity).or_default().shift_remove(setting);
            }
            self.assign(signal, entity, (setting, value), self.is_news(signal, captures));
        }
    }

    fn read_all(&mut self, signal: &'c Signal, captures: Captures<'c>) {
        let Some(entity) = entity(captures) else { return };
        let listed = pairs(captures.get(name::SETTINGS).unwrap_or_default());
        let is_accounted_for = self.last_set.get(&entity).is_some_and(|&time| signal.time - time <= AT_ONCE);
        let is_news = self.is_news(signal, captures) && !is_accounted_for;
        let known = self.values.get(&entity).into_iter().flat_map(IndexMap::keys).copied();
        let dropped: Vec<_> = known.filter(|&setting| listed.iter().all(|&(other, _)| other != setting)).collect();
        // A list that follows the controller's line can be out of date already, and adds only what was not known.
        for &(setting, value) in &listed {
            if is_news || self.values.get(&entity).is_none_or(|known| !known.contains_key(setting)) {
                self.assign(signal, entity, (setting, Some(value)), is_news);
            }
        }
        for setting in dropped.into_iter().filter(|_| is_news) {
            self.assign(signal, entity, (setting, None), true);
        }
    }

    /// A running broker logs all of its settings again after a dynamic change, which has its own line.
    fn read_dump(&mut self, cluster: &Cluster, signal: &'c Signal, captures: Captures<'c>) {
        let entity = Entity::Process(signal.writer());
        let is_starting = self.replays_until.get(&signal.writer()).is_some_and(|&until| signal.time <= until - AT_ONCE);
        let is_version = captures.get(name::VERSION).is_some();
        let settings =
            captures.iter().filter(|&(name, _)| name == name::VERSION || cluster.rules.settings.contains_key(name));
        for (setting, value) in settings {
            let is_known = self.values.get(&entity).is_some_and(|known| known.contains_key(setting));
            let value = Some(value).filter(|&value| value != UNSET);
            if is_starting || is_version || !is_known {
                self.assign(signal, entity, (setting, value), is_known);
            }
        }
    }

    fn is_news(&self, signal: &Signal, captures: Captures) -> bool {
        let is_replayed = self.replays_until.get(&signal.writer()).is_some_and(|&until| signal.time <= until);
        let creations =
            captures.get(name::TOPIC).and_then(|topic| self.creations.get(topic)).map_or(&[][..], Vec::as_slice);
        let next = creations.get(creations.partition_point(|&created| created < signal.time - AT_ONCE));
        !is_replayed && next.is_none_or(|&created| created > signal.time + AT_ONCE)
    }

    fn assign(
        &mut self,
        signal: &'c Signal,
        entity: Entity<'c>,
        (setting, new): (&'c str, Option<&'c str>),
        is_a_change: bool,
    ) {
        let old = self.values.entry(entity).or_default().insert(setting, new);
        if old != Some(new) {
            self.assignments.push(Assignment { signal, entity, setting, old: old.flatten(), new, is_a_change });
        }
    }
}

/// Splits `a -> 1,b -> x,y` into its names and values. A value can hold commas, and a name cannot.
fn pairs(list: &str) -> Vec<(&str, &str)> {
    let mut parts = list.split(" -> ").peekable();
    let (mut name, mut pairs) = (parts.next().unwrap_or_default(), Vec::new());
    while let Some(part) = parts.next() {
        let (value, next) =
            if parts.peek().is_some() { part.rsplit_once(',').unwrap_or((part, "")) } else { (part, "") };
        pairs.push((name.trim(), value.trim()));
        name = next;
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::pairs;

    #[test]
    fn a_value_keeps_its_commas() {
        assert_eq!(
            pairs("cleanup.policy -> compact,delete, a -> 1"),
            [("cleanup.policy", "compact,delete"), ("a", "1")]
        );
        assert_eq!(pairs(""), []);
    }
}
