//! The answer: the incidents in order, with the first one open.

use std::collections::{BTreeMap, BTreeSet};

use ksleuth_core::report::words::{self, NoIncident, count, length, period};
use ksleuth_core::report::{Confidence, Report, Status, Time};
use yew::prelude::*;

use super::incident::{
    IncidentView,
    findings::{Alike, by_rule},
};
use super::{Case, CaseProps};
use crate::session::Details;
use crate::ui::place::{Move, Place, use_place};
use crate::ui::route::Tab;
use crate::ui::widgets::{Icon, LONGEST_MENU, menu, menu_label, severity_badge, use_pages, use_switch};

const ORDER: &str = "order";
const BY_TIME: &str = "time";
/// The numbers of the incidents that are open.
const OPEN: &str = "open";

#[component]
pub(super) fn Incidents(CaseProps { case }: &CaseProps) -> Html {
    let (pages, place) = (use_pages(30), use_place());
    let is_by_time = place.get(ORDER) == BY_TIME;
    let rows = use_memo((case.clone(), is_by_time), |(case, _)| {
        let (report, all) = (case.report(), 0..case.report().incidents.len());
        if is_by_time { in_time_order(report, all).into_iter().map(|at| vec![at]).collect() } else { recurring(report) }
    });
    let open = open(&place);
    let last_open = rows.iter().rposition(|alike| alike.iter().any(|at| open.contains(at)));
    let shown = pages.shown().max(last_open.map_or(0, |row| row + 1));
    let reorder = place
        .go
        .reform(|at| Move::Choose(vec![(ORDER, if at == 0 { "" } else { BY_TIME }.to_owned()), (OPEN, String::new())]));
    html! {
        <>
            if rows.is_empty() { {nothing_found(case.report())} }
            if case.report().incidents.len() > 1 {
                <div class="order">
                    {menu("Order", ["Most important first", "By time, one by one"], is_by_time.into(), move |at| reorder.emit(at))}
                </div>
            }
            for alike in rows.iter().take(shown) {
                <Failure case={case.clone()} alike={alike.clone()} open={alike.iter().copied().find(|at| open.contains(at))} />
            }
            {pages.more(rows.len() - (shown - pages.shown()), if is_by_time { "incident" } else { "failure" })}
            {standing(case.report())}
            if rows.is_empty() || case.analysis.details == Details::Settled {
                <Routine case={case.clone()} />
            } else if case.analysis.details == Details::Due {
                <p class="muted">{"Any routine findings will follow."}</p>
            } else {
                <p class="muted">{"The routine findings could not be listed here. The JSON download has them."}</p>
            }
        </>
    }
}

/// Their positions. Until the user chooses, the most important one is open, but not in a list by time.
fn open(place: &Place) -> BTreeSet<usize> {
    match place.get(OPEN) {
        "" if place.get(ORDER) != BY_TIME => BTreeSet::from([0]),
        numbers => numbers.split(',').filter_map(|number| number.parse::<usize>().ok()?.checked_sub(1)).collect(),
    }
}

fn in_time_order(report: &Report, positions: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut positions = Vec::from_iter(positions);
    positions.sort_by_key(|&at| report.incidents[at].start.map_or(i64::MAX, Time::as_millisecond));
    positions
}

/// The positions of the incidents, with those together that are one failure coming back.
fn recurring(report: &Report) -> Vec<Vec<usize>> {
    let mut by_root: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, incident) in report.incidents.iter().enumerate() {
        by_root.entry(report.finding(incident.root).map(|root| (root.failure(), &root.node))).or_default().push(at);
    }
    let mut failures: Vec<_> = by_root.into_values().collect();
    failures.sort();
    failures
}

#[derive(PartialEq, Properties)]
struct FailureProps {
    case: Case,
    /// The most important comes first.
    alike: Vec<usize>,
    /// The one of them that is open.
    open: Option<usize>,
}

#[component]
fn Failure(FailureProps { case, alike, open: opened }: &FailureProps) -> Html {
    let (place, report) = (use_place(), case.report());
    let (is_open, at) = (opened.is_some(), opened.unwrap_or(alike[0]));
    let incident = &report.incidents[at];
    let Some(root) = report.finding(incident.root) else { return Html::default() };
    let recurrence = |&at: &usize| {
        let incident = &report.incidents[at];
        let when = period(incident.start, incident.end).unwrap_or_else(|| "No date".to_owned());
        format!("{when}, {}, incident {}", incident.severity, at + 1)
    };
    let others: Vec<_> = open(&place).into_iter().filter(|other| !alike.contains(other)).collect();
    let show = place.setter(OPEN).reform(move |shown: Option<usize>| {
        let numbers: Vec<_> = others.iter().chain(&shown).map(|at| (at + 1).to_string()).collect();
        if numbers.is_empty() { "none".to_owned() } else { numbers.join(",") }
    });
    let toggle = show.reform(move |_| Some(at).filter(|_| !is_open));
    let times = in_time_order(report, alike.iter().copied());
    let (first, last) = (&report.incidents[times[0]], &report.incidents[times[times.len() - 1]]);
    let which_time = || {
        let listed = in_time_order(report, BTreeSet::from_iter(alike.iter().copied().take(LONGEST_MENU).chain([at])));
        let (options, chosen) = (Vec::from_iter(listed.iter().map(recurrence)), listed.iter().position(|&it| it == at));
        let label = menu_label("Which time", alike.len());
        menu(&label, options, chosen.unwrap_or_default(), move |to| show.emit(listed.get(to).copied()))
    };
    html! {
        <article class={classes!("panel", "incident", incident.severity.to_string())}>
            <h2>
                <button class="headline" aria-expanded={is_open.to_string()} onclick={toggle}>
                    {Icon::Chevron.draw()}
                    <span class="title">
                        <span class="muted figure">{at + 1}</span>
                        if incident.confidence == Confidence::Unknown { {"Cause not found. "} }
                        {case.title_of(&root.rule)}
                    </span>
                    <span class="facts">
                        {severity_badge(incident.severity)}
                        {status(incident.status)}
                        if let Some(node) = &root.node { <code>{node}</code> }
                        <span class="figure">
                            {period(incident.start, incident.end)}
                            {length(incident.start, incident.end).map(|length| format!(" ({length})"))}
                        </span>
                        if alike.len() > 1 {
                            <span class="tag">
                                {count(alike.len(), "time")}
                                {period(first.start, last.end).map(|range| format!(", {range}"))}
                            </span>
                        }
                    </span>
                </button>
            </h2>
            if is_open {
                if alike.len() > 1 { <div class="toolbar">{which_time()}</div> }
                <IncidentView key={at} case={case.clone()} {at} />
            }
        </article>
    }
}

fn status(status: Status) -> Html {
    let (class, icon) = match status {
        Status::Recovered => ("good", Some(Icon::Check)),
        Status::Stopped => ("plain", None),
        _ => ("urgent", Some(Icon::Alert)),
    };
    html! { <span class={classes!("badge", class)}>{icon.map(Icon::draw)}{words::status(status)}</span> }
}

fn nothing_found(report: &Report) -> Html {
    let (icon, title, text) = match NoIncident::of(report) {
        _ if report.overview.window_is_empty => (Icon::Alert, "No records", words::EMPTY_WINDOW.into()),
        _ if !report.standing.is_empty() => (Icon::Alert, "No incident", words::ONLY_STANDING.into()),
        NoIncident::NoLogs => (
            Icon::Alert,
            "No Kafka logs",
            "Nothing here looks like a log of Kafka, ZooKeeper, a client or a JVM.".into(),
        ),
        NoIncident::NothingFound => (Icon::Check, "Nothing found", words::nothing_found(report).into()),
        NoIncident::Unexplained(records) => {
            let link = html! { <a href={Tab::Unexplained.href()}>{records}{" that no rule explains"}</a> };
            (Icon::Alert, "No known failure", html! { <>{"But the logs hold "}{link}{"."}</> })
        }
    };
    html! { <div class="panel empty">{icon.draw()}<h2>{title}</h2><p>{text}</p></div> }
}

fn standing(report: &Report) -> Html {
    let all = report.standing.iter().map(|it| format!("{} ({}).", it.summary.trim_end_matches('.'), words::extent(it)));
    html! {
        if !report.standing.is_empty() {
            <div class="panel standing">{super::incident::sentences("Standing conditions", &Vec::from_iter(all))}</div>
        }
    }
}

/// The findings that are in no incident. With no incident to show, they are the answer.
#[component]
fn Routine(CaseProps { case }: &CaseProps) -> Html {
    let toggled = use_switch();
    let report = case.report();
    let by_rule = use_memo(case.clone(), |_| {
        let held: BTreeSet<_> = report.incidents.iter().flat_map(|incident| &incident.findings).collect();
        by_rule(report.findings.iter().filter(|finding| !held.contains(&finding.id)))
    });
    let findings: usize = by_rule.iter().map(Vec::len).sum();
    let is_open = toggled.is_on() != report.incidents.is_empty();
    html! {
        if !by_rule.is_empty() {
            <section class="panel routine">
                <h2>
                    <button class="headline" aria-expanded={is_open.to_string()} onclick={toggled.flip()}>
                        {Icon::Chevron.draw()}
                        <span class="title">{"Routine or brief"}</span>
                        <span class="facts">{count(findings, "finding")}{" outside any incident"}</span>
                    </button>
                </h2>
                if is_open {
                    <ul class="findings">
                        for ids in by_rule.iter() { <li><Alike case={case.clone()} ids={ids.clone()} /></li> }
                    </ul>
                }
            </section>
        }
    }
}
