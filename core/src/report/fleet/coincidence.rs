//! Finds the incidents that began in several clusters at once, which points at something that those share.

use itertools::Itertools;

use crate::report::{Incident, Report, Severity, Time};
use crate::time::{MINUTE, Millis};

const AT_ONCE: Millis = MINUTE;
/// An incident is compared with this many on either side in time, which bounds the work in a flood.
const MOST_NEIGHBOURS: usize = 200;

/// Small troubles coincide by chance all day, so only errors count, or the same failure.
pub(super) fn mark(report: &mut Report) {
    let dated = report.incidents.iter().enumerate().filter_map(|(position, it)| Some((it.start?, position, it)));
    let dated: Vec<_> = dated.filter(|(.., incident)| incident.cluster.is_some()).collect();
    // A cluster whose zone is unknown can only be compared by what its clocks showed.
    let has_zones = dated.iter().all(|(start, ..)| start.has_zone());
    let time = |start: Time| if has_zones { start.as_millisecond() } else { start.0.wall };
    let by_start: Vec<_> = dated.into_iter().sorted_by_key(|&(start, ..)| time(start)).collect();

    let mut marks = Vec::new();
    for (at, &(start, position, incident)) in by_start.iter().enumerate() {
        let neighbours = by_start.iter().take(at + MOST_NEIGHBOURS).skip(at.saturating_sub(MOST_NEIGHBOURS));
        let others = neighbours.filter(|&&(other_start, _, other)| {
            (time(other_start) - time(start)).abs() <= AT_ONCE
                && other.cluster != incident.cluster
                && are_alike(report, incident, other)
        });
        let others = others.sorted_by_key(|&&(_, position, _)| position).unique_by(|(.., other)| &other.cluster);
        marks.push((position, others.map(|(.., other)| other.key.clone()).collect()));
    }
    for (position, keys) in marks {
        report.incidents[position].coincides_with = keys;
    }
}

fn are_alike(report: &Report, a: &Incident, b: &Incident) -> bool {
    let [of_a, of_b] = [a, b].map(|incident| report.finding(incident.root).map(|root| root.failure()));
    of_a == of_b || a.severity.min(b.severity) >= Severity::Error
}
