//! The clusters in the logs, of which the tabs show one.

use std::rc::Rc;

use ksleuth_core::report::{ClusterRow, Report, UNPLACED, words};
use yew::prelude::*;

use super::Case;
use crate::session::Shared;
use crate::ui::place::{CLUSTER, Move, Place, use_place};
use crate::ui::route::Tab;
use crate::ui::widgets::{Icon, menu, severity_badge};

const MOST_COINCIDENCES: usize = 2;

/// The cluster that the address names, or else the worst. It is empty where there is only one.
pub(super) fn chosen(report: &Report, place: &Place) -> Rc<str> {
    let of_clusters = report.clusters.iter().filter_map(|cluster| cluster.name.as_deref());
    let mut names = of_clusters.chain(report.unplaced.as_ref().map(|_| UNPLACED));
    let worst = report.incidents.first().map(|incident| incident.cluster.as_deref().unwrap_or(UNPLACED));
    let name = names.clone().find(|&name| name == place.get(CLUSTER)).or(worst).or_else(|| names.next());
    name.filter(|_| report.is_fleet()).unwrap_or_default().into()
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub all: Shared<Report>,
    pub case: Case,
    pub tab: Tab,
}

#[component]
pub(super) fn Clusters(Props { all, case, tab }: &Props) -> Html {
    let place = use_place();
    // With the name in the address, Back returns to the cluster too.
    let choose = place.setter(CLUSTER);
    use_effect_with((case.cluster.clone(), place.get(CLUSTER).to_owned()), move |(shown, named)| {
        if **shown != **named {
            choose.emit(shown.to_string());
        }
    });
    let rows = all.cluster_rows();
    let names: Vec<String> = rows.iter().map(|row| row.name.to_owned()).collect();
    let shown = names.iter().position(|name| **name == *case.cluster).unwrap_or(0);
    let (go, tab) = (place.go.clone(), *tab);
    let switch =
        menu("Cluster", names.clone(), shown, move |to| go.emit(Move::Open(tab.with([(CLUSTER, names[to].clone())]))));
    html! {
        <section class="fleet" aria-label="Clusters">
            if tab == Tab::Incidents {
                <ul>{for rows.iter().enumerate().map(|(position, it)| row(it, position == shown))}</ul>
                for sentence in all.coincidences().take(MOST_COINCIDENCES) {
                    <div class="notice caution">{Icon::Alert.draw()}<div>{sentence}</div></div>
                }
                for note in all.placement_notes() { <p class="muted">{note}</p> }
            }
            <div class="switch">{switch}<p class="muted">{words::overview(case.report())}</p></div>
        </section>
    }
}

fn row(ClusterRow { name, worst, text, .. }: &ClusterRow, is_shown: bool) -> Html {
    html! {
        <li>
            <a class="cluster-row" href={Tab::Incidents.with([(CLUSTER, (*name).to_owned())]).href()} aria-current={is_shown.then_some("true")}>
                <strong>{*name}</strong>
                <span>{worst.map(|(_, severity)| severity_badge(severity))}</span>
                <span>{text}</span>
            </a>
        </li>
    }
}
