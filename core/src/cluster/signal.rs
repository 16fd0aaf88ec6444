//! One recognised record, once it is known who wrote it and when.

use std::ops::Deref;
use std::sync::Arc;

use super::NodeId;
use crate::rule::Kind;
use crate::time::Millis;

/// There can be many millions, so all that its repeats share is in its gist, whose fields read as its own.
#[derive(Debug)]
pub(crate) struct Signal {
    /// On the cluster's clock.
    pub time: Millis,
    /// Tells a source's records apart and orders them. `Logs::place` has the number to show.
    pub line: u32,
    pub quote: u32,
    pub(super) gist: Arc<Gist>,
}

/// What a record of one source says, who says it, and about whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Gist {
    pub source: u32,
    pub kind: Kind,
    pub wording: u16,
    /// Logged as a warning or worse.
    pub is_alarming: bool,
    pub captures: u32,
    /// How long the thing took that ended at the signal's time.
    pub duration: u32,
    pub writer: NodeId,
    /// The broker and the client that the line is about.
    pub broker: Option<NodeId>,
    pub client: Option<NodeId>,
}

impl Deref for Signal {
    type Target = Gist;

    fn deref(&self) -> &Gist {
        &self.gist
    }
}

impl Signal {
    /// Orders the cluster's signals by time, source and line without reading them, as they lie in memory in that order.
    pub(crate) fn order(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub(crate) fn start(&self) -> Millis {
        // An undated time is too small to go back from.
        (self.time - Millis::from(self.duration)).max(0)
    }
}
