//! Writes the nodes' settings, and what differs from the baseline.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::cluster::Cluster;
use crate::diagnose::{Episodes, Trend, UnexplainedKind, Window};
use crate::report::{Comparison, LoggedSetting, Report, SettingChange};
use crate::secrets::mask_secrets;
use crate::{Baseline, name};

/// These are kept like settings, but say only who and where a node is.
const NO_SETTINGS: [&str; 7] = [
    name::CLUSTER_ID_SETTING,
    name::LIBRARY,
    name::BOOTSTRAP,
    name::PLATFORM,
    name::CLUSTER_PLATFORM,
    name::POD,
    name::NAMESPACE,
];

/// They are sorted by name and value.
pub(super) fn configuration(cluster: &Cluster) -> Vec<LoggedSetting> {
    let mut named: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    let mut unnamed: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (setting, node, value) in cluster.settings.latest().filter(|it| !NO_SETTINGS.contains(&it.0)) {
        match cluster.nodes.name(node) {
            Some(node) => named.entry((setting, value)).or_default().insert(node),
            None => unnamed.entry(setting).or_default().insert(value),
        };
    }
    let agreed =
        unnamed.into_iter().filter_map(|(setting, values)| Some((setting, values.into_iter().exactly_one().ok()?)));
    let all = named.into_iter().chain(agreed.map(|pair| (pair, BTreeSet::new()))).sorted();
    all.map(|((setting, value), nodes)| LoggedSetting {
        name: setting.to_owned(),
        value: mask_secrets(value.to_owned()),
        cluster: None,
        nodes: nodes.into_iter().map(str::to_owned).collect(),
    })
    .collect()
}

pub(super) fn new_rules(episodes: &Episodes, window: Window, baseline: &Baseline) -> Vec<String> {
    let troubles =
        episodes.iter().filter(|it| it.is_serious() && !it.is_unknown() && window.overlaps(it.first, it.end()));
    troubles.map(|episode| &episode.rule.id).unique().filter(|rule| !baseline.has_trouble(rule)).cloned().collect()
}

pub(super) fn comparison(
    report: &Report,
    new_rules: Vec<String>,
    kinds: &[UnexplainedKind],
    baseline: &Baseline,
) -> Comparison {
    let mut pairs = pairs(&report.configuration, baseline);
    // The nodes can have other names, and an older report has the versions only of all brokers together.
    let versions = [&baseline.versions, &report.overview.versions].map(|versions| versions.join(", "));
    if !pairs.keys().any(|&(setting, ..)| setting == name::VERSION) && !versions.contains(&String::new()) {
        pairs.insert((name::VERSION, &versions[0], &versions[1]), Vec::new());
    }
    let settings = pairs.keys().map(|&(setting, ..)| setting).filter(|it| ![name::VERSION, name::MODE].contains(it));
    Comparison {
        new_rules,
        new_kinds: kinds.iter().filter(|kind| kind.trend == Trend::NotInBaseline).count(),
        unlisted_kinds: baseline.unlisted_kinds,
        compared_settings: settings.dedup().count(),
        changes: (pairs.into_iter().filter(|((_, before, after), _)| before != after))
            .sorted_by_key(|&((setting, ..), _)| setting != name::VERSION)
            .map(|((setting, before, after), nodes)| SettingChange {
                name: setting.to_owned(),
                before: before.to_owned(),
                after: after.to_owned(),
                nodes,
            })
            .collect(),
    }
}

/// Each setting that both have, with its values there and here, and the nodes that have those two.
fn pairs<'a>(ours: &'a [LoggedSetting], baseline: &'a Baseline) -> BTreeMap<(&'a str, &'a str, &'a str), Vec<String>> {
    let mut pairs: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for LoggedSetting { name, value, nodes, .. } in ours {
        let Some(theirs) = baseline.settings.get(name) else { continue };
        if let Some(before) = theirs.get("").filter(|_| nodes.is_empty()) {
            pairs.entry((&**name, &**before, &**value)).or_default();
        }
        for node in nodes {
            if let Some(before) = theirs.get(node).or_else(|| of_all_brokers(theirs).filter(|_| is_a_broker(node))) {
                pairs.entry((name, before, value)).or_default().push(node.clone());
            }
        }
    }
    pairs
}

/// A broker that the baseline does not have is compared with the value on which several of the baseline's agree.
fn of_all_brokers(by_node: &BTreeMap<String, String>) -> Option<&String> {
    let values: Vec<_> = by_node.iter().filter(|(node, _)| is_a_broker(node)).map(|(_, value)| value).collect();
    if values.len() > 1 { values.into_iter().all_equal_value().ok() } else { None }
}

fn is_a_broker(node: &str) -> bool {
    node.strip_prefix("broker-").is_some_and(|id| id.parse::<u32>().is_ok())
}
