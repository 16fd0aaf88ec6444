//! Turns samples into events, by the arithmetic that a pattern cannot do. Rules decide what the events mean.
//!
//! This is the second half of the seam that [`crate::sample`] opens. A detector reads the samples of its own kind and
//! returns a `Detection` for each event, with its figures as numbers. From there on the event is a signal like any
//! other.

mod detection;
mod gc;

pub(super) use self::detection::Context;
pub(super) use self::gc::detect as gc;
pub(crate) use self::gc::{GcOwnerBasis, Jvm};
