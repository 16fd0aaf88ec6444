//! Makes the report out of its parts.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::selection::Selection;
use super::{baseline, events, history, incident, inventory, settings, standing};
use crate::cluster::{Cluster, Label};
use crate::diagnose::Diagnosis;
use crate::report::{Report, RuleText, private_names};
use crate::{DetailsFor, Options};

/// Its secrets have yet to be masked. It lists at most `most_kinds` kinds of unexplained record.
pub(crate) fn report<'c>(
    cluster: &'c Cluster<'c>,
    label: Label,
    diagnosis: Diagnosis<'c>,
    options: &Options,
    most_kinds: usize,
) -> Report {
    let (is_detailed, is_for_a_timeline) =
        (options.detailed, options.detailed && options.details_for == DetailsFor::Timeline);
    let Diagnosis { episodes, links, incidents, accounts, window, states, standing, unexplained, risks } = diagnosis;
    let (in_full, in_outline) = incidents.split_at(accounts.len());
    let standing: Vec<_> = standing.iter().filter_map(|condition| standing::of(condition, &episodes, window)).collect();
    let changes = accounts.iter().flat_map(|account| account.changes.iter().copied());
    let rivals = in_full.iter().flat_map(|incident| &incident.rivals).map(|rival| rival.cause);
    let mentioned: Vec<_> = changes.chain(rivals).collect();
    let mut told: Vec<_> = (in_full.par_iter().zip(accounts))
        .map(|(incident, account)| incident::in_full(incident, &account, &episodes, &links))
        .collect();
    told.par_extend(in_outline.par_iter().map(|incident| incident::in_outline(incident, &episodes)));
    // What is no longer needed goes before the findings are written, which is when the most memory is in use.
    let history = states.filter(|_| !is_for_a_timeline).map(|states| history::of(cluster, &states));
    drop(links);
    let new_rules = options.baseline.as_ref().map(|good| (good, baseline::new_rules(&episodes, window, good)));
    let only_incidents = !in_outline.is_empty() || (options.only_incidents && !in_full.is_empty());
    let mut shown = Selection::new(episodes, (in_full, in_outline), &mentioned, (!only_incidents).then_some(window));
    if is_for_a_timeline {
        shown.put_all_in_outline();
    }

    let (sources, skipped) = inventory::sources(cluster);
    let (mut events, mut names) = (None, None);
    if is_detailed {
        let pictured = Some(&told[..]).filter(|told| options.details_for == DetailsFor::Document && !told.is_empty());
        events = Some(events::list(cluster, &shown, window, pictured.map(events::Thinning::around)));
    }
    if is_detailed && !is_for_a_timeline {
        let messages = &cluster.catalog.messages;
        names = Some(private_names(messages.ids().flat_map(|id| messages.captures(id).iter())));
    }
    let overview = inventory::overview(cluster, window);
    let mut report = Report {
        schema: Report::SCHEMA,
        redacted: false,
        clusters: vec![inventory::labelled(label, &overview)],
        unplaced: None,
        overview,
        incidents: told,
        standing,
        coverage: inventory::coverage(cluster),
        findings: shown.findings(),
        rules: rule_texts(cluster, &shown),
        settings: settings::review(cluster, &risks),
        unexplained: super::unexplained::list(cluster, &unexplained, most_kinds),
        baseline: None,
        configuration: baseline::configuration(cluster),
        gc: inventory::gc(cluster, is_detailed),
        sources,
        skipped,
        history,
        events,
        names,
    };
    report.baseline = new_rules.map(|(good, rules)| baseline::comparison(&report, rules, &unexplained, good));
    report
}

fn rule_texts(cluster: &Cluster, shown: &Selection) -> BTreeMap<String, RuleText> {
    let kinds: BTreeSet<_> = shown.episodes().map(|(_, episode)| episode.kind).collect();
    let mut texts = BTreeMap::new();
    for rule in kinds.into_iter().filter_map(|kind| cluster.rules.rule(kind)) {
        let text = RuleText {
            title: rule.title.clone(),
            explanation: rule.explanation.trim().to_owned(),
            references: rule.references.clone(),
            runbooks: rule.runbooks.clone(),
        };
        texts.insert(rule.id.clone(), text);
    }
    texts
}
