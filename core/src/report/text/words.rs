//! Numbers, times and paths in few characters.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::unexplained::gist;
use crate::report::{
    Confidence, Finding, Incident, Report, Severity, SourceKind, StandingCondition, Status, Time, Unexplained,
    key_parts,
};
use crate::time::MINUTE;
use crate::words::span_in_words;
pub(crate) use crate::words::{count, number, some_of};

/// `2019-04-03 05:00:35 to 05:02:35`.
pub fn period(start: Option<Time>, end: Option<Time>) -> Option<String> {
    let (start, end) = (start?, end?);
    Some(match (start.to_the_second(), end.to_the_second()) {
        (from, to) if from == to => from,
        (from, _) if start.date() == end.date() => format!("{from} to {}", end.time_of_day()),
        (from, to) => format!("{from} to {to}"),
    })
}

/// `2 min 5 s`, unless it is under a second.
pub fn length(start: Option<Time>, end: Option<Time>) -> Option<String> {
    Some(end?.as_millisecond() - start?.as_millisecond()).filter(|&span| span >= 1000).map(span_in_words)
}

/// `prod/broker-2`, as far as there are a cluster and a node.
pub(crate) fn in_cluster(cluster: Option<&str>, node: Option<&str>) -> String {
    cluster.into_iter().chain(node).join("/")
}

/// `no recovery logged`.
pub fn status(status: Status) -> &'static str {
    match status {
        Status::Recovered => "recovered",
        Status::Stopped => "its log lines stopped",
        Status::Ongoing => "still going",
        Status::Unresolved => "no recovery logged",
    }
}

/// Like [`status`], and says how long the logs go on without a recovery, as a few seconds prove nothing.
pub(crate) fn outcome(report: &Report, incident: &Incident) -> String {
    match (incident.status, length(incident.end, report.overview.last)) {
        (Status::Recovered, _) if let Some(by) = much_later_recovery(incident) => {
            format!("recovered by {}", by.to_the_second())
        }
        (Status::Ongoing, Some(rest)) => format!("still going at its last line, {rest} before the logs end"),
        (Status::Ongoing, None) => "still going as the logs end".to_owned(),
        (Status::Stopped, _) => "then those lines stopped, with no recovery logged".to_owned(),
        (Status::Unresolved, Some(rest)) => format!("no recovery in the {rest} of logs after it"),
        (Status::Unresolved, None) => "the logs end without a recovery".to_owned(),
        (other, _) => status(other).to_owned(),
    }
}

/// When it began, what it is, and whether it is over. An incident goes by its root, unless that alone would be routine.
pub(crate) fn incident_in_a_line(report: &Report, incident: &Incident) -> String {
    let Some(root) = report.finding(incident.root) else { return String::new() };
    let when = root.first.map(|time| time.to_the_second() + "  ").unwrap_or_default();
    let harm = key_parts::harm(report, incident).filter(|_| root.severity == Severity::Info);
    let harm = harm.map(|harm| format!("{} after ", harm.rule)).unwrap_or_default();
    format!("{when}{harm}{}, {}", name_of_root(root, incident), status(incident.status))
}

/// `isr-shrank on broker-2 (no cause found)`.
pub(crate) fn name_of_root(root: &Finding, incident: &Incident) -> String {
    let on = root.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
    let doubt = if incident.confidence == Confidence::Unknown { " (no cause found)" } else { "" };
    format!("{}{on}{}", root.rule, gist(root).map_or(doubt.to_owned(), |gist| format!(" ({gist})")))
}

/// Why an incident's cause is only likely.
pub fn doubt(incident: &Incident) -> &'static str {
    let is_all_linked = incident.links.len() + 1 == incident.findings.len();
    if !incident.alternatives.is_empty() {
        "another cause fits too"
    } else if is_all_linked && incident.links.iter().all(|link| link.seen) {
        "the lines suggest it, but do not prove it"
    } else {
        "some effects are tied to it by time only"
    }
}

/// `1,700 lines over 23 h 58 min`.
pub fn extent(condition: &StandingCondition) -> String {
    let over = length(condition.first, condition.last).map(|length| format!(" over {length}"));
    format!("{}{}", count(condition.count, "line"), over.unwrap_or_default())
}

fn much_later_recovery(incident: &Incident) -> Option<Time> {
    let last = incident.timeline.iter().rfind(|entry| entry.recovery)?.time?;
    if last.as_millisecond() - incident.end?.as_millisecond() > MINUTE { Some(last) } else { None }
}

/// The first few names, as far as they fit in about a line.
fn some_nodes(names: &[String]) -> String {
    const MOST: usize = 6;
    const MOST_BYTES: usize = 100;
    let lengths = names.iter().take(MOST).scan(0, |length, name| {
        *length += name.len();
        Some(*length)
    });
    match lengths.take_while(|&length| length <= MOST_BYTES).count() {
        0 if names.len() > 1 => count(names.len(), "client"),
        fitting => some_of(names, fitting.max(1)),
    }
}

pub(crate) fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Info => Style::new(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Error => AnsiColor::Red.on_default(),
        Severity::Critical => AnsiColor::Red.on_default().bold(),
    }
}

/// `Kafka 3.9.1 with KRaft`.
pub(crate) fn cluster(report: &Report) -> Option<String> {
    let modes = report.overview.modes.iter().map(|mode| if mode == crate::name::KRAFT { "KRaft" } else { "ZooKeeper" });
    match (some_of(&report.overview.versions, 3).as_str(), modes.collect::<Vec<_>>().join(" and ").as_str()) {
        ("", "") => None,
        (versions, "") => Some(format!("Kafka {versions}")),
        ("", modes) => Some(format!("Kafka with {modes}")),
        (versions, modes) => Some(format!("Kafka {versions} with {modes}")),
    }
}

/// What the logs are and cover, in up to three sentences.
pub fn overview(report: &Report) -> String {
    let Report { overview, sources, .. } = report;
    let records: u64 = sources.iter().map(|source| source.records).sum();
    let mut text = format!("{}, {}", count(report.file_count(), "file"), count(records, "record"));
    if let Some(period) = period(overview.first, overview.last) {
        let zone = overview.last.and_then(|time| time.offset());
        text += &format!(", {period} {}", zone.as_deref().unwrap_or("(zone unknown)"));
    }
    text += &cluster(report).map_or(".".to_owned(), |cluster| format!(". {cluster}."));
    if !overview.nodes.is_empty() {
        text += &format!(" Logs of {}.", some_nodes(&overview.nodes));
    }
    text
}

/// What the logs of several clusters are, in a sentence.
pub fn fleet_overview(report: &Report) -> String {
    let records: u64 = report.sources.iter().map(|source| source.records).sum();
    let (files, clusters) = (count(report.file_count(), "file"), count(report.clusters.len(), "cluster"));
    let overviews = report.parts().filter_map(|cluster| cluster.overview.as_ref());
    let has_one_zone = overviews.filter_map(|overview| overview.last).map(Time::offset).all_equal();
    let zones = if has_one_zone { "" } else { " Each cluster's times are in its own zone." };
    format!("{clusters} in {files}, {}.{zones}", count(records, "record"))
}

/// What to say in place of [`NoIncident`] if the report's window is empty, which is no sign of health.
pub const EMPTY_WINDOW: &str = "The logs have no records in the time that was asked for, so they say nothing of it.";

/// What to say in place of [`NoIncident`] if the report has standing conditions.
pub const ONLY_STANDING: &str = "No failure begins in these logs, but some clients fail all through them.";

/// Says of a report without an incident that nothing was found. A failure that was brief is still a known one.
pub fn nothing_found(report: &Report) -> &'static str {
    if report.findings.is_empty() {
        "No known failure is in these logs."
    } else {
        "No incident is in these logs, only what is routine or was brief."
    }
}

/// What a report without an incident comes to.
pub enum NoIncident {
    /// Nothing was recognised, and nothing is alarming.
    NoLogs,
    /// Records that no rule explains, such as `2 errors`.
    Unexplained(String),
    /// Known logs with no error left over.
    NothingFound,
}

impl NoIncident {
    /// A paste of lines that no rule knows may well be Kafka's, so its warnings count too.
    pub fn of(report: &Report) -> Self {
        let is_recognised = report.sources.iter().any(|source| matches!(source.kind, SourceKind::Log | SourceKind::Gc));
        match (report.unexplained.errors, report.unexplained.warnings) {
            (errors @ 1.., _) => Self::Unexplained(count(errors, "error")),
            _ if is_recognised => Self::NothingFound,
            (_, 0) => Self::NoLogs,
            (_, warnings) => Self::Unexplained(count(warnings, "warning")),
        }
    }
}

/// `2 errors and 9 warnings that no rule knows, of 3 kinds`, without a level that has none.
pub fn unexplained(all: &Unexplained) -> String {
    let levels = [(all.errors, "error"), (all.warnings, "warning")].into_iter().filter(|&(records, _)| records > 0);
    let levels: Vec<_> = levels.map(|(records, level)| count(records, level)).collect();
    format!("{} that no rule knows, of {}", levels.join(" and "), count(all.kinds, "kind"))
}

/// `(12 more not shown)`, or nothing.
pub(crate) fn not_shown(left_out: usize) -> String {
    if left_out > 0 { format!("({} more not shown)", number(left_out)) } else { String::new() }
}

/// The folder that all of a report's files are in, with its last separator. Paths are shown from there.
pub struct Folder<'a>(pub &'a str);

impl<'a> Folder<'a> {
    /// Empty if they share none.
    pub fn of(report: &'a Report) -> Self {
        Self::of_paths(report.sources.iter().map(|source| source.path.as_str()))
    }

    pub(crate) fn of_paths(mut paths: impl Iterator<Item = &'a str>) -> Self {
        let first = paths.next().unwrap_or_default();
        let shared = |path: &str| first.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
        let shared = &first[..first.floor_char_boundary(paths.map(shared).min().unwrap_or(first.len()))];
        Self(&first[..shared.rfind(['/', '\\']).map_or(0, |separator| separator + 1)])
    }

    pub(crate) fn shorten<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(self.0).unwrap_or(path)
    }

    pub(crate) fn place(&self, path: &str, line: u64) -> String {
        format!("{}:{line}", self.shorten(path))
    }
}
