//! Works out who wrote each signal and when. It knows nothing of causes, and holds no sentences.
//!
//! `split` first gives each cluster a digest of its own. After that, each step needs all the files and the result
//! of the step before, which it consumes:
//!
//! | Result | What it adds |
//! |---|---|
//! | `Joined` | Chunks are joined into sources. Stamps are as they were written. |
//! | `Dated` | Every stamp has a full date, on its writer's own clock. |
//! | `Attributed` | Every signal has its writer, and the nodes that it is about. |
//! | `Timed` | Every signal has its time on the one clock. |
//! | `Ordered` | The detectors' events have joined the signals, which are in time order. |
//! | [`Cluster`] | Copies are gone, and the signals are indexed. |

mod by_kind;
mod columns;
mod detect;
mod duplicates;
mod logs;
mod model;
mod order;
mod settings;
mod signal;
mod split;
mod untimed;
mod when;
mod who;

pub(crate) use self::columns::Column;
pub(crate) use self::detect::{GcOwnerBasis, Jvm};
pub(crate) use self::logs::{DateAssumption, DayOrderBasis, SourceChunk, SourceId, SubjectLimit};
pub(crate) use self::model::Cluster;
pub(crate) use self::settings::StatedValue;
pub(crate) use self::signal::Signal;
pub use self::split::{ClusterPlan, Outline};
pub(crate) use self::split::{Label, Part, plan, split};
pub(crate) use self::when::{Presence, ShownZone, SourceClock, SourceZone, ZoneBasis};
pub(crate) use self::who::{NodeId, PlaceId, Role, WriterBasis};
pub(crate) use crate::scan::{MessageId, NamedValues};
use crate::{Digest, Options, RuleSet};

pub(crate) fn build<'r>(rules: &'r RuleSet, digest: Digest, options: &Options) -> Cluster<'r> {
    let joined = logs::join(digest, options.limits.subjects);
    let dated = when::complete_dates(joined);
    let attributed = who::attribute(dated);
    let timed = untimed::drop_borrowed_times(when::put_on_one_clock(attributed, rules, options));
    let ordered = order::merge_with_detected(timed, rules, options.detailed);
    Cluster::new(ordered, rules)
}
