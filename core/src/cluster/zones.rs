//! Infers the zone in which each file was written, as most stamps name none.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::offsets::Offsets;
use super::shared_events::SharedEvents;
use super::source::Source;
use super::{Logs, NodeId, Nodes, Role, daylight};
use crate::scan::{GcLine, Share};
use crate::time::{HOUR, MINUTE, Millis, SECOND, ShortStamp, Stamp, ZONE_STEP, is_dated, offset_in_words};
use crate::{Options, RuleSet, name};

pub(super) const WIDEST_DIFFERENCE: Millis = 26 * HOUR;
/// How far apart two machines can log one event, through skew and delay.
pub(super) const SKEW: Millis = 10 * SECOND;
/// How long a JVM can take to log its first line.
pub(super) const LONGEST_START: Millis = 30 * SECOND;

#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub offsets: Offsets,
    /// Whether the offsets are from UTC, and not only from another file whose zone is unknown.
    pub is_known: bool,
    pub basis: &'static str,
}

impl Placement {
    fn known(offsets: Offsets, basis: &'static str) -> Self {
        Self { offsets, is_known: true, basis }
    }

    pub(super) fn describe(&self, at: Stamp) -> Option<String> {
        if !self.is_known && !self.offsets.is_fixed() {
            return Some("unknown, with a change of daylight saving time that its stamps suggest".to_owned());
        }
        let offset = self.offsets.at_wall(at.wall);
        let relative = if self.is_known { "" } else { " against the other files" };
        (self.is_known || offset != 0).then(|| format!("{}{relative}, {}", offset_in_words(offset), self.basis))
    }
}

/// Files with one folder and one writer share a clock.
pub(super) type Group = (u32, Option<NodeId>);

/// A placement for each source, from the best evidence that it has.
pub(super) fn place(rules: &RuleSet, logs: &Logs, nodes: &Nodes, options: &Options) -> Vec<Placement> {
    let role = |source: &Source| source.writer.map_or(Role::Unknown, |writer| nodes.role(writer));
    let by_gc = placements_by_gc(rules, logs);
    let mut placed: Vec<Option<Placement>> = (logs.sources.iter())
        .map(|source| {
            let given = options.input_zones.iter().rfind(|given| given.covers(&source.path));
            let own = || Offsets::observed(source.span.into_iter().flat_map(<[Stamp; 2]>::from));
            (given.map(|given| Placement::known(Offsets::Named(given.zone.clone()), "as given")))
                .or_else(|| Some(Placement::known(own()?, "in its stamps")))
                // A client's log is often copied in beside those of a broker on another machine.
                .or_else(|| by_gc.get(&source.place).filter(|_| role(source) != Role::Client).cloned())
        })
        .collect();

    let is_settled = placed.len() < 2 || placed.iter().all(Option::is_some);
    let shared = if is_settled { SharedEvents::default() } else { SharedEvents::new(rules, logs) };
    let mut order: Vec<usize> = (0..placed.len()).collect();
    order.sort_by_key(|&index| (role(&logs.sources[index]), logs.sources[index].span.is_none()));
    shared.spread(logs, &mut placed);
    for &index in &order {
        if placed[index].is_some() {
            continue;
        }
        let source = &logs.sources[index];
        let lead = order.iter().find_map(|&other| Some((&logs.sources[other], placed[other].as_ref()?)));
        let assumed = match (by_gc.get(&source.place).or(by_gc.values().next()), lead) {
            (Some(gc), _) => Placement { basis: "assumed from a GC log", ..gc.clone() },
            (None, Some((other, lead))) => Placement {
                offsets: lead.offsets.clone(),
                is_known: lead.is_known && role(other) <= role(source),
                basis: "assumed from the other files",
            },
            (None, None) => Placement { offsets: daylight::shown_by_stamps(logs), is_known: false, basis: "" },
        };
        let assumed = by_overlap(source, logs, &placed, &assumed).unwrap_or(assumed);
        settle((source.place, source.writer), &assumed, logs, &mut placed);
        if shared.involves((source.place, source.writer)) {
            shared.spread(logs, &mut placed);
        }
    }
    placed.into_iter().flatten().collect()
}

pub(super) fn settle(group: Group, placement: &Placement, logs: &Logs, placed: &mut [Option<Placement>]) {
    for (_, slot) in logs.sources.iter().zip(placed).filter(|(source, _)| (source.place, source.writer) == group) {
        slot.get_or_insert_with(|| placement.clone());
    }
}

/// The zones of the GC logs in each place. A JVM that was given a zone of its own still writes its GC log in the
/// host's, which shows when no start in the one log lines up with a start in the other.
fn placements_by_gc(rules: &RuleSet, logs: &Logs) -> BTreeMap<u32, Placement> {
    let mut gc_logs: BTreeMap<u32, Vec<&Source>> = BTreeMap::new();
    for source in logs.sources.iter().filter(|source| source.has_gc()) {
        gc_logs.entry(source.place).or_default().push(source);
    }
    let mut broker_starts: HashMap<u32, Vec<Millis>> = HashMap::default();
    let starts = logs.raw_of(rules.kind(name::BROKER_STARTING)).filter(|(stamp, _)| stamp.offset.is_none());
    for (stamp, gist) in starts.collect::<Vec<_>>() {
        broker_starts.entry(logs.source(gist.source).place).or_default().push(stamp.wall);
    }
    let place = |(place, sources): (u32, Vec<&Source>)| {
        let shares: Vec<_> = sources.iter().flat_map(|source| &source.shares).collect();
        let (stamps, starts): (Vec<_>, Vec<_>) = shares.into_par_iter().map(|share| clock_of(logs, share)).unzip();
        let offsets = Offsets::observed(stamps.into_iter().flatten().map(Stamp::from))?;
        let mut jvm_starts: Vec<Stamp> = Vec::new();
        for start in starts.into_iter().flatten().map(Stamp::from) {
            jvm_starts
                .extend(jvm_starts.last().is_none_or(|last| (start.wall - last.wall).abs() >= SKEW).then_some(start));
        }
        let mut starts = broker_starts.get(&place).cloned().unwrap_or_default();
        starts.sort_unstable();

        let mut candidates = Vec::new();
        for jvm in &jvm_starts {
            let near = starts[starts.partition_point(|&start| start < jvm.wall - WIDEST_DIFFERENCE)..].iter();
            let delays =
                near.take_while(|&&start| start < jvm.wall + WIDEST_DIFFERENCE).map(|start| start - jvm.instant(0));
            let fitting =
                delays.filter(|delay| delay.rem_euclid(ZONE_STEP) <= LONGEST_START && delay.abs() < 15 * HOUR);
            candidates.extend(fitting.map(|delay| (delay.div_euclid(ZONE_STEP) * ZONE_STEP / MINUTE) as i16));
            if jvm.offset.is_some_and(|offset| candidates.contains(&offset)) {
                return Some((place, Placement::known(offsets, "from the GC log beside it")));
            }
        }
        let is_unanimous = candidates.len() == jvm_starts.len() && candidates.windows(2).all(|pair| pair[0] == pair[1]);
        Some(match candidates.first().filter(|_| is_unanimous) {
            Some(&offset) => (place, Placement::known(Offsets::fixed(offset), "from its start, which a GC log dates")),
            None => (place, Placement::known(offsets, "from the GC log beside it")),
        })
    };
    gc_logs.into_par_iter().filter_map(place).collect()
}

/// Of the lines that name their zone: their stamps, and when they say that their JVM started.
fn clock_of(logs: &Logs, share: &Share) -> (Vec<ShortStamp>, Vec<ShortStamp>) {
    let (mut stamps, mut starts) = (Vec::new(), Vec::new());
    let lines = logs.raw.gc.within(share.gc.clone());
    for (_, GcLine { stamp, fragment, .. }) in lines.filter(|(_, line)| line.stamp.offset.is_some()) {
        stamps.push(stamp.into());
        starts.extend(fragment.uptime.map(|uptime| ShortStamp::from(Stamp { wall: stamp.wall - uptime, ..stamp })));
    }
    stamps.dedup();
    starts.dedup();
    (stamps, starts)
}

/// A whole log that misses the others' short time, and fits into it at one offset only, is taken to be at that.
fn by_overlap(source: &Source, logs: &Logs, placed: &[Option<Placement>], assumed: &Placement) -> Option<Placement> {
    const WHOLE_LOG: u64 = 30;
    let span_of = |source: &Source, placement: &Placement| {
        let (first, last) = source.span.filter(|span| is_dated(span.0.wall) && source.records >= WHOLE_LOG)?;
        let instant = |stamp: Stamp| stamp.instant(placement.offsets.at_wall(stamp.wall));
        Some((instant(first), instant(last)))
    };
    let (first, last) = span_of(source, assumed)?;
    let others = logs.sources.iter().zip(placed).filter_map(|(other, placement)| span_of(other, placement.as_ref()?));
    let (start, end) = others.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let shift = (first - start + MINUTE).div_euclid(ZONE_STEP) * ZONE_STEP;
    let fits = |shift: Millis| last - shift <= end + MINUTE;
    let offset = Millis::from(assumed.offsets.at_wall(first)) * MINUTE + shift;
    (shift != 0 && offset.abs() <= 14 * HOUR && fits(shift) && !fits(shift - ZONE_STEP)).then(|| Placement {
        offsets: Offsets::fixed((offset / MINUTE) as i16),
        is_known: assumed.is_known,
        basis: "assumed, as only that makes it overlap the other files",
    })
}
