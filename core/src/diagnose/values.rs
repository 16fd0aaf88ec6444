//! What the placeholders in a rule's texts stand for.

use super::episode::Episode;
use super::incident::Incident;
use super::scope::Scope;
use super::state::broker_ids;
use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::name;
use crate::rule::Value;
use crate::time::{MINUTE, Millis, span_in_words};

const AROUND: Millis = 5 * MINUTE;

pub(super) fn of_episode<'c>(episode: &Episode<'c>, name: &str) -> Option<Value<'c>> {
    let cluster = episode.scope.cluster;
    let clock_time = |instant| Some(Value::one(cluster.clock.time(instant)?.to_the_second()));
    match name {
        "count" => Some(Value::one(episode.lines.len().to_string())),
        "span" => (episode.last > episode.first).then(|| Value::one(span_in_words(episode.last - episode.first))),
        "duration" => Some(Value::one(span_in_words(episode.longest()?.duration.into()))),
        "since" => clock_time(episode.first - AROUND),
        "until" => clock_time(episode.end() + AROUND),
        name::NODE | name::BROKER | name::WRITER => of_line(cluster, episode.lines[0], episode.node, name),
        // Numbers that describe an occurrence must be those of the one whose duration is shown.
        _ => (episode.longest().and_then(|line| cluster.captures(line).get(name)).map(Value::one))
            .or_else(|| Value::list(&episode.values(name)))
            .or_else(|| of_scope(episode.scope, episode.node, name)),
    }
}

/// Some clients do not log their group, but another finding of the incident can name it.
pub(super) fn of_incident<'c>(
    episode: &Episode<'c>,
    incident: &Incident,
    all: &[Episode<'c>],
    name: &str,
) -> Option<Value<'c>> {
    let mut others = incident.members.iter().filter(|_| name == name::GROUP).map(|&member| &all[member]);
    of_episode(episode, name).or_else(|| others.find_map(|other| of_episode(other, name)))
}

pub(super) fn of_link<'c>(cause: &Episode<'c>, effect: &Episode<'c>, name: &str) -> Option<Value<'c>> {
    name.strip_prefix(name::CAUSE_PREFIX).map_or_else(|| of_episode(effect, name), |name| of_episode(cause, name))
}

pub(super) fn of_line<'c>(cluster: &'c Cluster, line: &Signal, node: Option<NodeId>, name: &str) -> Option<Value<'c>> {
    let nodes = &cluster.nodes;
    let value = match name {
        name::NODE => nodes.name(node?),
        name::BROKER => nodes.id(node.filter(|&node| nodes.role(node) == Role::Broker).or(line.broker)?),
        name::WRITER => nodes.id(line.writer),
        name::ISR => {
            let ids: Vec<_> = broker_ids(cluster.captures(line).get(name)?).iter().map(i32::to_string).collect();
            return Some(Value::one(ids.join(",")));
        }
        _ => cluster.captures(line).get(name),
    };
    value.map(Value::one)
}

fn of_scope<'c>(scope: Scope<'c>, node: Option<NodeId>, name: &str) -> Option<Value<'c>> {
    let value = match name {
        name::BOOTSTRAP => scope.bootstrap(node),
        name::VERSION | name::MODE | name::LIBRARY => scope.seen(name),
        _ => scope.setting(name),
    };
    value.map(Value::one)
}
