//! Says for each sentence about an incident how sure it is, and what it rests on.

use itertools::Itertools;

use super::lines::{self, known, record, write};
use crate::cluster::Cluster;
use crate::diagnose::{Diagnosis, Evidence, Fact};
use crate::narrate::place::finding_id;
use crate::narrate::sentences;
use crate::words::some_of;

const MOST_PLACES: usize = 4;

pub(super) fn log(cluster: &Cluster, diagnosis: &Diagnosis) {
    let episodes = &diagnosis.episodes;
    for ((number, incident), account) in (1..).zip(&diagnosis.incidents).zip(&diagnosis.accounts) {
        let members = incident.members.iter().map(|&member| finding_id(member)).join(", ");
        write(0, format!("incident {number}: root {}, findings {members}", finding_id(incident.root)));
        for fact in &account.impact {
            log_fact(cluster, "impact", fact, Some(sentences::impact(cluster, &fact.claim)));
        }
        if let Some(fact) = &account.suspect {
            log_fact(cluster, "suspect", fact, sentences::suspect(cluster, &fact.claim));
        }
        for fact in &account.ruled_out {
            log_fact(cluster, "not the cause", fact, sentences::ruled_out(&fact.claim, incident, episodes));
        }
        for fact in &account.blind_spots {
            log_fact(cluster, "not seen", fact, sentences::blind_spot(&fact.claim, incident, episodes));
        }
    }
}

fn log_fact<T>(cluster: &Cluster, heading: &str, fact: &Fact<T>, sentence: Option<String>) {
    let Some(sentence) = sentence else { return };
    write(1, format!("{heading} ({}): {sentence}", known(fact.known)));
    let places = fact.evidence.iter().map(|evidence| match *evidence {
        Evidence::Record(signal) => record(cluster, signal),
        Evidence::Source(source) => lines::source(cluster, source),
    });
    let places: Vec<String> = places.unique().collect();
    if !places.is_empty() {
        write(2, format!("evidence: {}", some_of(&places, MOST_PLACES)));
    }
}
