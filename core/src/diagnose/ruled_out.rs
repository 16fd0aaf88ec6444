//! The alarming things near an incident that did not cause it, each with the reason.

use std::collections::BTreeSet;

use super::episode::Episode;
use super::incident::Incident;
use super::link::{self, Misfit};
use super::story;
use crate::cluster::{Cluster, Jvm, Signal};
use crate::name;
use crate::rule::Rule;
use crate::time::{MINUTE, Millis, SECOND, is_dated, span_in_words};
use crate::words::count;

/// How far before and after an incident people look for its cause.
const LOOKED_BACK: Millis = 5 * MINUTE;
const LOOKED_AHEAD: Millis = MINUTE;
/// No timeout is this short.
const HARMLESS_PAUSE: Millis = SECOND;
/// Fewer warnings than this alarm nobody.
const NOTICEABLE: usize = 5;
const MOST_CANDIDATES: usize = 20;
const MOST_MISFITS: usize = 2;

pub(super) fn sentences(incident: &Incident, episodes: &[Episode]) -> Vec<String> {
    if !is_dated(incident.start) {
        return Vec::new();
    }
    let root = &episodes[incident.root];
    let mut sentences = misfits(incident, episodes);
    sentences.extend(harmless_pauses(incident, root));
    sentences.extend(routine_alarms(root.scope.cluster, incident));
    sentences
}

/// Nearby findings of a kind that can cause what was seen, which fit none of it.
fn misfits(incident: &Incident, episodes: &[Episode]) -> Vec<String> {
    let mut kinds = BTreeSet::new();
    let effects = std::iter::once(incident.root).chain(incident.members.iter().copied());
    let effects: Vec<_> =
        effects.filter(|&member| episodes[member].is_serious() && kinds.insert(episodes[member].kind)).collect();
    let from = episodes.partition_point(|episode| episode.first < incident.start - LOOKED_BACK);
    let to = episodes.partition_point(|episode| episode.first <= incident.end + LOOKED_AHEAD);
    let mut candidates: Vec<_> = (from..to)
        .filter(|candidate| episodes[*candidate].rule.root_cause && incident.members.binary_search(candidate).is_err())
        .collect();
    candidates.sort_by_key(|&candidate| episodes[candidate].first.abs_diff(incident.start));

    let sentence = |candidate: usize| {
        let cause = &episodes[candidate];
        let ways =
            effects.iter().flat_map(|&effect| episodes[effect].rule.caused_by.iter().map(move |by| (effect, by)));
        let ways = ways.filter(|(_, by)| !by.excuses && by.rule.contains(&cause.rule.id));
        let misfits: Option<Vec<_>> = ways.map(|(effect, by)| link::misfit(episodes, candidate, effect, by)).collect();
        let reason = match misfits?.into_iter().max()? {
            Misfit::Subject(name::NODE | name::WRITER | name::REPORTER) => "That is another node".to_owned(),
            Misfit::Subject(name) => format!("That is another {name}"),
            Misfit::TooLate => "That came afterwards".to_owned(),
            Misfit::TooEarly => {
                format!("That was over {} earlier", span_in_words((incident.start - cause.end()).max(0)))
            }
            Misfit::TooMild => "That did no harm".to_owned(),
            Misfit::TooShort(least) => format!("That is too short: it takes {} or more", span_in_words(least)),
        };
        let time = cause.scope.cluster.clock.time(cause.first)?;
        Some(format!("{}: {} {reason}.", time.time_of_day(), story::summary(cause)))
    };
    candidates.into_iter().take(MOST_CANDIDATES).filter_map(sentence).take(MOST_MISFITS).collect()
}

/// Whether a GC pause is among the causes that the rule names.
pub(super) fn may_follow_a_pause(cluster: &Cluster, rule: &Rule) -> bool {
    let causes = rule.caused_by.iter().flat_map(|by| by.rule.iter()).filter_map(|id| cluster.rules.kind(id));
    causes
        .flat_map(|kind| cluster.rules.wordings(kind))
        .any(|wording| wording.event.iter().any(|id| id == name::GC_PAUSE))
}

/// The JVM of the episode's node, if its GC log has pauses both before and after the episode began.
pub(super) fn watched_jvm<'c>(episode: &Episode<'c>) -> Option<&'c Jvm> {
    let cluster = episode.scope.cluster;
    let jvm = cluster.jvms.iter().find(|jvm| Some(jvm.node) == episode.node)?;
    let mut spans = jvm.sources.iter().filter_map(|&source| cluster.span_of(source));
    spans.any(|(first, last)| first <= episode.start && episode.first <= last).then_some(jvm)
}

fn harmless_pauses(incident: &Incident, root: &Episode) -> Option<String> {
    let cluster = root.scope.cluster;
    let jvm = watched_jvm(root).filter(|_| !root.rule.root_cause && may_follow_a_pause(cluster, root.rule))?;
    let since = root.start.min(incident.start) - LOOKED_BACK;
    let until = jvm.stops.partition_point(|stop| stop.start <= incident.end);
    let near = jvm.stops[..until].iter().rev().take_while(|stop| stop.end >= since);
    let longest = near.map(|stop| stop.end - stop.start).max().unwrap_or(0);
    let name = cluster.nodes.name(jvm.node).unwrap_or("the JVM");
    (longest < HARMLESS_PAUSE).then(|| match longest {
        0 => format!("GC: the log of {name} covers that time and shows no pause."),
        _ => format!("GC: the longest pause of {name} around that time took {}.", span_in_words(longest)),
    })
}

/// The warnings and errors during the incident that only a routine event matches.
fn routine_alarms(cluster: &Cluster, incident: &Incident) -> Option<String> {
    let signals = &cluster.logs.signals;
    let from = signals.partition_point(|line| line.time < incident.start);
    let to = signals.partition_point(|line| line.time <= incident.end);
    let is_routine =
        |line: &Signal| line.is_alarming && cluster.rules.event(line.kind).is_some_and(|event| event.routine);
    let records = signals[from..to.max(from)].chunk_by(|a, b| (a.source, a.line) == (b.source, b.line));
    let mut routine = records.filter(|record| record.iter().all(is_routine));
    let example = &routine.next()?[0];
    let (_, text) = cluster.logs.quote(example);
    let strings = &cluster.rules.wordings(example.kind).get(usize::from(example.wording))?.contains;
    let words = strings.iter().find(|string| text.contains(string.as_str()))?;
    let words = words.trim_end_matches("0x").trim_matches([' ', ',', '.']);
    let records = 1 + routine.count();
    (records >= NOTICEABLE).then(|| format!("Routine: {}, such as \"{words}\".", count(records, "WARN or ERROR line")))
}
