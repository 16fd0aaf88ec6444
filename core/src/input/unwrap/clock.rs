//! Makes one stamp of a record's own and its wrapper's. The first is exact, but often only the second has a zone.
//!
//! The difference between the two gives the zone only if the wrapper saw the line when it was written. A log that is
//! printed with `cat` or imported hours later has every difference in turn, so the two clocks must be seen to keep pace.

use crate::time::{HOUR, MINUTE, Millis, SECOND, Stamp, ZONE_STEP, is_dated};

/// How long a line can take to reach its wrapper, and how much earlier a wrapper's rounded time can be.
const LONGEST_DELAY: Millis = MINUTE;
const ROUNDING: Millis = 2 * SECOND;
/// Two clocks that have kept pace for this long are both running.
const SHORTEST_RUN: Millis = 10 * SECOND;

/// What the two clocks showed for one record.
#[derive(Clone, Copy)]
struct Reading {
    own: Millis,
    wrapper: Millis,
    /// How far the writer's clock is ahead, if the line reached its wrapper at once.
    lead: Option<Millis>,
}

impl Reading {
    fn new(own: Stamp, wrapper: Stamp) -> Self {
        let instant = wrapper.in_year_nearest(own.wall).instant(0);
        let ahead = own.wall - instant + LONGEST_DELAY;
        let lead = ahead.div_euclid(ZONE_STEP) * ZONE_STEP;
        let widest = if wrapper.offset.is_some() { 14 * HOUR } else { 26 * HOUR };
        let is_plausible = ahead - lead <= LONGEST_DELAY + ROUNDING && lead.abs() <= widest;
        Self { own: own.wall, wrapper: instant, lead: is_plausible.then_some(lead) }
    }

    fn has_kept_pace_since(self, start: Self) -> bool {
        let elapsed = self.wrapper - start.wrapper;
        elapsed >= SHORTEST_RUN && self.own - start.own <= 2 * elapsed
    }

    /// How much further the writer's clock has moved than the wrapper's.
    fn gain_since(self, start: Self) -> Millis {
        (self.own - start.own) - (self.wrapper - start.wrapper)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    /// How far the writer's stamps are ahead of the wrapper's, or of UTC if those have a zone.
    lead: Option<Millis>,
    /// The first and the last of the latest readings that all have the same lead.
    run: Option<(Reading, Reading)>,
    last_own: Option<Stamp>,
    last: Option<Stamp>,
}

impl Clock {
    pub(super) fn is_set(&self) -> bool {
        self.last_own.is_some()
    }

    /// For a writer that stamps nothing itself, such as the kernel, from another in the same system log.
    pub(super) fn borrow_from(&mut self, other: &Self) {
        if !self.is_set() && other.lead.is_some() {
            (self.lead, self.last_own) = (other.lead, other.last_own);
        }
    }

    #[inline]
    pub(super) fn stamp(&mut self, own: Option<Stamp>, wrapper: Option<Stamp>) -> Option<Stamp> {
        // A wrapper's time is better than a stamp without a date, unless the clock was set to such stamps.
        let keeps_undated = self.last_own.is_some_and(|last| !is_dated(last.wall));
        self.last = match (own.filter(|own| keeps_undated || is_dated(own.wall)), wrapper) {
            (Some(own), _) => Some(self.own(own, wrapper)),
            (None, Some(wrapper)) => Some(self.wrapper(wrapper)),
            (None, None) => own.or(self.last),
        };
        self.last
    }

    fn own(&mut self, mut own: Stamp, wrapper: Option<Stamp>) -> Stamp {
        if let Some(wrapper) = wrapper {
            self.observe(Reading::new(own, wrapper));
            own.offset = own.offset.or(wrapper.offset.and(self.lead).map(|lead| (lead / MINUTE) as i16));
        }
        *self.last_own.insert(own)
    }

    fn observe(&mut self, reading: Reading) {
        let lead_before = self.run.and_then(|(_, last)| last.lead);
        let start = self.run.filter(|_| lead_before == reading.lead).map_or(reading, |(start, _)| start);
        self.run = Some((start, reading));
        let Some(lead) = reading.lead else { return };
        let is_running = reading.has_kept_pace_since(start);
        let is_proven = match self.lead {
            None => is_running,
            // Only daylight saving time moves a clock. Any other difference is a delay in shipping.
            Some(known) => (lead - known).abs() == HOUR && (is_running || lead_before == Some(known)),
        };
        if is_proven {
            self.lead = Some(lead);
        }
    }

    fn wrapper(&self, wrapper: Stamp) -> Stamp {
        let Some(own) = self.last_own else { return wrapper };
        let instant = wrapper.in_year_nearest(own.wall).instant(0);
        let follows_old_record =
            self.run.is_some_and(|(_, last)| last.lead != self.lead && (instant - last.wrapper).abs() <= ROUNDING);
        match self.lead {
            Some(lead) if !follows_old_record => Stamp { wall: instant + lead, ..own },
            // The wrapper's time only says when the log was printed or imported.
            _ => own,
        }
    }
}

/// Looks ahead through a writer's first entries, so that its clock is right from the first of them.
#[derive(Default)]
pub(super) struct Preview {
    clock: Clock,
    /// The first dated stamp, and its wrapper's.
    first: Option<(Stamp, Stamp)>,
    is_uneven: bool,
    first_undated: Option<Stamp>,
    /// The first of the latest undated stamps that reached the wrapper together.
    burst: Option<Reading>,
    has_old_undated: bool,
}

impl Preview {
    pub(super) fn is_done(&self) -> bool {
        self.clock.lead.is_some()
    }

    pub(super) fn add(&mut self, own: Stamp, wrapper: Stamp) {
        let reading = Reading::new(own, wrapper);
        if is_dated(own.wall) {
            let (first_own, first_wrapper) = *self.first.get_or_insert((own, wrapper));
            let first = Reading::new(first_own, first_wrapper);
            self.is_uneven |= reading.lead != first.lead || reading.gain_since(first) > ROUNDING;
            self.clock.observe(reading);
        } else {
            self.first_undated.get_or_insert(own);
            let start = self.burst.filter(|start| reading.wrapper - start.wrapper <= ROUNDING).unwrap_or(reading);
            self.has_old_undated |= reading.gain_since(start) > LONGEST_DELAY;
            self.burst = Some(start);
        }
    }

    /// `None` if the writer has shown no stamp that is better than its wrapper's.
    pub(super) fn into_clock(self) -> Option<Clock> {
        let Some((own, wrapper)) = self.first else {
            let first = self.first_undated.filter(|_| self.has_old_undated)?;
            return Some(Clock { last_own: Some(first), ..Clock::default() });
        };
        // A log too short to show its pace is believed if nothing in it says otherwise.
        let lead_of_all = Reading::new(own, wrapper).lead.filter(|_| !self.is_uneven);
        let mut clock = Clock { lead: self.clock.lead.or(lead_of_all), ..Clock::default() };
        clock.stamp(Some(own), Some(wrapper));
        Some(clock)
    }
}
