//! The other causes that would explain an incident about as well as its root.

use super::episode::{EpisodeId, Episodes};
use super::link::{Links, ancestry};
use crate::rule::Cause;

const MOST_RIVALS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Rival {
    pub cause: EpisodeId,
    /// It fits this member of the incident, whose link holds the reason.
    pub effect: EpisodeId,
}

impl Rival {
    pub(crate) fn by<'c>(self, links: &Links<'c>) -> Option<&'c Cause> {
        links[self.effect].as_ref()?.rival.map(|(_, by)| by)
    }
}

/// A rival to a late effect would not explain the rest, so only those to the root's own effects count.
pub(super) fn find(root: EpisodeId, members: &[EpisodeId], episodes: &Episodes, links: &Links) -> Vec<Rival> {
    let mut rivals: Vec<Rival> = Vec::new();
    for &effect in members.iter().filter(|&&member| episodes[member].is_serious()) {
        let Some((cause, _)) = links[effect].as_ref().filter(|link| link.cause == root).and_then(|link| link.rival)
        else {
            continue;
        };
        let is_a_member = ancestry(links, cause).any(|ancestor| members.binary_search(&ancestor).is_ok());
        if !is_a_member
            && rivals.len() < MOST_RIVALS
            && rivals.iter().all(|rival| episodes[rival.cause].kind != episodes[cause].kind)
        {
            rivals.push(Rival { cause, effect });
        }
    }
    rivals
}
