//! The logs as sources, before anything is known of who wrote them or in which zone.

mod by_source;
mod catalog;
mod files;
mod first_quotes;
mod join;
mod merged_kinds;
mod source;
mod stages;
mod subject_limit;

pub(super) use self::by_source::BySource;
pub(crate) use self::catalog::{Catalog, SubjectLimit};
pub(super) use self::join::join;
pub(crate) use self::source::{Source, SourceChunk, SourceId};
pub(crate) use self::stages::{DateAssumption, DayOrderBasis};
pub(super) use self::stages::{Dated, Joined, LocalTimes, Restamping};
