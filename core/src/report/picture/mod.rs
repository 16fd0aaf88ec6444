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

use super::{Filter, Incident, Report};
use crate::time::SECOND;

/// The part of a report to draw, and how large.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct View {
    /// The time at the left edge, as [`Time::as_millisecond`](super::Time::as_millisecond) gives it.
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
        Some(Self::with_margin(start, end, (end - start) / 50, width))
    }

    /// The time around an incident, counted from 1, if there is one with dates.
    pub fn of_incident(report: &Report, number: usize, width: f64) -> Option<Self> {
        let incident = report.incidents.get(number.checked_sub(1)?)?;
        let (start, end) = (incident.start?.as_millisecond(), incident.end?.as_millisecond());
        let margin = ((end - start) / 6).max(3 * SECOND);
        Some(Self { incident: Some(number), ..Self::with_margin(start, end, margin, width) })
    }

    fn with_margin(start: i64, end: i64, margin: i64, width: f64) -> Self {
        let margin = margin.max(SECOND);
        Self { start: start - margin, end: end + margin, width, filter: Filter::default(), incident: None }
    }

    fn incident<'a>(&self, report: &'a Report) -> Option<&'a Incident> {
        report.incidents.get(self.incident?.checked_sub(1)?)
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
    /// What can be pointed at in the lanes: the findings' marks, then the events' ticks.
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

/// A mark or a tick in a lane.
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
    /// How many findings or events are folded into it. The one named is the gravest.
    pub count: usize,
}
