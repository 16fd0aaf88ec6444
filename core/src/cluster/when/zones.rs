//! Infers the zone in which each source was written, as most stamps name none.

use index_vec::IndexVec;

use super::daylight;
use super::gc_zones::{self, GcZones};
use super::offsets::Offsets;
use super::placement::{ClockGroup, PartialPlacements, Placement, ZoneBasis};
use super::shared_events::SharedEvents;
use crate::cluster::logs::SourceId;
use crate::cluster::who::{Attributed, Role};
use crate::time::{MINUTE, Millis, StampRange, TimeRange, ZONE_STEP};
use crate::tolerance::WIDEST_OFFSET;
use crate::{Options, RuleSet};

/// A source with fewer records is an excerpt, which can be from any time.
const RECORDS_OF_A_WHOLE_LOG: u64 = 30;
/// Logs that were collected together begin and end within this of each other.
const COLLECTED_WITHIN: Millis = MINUTE;

/// Places each source by the best evidence that it has.
pub(super) fn place(logs: &Attributed, rules: &RuleSet, options: &Options) -> IndexVec<SourceId, Placement> {
    let (sources, origins) = (&logs.catalog.sources, &logs.writers.origins);
    let gc_zones = gc_zones::find(logs, rules);
    let by_own_evidence = sources.indices().map(|source| by_own_evidence(logs, source, &gc_zones, options));
    let mut placed = PartialPlacements::new(by_own_evidence.collect(), origins);

    let is_worth_comparing = sources.len() > 1 && !placed.is_complete();
    let shared = if is_worth_comparing { SharedEvents::new(logs, rules) } else { SharedEvents::default() };
    shared.spread(&mut placed);

    // Brokers come first, so that the others are taken to be in their zone and not the other way round.
    let mut order: Vec<SourceId> = sources.indices().collect();
    order.sort_by_key(|&source| (role(logs, source), logs.times.spans[source].is_none()));
    for &source in &order {
        if placed.get(source).is_some() {
            continue;
        }
        let assumed = assume(logs, source, &gc_zones, &order, &placed);
        let assumed = by_overlap(logs, source, &assumed, &placed).unwrap_or(assumed);
        let group = ClockGroup::of(&origins[source]);
        placed.place_group(group, &assumed);
        if shared.involve(group) {
            shared.spread(&mut placed);
        }
    }
    placed.finish()
}

fn role(logs: &Attributed, source: SourceId) -> Role {
    logs.writers.origins[source].main_writer.map_or(Role::Unknown, |writer| logs.writers.nodes.role(writer))
}

fn by_own_evidence(logs: &Attributed, source: SourceId, gc_zones: &GcZones, options: &Options) -> Option<Placement> {
    if let Some(given) = options.input_zones.iter().rfind(|given| given.covers(&logs.catalog.sources[source].path)) {
        return Some(Placement::from_utc(Offsets::Named(given.zone.clone()), ZoneBasis::Given));
    }
    if let Some(own) = Offsets::observed(logs.times.spans[source].into_iter().flat_map(StampRange::ends)) {
        return Some(Placement::from_utc(own, ZoneBasis::OwnStamps));
    }
    // A client's log is often copied in beside those of a broker on another machine.
    if role(logs, source) == Role::Client { None } else { gc_zones.get(&logs.writers.origins[source].place).cloned() }
}

/// Takes the zone of any GC log, or else of the first source in `order` that is placed.
fn assume(
    logs: &Attributed,
    source: SourceId,
    gc_zones: &GcZones,
    order: &[SourceId],
    placed: &PartialPlacements,
) -> Placement {
    if let Some(by_gc) = gc_zones.get(&logs.writers.origins[source].place).or(gc_zones.values().next())
        && let Some(gc_log) = by_gc.basis.evidence()
    {
        return Placement { basis: ZoneBasis::OtherGcLog(gc_log), ..by_gc.clone() };
    }
    for &other in order {
        if let Some(Placement { offsets, is_from_utc, .. }) = placed.get(other) {
            // A client's zone does not make a server's known.
            let is_from_utc = *is_from_utc && role(logs, other) <= role(logs, source);
            return Placement { offsets: offsets.clone(), is_from_utc, basis: ZoneBasis::OtherFile(other) };
        }
    }
    Placement { offsets: daylight::changes_shown_by_stamps(&logs.times), is_from_utc: false, basis: ZoneBasis::Nothing }
}

/// A whole log that misses the short time of the others, and fits into it at one offset only, is taken to be at that.
fn by_overlap(
    logs: &Attributed,
    source: SourceId,
    assumed: &Placement,
    placed: &PartialPlacements,
) -> Option<Placement> {
    let own = span_of_whole_log(logs, source, assumed)?;
    let others = logs.catalog.sources.indices().filter_map(|other| span_of_whole_log(logs, other, placed.get(other)?));
    let others = others.reduce(TimeRange::union)?;
    let shift = (own.first - others.first + COLLECTED_WITHIN).div_euclid(ZONE_STEP) * ZONE_STEP;
    let room_at_the_end = others.last + COLLECTED_WITHIN - (own.last - shift);
    let offset = Millis::from(assumed.offsets.at_wall(own.first)) * MINUTE + shift;
    if shift == 0 || offset.abs() > WIDEST_OFFSET || !(0..ZONE_STEP).contains(&room_at_the_end) {
        return None;
    }
    let offsets = Offsets::fixed((offset / MINUTE) as i16);
    Some(Placement { offsets, is_from_utc: assumed.is_from_utc, basis: ZoneBasis::Overlap })
}

fn span_of_whole_log(logs: &Attributed, source: SourceId, placement: &Placement) -> Option<TimeRange> {
    if logs.catalog.sources[source].records < RECORDS_OF_A_WHOLE_LOG {
        return None;
    }
    let span = logs.times.dated_span(source)?;
    Some(TimeRange { first: placement.instant(span.first), last: placement.instant(span.last) })
}
