//! The signals of a rule or an event: its own, and those of the events that it takes.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::scope::Scope;
use crate::cluster::{Cluster, Signal};
use crate::rule::{Kind, Wording};
use crate::time::Millis;

/// They come in order.
pub(super) fn of_kind<'c>(cluster: &'c Cluster<'c>, kind: Kind) -> impl Iterator<Item = &'c Signal> + use<'c> {
    of_kind_since(cluster, kind, Millis::MIN)
}

fn of_kind_since<'c>(
    cluster: &'c Cluster<'c>,
    kind: Kind,
    since: Millis,
) -> impl Iterator<Item = &'c Signal> + use<'c> {
    let mut lists = vec![long_enough(cluster, kind, kind, None, since)];
    for wording in cluster.rules.wordings(kind) {
        for taken in wording.event.iter().filter_map(|id| cluster.rules.kind(id)).filter(|&taken| taken != kind) {
            lists.push(long_enough(cluster, kind, taken, Some(wording), since));
        }
    }
    // A record counts once for a rule, but each event that it matched can have captures of its own. Rules are numbered
    // before events, so it is the rule's own match that stays.
    let is_rule = cluster.rules.rule(kind).is_some();
    merged(lists).dedup_by(move |a, b| is_rule && a.is_of_same_record(b) && a.broker() == b.broker())
}

/// A merge keeps swapping its lists, and these are large.
fn merged<L: Iterator<Item: Ord>, A: IntoIterator<Item = L>>(lists: A) -> impl Iterator<Item = L::Item> + use<L, A> {
    lists.into_iter().map(Box::new).kmerge()
}

/// The signals of the kind `listed` that meet the `lasting` of the wording by which `owner` has them.
fn long_enough<'c>(
    cluster: &'c Cluster<'c>,
    owner: Kind,
    listed: Kind,
    taken_by: Option<&'c Wording>,
    since: Millis,
) -> impl Iterator<Item = &'c Signal> + use<'c> {
    let (wordings, about) = (cluster.rules.wordings(owner), cluster.rules.about(owner));
    let has_limits = wordings.iter().any(|wording| wording.lasting.is_some());
    cluster.signals_of(listed, since).filter(move |signal| {
        if !has_limits {
            return true;
        }
        let least = taken_by.or_else(|| wordings.get(signal.wording())).and_then(|wording| wording.lasting.as_ref());
        least.is_none_or(|least| signal.duration() >= Scope::of(cluster, signal, about).resolve(least))
    })
}

/// The signals of the event or rule with this id, unless the user has replaced it with nothing.
pub(super) fn named<'c>(cluster: &'c Cluster<'c>, id: &str) -> impl Iterator<Item = &'c Signal> + use<'c> {
    cluster.rules.kind(id).map(|kind| of_kind(cluster, kind)).into_iter().flatten()
}

/// The kinds whose signals the event or rule with this id can have.
pub(super) fn kinds<'c>(cluster: &'c Cluster<'c>, id: &str) -> impl Iterator<Item = Kind> + use<'c> {
    let (rules, own) = (cluster.rules, cluster.rules.kind(id));
    let taken = own.into_iter().flat_map(|own| rules.wordings(own)).flat_map(|wording| wording.event.iter());
    own.into_iter().chain(taken.filter_map(|id| rules.kind(id)))
}

/// Those of its signals that come within `window`.
pub(super) fn named_in<'c>(
    cluster: &'c Cluster<'c>,
    id: &str,
    window: RangeInclusive<Millis>,
) -> impl Iterator<Item = &'c Signal> + use<'c> {
    let (start, end) = window.into_inner();
    let later = cluster.rules.kind(id).map(|kind| of_kind_since(cluster, kind, start)).into_iter().flatten();
    later.take_while(move |signal| signal.time <= end)
}

/// The signals of several ids in order, each with the label of its id. One that has two ids comes twice, in their order.
pub(super) fn labelled<'c, T: Copy, const N: usize>(
    cluster: &'c Cluster<'c>,
    ids: [(&str, T); N],
) -> impl Iterator<Item = (&'c Signal, T)> + use<'c, T, N> {
    let labels = ids.map(|(_, label)| label);
    let lists = ids.iter().enumerate().map(|(rank, (id, _))| named(cluster, id).map(move |signal| (signal, rank)));
    let lists = Vec::from_iter(lists);
    merged(lists).map(move |(signal, rank)| (signal, labels[rank]))
}

/// Whether a signal belongs to a rule by the `[[match]]` at this position. Several of those can take the same event.
pub(super) fn is_by_wording(cluster: &Cluster, signal: &Signal, rule: Kind, position: usize) -> bool {
    if signal.kind() == rule {
        return signal.wording() == position;
    }
    cluster.rules.wordings(rule)[position].event.iter().any(|id| cluster.rules.kind(id) == Some(signal.kind()))
}
