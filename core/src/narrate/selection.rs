//! Chooses which findings a report has, and which of them in full.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::finding;
use crate::diagnose::{Episode, EpisodeId, Episodes, Incident, Window};
use crate::report::Finding;

#[derive(Clone, Copy)]
enum Depth {
    Full,
    Outline,
}

/// The episodes that become findings, in time order.
pub(super) struct Selection<'c> {
    episodes: Box<[Box<Episode<'c>>]>,
    /// Each of those has an entry here.
    choices: Vec<(EpisodeId, Depth)>,
}

impl<'c> Selection<'c> {
    /// Frees the other episodes. Those that are in no incident are kept if they reach into `others`.
    pub(super) fn new(
        episodes: Episodes<'c>,
        (in_full, in_outline): (&[Incident], &[Incident]),
        mentioned: &[EpisodeId],
        others: Option<Window>,
    ) -> Self {
        let mut depths: IndexVec<EpisodeId, Option<Depth>> = IndexVec::with_capacity(episodes.len());
        for episode in &episodes {
            let is_wanted = others.is_some_and(|window| window.overlaps(episode.first, episode.end()));
            depths.push(if is_wanted { Some(Depth::Full) } else { None });
        }
        // An incident that reaches into the window keeps its cause, however early that was.
        for &member in in_full.iter().flat_map(|incident| &incident.members) {
            depths[member] = Some(Depth::Full);
        }
        for incident in in_outline {
            depths[incident.root] = Some(Depth::Outline);
            depths[incident.gravest] = Some(Depth::Outline);
        }
        for &episode in mentioned {
            depths[episode] = Some(Depth::Full);
        }
        let (mut episodes, mut in_order) = (episodes.raw, depths.iter());
        episodes.retain(|_| in_order.next().is_some_and(Option::is_some));
        Self {
            episodes: episodes.into(),
            choices: depths.into_iter_enumerated().filter_map(|(id, depth)| Some((id, depth?))).collect(),
        }
    }

    pub(super) fn put_all_in_outline(&mut self) {
        self.choices.iter_mut().for_each(|(_, depth)| *depth = Depth::Outline);
    }

    pub(super) fn episodes(&self) -> impl Iterator<Item = (EpisodeId, &Episode<'c>)> {
        self.choices.iter().map(|&(id, _)| id).zip(self.episodes.iter().map(|episode| &**episode))
    }

    pub(super) fn findings(&self) -> Vec<Finding> {
        (self.episodes.par_iter().zip(&self.choices))
            .map(|(episode, &(id, depth))| match depth {
                Depth::Full => finding::in_full(id, episode),
                Depth::Outline => finding::in_outline(id, episode),
            })
            .collect()
    }
}
