//! Lays out a report's pictures as SVG, for the HTML postmortem and the browser app alike.
//!
//! A picture's size depends on its width and not on the logs: what would overlap is folded. So zooming and panning
//! are simply drawing it again with another [`View`].

mod arrows;
mod axis;
mod canvas;
mod gc;
mod lanes;
mod marks;
mod replication;
mod strips;

use std::ops::RangeInclusive;

use super::{Filter, Incident, Report, Time};
use crate::Moment;
use crate::time::{MINUTE, Millis, SECOND, Stamp};

/// The part of a report to draw, and how large.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct View {
    /// The time at the left edge, as [`Time::as_millisecond`] gives it.
    pub start: i64,
    /// The time at the right edge.
    pub end: i64,
    /// In CSS pixels.
    pub width: f64,
    /// Which lanes, findings, events and partitions to show.
    pub filter: Filter,
    /// The incident, counted from 1, whose stages are numbered. Without one, each incident's arrows are drawn.
    pub incident: Option<usize>,
}

impl View {
    /// All the time that the logs cover, if they have dates.
    pub fn of_report(report: &Report, width: f64) -> Option<Self> {
        let (start, end) = (report.overview.first?.as_millisecond(), report.overview.last?.as_millisecond());
        let margin = ((end - start) / 50).max(SECOND);
        Some(Self { start: start - margin, end: end + margin, width, filter: Filter::default(), incident: None })
    }

    /// The time around an incident, counted from 1, if there is one with dates.
    pub fn of_incident(report: &Report, number: usize, width: f64) -> Option<Self> {
        let (start, end) = report.incidents.get(number.checked_sub(1)?)?.pictured_time()?.into_inner();
        Some(Self { start, end, width, filter: Filter::default(), incident: Some(number) })
    }

    /// The view's filter, which also leaves out what lies outside its time.
    pub fn filter_in_time(&self, report: &Report) -> Filter {
        let [since, until] = [self.start, self.end].map(|edge| Some(Moment::from(report.time_at(edge))));
        Filter { since, until, ..self.filter.clone() }
    }

    fn incident<'a>(&self, report: &'a Report) -> Option<&'a Incident> {
        report.incidents.get(self.incident?.checked_sub(1)?)
    }
}

impl Incident {
    /// The time that its picture covers.
    pub(crate) fn pictured_time(&self) -> Option<RangeInclusive<Millis>> {
        let (start, end) = (self.start?.as_millisecond(), self.end?.as_millisecond());
        let margin = ((end - start) / 6).max(3 * SECOND);
        Some(start - margin..=end + margin)
    }
}

/// Far enough for any log, and near enough that no sum of times overflows.
const LATEST: Millis = 1 << 47;

impl Report {
    /// An edge of a [`View`], in this report's zone.
    #[doc(hidden)]
    pub fn time_at(&self, millisecond: i64) -> Time {
        let instant = millisecond.clamp(0, LATEST);
        // The offset can change with the seasons, so take it from a time nearby.
        let next = self.findings.partition_point(|it| it.first.is_none_or(|time| time.as_millisecond() < instant));
        let nearby = self.findings.get(next).and_then(|finding| finding.first).or(self.overview.last);
        let offset = nearby.and_then(|time| time.0.offset);
        Time(Stamp::new(instant + Millis::from(offset.unwrap_or(0)) * MINUTE, offset))
    }

    /// A moment as an edge of a [`View`]. One without a zone is taken to be in this report's.
    #[doc(hidden)]
    pub fn millisecond_of(&self, moment: Moment) -> i64 {
        let moment = moment.stamp(self.overview.last.is_some_and(Time::has_zone));
        moment.instant(self.time_at(moment.instant(0)).0.offset.unwrap_or(0))
    }
}

/// A finished picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Picture {
    /// An `<svg>` element to put inline in a page that has [`Picture::STYLE`]. All text in it is escaped.
    pub svg: String,
    /// In CSS pixels.
    pub height: f64,
    /// The x of the view's `start`. Pictures of the same width agree on it.
    pub left: f64,
    /// The x of the view's `end`.
    pub right: f64,
    /// What can be pointed at. In the lanes these are the findings' marks, then the events' ticks.
    pub spots: Vec<Spot>,
}

impl Picture {
    /// The CSS for pictures. They take their ink from `currentColor`, and a page can set `--paper` (its
    /// background), `--info`, `--warning`, `--error`, `--critical`, `--pause` and `--accent`.
    pub const STYLE: &str = include_str!("style.css");

    /// The spot near a point. A finding's mark wins over an event's tick.
    pub fn spot_at(&self, x: f64, y: f64) -> Option<&Spot> {
        const REACH: f64 = 9.0;
        let distance = |spot: &Spot| (spot.x - x).hypot(spot.y - y);
        let near = self.spots.iter().filter(|spot| distance(spot) <= REACH);
        near.min_by(|a, b| a.event.is_some().cmp(&b.event.is_some()).then(distance(a).total_cmp(&distance(b))))
    }
}

/// A mark or a tick in a lane, or a pause in a GC chart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Spot {
    /// Its centre.
    pub x: f64,
    /// Its centre.
    pub y: f64,
    /// The id of the finding that a mark shows, or that a tick's event is part of.
    pub finding: Option<usize>,
    /// For a tick, its event's position in [`Report::events`].
    pub event: Option<usize>,
    /// In a GC chart, the positions of its JVM in [`Report::gc`] and of its pause in that one's series.
    pub pause: Option<(usize, usize)>,
    /// How many findings, events or pauses are folded into it. The one named is the gravest.
    pub count: usize,
}
