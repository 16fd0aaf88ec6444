//! The lines of a rule or an event: its own signals, and those of the events that it takes.

use itertools::Itertools;

use super::scope::Scope;
use crate::cluster::{Cluster, Signal};
use crate::rule::{Kind, Wording};
use crate::time::Millis;

/// In time order.
pub(super) fn lines_of<'c>(cluster: &'c Cluster<'c>, kind: Kind) -> impl Iterator<Item = &'c Signal> + use<'c> {
    let (rules, wordings) = (cluster.rules, cluster.rules.wordings(kind));
    let has_limits = wordings.iter().any(|wording| wording.lasting.is_some());
    let list = move |(listed, taken_by): (Kind, Option<&'c Wording>)| {
        cluster.signals_of(listed).filter(move |line| {
            let least = || taken_by.or_else(|| wordings.get(usize::from(line.wording)))?.lasting.as_ref();
            let lasts = |least| Millis::from(line.duration) >= Scope::of(cluster, line, rules.about(kind)).span(least);
            !has_limits || least().is_none_or(lasts)
        })
    };
    let taken = wordings.iter().flat_map(|wording| {
        wording.event.iter().filter_map(|id| rules.kind(id)).map(move |taken| (taken, Some(wording)))
    });
    let lists = std::iter::once((kind, None)).chain(taken.filter(|&(taken, _)| taken != kind)).map(list);
    // Rules are numbered before events, so a rule's own match of a record comes first.
    let lines = lists.kmerge_by(|a, b| a.order() < b.order());
    // A record counts once for a rule, but each event that it matched can have captures of its own.
    let is_rule = rules.rule(kind).is_some();
    lines.dedup_by(move |a, b| is_rule && a.line == b.line && (a.source, a.broker) == (b.source, b.broker))
}

/// The lines of the event or rule with this id, unless the user has replaced it with nothing.
pub(super) fn lines_named<'c>(cluster: &'c Cluster<'c>, id: &str) -> impl Iterator<Item = &'c Signal> + use<'c> {
    cluster.rules.kind(id).map(|kind| lines_of(cluster, kind)).into_iter().flatten()
}

/// The lines of several, in time order, each with the tag of its id.
pub(super) fn tagged_lines<'c, T: Copy, const N: usize>(
    cluster: &'c Cluster<'c>,
    ids: [(&str, T); N],
) -> impl Iterator<Item = (&'c Signal, T)> + use<'c, T, N> {
    let lists = (0..).zip(ids).map(|(rank, (id, tag))| lines_named(cluster, id).map(move |line| (line, rank, tag)));
    let merged = lists.kmerge_by(|a: &(&Signal, usize, T), b| (a.0.order(), a.1) < (b.0.order(), b.1));
    merged.map(|(line, _, tag)| (line, tag))
}
