//! Which findings a report has, and which of them in full.

use rayon::prelude::*;

use super::episode::Episode;
use super::incident::{Incident, Window};
use super::story;
use crate::cluster::Cluster;
use crate::report::Finding;

pub(super) struct Selection<'a, 'c> {
    /// In time order, each after its position among all episodes.
    pub episodes: Vec<(usize, &'a Episode<'c>)>,
    is_told: Vec<bool>,
}

impl<'a, 'c> Selection<'a, 'c> {
    /// `told` are the incidents in full, and `listed` those in outline.
    pub(super) fn new(all: &'a [Episode<'c>], told: &[Incident], listed: &[Incident], window: Window) -> Self {
        let is_wanted = |episode: &Episode| listed.is_empty() && window.overlaps(episode.first, episode.end());
        let mut is_told: Vec<bool> = all.iter().map(is_wanted).collect();
        // An incident that reaches into the window keeps its cause, however early that was.
        told.iter().flat_map(|incident| &incident.members).for_each(|&member| is_told[member] = true);
        let roots = listed.iter().map(|incident| incident.root);
        let positions = (0..all.len()).filter(|&position| is_told[position]).chain(roots);
        let mut episodes: Vec<_> = positions.map(|position| (position, &all[position])).collect();
        episodes.sort_by_key(|&(position, _)| position);
        Self { episodes, is_told }
    }

    pub(super) fn findings(&self, cluster: &Cluster) -> Vec<Finding> {
        let finding = |&(position, episode): &(usize, _)| match self.is_told[position] {
            true => story::finding(cluster, position, episode),
            false => story::finding_in_outline(cluster, position, episode),
        };
        self.episodes.par_iter().map(finding).collect()
    }
}
