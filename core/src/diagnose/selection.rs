//! Which findings a report has, and which of them in full.

use rayon::prelude::*;

use super::episode::Episode;
use super::incident::{Incident, Window};
use super::story;
use crate::cluster::Cluster;
use crate::report::Finding;

/// The episodes that become findings, in time order.
pub(super) struct Selection<'c> {
    episodes: Vec<Episode<'c>>,
    /// For each, its position among all episodes, and whether it is told in full.
    places: Vec<(usize, bool)>,
}

impl<'c> Selection<'c> {
    /// `told` are the incidents in full, and `listed` those in outline. Frees the other episodes.
    pub(super) fn new(mut episodes: Vec<Episode<'c>>, told: &[Incident], listed: &[Incident], window: Window) -> Self {
        let is_wanted = |episode: &Episode| listed.is_empty() && window.overlaps(episode.first, episode.end());
        let mut in_full: Vec<Option<bool>> =
            episodes.iter().map(|episode| is_wanted(episode).then_some(true)).collect();
        // An incident that reaches into the window keeps its cause, however early that was.
        told.iter().flat_map(|incident| &incident.members).for_each(|&member| in_full[member] = Some(true));
        listed.iter().for_each(|incident| in_full[incident.root] = Some(false));
        let mut choices = in_full.iter();
        episodes.retain(|_| choices.next().is_some_and(Option::is_some));
        episodes.shrink_to_fit();
        let places = in_full.into_iter().enumerate().filter_map(|(position, in_full)| Some((position, in_full?)));
        Self { episodes, places: places.collect() }
    }

    /// Each after its position among all episodes.
    pub(super) fn episodes(&self) -> impl Iterator<Item = (usize, &Episode<'c>)> {
        self.places.iter().map(|&(position, _)| position).zip(&self.episodes)
    }

    pub(super) fn findings(&self, cluster: &Cluster) -> Vec<Finding> {
        let finding = |(episode, &(position, in_full)): (_, &(usize, bool))| match in_full {
            true => story::finding(cluster, position, episode),
            false => story::finding_in_outline(cluster, position, episode),
        };
        self.episodes.par_iter().zip(&self.places).map(finding).collect()
    }
}
