//! Writes the warnings and errors that no rule knows, and says why one of them matters.

use super::place::{finding_id, quote, time};
use super::trace;
use crate::cluster::Cluster;
use crate::diagnose::{self, Alarm, Episode, Trend};
use crate::record::Level;
use crate::report::{self, Unexplained, UnexplainedKind};
use crate::signature::Signature;
use crate::words::{number, span_in_words};
use crate::{name, signature};

pub(super) fn list(cluster: &Cluster, kinds: &[diagnose::UnexplainedKind], most: usize) -> Unexplained {
    let (warnings, errors): (Vec<_>, Vec<_>) = kinds.iter().partition(|kind| kind.is_warning());
    Unexplained {
        warnings: warnings.iter().map(|kind| kind.signals.len() as u64).sum(),
        errors: errors.iter().map(|kind| kind.signals.len() as u64).sum(),
        kinds: kinds.len(),
        merged_kinds: kinds.iter().filter(|kind| kind.signature.is_merged()).count(),
        top: kinds.iter().take(most).map(|kind| one(cluster, kind)).collect(),
    }
}

fn one(cluster: &Cluster, kind: &diagnose::UnexplainedKind) -> UnexplainedKind {
    let (first, last) = (kind.signals[0], kind.signals[kind.signals.len() - 1]);
    let trace = trace::of(cluster, first);
    UnexplainedKind {
        cluster: None,
        level: Level::NAMES[kind.signature.level as usize].to_owned(),
        template: signature::template(&kind.signature.words),
        count: kind.signals.len() as u64,
        first: kind.signals.iter().find_map(|signal| time(cluster, signal.time)),
        last: time(cluster, last.time),
        near_incident: kind.near_incident.map(|position| position + 1),
        example: quote(cluster, first),
        message: Some(trace.message.clone()),
        logger: trace.logger.clone(),
        exception: trace::exception(trace),
        trend: trend(kind.trend),
        merged: kind.signature.is_merged(),
        finding: kind.episode.map(finding_id),
    }
}

fn trend(trend: Trend) -> Option<report::Trend> {
    match trend {
        Trend::New { .. } | Trend::NotInBaseline => Some(report::Trend::New),
        Trend::Growing { .. } | Trend::AboveBaseline { .. } => Some(report::Trend::Growing),
        Trend::Steady => Some(report::Trend::Steady),
        Trend::InBaseline => Some(report::Trend::Baseline),
        Trend::Occasional => None,
    }
}

/// Tells the failures apart that have the one rule for all that no rule knows.
pub(super) fn template(episode: &Episode) -> Option<String> {
    let signature =
        episode.cluster().captures(episode.first_signal()).get(name::SIGNATURE).and_then(Signature::parse)?;
    let words = signature::template(&signature.words);
    Some(if signature.has_class() { format!("{words} ({})", signature.class) } else { words })
}

/// Reads on from "It matters because".
pub(super) fn because(episode: &Episode) -> Option<String> {
    Some(match episode.alarm? {
        Alarm::Ends => format!("it ended {}", episode.values(name::ENDS).first()?),
        Alarm::Fatal => "it was logged as fatal".to_owned(),
        Alarm::BeforeTrouble => "a failure that it could have caused began just after it".to_owned(),
        Alarm::Pasted => return None,
        Alarm::New { after } => {
            format!("it is new: the log where it begins has nothing like it in the {} before", span_in_words(after))
        }
        Alarm::Growing { peak, earlier_peak } => {
            format!("its kind rose to {} records in a minute, from at most {}", number(peak), number(earlier_peak))
        }
        Alarm::NotInBaseline => "the baseline has nothing like it".to_owned(),
        Alarm::AboveBaseline { times } => format!("its kind is {} times as frequent as in the baseline", number(times)),
        Alarm::StandsAlone => "it is one of only a few kinds of error in these logs".to_owned(),
    })
}
