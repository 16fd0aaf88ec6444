//! Writes an episode as a finding.

use std::collections::BTreeMap;

use super::place::{finding_id, node_name, quote, time};
use super::{trace, unexplained, values};
use crate::cluster::Signal;
use crate::diagnose::{Episode, EpisodeId};
use crate::name;
use crate::report::{Evidence, Exception, Finding};

/// A finding lists the values of these captures as its subjects.
const SUBJECTS: [&str; 4] = [name::PARTITION, name::TOPIC, name::GROUP, name::CLIENT];
const MOST_SUBJECTS: usize = 1000;
const MOST_QUOTED_WORDINGS: usize = 3;

pub(super) fn in_full(id: EpisodeId, episode: &Episode) -> Finding {
    let mut subjects = BTreeMap::new();
    for name in SUBJECTS {
        let values = episode.values(name);
        if !values.is_empty() {
            subjects.insert(name.to_owned(), values.into_iter().take(MOST_SUBJECTS).map(str::to_owned).collect());
        }
    }
    Finding { subjects, exception: exception(episode), evidence: evidence(episode), ..in_outline(id, episode) }
}

/// Leaves out the subjects and the evidence, and the exception unless that is all there is to know the failure by.
pub(super) fn in_outline(id: EpisodeId, episode: &Episode) -> Finding {
    let cluster = episode.cluster();
    Finding {
        id: finding_id(id),
        rule: episode.rule.id.clone(),
        severity: episode.severity,
        node: node_name(cluster, episode.node),
        cluster: None,
        summary: values::summary(episode),
        because: episode
            .because
            .map(|because| values::fill(because, episode))
            .or_else(|| unexplained::because(episode)),
        count: episode.signals.len(),
        first: time(cluster, episode.first),
        last: time(cluster, episode.last),
        recovered: episode.recovery.and_then(|recovery| time(cluster, recovery.time)),
        subjects: BTreeMap::new(),
        template: unexplained::template(episode),
        exception: if episode.is_unknown() { exception(episode) } else { None },
        evidence: Vec::new(),
    }
}

fn exception(episode: &Episode) -> Option<Exception> {
    trace::exception(trace::of(episode.cluster(), episode.first_signal()))
}

/// Quotes the first line of each of the first few wordings, the longest occurrence, and one of the last lines.
fn evidence(episode: &Episode) -> Vec<Evidence> {
    let mut chosen: Vec<&Signal> = Vec::new();
    for &signal in &episode.signals {
        if chosen.len() == MOST_QUOTED_WORDINGS {
            break;
        }
        if !chosen.iter().any(|other| other.kind() == signal.kind() && other.wording() == signal.wording()) {
            chosen.push(signal);
        }
    }
    let quoted_line = |signal: &Signal| (signal.source(), episode.cluster().catalog.quotes.file_line(signal.quote));
    for signal in episode.longest().into_iter().chain([episode.last_signal()]) {
        if !chosen.iter().any(|other| quoted_line(other) == quoted_line(signal)) {
            chosen.push(signal);
        }
    }
    chosen.sort_by_key(|signal| signal.time);
    chosen.into_iter().map(|signal| quote(episode.cluster(), signal)).collect()
}
