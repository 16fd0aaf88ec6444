//! The steps of a diagnosis, and all that it found.

use rayon::prelude::*;

use super::account::Account;
use super::episode::{self, Episodes};
use super::incident::{self, Incident, Window};
use super::link::{self, Links};
use super::relapse::Relapses;
use super::review::{self, Risk};
use super::standing::{self, Standing};
use super::state::States;
use super::unexplained::{self, UnexplainedKind};
use super::{excuse, impact, patterns, rank, unknown, usual};
use crate::Options;
use crate::cluster::Cluster;
use crate::tolerance::EXCERPT_RECORDS;
use crate::vocabulary::Status;

/// Only so many of the most important incidents are set against all else that happened at their time.
const MOST_EXAMINED: usize = 100;

pub(crate) struct Diagnosis<'c> {
    pub episodes: Episodes<'c>,
    pub links: Links<'c>,
    /// These are the incidents that reach into the window, the most important first.
    pub incidents: Vec<Incident>,
    /// The first incidents each have one, as far as the options ask for them in full.
    pub accounts: Vec<Account<'c>>,
    pub window: Window,
    /// Only a detailed analysis keeps them.
    pub states: Option<States<'c>>,
    pub standing: Vec<Standing>,
    pub unexplained: Vec<UnexplainedKind<'c>>,
    pub risks: Vec<Risk<'c>>,
}

pub(crate) fn diagnose<'c>(cluster: &'c Cluster<'c>, options: &Options) -> Diagnosis<'c> {
    let baseline = options.baseline.as_ref();
    let find_known = || {
        let relapses = Relapses::find(cluster);
        (episode::find(cluster, &relapses), relapses)
    };
    let (((known, relapses), kinds), states) =
        rayon::join(|| rayon::join(find_known, || unexplained::kinds(cluster, baseline)), || States::replay(cluster));
    let episodes = patterns::add(cluster, usual::lower(known, baseline), &states, &relapses);
    let episodes = unknown::add(cluster, &relapses, episodes, &kinds);
    let episodes = standing::mark(cluster, episodes);
    let (links, risks) = rayon::join(|| link::find(cluster, &episodes), || review::risks(cluster, &states.assignments));
    let (episodes, standing) = standing::lower(cluster, excuse::lower_excused(cluster, episodes, &links), &links);
    let mut incidents = incident::group(&episodes, &links);

    let clock = &cluster.clock;
    let window = Window {
        since: options.since.map(|moment| clock.moment(moment)),
        until: options.until.map(|moment| clock.moment(moment)),
    };
    incidents.retain(|incident| impact::reaches_into(window, incident, &episodes, &states));
    incidents.par_iter_mut().for_each(|incident| {
        if incident.is_over() && impact::outlasts_the_logs(incident, &episodes, &states) {
            incident.status = Status::Unresolved;
        }
    });
    let now = cluster.span().map(|span| span.last.min(window.until.unwrap_or(span.last)));
    rank::sort(&mut incidents, &episodes, options.around.map(|moment| clock.moment(moment)), now);

    let most_in_full = options.incidents_in_full.filter(|_| cluster.records() > EXCERPT_RECORDS);
    let in_full = incidents.par_iter().take(most_in_full.unwrap_or(usize::MAX));
    let accounts = (in_full.enumerate())
        .map(|(rank, incident)| {
            let account = Account::new(incident, &episodes, &links, &states);
            if rank < MOST_EXAMINED { account.examined(incident, &episodes, &states) } else { account }
        })
        .collect();
    let states = if options.detailed { Some(states) } else { None };
    let unexplained = unexplained::ranked(kinds, &episodes, &incidents, window);
    Diagnosis { episodes, links, incidents, accounts, window, states, standing, unexplained, risks }
}
