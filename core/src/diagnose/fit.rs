//! Tests whether one episode can be the cause of another under one `[[caused_by]]`: by subject, order and size.

use itertools::Itertools;
use smallvec::SmallVec;

use super::episode::{Episode, EpisodeId};
use super::late_recovery::PROMPT_RECOVERY;
use crate::cluster::NodeId;
use crate::known::Known;
use crate::name;
use crate::rule::{Amount, Cause};
use crate::time::{DAY, MINUTE, Millis, NO_TIME, SECOND, TimeRange, is_dated};
use crate::tolerance::{AFTERMATH, CLOCK_SKEW};

/// How a cause fits.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    /// The link is seen if the signals of both name a shared subject, and inferred if it rests on time alone.
    pub known: Known,
    /// The effect began this long before the cause began, or after it ended.
    pub distance: Millis,
    /// The effect fell within a planned cause. It may still have gone on too long to be harmless.
    pub is_excused: bool,
    /// The cause was over well before the effect, and was a blip or shorter than the timeout that it is measured against.
    pub is_weak: bool,
}

/// A cause that was over longer ago than this is far from its effect.
const NEAR: Millis = 30 * SECOND;
/// Trouble that began longer ago than this, and goes on all day, explains nothing new.
const ALL_ALONG: Millis = 10 * MINUTE;

/// The least is the best. After the tier come the order in the rule file, the nearer cause and the earlier.
pub(crate) type Rank = (Tier, usize, Millis, EpisodeId);
/// Whether a cause is weak, how its link is known, and whether only a long time ties it. Those of one tier are close.
pub(crate) type Tier = (bool, Known, bool);

impl Fit {
    pub(crate) fn tier(self) -> Tier {
        (self.is_weak, self.known, self.distance > NEAR && self.known != Known::Seen)
    }

    pub(crate) fn rank(self, caused_by: usize, cause: EpisodeId) -> Rank {
        (self.tier(), caused_by, self.distance, cause)
    }
}

/// Why an episode is not the cause of another. The later variants came closer to fitting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Misfit<'c> {
    /// One of the two has a wording with this tag, which the link excludes.
    Excluded(&'c str),
    /// They differ in the capture of this name.
    Subject(&'c str),
    TooLate,
    TooEarly,
    TooMild,
    /// It had been going on all along.
    Standing,
    /// It happened too seldom for most of the effect's repeats.
    TooRare,
    /// It would have had to last this long.
    TooShort(Millis),
    /// It fits, but only weakly, and another fits better.
    Outweighed,
}

/// Whether two episodes have the same subject, from the worst answer to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Different,
    Unknown,
    Same,
}

/// One effect and one of its rule's `[[caused_by]]`, against which causes are tried.
pub(super) struct Trial<'a, 'c> {
    effect: &'a Episode<'c>,
    by: &'c Cause,
    before: Millis,
    within: Millis,
    excluded_by: Option<&'c str>,
}

impl<'a, 'c> Trial<'a, 'c> {
    pub(super) fn new(effect: &'a Episode<'c>, by: &'c Cause) -> Self {
        let (before, within) = (effect.scope.resolve(&by.before), effect.scope.resolve(&by.within));
        Self { effect, by, before, within, excluded_by: effect.first_tag_of(&by.unless_effect) }
    }

    /// No cause that lies outside this can fit.
    pub(super) fn window(&self) -> TimeRange {
        let outage_end = if self.by.same_outage { self.effect.end() + CLOCK_SKEW } else { self.effect.last };
        TimeRange { first: self.effect.first - self.within, last: outage_end.max(self.effect.last + self.before) }
    }

    /// No cause that lies outside this can fit as well as one that has `fit`.
    pub(super) fn window_to_match(&self, fit: Fit) -> TimeRange {
        if self.by.same_outage || fit.is_weak || fit.known != self.best_known() {
            return self.window();
        }
        let (first, last) = (self.effect.first_signal().time, self.effect.last_signal().time);
        TimeRange { first: first - fit.distance, last: last + fit.distance }
    }

    /// No cause that lasts from `start` to `end` can fit better than this.
    pub(super) fn best_case(&self, start: Millis, end: Millis) -> Fit {
        let (first, last) = (self.effect.first_signal().time, self.effect.last_signal().time);
        let distance = if self.by.same_outage { 0 } else { (start - last).max(first - end).max(0) };
        Fit { known: self.best_known(), distance, is_excused: false, is_weak: false }
    }

    fn best_known(&self) -> Known {
        if self.by.same.is_empty() || self.by.inferred { Known::Inferred } else { Known::Seen }
    }

    pub(super) fn fit(&self, cause: &Episode<'c>) -> Result<Fit, Misfit<'c>> {
        let (effect, by) = (self.effect, self.by);
        let mut is_seen = self.best_known() == Known::Seen;
        for name in by.same.iter() {
            match self.agreement(cause, name) {
                Agreement::Different => return Err(Misfit::Subject(name)),
                Agreement::Unknown if by.strict => return Err(Misfit::Subject(name)),
                Agreement::Unknown => is_seen = false,
                Agreement::Same => {}
            }
        }
        let settings = cause.detail(name::SETTING).unwrap_or_default();
        if !by.settings.is_empty() && !settings.iter().any(|setting| by.settings.contains(setting)) {
            return Err(Misfit::Subject(name::SETTING));
        }
        if let Some(tag) = self.excluded_by.or_else(|| cause.first_tag_of(&by.unless_cause)) {
            return Err(Misfit::Excluded(tag));
        }
        // Too much happens in the hours that a state can last for time alone to tie anything to it.
        let end = if is_seen || cause.end() - cause.last <= PROMPT_RECOVERY { cause.end() } else { cause.last };
        let distance = self.distance(cause, end)?;
        // A stop explains nothing that began after the next start and outlasted what was left over from it.
        if by.excuses && cause.recovery.is_some() && effect.first > end + CLOCK_SKEW && effect.last > end + AFTERMATH {
            return Err(Misfit::TooEarly);
        }
        if cause.rule.change && cause.recovery.is_some() && effect.first > end + AFTERMATH {
            return Err(Misfit::TooEarly);
        }
        if cause.is_standing && !effect.is_standing && (!is_seen || effect.first - cause.first > ALL_ALONG) {
            return Err(Misfit::Standing);
        }
        if cause.severity < by.at_least {
            return Err(Misfit::TooMild);
        }
        // Without stamps, only lines that were pasted together can be taken to belong together.
        if effect.last == NO_TIME && cause.first_signal().source() != effect.first_signal().source() {
            is_seen = false;
        }
        let known = if is_seen { Known::Seen } else { Known::Inferred };
        // A stop whose end is not in the logs goes on, and `excuses_up_to` alone limits what it excuses.
        let goes_on = cause.recovery.is_none() && by.excuses_up_to.is_some();
        let is_a_blip = !cause.is_serious() && !cause.rule.root_cause;
        let is_excused = by.excuses && (goes_on || effect.last <= end + self.within);
        Ok(Fit {
            known,
            distance,
            is_excused,
            is_weak: distance > AFTERMATH && (is_a_blip || self.is_below_the_timeout(cause)),
        })
    }

    /// `lasting` asks for a part of a timeout, as other delays can make up the rest.
    fn is_below_the_timeout(&self, cause: &Episode<'c>) -> bool {
        let timeout = self.by.lasting.as_ref().and_then(Amount::setting).and_then(|name| cause.scope.setting(name));
        let timeout = timeout.and_then(|timeout| timeout.parse::<Millis>().ok());
        timeout.zip(cause.longest()).is_some_and(|(timeout, longest)| longest.duration() < timeout)
    }

    /// Whether so many records of the cause's rule could account for the effect's repeats. Several nodes log each
    /// repeat, so it is the busiest of them that tells their number.
    pub(super) fn is_frequent_enough(&self, records: impl FnOnce() -> usize) -> bool {
        let Some(one_in) = self.by.one_in else { return true };
        let repeats = self.effect.signals.iter().map(|signal| signal.writer()).counts().into_values().max();
        records().saturating_mul(one_in) >= repeats.unwrap_or(0)
    }

    /// How far the effect is from a cause that is taken to last until `end`.
    fn distance(&self, cause: &Episode<'c>, end: Millis) -> Result<Millis, Misfit<'c>> {
        let least = self.by.lasting.as_ref().map(|least| cause.scope.resolve(least));
        let distance = match (least, cause.longest()) {
            _ if is_dated(cause.last) != is_dated(self.effect.last) => None,
            (Some(least), Some(longest)) if longest.duration() < least => return Err(Misfit::TooShort(least)),
            (Some(least), Some(_)) => {
                let long_enough = cause.signals.iter().filter(|signal| signal.duration() >= least);
                long_enough.filter_map(|signal| self.distance_from(signal.start(), signal.time)).min()
            }
            (Some(least), None) if end - cause.start < least => return Err(Misfit::TooShort(least)),
            _ if self.by.same_outage => self.distance_in_one_outage(cause, end),
            _ => self.distance_from(cause.start, end),
        };
        distance.ok_or(if cause.start > self.effect.first { Misfit::TooLate } else { Misfit::TooEarly })
    }

    /// Returns `None` if the effect is not in the window of a cause that lasted from `start` to `end`. An episode can
    /// open with a harmless line long before the trouble, so it is in the window if its first signal or most are.
    fn distance_from(&self, start: Millis, end: Millis) -> Option<Millis> {
        let signals = &self.effect.signals;
        let from = signals.partition_point(|signal| signal.time < start - self.before);
        let to = signals.partition_point(|signal| signal.time <= end + self.within);
        if from >= to || (from > 0 && 2 * (to - from) <= signals.len()) {
            return None;
        }
        let onset = signals[from].time;
        Some((start - onset).max(onset - end).max(0))
    }

    /// A death shows at the next start, however much later that is, but not at the start after that. So where the
    /// earlier of the two has a recovery, the later one must lead up to it.
    fn distance_in_one_outage(&self, cause: &Episode, end: Millis) -> Option<Millis> {
        let (earlier, later) =
            if cause.first <= self.effect.first { (cause, self.effect) } else { (self.effect, cause) };
        let Some(recovery) = earlier.recovery else { return self.distance_from(cause.start, end) };
        let leads_up_to_it = (later.first - CLOCK_SKEW..=later.end() + self.within).contains(&recovery.time);
        if leads_up_to_it && later.first - earlier.last <= DAY {
            Some((recovery.time - later.end()).abs())
        } else {
            None
        }
    }

    fn agreement(&self, cause: &Episode<'c>, name: &str) -> Agreement {
        let causes: SmallVec<[NodeId; 4]> = cause.nodes().collect();
        match (name, causes.is_empty(), self.effect.node) {
            (name::NODE, false, Some(effects)) => self.best_agreement(&causes, &[effects]),
            (name::REPORTER, false, _) => self.best_agreement(&causes, &self.effect.writers()),
            (name::NODE | name::REPORTER, ..) => Agreement::Unknown,
            (name::WRITER, ..) => self.best_agreement(&cause.writers(), &self.effect.writers()),
            _ => match cause.shares(name, self.effect) {
                Some(true) => Agreement::Same,
                Some(false) => Agreement::Different,
                None => Agreement::Unknown,
            },
        }
    }

    fn best_agreement(&self, ours: &[NodeId], theirs: &[NodeId]) -> Agreement {
        let nodes = &self.effect.cluster().nodes;
        if ours.iter().any(|node| theirs.contains(node)) {
            Agreement::Same
        } else if ours.iter().any(|&a| theirs.iter().any(|&b| nodes.may_be_one(a, b))) {
            Agreement::Unknown
        } else {
            Agreement::Different
        }
    }
}
