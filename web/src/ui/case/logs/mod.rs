//! The records of all nodes on one clock.

mod histogram;
mod rows;

use gloo_timers::future::TimeoutFuture;
use ksleuth_core::raw::Level;
use ksleuth_core::report::words::{count, number};
use ksleuth_core::report::{Report, Time};
use yew::prelude::*;

use self::histogram::Bars;
use self::rows::Rows;
use super::{Case, window};
use crate::session::{Bundle, Shared};
use crate::ui::place::{FROM, Move, NODE, Place, SEARCH, TO, cleared, use_place};
use crate::ui::route::{Address, Tab};
use crate::ui::status::some_problems;
use crate::ui::widgets::{Icon, Task, checkbox, empty, menu, name_menu, typed};
use crate::worker::{Launcher, RecordList, RecordQuery};

/// The time whose first record is marked and scrolled to.
const AT: &str = "at";
const LEVEL: &str = "level";
const REGEX: &str = "regex";

const LEVELS: [(Option<Level>, &str); 4] = [
    (None, "Any"),
    (Some(Level::Info), "Info and up"),
    (Some(Level::Warn), "Warn and up"),
    (Some(Level::Error), "Error and up"),
];

/// The files are read once the typing has paused for this long.
const PAUSE_MS: u32 = 120;

/// The half minute to each side of a time.
pub(super) fn around(report: &Report, millisecond: i64) -> Address {
    const REACH_MS: i64 = 30_000;
    let window = window::choices(report, (millisecond - REACH_MS, millisecond + REACH_MS));
    Tab::Logs.with(window).with([(AT, report.time_at(millisecond).to_string())])
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub case: Case,
    pub bundle: Shared<Bundle>,
}

#[component]
pub(super) fn Logs(Props { case, bundle }: &Props) -> Html {
    let place = use_place();
    let query = query(case, &place);
    let Answer { list, error, is_due } = use_answer(case, bundle, &query);
    if !case.analysis.has_logs() {
        return empty("A saved report holds no logs", "Drop the logs that it was made from to read them here.");
    }
    let status = match (&list, error) {
        _ if is_due => "Reading…".to_owned(),
        (_, Some(error)) => error,
        (list, None) => list.as_deref().map(extent).unwrap_or_default(),
    };
    let zoomed = case.clone();
    let on_choose = place.go.reform(move |range| Move::Enter(window::choices(zoomed.report(), range)));
    let marked = window::time_in(&place, AT, case.report()).map(Time::as_millisecond);
    html! {
        <section class="view records" aria-label="Records" aria-busy={is_due.to_string()}>
            {controls(&place, &query, list.as_ref().map_or(&[], |list| &list.nodes))}
            if let Some(histogram) = list.as_ref().and_then(|list| list.histogram.clone()) {
                <Bars {histogram} {on_choose} />
            }
            if let Some(list) = list.as_ref().filter(|list| !list.problems.is_empty()) {
                <div class="notice caution">{Icon::Alert.draw()}<div>{some_problems(&list.problems)}</div></div>
            }
            <p class="facts">
                <span role="status">{status}</span>
                {list.as_ref().filter(|_| !is_due).and_then(|list| later(list, &place))}
            </p>
            if let Some(list) = list { <Rows case={case.clone()} {list} {marked} /> }
        </section>
    }
}

fn query(case: &Case, place: &Place) -> RecordQuery {
    let text = |name| place.get(name).trim().to_owned();
    RecordQuery {
        cluster: case.cluster.to_string(),
        from: text(FROM),
        to: text(TO),
        node: text(NODE),
        level: Level::ALL.into_iter().find(|level| level.name() == place.get(LEVEL)),
        search: text(SEARCH),
        is_regex: !place.get(REGEX).is_empty(),
    }
}

struct Answer {
    /// The last list stays in view while the next is read, and while a time or a regex is only half typed.
    list: Option<Shared<RecordList>>,
    error: Option<String>,
    is_due: bool,
}

#[hook]
fn use_answer(case: &Case, bundle: &Shared<Bundle>, query: &RecordQuery) -> Answer {
    let (launcher, list, answered) = (use_context::<Launcher>(), use_state(|| None), use_state(|| None));
    let question = (case.analysis.identity(), query.clone());
    let (analysis, bundle, set_list, set_answered) =
        (case.analysis.clone(), bundle.clone(), list.setter(), answered.setter());
    use_effect_with(question.clone(), move |question| {
        let question = question.clone();
        let task = launcher.map(|launcher| {
            Task::start(async move {
                TimeoutFuture::new(PAUSE_MS).await;
                let found = analysis.records(question.1.clone(), &bundle, &launcher).await;
                let error = found.map(|found| set_list.set(Some(Shared::new(found)))).err();
                set_answered.set(Some((question, error)));
            })
        });
        || drop(task)
    });
    let current = answered.as_ref().filter(|(answered, _)| *answered == question);
    Answer { list: (*list).clone(), error: current.and_then(|(_, error)| error.clone()), is_due: current.is_none() }
}

fn controls(place: &Place, query: &RecordQuery, nodes: &[String]) -> Html {
    let field = |label: &str, placeholder: &'static str, key| {
        html! {
            <label class="menu typed">
                <span>{label}</span>
                <input type="search" {placeholder} spellcheck="false" value={place.get(key).to_owned()}
                    oninput={place.setter(key).reform(typed)} />
            </label>
        }
    };
    let least = LEVELS.iter().position(|&(level, _)| level == query.level).unwrap_or_default();
    let set_level = place.setter(LEVEL).reform(|at: usize| LEVELS[at].0.map_or("", Level::name).to_owned());
    let flipped = if query.is_regex { "" } else { "on" };
    let all_times = place.go.reform(|_| Move::Enter(cleared(&[FROM, TO])));
    html! {
        <div class="toolbar">
            {field("Search", "Any text, in traces too", SEARCH)}
            {checkbox("Regex", query.is_regex, place.setter(REGEX).reform(move |()| flipped.to_owned()))}
            {name_menu("Node", nodes, place, NODE)}
            {menu("Level", LEVELS.map(|(_, label)| label), least, move |at| set_level.emit(at))}
            {field("From", "2024-03-05 06:07", FROM)}
            {field("To", "The end", TO)}
            <button class="quiet" onclick={all_times}>{"All times"}</button>
        </div>
    }
}

fn extent(list: &RecordList) -> String {
    let shown = number(list.rows.len());
    match list.total {
        Some(0) => "No record fits.".to_owned(),
        Some(total) if total == list.rows.len() => format!("{}. Secrets are masked.", count(total, "record")),
        Some(total) => format!("The first {shown} of {}.", count(total, "record")),
        None => format!("The first {shown} records. The bars are estimated, and ignore the search."),
    }
}

/// Goes on from the last row's millisecond, so that none of its records is missed.
fn later(list: &RecordList, place: &Place) -> Option<Html> {
    let (first, last) = (list.rows.first()?.time?, list.rows.last()?.time?);
    let onclick = place.go.reform(move |_| Move::Enter(vec![(FROM, last.to_string()), (AT, String::new())]));
    let has_more = list.total != Some(list.rows.len()) && first != last;
    has_more.then(|| html! { <button class="link" {onclick}>{"Later records"}</button> })
}
