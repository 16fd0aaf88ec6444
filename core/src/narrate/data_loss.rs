//! Says whether an incident cost records, also when nothing shows that it did.

use itertools::Itertools;

use super::place::finding_id;
use super::{sentences, values};
use crate::cluster::{Cluster, Role};
use crate::diagnose::{Account, BlindSpot, EpisodeId, Episodes, Impact, Incident, MissingBrokers};
use crate::report::DataLoss;

const ACKS: &str = "acks";
const MOST_SIGNS: usize = 3;

pub(super) fn of<'c>(incident: &Incident, account: &Account<'c>, episodes: &Episodes<'c>) -> DataLoss {
    let cluster = episodes[incident.root].cluster();
    // A change is `info` however much it destroys.
    let counts =
        |&id: &EpisodeId| episodes[id].rule.loses_records && (episodes[id].is_serious() || id == incident.root);
    let signs: Vec<_> = incident.members.iter().copied().filter(counts).collect();
    let (mut said, mut offsets, mut harmless) = (Vec::new(), None, "");
    for fact in &account.impact {
        match &fact.claim {
            Impact::Truncated { partitions, may_be_acknowledged: true } => {
                offsets = Some(partitions.values().map(|cut| cut.offsets).fold(0, u64::saturating_add));
                said.push(sentences::impact(cluster, &fact.claim));
            }
            Impact::Truncated { .. } if all_producers_wait(cluster) => {
                harmless = " What was truncated had not been replicated, and the producers in these logs use acks=all.";
            }
            Impact::Truncated { .. } => {
                let cut = sentences::impact(cluster, &fact.claim);
                said.push(format!("{cut} A producer with acks=0 or 1 would not have sent those again."));
            }
            Impact::Wiped { .. } => said.push(sentences::impact(cluster, &fact.claim)),
            _ => {}
        }
    }
    let kinds = signs.iter().map(|&id| &*episodes[id]).unique_by(|episode| episode.kind);
    said.extend(kinds.take(MOST_SIGNS.saturating_sub(said.len())).map(values::summary));
    DataLoss {
        suspected: !said.is_empty(),
        text: if said.is_empty() { no_sign(account) + harmless } else { said.join(" ") },
        offsets,
        findings: signs.into_iter().map(finding_id).collect(),
    }
}

/// It is false if no producer logged its setting.
fn all_producers_wait(cluster: &Cluster) -> bool {
    let mut values = cluster.settings.all_of_role(ACKS, Role::Client).peekable();
    values.peek().is_some() && values.all(|acks| ["all", "-1"].contains(&acks))
}

fn no_sign(account: &Account) -> String {
    let lacks_a_broker = account.blind_spots.iter().any(|fact| match &fact.claim {
        BlindSpot::MissingLogs { brokers: MissingBrokers::These(nodes), .. } => !nodes.is_empty(),
        BlindSpot::MissingLogs { brokers: MissingBrokers::All, .. } => true,
        _ => false,
    });
    let caveat = if lacks_a_broker { " A broker whose logs are missing could have dropped some unseen." } else { "" };
    format!("These logs show no sign that acknowledged records were lost or skipped.{caveat}")
}
