//! An analysis: what it covers, and a tab for each way to look at it.

mod baseline;
mod download;
mod evidence;
mod exception;
mod files;
mod fleet;
mod gc;
mod history;
mod incident;
mod incidents;
mod logs;
mod review;
mod timeline;
mod viewport;
mod window;

use std::rc::Rc;

use ksleuth_core::report::words::{self, Folder};
use ksleuth_core::report::{Evidence, Report, Time};
use yew::prelude::*;

pub(super) use self::download::Download;
use self::evidence::LogViewer;
use super::place::{self, FILE, LINE, LOGGED, Move, Place, use_place};
use super::route::{Route, Tab};
use super::status::some_problems;
use super::widgets::{Icon, LONGEST_MENU, empty, menu, menu_label};
use crate::session::{Analysis, Bundle, Change, Details, Shared};

/// What every view of an analysis needs.
#[derive(Clone, PartialEq)]
struct Case {
    /// Of several clusters, its report has only the one that is shown.
    analysis: Analysis,
    /// That one's name. It is empty where there is no other.
    cluster: Rc<str>,
    /// Left out of the paths that are shown.
    folder: Rc<str>,
    show_line: Callback<LogLine>,
}

#[derive(PartialEq, Properties)]
struct CaseProps {
    case: Case,
}

/// A line that the report points at.
#[derive(Clone, PartialEq)]
struct LogLine {
    path: String,
    line: u64,
    /// What the report quotes of it, if anything.
    text: Option<String>,
    /// When it was logged, in the form of an address.
    time: Option<String>,
}

impl Case {
    fn report(&self) -> &Report {
        &self.analysis.report
    }

    fn shorten<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&*self.folder).unwrap_or(path)
    }

    fn title_of<'a>(&'a self, rule: &'a str) -> &'a str {
        self.report().rules.get(rule).map_or(rule, |rule| &rule.title)
    }

    fn opener<T>(&self, (path, line): (&str, u64), text: Option<&str>, time: Option<Time>) -> Callback<T> {
        let (text, time) = (text.map(str::to_owned), time.map(|time| time.to_string()));
        let line = LogLine { path: path.to_owned(), line, text, time };
        self.show_line.reform(move |_| line.clone())
    }

    /// `file:line`, which opens the log there.
    fn place(&self, path: &str, line: u64, time: Option<Time>) -> Html {
        self.place_button((path, line), self.opener((path, line), None, time))
    }

    fn place_of(&self, Evidence { path, line, text, .. }: &Evidence) -> Html {
        self.place_button((path, *line), self.opener((path, *line), Some(text), None))
    }

    fn place_button(&self, (path, line): (&str, u64), onclick: Callback<MouseEvent>) -> Html {
        html! { <button class="place" {onclick}>{self.shorten(path)}{":"}{line}</button> }
    }

    /// Leads to what all nodes logged around a time.
    fn logs_link(&self, time: Option<Time>) -> Option<Html> {
        let address = logs::around(self.report(), time.filter(|_| self.analysis.has_logs())?.as_millisecond());
        Some(html! { <a href={address.href()}>{"All logs then"}</a> })
    }

    /// The line itself, which opens the log around it.
    fn quote(&self, Evidence { path, line, text, .. }: &Evidence) -> Html {
        html! {
            <button class="quote" onclick={self.opener((path, *line), Some(text), None)}>
                <samp>{text.trim()}</samp>
                <span class="place">{self.shorten(path)}{":"}{line}</span>
            </button>
        }
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub analysis: Analysis,
    pub bundle: Shared<Bundle>,
    pub tab: Tab,
    pub on_change: Callback<Change>,
}

#[component]
pub(super) fn CaseView(Props { analysis, bundle, tab, on_change }: &Props) -> Html {
    let (place, last_opened) = (use_place(), use_mut_ref(|| None));
    let opened = last_opened.clone();
    let case = use_memo((analysis.clone(), fleet::chosen(&analysis.report, &place)), |(analysis, cluster)| Case {
        analysis: analysis.of_cluster(cluster),
        cluster: cluster.clone(),
        folder: Folder::of(&analysis.report).0.into(),
        show_line: place.go.reform(move |at: LogLine| {
            opened.replace(Some(at.clone()));
            Move::Enter(vec![(FILE, at.path), (LINE, at.line.to_string()), (LOGGED, at.time.unwrap_or_default())])
        }),
    });
    let case = Case::clone(&case);
    let view = match tab {
        Tab::Incidents => html! { <>{problems(analysis)}<incidents::Incidents case={case.clone()} /></> },
        Tab::Timeline | Tab::Gc | Tab::Partitions | Tab::Groups if let Some(why) = without_details(analysis) => why,
        Tab::Timeline => html! { <timeline::TimelineTab case={case.clone()} /> },
        Tab::Logs => html! { <logs::Logs case={case.clone()} bundle={bundle.clone()} /> },
        Tab::Gc => html! { <gc::GcCharts case={case.clone()} /> },
        Tab::Partitions => html! { <history::Partitions case={case.clone()} /> },
        Tab::Groups => html! { <history::Groups case={case.clone()} /> },
        Tab::Settings => review::settings(&case),
        Tab::Unexplained => {
            html! { <>{baseline::panel(case.report(), bundle, on_change)}{review::unexplained(&case)}</> }
        }
        Tab::Files => html! { <files::Files case={case.clone()} bundle={bundle.clone()} {on_change} /> },
    };
    let open_line = open_line(&place, last_opened.borrow().as_ref());
    html! {
        <div class="case">
            <div class="overview">
                <h1>
                    {title(&case.folder)}
                    if case.report().redacted { {" "}<span class="tag">{"redacted"}</span> }
                </h1>
                if analysis.report.is_fleet() {
                    <p class="muted">{words::fleet_overview(&analysis.report)}</p>
                } else {
                    <p class="muted">{words::overview(case.report())}</p>
                }
            </div>
            if analysis.report.is_fleet() {
                <fleet::Clusters all={analysis.report.clone()} case={case.clone()} tab={*tab} />
            }
            <nav class="tabs" aria-label="Views">
                {for Tab::ALL.map(|each| tab_link(each, &place, case.report()))}
            </nav>
            <div class="view" key={&*case.cluster}>{view}</div>
            if let Some(at) = open_line {
                <LogViewer key={format!("{}:{}", place.get(FILE), place.get(LINE))}
                    file={bundle.holder(&at.path).cloned()} name={case.shorten(&at.path).to_owned()} {at}
                    on_close={|()| place::go_back()}
                    elsewhere={case.logs_link(window::time_in(&place, LOGGED, case.report()))} />
            }
        </div>
    }
}

/// The address has no room for the line's text, so that is known only of the line that was clicked last.
fn open_line(place: &Place, last_opened: Option<&LogLine>) -> Option<LogLine> {
    let (path, line) = (place.get(FILE), place.get(LINE).parse().ok()?);
    let text = last_opened.filter(|last| last.path == path && last.line == line).and_then(|last| last.text.clone());
    Some(LogLine { path: path.to_owned(), line, text, time: None })
}

fn without_details(analysis: &Analysis) -> Option<Html> {
    match &analysis.details {
        Details::Settled => None,
        Details::Due => Some(empty("Still working this out", "These logs are large, so the incidents came first.")),
        Details::Failed(reason) => {
            Some(empty("This could not be worked out", &format!("The incidents stand, but {reason}. Try fewer logs.")))
        }
    }
}

/// The name of what was dropped.
fn title(folder: &str) -> &str {
    folder.split(['/', '!']).find(|name| !name.is_empty()).unwrap_or("Logs")
}

fn tab_link(tab: Tab, place: &Place, report: &Report) -> Html {
    let is_open = *place.route() == Route::Case(tab);
    let number = match tab {
        Tab::Incidents => report.incidents.len(),
        Tab::Settings => report.settings.len(),
        Tab::Unexplained => report.unexplained.kinds,
        Tab::Files => report.sources.len() + report.skipped.len(),
        _ => 0,
    };
    html! {
        <a href={place.href_of(tab)} aria-current={is_open.then_some("page")}>
            {tab.name()}
            if number > 0 { <span class="count">{words::number(number)}</span> }
        </a>
    }
}

/// Chooses an incident by its number, or `all` of them by 0.
fn incident_menu(
    report: &Report,
    (label, all): (&str, &str),
    chosen: usize,
    on_choose: impl Fn(usize) + 'static,
) -> Html {
    let incidents = (1..).zip(&report.incidents).take(LONGEST_MENU).map(|(number, incident)| {
        let rule = report.finding(incident.root).map_or("", |root| &root.rule);
        let when = words::period(incident.start, incident.start).map(|start| format!(", {start}")).unwrap_or_default();
        let cluster = incident.cluster.as_ref().filter(|_| report.is_fleet()).map(|name| format!(" in {name}"));
        format!("Incident {number}: {rule}{}{when}", cluster.unwrap_or_default())
    });
    menu(
        &menu_label(label, report.incidents.len()),
        std::iter::once(all.to_owned()).chain(incidents),
        chosen,
        on_choose,
    )
}

fn time_cell(time: Option<Time>) -> Html {
    let stamp = time.map(|time| time.to_string());
    let wall = stamp.as_ref().and_then(|stamp| stamp.get(.."2024-03-05T06:07:08.090".len()));
    html! { <td class="when" title={stamp.clone()}>{wall.map(|wall| wall.replace('T', " "))}</td> }
}

/// An answer that rests on less than the user gave says so first.
fn problems(analysis: &Analysis) -> Html {
    let problems = analysis.problems();
    html! {
        if !problems.is_empty() {
            <div class="notice caution" role="status">
                {Icon::Alert.draw()}
                <div>{some_problems(&problems)}</div>
                <a href={Tab::Files.href()}>{"All files"}</a>
            </div>
        }
    }
}
