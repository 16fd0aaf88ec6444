//! The step that puts every signal on the one clock.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::clock::Clock;
use super::placement::SourceZone;
use super::presence::Presence;
use super::source_clock::SourceClock;
use super::{daylight, zones};
use crate::cluster::logs::{BySource, Catalog, DateAssumption, LocalTimes, SourceChunk, SourceId};
use crate::cluster::who::{Attributed, Attribution, Statements, Writers};
use crate::scan::{RawSignal, SampleLine};
use crate::time::{Millis, Stamp, TimeRange};
use crate::{Options, RuleSet};

/// The sources once every signal has its time on the one clock.
pub(in crate::cluster) struct Timed {
    pub catalog: Catalog,
    pub writers: Writers,
    pub statements: Statements,
    pub clock: Clock,
    pub times: IndexVec<SourceId, SourceTime>,
    /// They are in no order.
    pub signals: Vec<RawSignal<Millis, Attribution>>,
    /// These keep their local stamps, as a detector must first work out when the thing that they measure began.
    pub samples: BySource<SampleLine>,
}

/// When a source has records on the one clock, and what it took to say so.
pub(crate) struct SourceTime {
    /// A source without stamps has no span.
    pub span: Option<TimeRange>,
    /// A source without dates has no zone.
    pub zone: Option<SourceZone>,
    pub assumptions: Vec<DateAssumption>,
    pub presence: Presence,
    pub clock: SourceClock,
    /// For each of its chunks, this covers the seconds in which that has records with a date.
    pub chunks: Vec<Option<TimeRange>>,
}

pub(in crate::cluster) fn put_on_one_clock(mut logs: Attributed, rules: &RuleSet, options: &Options) -> Timed {
    let placements = zones::place(&logs, rules, options);
    daylight::resolve_repeated_hours(&mut logs, &placements);
    let clock = Clock::new(&logs, placements, options.zone.as_ref());

    let Attributed { catalog, writers, statements, mut signals, times: local } = logs;
    let sources = (0..catalog.sources.len()).into_par_iter().map(SourceId::new);
    let times = Vec::from_par_iter(
        sources.map(|source| SourceTime::new(source, &catalog.sources[source].chunks, &local, &clock)),
    )
    .into();
    drop(local.runs);
    // Looking up the offsets is the work, so it is done in parallel before the signals change their type.
    signals.update_all(|source, signal| signal.time = Stamp::utc(clock.instant(source, signal.time.into())).into());
    let signals = signals.into_items().into_iter().map(|signal| signal.at(signal.time.wall())).collect();
    Timed { catalog, writers, statements, clock, times, signals, samples: local.samples }
}

impl SourceTime {
    fn new(source: SourceId, chunks: &[SourceChunk], local: &LocalTimes, clock: &Clock) -> Self {
        let placement = &clock.placements[source];
        let mut chunk_times: Vec<Option<TimeRange>> = vec![None; chunks.len()];
        // Most runs are in the chunk of the one before.
        let (mut line, mut later) = (None, 0);
        let intervals = local.dated_runs(source).map(|run| {
            let start = placement.instant(run.start());
            if line.replace(run.line) != Some(run.line) {
                later = chunks.partition_point(|chunk| chunk.bookmark.first_line <= run.line.into());
            }
            if let Some(times) = chunk_times[..later].last_mut() {
                let own = TimeRange { first: start, last: start + run.length() - 1 };
                *times = Some(times.map_or(own, |times| times.union(own)));
            }
            start..start + run.length()
        });
        let presence = Presence::new(intervals);
        Self {
            span: local.spans[source]
                .map(|span| TimeRange { first: placement.instant(span.first), last: placement.instant(span.last) }),
            zone: local.dated_span(source).map(|span| placement.zone_at(span.last)),
            assumptions: local.assumptions[source].clone(),
            presence,
            clock: SourceClock::new(local.restampings[source].clone(), placement.offsets.clone()),
            chunks: chunk_times,
        }
    }
}
