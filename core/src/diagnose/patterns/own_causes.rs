//! The root causes that a node's lines state, which come before any that a pattern would infer for it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::cluster::NodeId;
use crate::diagnose::episode::{Episode, Episodes};
use crate::time::Millis;

/// A node's episodes are in the order of their starts, each after the latest end so far, which bounds a search backwards.
pub(super) struct OwnCauses<'a, 'c>(HashMap<NodeId, Vec<(Millis, &'a Episode<'c>)>>);

impl<'a, 'c> OwnCauses<'a, 'c> {
    pub(super) fn new(known: &'a Episodes<'c>) -> Self {
        let mut by_node: HashMap<NodeId, Vec<(Millis, &Episode)>> = HashMap::new();
        for episode in known.iter().filter(|episode| episode.rule.root_cause).sorted_by_key(|episode| episode.start) {
            let Some(node) = episode.node else { continue };
            let own = by_node.entry(node).or_default();
            own.push((own.last().map_or(episode.end(), |&(end, _)| end.max(episode.end())), episode));
        }
        Self(by_node)
    }

    pub(super) fn overlapping(
        &self,
        node: NodeId,
        window: RangeInclusive<Millis>,
    ) -> impl Iterator<Item = &'a Episode<'c>> {
        let (from, to) = window.into_inner();
        let own = self.0.get(&node).map_or(&[][..], Vec::as_slice);
        let later =
            own[own.partition_point(|&(latest_end, _)| latest_end < from)..].iter().map(|&(_, episode)| episode);
        later.take_while(move |episode| episode.start <= to).filter(move |episode| episode.end() >= from)
    }
}
