//! Takes the zone of each place from its GC logs, whose stamps name one.
//!
//! A JVM that was given a zone of its own still writes its GC log in the host's. That shows when no start in the
//! server's log lines up with a start in the GC log.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::offsets::Offsets;
use super::placement::{Placement, ZoneBasis};
use crate::cluster::logs::SourceId;
use crate::cluster::who::{Attributed, PlaceId};
use crate::time::{MINUTE, Millis, Stamp, ZONE_STEP};
use crate::tolerance::{JVM_STARTUP, LOGGING_DELAY, WIDEST_OFFSET, WIDEST_ZONE_DIFFERENCE};
use crate::{RuleSet, name};

pub(super) type GcZones = BTreeMap<PlaceId, Placement>;

pub(super) fn find(logs: &Attributed, rules: &RuleSet) -> GcZones {
    let mut gc_logs: BTreeMap<PlaceId, Vec<SourceId>> = BTreeMap::new();
    for (id, source) in logs.catalog.sources.iter_enumerated() {
        if source.has_gc {
            gc_logs.entry(logs.writers.origins[id].place).or_default().push(id);
        }
    }
    let broker_starts = if gc_logs.is_empty() { HashMap::default() } else { broker_starts(logs, rules) };
    (gc_logs.into_par_iter())
        .filter_map(|(place, gc_logs)| {
            let starts = broker_starts.get(&place).map_or(&[][..], Vec::as_slice);
            Some((place, place_by(logs, &gc_logs, starts)?))
        })
        .collect()
}

/// For each place, the sorted stamps without a zone at which a broker started there.
fn broker_starts(logs: &Attributed, rules: &RuleSet) -> HashMap<PlaceId, Vec<Millis>> {
    let starting = rules.kind(name::BROKER_STARTING);
    let mut starts: HashMap<PlaceId, Vec<Millis>> = HashMap::default();
    for signal in logs.signals.items() {
        let statement = logs.statements.of(signal.who);
        if Some(statement.kind) == starting && Stamp::from(signal.time).offset.is_none() {
            starts.entry(logs.writers.origins[statement.source].place).or_default().push(signal.time.wall());
        }
    }
    starts.values_mut().for_each(|starts| starts.sort_unstable());
    starts
}

fn place_by(logs: &Attributed, gc_logs: &[SourceId], broker_starts: &[Millis]) -> Option<Placement> {
    let (mut stamps, mut jvm_starts, mut witness) = (Vec::new(), Vec::<Stamp>::new(), None);
    for &source in gc_logs {
        for line in logs.times.samples.of(source) {
            let stamp = Stamp::from(line.stamp);
            let (Some(fragment), Some(_)) = (line.sample.as_gc(), stamp.offset) else { continue };
            witness.get_or_insert(source);
            if stamps.last() != Some(&stamp) {
                stamps.push(stamp);
            }
            let Some(uptime) = fragment.uptime else { continue };
            let start = Stamp { wall: stamp.wall - uptime, ..stamp };
            if jvm_starts.last().is_none_or(|last| (start.wall - last.wall).abs() >= LOGGING_DELAY) {
                jvm_starts.push(start);
            }
        }
    }
    let (witness, host_offsets) = (witness?, Offsets::observed(stamps.into_iter())?);
    Some(match own_offset_of_jvm(&jvm_starts, broker_starts) {
        Some(offset) => Placement::from_utc(Offsets::fixed(offset), ZoneBasis::JvmStart(witness)),
        None => Placement::from_utc(host_offsets, ZoneBasis::GcLogBeside(witness)),
    })
}

/// The one offset at which each JVM's start is followed by a broker's, unless the host's own offset fits some start.
fn own_offset_of_jvm(jvm_starts: &[Stamp], broker_starts: &[Millis]) -> Option<i16> {
    let mut candidates = Vec::new();
    for jvm in jvm_starts {
        let from = broker_starts.partition_point(|&start| start < jvm.wall - WIDEST_ZONE_DIFFERENCE);
        for start in broker_starts[from..].iter().take_while(|&&start| start < jvm.wall + WIDEST_ZONE_DIFFERENCE) {
            let ahead = start - jvm.instant(0);
            let offset = ahead.div_euclid(ZONE_STEP) * ZONE_STEP;
            if ahead - offset <= JVM_STARTUP && offset.abs() <= WIDEST_OFFSET {
                candidates.push((offset / MINUTE) as i16);
            }
        }
        if jvm.offset.is_some_and(|of_host| candidates.contains(&of_host)) {
            return None;
        }
    }
    let is_unanimous = candidates.len() == jvm_starts.len() && candidates.windows(2).all(|pair| pair[0] == pair[1]);
    if is_unanimous { candidates.first().copied() } else { None }
}
