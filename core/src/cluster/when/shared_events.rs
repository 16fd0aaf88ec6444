//! Finds the distance between two clocks from events that both logged.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::offsets::Offsets;
use super::placement::{ClockGroup, PartialPlacements, Placement, ZoneBasis};
use crate::RuleSet;
use crate::cluster::logs::SourceId;
use crate::cluster::who::{Attributed, Attribution};
use crate::scan::RawSignal;
use crate::time::{MINUTE, PackedStamp, Stamp, ZONE_STEP, is_dated};
use crate::tolerance::{LOGGING_DELAY, WIDEST_ZONE_DIFFERENCE};

type Signal = RawSignal<PackedStamp, Attribution>;

/// The events that more than one group logged. Each is a list of reports, one for each of those groups.
#[derive(Default)]
pub(super) struct SharedEvents(Vec<Vec<Report>>);

#[derive(Clone, Copy)]
struct Report {
    group: ClockGroup,
    source: SourceId,
    stamp: Stamp,
}

/// The offset that one event gives to a group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Vote {
    offset: i16,
    is_from_utc: bool,
}

/// What the events that a group shares with placed groups say of its clock.
#[derive(Default)]
struct Ballot {
    /// An event that fits no zone counts against all of them.
    votes: Vec<Option<Vote>>,
    /// For each vote, this is the first placed source that led to it.
    anchors: HashMap<Vote, SourceId>,
    /// A group that is in its anchor's zone also changes its clock with it.
    changing_zones: HashMap<i16, Offsets>,
}

impl SharedEvents {
    pub(super) fn new(logs: &Attributed, rules: &RuleSet) -> Self {
        let mut reported = Vec::new();
        for source in logs.catalog.sources.indices() {
            let dated = logs.signals.of(source).filter(|signal| is_dated(signal.time.wall()));
            reported.extend(dated.filter_map(|signal| Some((event_key(logs, rules, signal)?, source, signal))));
        }
        reported.par_sort_unstable_by_key(|&(key, source, signal)| (key, source, signal.line));
        let report = |&(_, source, signal): &(u64, SourceId, &Signal)| Report {
            group: ClockGroup::of(&logs.writers.origins[source]),
            source,
            stamp: signal.time.into(),
        };
        let mut events = Vec::new();
        for of_one in reported.chunk_by(|a, b| a.0 == b.0).filter(|of_one| of_one.len() > 1) {
            let (_, source, first) = of_one[0];
            let shared = one_report_for_each_group(of_one.iter().map(report).collect());
            events.extend(shared.map(|reports| ((source, first.line), reports)));
        }
        events.sort_by_key(|&(first, _)| first);
        Self(events.into_iter().map(|(_, reports)| reports).collect())
    }

    pub(super) fn involve(&self, group: ClockGroup) -> bool {
        self.0.iter().flatten().any(|report| report.group == group)
    }

    /// Places each group for which most events that it shares with placed groups agree on an offset. That can place
    /// further groups, so it goes on until none is left.
    pub(super) fn spread(&self, placed: &mut PartialPlacements) {
        let mut has_spread = true;
        while has_spread {
            has_spread = false;
            for (group, ballot) in self.ballots(placed) {
                if let Some(placement) = ballot.majority() {
                    placed.place_group(group, &placement);
                    has_spread = true;
                }
            }
        }
    }

    fn ballots(&self, placed: &PartialPlacements) -> BTreeMap<ClockGroup, Ballot> {
        let mut ballots: BTreeMap<ClockGroup, Ballot> = BTreeMap::new();
        for reports in &self.0 {
            let Some(anchor) = reports.iter().find_map(|report| Some((report, placed.get(report.source)?))) else {
                continue;
            };
            for report in reports.iter().filter(|report| placed.get(report.source).is_none()) {
                ballots.entry(report.group).or_default().vote(report.stamp, anchor);
            }
        }
        ballots
    }
}

/// Two signals with the same key are of one moment, by the `sync` captures of their event.
fn event_key(logs: &Attributed, rules: &RuleSet, signal: &Signal) -> Option<u64> {
    let kind = logs.statements.of(signal.who).kind;
    let names = &rules.event(kind)?.sync;
    if names.is_empty() {
        return None;
    }
    let captures = logs.catalog.messages.captures(signal.message);
    names.iter().try_fold(kind.0.into(), |hash, name| Some(xxh3_64_with_seed(captures.get(name)?.as_bytes(), hash)))
}

fn one_report_for_each_group(mut reports: Vec<Report>) -> Option<Vec<Report>> {
    reports.sort_by_key(|report| (report.group, report.stamp.wall));
    reports.dedup_by(|later, first| later.group == first.group && later.stamp.wall - first.stamp.wall <= LOGGING_DELAY);
    // An event that one group logged twice is not one moment: its numbering has started over.
    let is_one_moment = reports.windows(2).all(|pair| pair[0].group != pair[1].group);
    if reports.len() > 1 && is_one_moment { Some(reports) } else { None }
}

impl Ballot {
    fn vote(&mut self, stamp: Stamp, (anchor, placement): (&Report, &Placement)) {
        let instant = placement.instant(anchor.stamp);
        let ahead = stamp.wall - instant + LOGGING_DELAY;
        if ahead.rem_euclid(ZONE_STEP) > 2 * LOGGING_DELAY || ahead.abs() > WIDEST_ZONE_DIFFERENCE {
            return self.votes.push(None);
        }
        let mut offset = (ahead.div_euclid(ZONE_STEP) * ZONE_STEP / MINUTE) as i16;
        if offset == placement.offsets.at_instant(instant) && !placement.offsets.is_fixed() {
            // The anchor's offset at one fixed time stands for its zone, in whichever season.
            offset = placement.offsets.at_instant(0);
            self.changing_zones.insert(offset, placement.offsets.clone());
        }
        let vote = Vote { offset, is_from_utc: placement.is_from_utc };
        self.anchors.entry(vote).or_insert(anchor.source);
        self.votes.push(Some(vote));
    }

    fn majority(mut self) -> Option<Placement> {
        self.votes.sort_unstable();
        let vote = self.votes.chunk_by(|a, b| a == b).find(|same| 2 * same.len() > self.votes.len())?[0]?;
        let offsets = self.changing_zones.remove(&vote.offset).unwrap_or(Offsets::fixed(vote.offset));
        Some(Placement { offsets, is_from_utc: vote.is_from_utc, basis: ZoneBasis::SharedEvents(self.anchors[&vote]) })
    }
}
