//! How sure a fact is.

/// How the analysis came by a fact. A fact that rests on several others is as sure as the least sure, which is the
/// greatest here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Known {
    /// A log or the user states it.
    Seen,
    /// It follows from what the logs state, or from their silence.
    Inferred,
    /// Nothing shows it, so it is a default or the likeliest guess.
    Assumed,
}
