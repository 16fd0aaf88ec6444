//! Groups the warnings and errors that no rule explains.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::incident::{Incident, Window};
use super::story;
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::record::Level;
use crate::report::{Unexplained, UnexplainedKind};
use crate::rule::Kind;
use crate::time::{MINUTE, Millis};

const MOST_LISTED: usize = 100;
const NEAR: Millis = MINUTE;

struct Tally<'c> {
    first: &'c Signal,
    last: Millis,
    count: u64,
}

/// Those that first appear near an incident come first, then the graver, then the more frequent.
pub(super) fn list(cluster: &Cluster, incidents: &[Incident], window: Window) -> Unexplained {
    let mut tallies: IndexMap<&str, Tally, RandomState> = IndexMap::default();
    let is_listed = |line: &&Signal| line.kind == Kind::UNEXPLAINED && window.overlaps(line.time, line.time);
    let lines: Vec<_> = cluster.logs.signals.par_iter().filter(is_listed).collect();
    for line in lines {
        let template = cluster.captures(line).get(name::TEMPLATE).unwrap_or_default();
        let tally = tallies.entry(template).or_insert(Tally { first: line, last: line.time, count: 0 });
        (tally.last, tally.count) = (line.time, tally.count + 1);
    }
    let mut kinds: Vec<_> = (tallies.iter())
        .map(|(template, tally)| {
            let (level, text) = template.split_once(' ').unwrap_or((template, ""));
            let is_near =
                |incident: &Incident| (incident.start - NEAR..=incident.end + NEAR).contains(&tally.first.time);
            (incidents.iter().take(MOST_LISTED).position(is_near), level, text, tally)
        })
        .collect();
    let is_warning = |level: &str| level == Level::NAMES[Level::Warn as usize];
    kinds.sort_by_key(|&(incident, level, _, tally)| {
        (incident.unwrap_or(usize::MAX), is_warning(level), Reverse(tally.count))
    });

    let total =
        |warnings: bool| kinds.iter().filter(|kind| is_warning(kind.1) == warnings).map(|kind| kind.3.count).sum();
    let listed = kinds.iter().take(MOST_LISTED).map(|&(incident, level, text, tally)| UnexplainedKind {
        level: level.to_owned(),
        template: text.to_owned(),
        count: tally.count,
        first: cluster.clock.time(tally.first.time),
        last: cluster.clock.time(tally.last),
        near_incident: incident.map(|position| position + 1),
        example: story::quote(cluster, tally.first),
    });
    Unexplained { warnings: total(true), errors: total(false), kinds: kinds.len(), top: listed.collect() }
}
