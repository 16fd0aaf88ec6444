//! Writes the settings review.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::place::{node_name, path};
use crate::cluster::Cluster;
use crate::diagnose::{Holder, SettingRisk};
use crate::report::{Evidence, RiskySetting};
use crate::rule::Value;

/// Beyond this many lines, an entry quotes only those with a value that it has not yet shown, up to twice as many.
const USUAL_LINES: usize = 12;

/// The nodes and topics for which a check reads the same share one entry.
pub(super) fn review<'c>(cluster: &'c Cluster<'c>, risks: &[SettingRisk<'c>]) -> Vec<RiskySetting> {
    let mut entries: IndexMap<(&str, String), Vec<&SettingRisk>> = IndexMap::new();
    for risk in risks {
        let text = risk.check.text.text(|name| Value::list(risk.values(cluster, name)));
        entries.entry((&risk.check.id, text)).or_default().push(risk);
    }
    entries.sort_keys();
    entries.into_iter().map(|((_, text), alike)| entry(cluster, text, alike)).collect()
}

fn entry<'c>(cluster: &'c Cluster<'c>, text: String, mut alike: Vec<&SettingRisk<'c>>) -> RiskySetting {
    alike.sort_by_key(|risk| match risk.holder {
        Holder::Node(node) => (None, cluster.nodes.name(node)),
        Holder::Topic(topic, _) => (Some(topic), None),
    });
    let (check, mut nodes, mut topics) = (alike[0].check, Vec::new(), Vec::new());
    for risk in &alike {
        match risk.holder {
            Holder::Node(node) => nodes.extend(node_name(cluster, Some(node))),
            Holder::Topic(topic, _) => topics.push(topic.to_owned()),
        }
    }
    RiskySetting {
        cluster: None,
        check: check.id.clone(),
        title: check.title.clone(),
        text,
        nodes,
        topics,
        widens: check.widens.to_vec(),
        evidence: evidence(cluster, &alike),
    }
}

fn evidence<'c>(cluster: &'c Cluster<'c>, risks: &[&SettingRisk<'c>]) -> Vec<Evidence> {
    let (mut lines, mut values) = (Vec::new(), HashSet::default());
    for (name, (value, signal)) in risks.iter().flat_map(|risk| risk.reviewed(cluster)) {
        let room = if values.insert((name, value)) { 2 * USUAL_LINES } else { USUAL_LINES };
        if lines.len() >= room {
            continue;
        }
        let (line, text) = cluster.catalog.quotes.of_setting(signal.quote, name);
        let line = Evidence { path: path(cluster, signal.source()), line: line.into(), text };
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}
