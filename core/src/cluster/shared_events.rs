//! Finds the distance between two clocks from events that both logged.

use std::collections::BTreeMap;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::Logs;
use super::offsets::Offsets;
use super::signal::Gist;
use super::zones::{Group, Placement, SKEW, WIDEST_DIFFERENCE, settle};
use crate::RuleSet;
use crate::time::{MINUTE, Stamp, ZONE_STEP, is_dated};

/// Events that more than one group logged, each with its sources and stamps.
#[derive(Default)]
pub(super) struct SharedEvents(Vec<Vec<(Group, u32, Stamp)>>);

impl SharedEvents {
    pub(super) fn new(rules: &RuleSet, logs: &Logs) -> Self {
        let mut names = IndexSet::<_, RandomState>::default();
        let event_of = |gist: &Gist| {
            let event = rules.event(gist.kind).filter(|event| !event.sync.is_empty())?;
            let values: Option<Vec<_>> = event.sync.iter().map(|name| logs.captures(gist.captures).get(name)).collect();
            Some(names.insert_full((gist.kind, values?)).0)
        };
        let events_by_gist: Vec<_> = logs.gists.iter().map(event_of).collect();
        let mut events = vec![Vec::new(); names.len()];
        for (index, source) in (0..).zip(&logs.sources) {
            for signal in source.signals(&logs.raw).filter(|signal| is_dated(signal.stamp.wall())) {
                if let Some(event) = events_by_gist[signal.gist as usize] {
                    events[event].push(((source.place, source.writer), index, Stamp::from(signal.stamp)));
                }
            }
        }
        let usable = events.into_par_iter().filter_map(|mut sightings| {
            sightings.sort_by_key(|&(group, _, stamp)| (group, stamp.wall));
            sightings.dedup_by(|later, earlier| later.0 == earlier.0 && later.2.wall - earlier.2.wall <= SKEW);
            // An event that one group logged twice is not one moment: its numbering has started over.
            (sightings.len() > 1 && sightings.windows(2).all(|pair| pair[0].0 != pair[1].0)).then_some(sightings)
        });
        Self(usable.collect())
    }

    pub(super) fn involves(&self, group: Group) -> bool {
        self.0.iter().flatten().any(|sighting| sighting.0 == group)
    }

    /// Places each group for which most events shared with placed groups agree on an offset.
    pub(super) fn spread(&self, logs: &Logs, placed: &mut [Option<Placement>]) {
        loop {
            // A group that is in its anchor's zone also changes its clock with it.
            let mut alike: HashMap<(Group, i16), Offsets> = HashMap::default();
            let mut votes: BTreeMap<Group, Vec<Option<(i16, bool)>>> = BTreeMap::new();
            for sightings in &self.0 {
                let placement = |source: u32| placed[source as usize].as_ref();
                let Some((stamp, anchor)) =
                    sightings.iter().find_map(|&(_, source, stamp)| Some((stamp, placement(source)?)))
                else {
                    continue;
                };
                let instant = stamp.instant(anchor.offsets.at_wall(stamp.wall));
                for &(group, _, stamp) in sightings.iter().filter(|sighting| placement(sighting.1).is_none()) {
                    let ahead = stamp.wall - instant + SKEW;
                    let fits = ahead.rem_euclid(ZONE_STEP) <= 2 * SKEW && ahead.abs() <= WIDEST_DIFFERENCE;
                    let offset = (ahead.div_euclid(ZONE_STEP) * ZONE_STEP / MINUTE) as i16;
                    if fits && offset == anchor.offsets.at_instant(instant) && !anchor.offsets.is_fixed() {
                        // The anchor's offset at one fixed time stands for its zone, in whichever season.
                        let offset = anchor.offsets.at_instant(0);
                        alike.insert((group, offset), anchor.offsets.clone());
                        votes.entry(group).or_default().push(Some((offset, anchor.is_known)));
                        continue;
                    }
                    votes.entry(group).or_default().push(fits.then_some((offset, anchor.is_known)));
                }
            }
            let mut has_spread = false;
            for (group, mut votes) in votes {
                votes.sort_unstable();
                let majority = votes.chunk_by(|a, b| a == b).find(|same| 2 * same.len() > votes.len());
                if let Some(&[Some((offset, is_known)), ..]) = majority {
                    let basis = "from events that another node also logged";
                    let offsets = alike.remove(&(group, offset)).unwrap_or(Offsets::fixed(offset));
                    settle(group, &Placement { offsets, is_known, basis }, logs, placed);
                    has_spread = true;
                }
            }
            if !has_spread {
                return;
            }
        }
    }
}
