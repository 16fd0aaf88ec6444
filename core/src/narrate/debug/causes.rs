//! Says for each finding which causes were tried, and why each fitted or not.

use super::lines::{known, node, record, write};
use crate::cluster::Cluster;
use crate::diagnose::{self, Candidate, Diagnosis, Episode, EpisodeId, Misfit};
use crate::narrate::place::{finding_id, time};
use crate::rule::Cause;
use crate::time::is_dated;
use crate::words::{count, span_in_words};

pub(super) fn log<'c>(cluster: &'c Cluster<'c>, diagnosis: &Diagnosis<'c>) {
    let episodes = &diagnosis.episodes;
    for ((id, effect), candidates) in episodes.iter_enumerated().zip(diagnose::candidates(cluster, episodes)) {
        if !diagnosis.window.overlaps(effect.first, effect.end()) {
            continue;
        }
        let (records, first) = (count(effect.signals.len(), "record"), record(cluster, effect.first_signal()));
        write(0, format!("{}: {}, {records} from {first}", finding(id, effect), effect.severity));
        if effect.rule.caused_by.is_empty() {
            write(1, "its rule names no cause".to_owned());
        }
        for (position, by) in effect.rule.caused_by.iter().enumerate() {
            let heading = format!("[[caused_by]] {} ({})", position + 1, by.rule.join(", "));
            let mut tried = candidates.iter().filter(|candidate| candidate.caused_by == position).peekable();
            write(1, if tried.peek().is_some() { heading } else { format!("{heading}: no other such finding") });
            for candidate in tried {
                let cause = finding(candidate.cause, &episodes[candidate.cause]);
                write(2, format!("{cause}: {}", verdict(diagnosis, id, by, candidate)));
            }
        }
    }
}

fn finding(id: EpisodeId, episode: &Episode) -> String {
    let cluster = episode.cluster();
    let on = episode.node.map(|about| format!(" on {}", node(cluster, about))).unwrap_or_default();
    let at = time(cluster, episode.first).map(|time| format!(" at {}", time.to_the_second())).unwrap_or_default();
    format!("finding {} {}{on}{at}", finding_id(id), episode.rule.id)
}

fn verdict(diagnosis: &Diagnosis, effect: EpisodeId, by: &Cause, candidate: &Candidate) -> String {
    let fit = match candidate.verdict {
        Ok(fit) => fit,
        Err(misfit) => return why_not(misfit, by, &diagnosis.episodes[candidate.cause], &diagnosis.episodes[effect]),
    };
    let fits = format!("fits ({}, {} apart)", known(fit.known), span_in_words(fit.distance));
    match diagnosis.links[effect].as_deref().copied() {
        Some(link) if link.cause == candidate.cause && link.caused_by == candidate.caused_by => {
            let is_lowered = link.fit.is_excused && !diagnosis.episodes[effect].is_serious();
            format!("{fits}, CHOSEN{}", if is_lowered { ", and excuses it" } else { "" })
        }
        Some(link) if link.caused_by < candidate.caused_by && link.fit.tier() == fit.tier() => {
            format!("{fits}, but an earlier [[caused_by]] has a cause")
        }
        Some(link) if link.rank() < fit.rank(candidate.caused_by, candidate.cause) => {
            format!("{fits}, but finding {} fits at least as well", finding_id(link.cause))
        }
        _ => format!("{fits}, but that link would have closed a circle"),
    }
}

fn why_not(misfit: Misfit, by: &Cause, cause: &Episode, effect: &Episode) -> String {
    match misfit {
        Misfit::Excluded(tag) => format!("no, a wording has the tag `{tag}`"),
        Misfit::Subject(name) => format!("no, `{name}` is not the same"),
        Misfit::TooEarly | Misfit::TooLate if is_dated(cause.last) != is_dated(effect.last) => {
            "no, only one of the two has a date".to_owned()
        }
        Misfit::TooEarly | Misfit::TooLate if by.same_outage => "no, the two are not of one outage".to_owned(),
        Misfit::TooLate => {
            let (late, before) = (span_in_words(cause.start - effect.first), effect.scope.resolve(&by.before));
            format!("no, it began {late} later, and `before` is {}", span_in_words(before))
        }
        Misfit::TooEarly => {
            let (early, within) = (span_in_words(effect.first - cause.start), effect.scope.resolve(&by.within));
            format!("no, it began {early} earlier, and the effect is not `within` {} of its end", span_in_words(within))
        }
        Misfit::TooMild => format!("no, it is below `at_least`, which is {}", by.at_least),
        Misfit::Standing => "no, it is a standing condition".to_owned(),
        Misfit::Outweighed => "no, it is below the timeout and not near".to_owned(),
        Misfit::TooRare => "no, its rule matched less often than `one_in` asks".to_owned(),
        Misfit::TooShort(least) => format!("no, it is shorter than `lasting`, which is {}", span_in_words(least)),
    }
}
