//! From signals to findings, from findings to incidents, and from those to the report. Knows nothing of bytes or
//! of how a report is shown.

mod blind_spots;
mod condition;
mod episode;
mod events;
mod excuse;
mod impact;
mod incident;
mod inventory;
mod key;
mod last_sign;
mod late_recovery;
mod lines;
mod link;
mod relation;
mod review;
mod ruled_out;
mod scope;
mod selection;
mod series;
mod state;
mod story;
mod suspect;
mod unexplained;
mod values;

use rayon::prelude::*;

use self::selection::Selection;
use self::state::States;
use crate::Options;
use crate::captures::Captures;
use crate::cluster::Cluster;
use crate::report::{Report, RuleText, private_names};

/// Only so many of the most important incidents are set against all else that happened at their time.
const MOST_EXAMINED: usize = 100;

/// Its secrets have yet to be masked.
pub(crate) fn report(cluster: &Cluster, options: &Options) -> Report {
    let explain = || {
        let mut episodes = episode::find(cluster);
        let links = link::find(cluster, &mut episodes);
        let incidents = incident::group(cluster, &episodes, &links);
        (episodes, links, incidents)
    };
    let take_stock = || (States::new(cluster), inventory::sources(cluster), inventory::coverage(cluster));
    let ((episodes, links, mut incidents), (states, (sources, skipped), coverage)) = rayon::join(explain, take_stock);

    let moment = |moment: Option<_>| moment.map(|moment| cluster.clock.moment(moment));
    let window = incident::Window { since: moment(options.since), until: moment(options.until) };
    incidents.retain(|incident| window.overlaps(incident.start, incident.end));
    incident::rank(&mut incidents, &episodes, moment(options.around));
    let (told, listed) = incidents.split_at(options.incidents_in_full.unwrap_or(usize::MAX).min(incidents.len()));
    let tell = |(rank, incident)| {
        story::incident(cluster, incident, &episodes, &links, (rank < MOST_EXAMINED).then_some(&states))
    };
    let mut stories: Vec<_> = told.par_iter().enumerate().map(tell).collect();
    let history = options.detailed.then(|| states.history(cluster));
    // Before the findings are written, which is when the most memory is in use.
    drop((states, links));
    let shown = Selection::new(episodes, told, listed, window);
    stories.par_extend(listed.par_iter().map(|incident| story::incident_in_outline(cluster, incident)));

    let mut rules: Vec<_> = shown.episodes().map(|(_, episode)| episode.kind).collect();
    rules.sort_unstable();
    rules.dedup();
    Report {
        schema: Report::SCHEMA,
        redacted: false,
        overview: inventory::overview(cluster),
        sources,
        skipped,
        history,
        findings: shown.findings(cluster),
        gc: inventory::gc(cluster, options.detailed),
        events: options.detailed.then(|| events::list(cluster, &shown.episodes().collect::<Vec<_>>(), window)),
        names: options.detailed.then(|| private_names(cluster.logs.all_captures().flat_map(Captures::iter))),
        incidents: stories,
        coverage,
        settings: review::settings(cluster),
        unexplained: unexplained::list(cluster, &incidents, window),
        rules: rules.into_iter().filter_map(|kind| cluster.rules.rule(kind)).map(RuleText::of).collect(),
    }
}

/// Findings are numbered from 1 in time order, which is the order of the episodes.
fn finding_id(episode: usize) -> usize {
    episode + 1
}
