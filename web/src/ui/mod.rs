//! The page. `App` owns the session and runs changes to it one at a time; all other components only draw.

mod case;
mod header;
mod library;
mod markdown;
mod pickers;
mod place;
mod route;
mod start;
mod status;
mod widgets;
mod window_events;

use std::collections::VecDeque;

use gloo_events::EventListener;
use ksleuth_core::report::Picture;
use yew::prelude::*;

use self::case::CaseView;
use self::header::Header;
use self::library::Library;
use self::place::{Move, Place};
use self::route::Route;
use self::start::Start;
use self::status::{FailureNotice, ProgressNotice, confirmation, question};
use self::widgets::Task;
use crate::intake::Item;
use crate::session::{Analysis, Change, Details, Failure, Outcome, Progress, Session};
use crate::worker::Launcher;

pub(crate) fn show(launcher: Launcher) {
    yew::Renderer::<App>::with_props(Props { launcher }).render();
}

#[derive(PartialEq, Properties)]
struct Props {
    launcher: Launcher,
}

struct App {
    session: Session,
    job: Option<Job>,
    waiting: VecDeque<Change>,
    /// Works out a large report's details, while there is no job.
    detailing: Option<Task>,
    /// This waits for the user to agree, and so do the changes after it.
    proposal: Option<Outcome>,
    failure: Option<Failure>,
    notice: Option<String>,
    place: Place,
    is_dragging: bool,
    _listeners: Vec<EventListener>,
}

/// A change under way. Dropping it ends its workers.
struct Job {
    _task: Task,
    /// None while there is nothing to tell, as when the library loads.
    progress: Option<Progress>,
}

enum Message {
    Add(Vec<Item>),
    Change(Change),
    Progress(Progress),
    Finished(Result<Outcome, Failure>),
    /// Whether the proposal is accepted.
    Decide(bool),
    Detailed(Analysis),
    Cancel,
    Clear,
    Dismiss,
    Move(Move),
    Dragging(bool),
}

impl Component for App {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let mut app = Self {
            session: Session::default(),
            job: None,
            waiting: VecDeque::from([Change::ResetRules]),
            detailing: None,
            proposal: None,
            failure: None,
            notice: None,
            place: Place::new(context.link().callback(Message::Move)),
            is_dragging: false,
            _listeners: window_events::listen(context.link().callback(|message| message)),
        };
        app.run_next(context);
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Add(items) if items.is_empty() => {}
            Message::Add(items) => context.link().send_message(Message::Change(Change::add(items))),
            Message::Change(change) => {
                (self.failure, self.notice) = (None, None);
                self.waiting.push_back(change);
            }
            Message::Progress(progress) => self.job.iter_mut().for_each(|job| job.progress = Some(progress)),
            Message::Finished(outcome) => self.finish(outcome),
            Message::Decide(is_accepted) => {
                self.proposal.take().filter(|_| is_accepted).into_iter().for_each(|outcome| self.accept(outcome));
            }
            Message::Detailed(analysis) => (self.session.analysis, self.detailing) = (Some(analysis), None),
            Message::Cancel => self.cancel(),
            Message::Clear => {
                self.cancel();
                (self.session, self.failure, self.notice) = (self.session.cleared(), None, None);
                self.open_the_answer();
            }
            Message::Dismiss => (self.failure, self.notice) = (None, None),
            Message::Move(step) => self.place.follow(step),
            Message::Dragging(is_dragging) => self.is_dragging = is_dragging,
        }
        self.run_next(context);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, session) = (context.link(), &self.session);
        let (on_add, on_change) = (link.callback(Message::Add), link.callback(Message::Change));
        let progress = self.job.as_ref().and_then(|job| job.progress);
        let page = match (self.place.route(), &session.analysis) {
            (Route::Library(id), _) => html! { <Library session={session.clone()} id={id.clone()} {on_change} /> },
            (Route::Case(tab), Some(analysis)) => {
                let (analysis, bundle) = (analysis.clone(), session.bundle.clone());
                html! { <CaseView {analysis} {bundle} tab={*tab} {on_change} /> }
            }
            (Route::Case(_), None) if progress.is_some() => Html::default(),
            (Route::Case(_), None) => html! { <Start {on_change} rules={session.bundle.rules.len()} /> },
        };
        html! {
            <ContextProvider<Launcher> context={context.props().launcher.clone()}>
            <ContextProvider<Place> context={self.place.clone()}>
                <style>{Picture::STYLE}</style>
                <Header analysis={session.analysis.clone()} is_reading={progress.is_some()} {on_add}
                    on_clear={link.callback(|()| Message::Clear)} />
                <main aria-busy={self.job.is_some().to_string()}>
                    <div class="notices">
                        if let Some(failure) = self.failure.clone() {
                            <FailureNotice {failure} on_dismiss={link.callback(|_| Message::Dismiss)} />
                        }
                        {for self.notice.as_ref().map(|text| confirmation(text, link.callback(|_| Message::Dismiss)))}
                        if let Some(progress) = progress {
                            <ProgressNotice {progress} on_cancel={link.callback(|_| Message::Cancel)} />
                        }
                    </div>
                    {page}
                </main>
                if let Some(closed) = self.proposal.as_ref().and_then(|outcome| outcome.closes) {
                    {question(closed, &link.callback(Message::Decide))}
                }
                <div class="drop-veil" hidden={!self.is_dragging}>
                    <p>{"Drop to analyze on this machine"}</p>
                </div>
            </ContextProvider<Place>>
            </ContextProvider<Launcher>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, is_first: bool) {
        if is_first && let Some(placeholder) = crate::js::document().get_element_by_id("starting") {
            placeholder.remove();
        }
    }
}

impl App {
    fn run_next(&mut self, context: &Context<Self>) {
        if self.job.is_some() || self.proposal.is_some() {
            return;
        }
        let Some(change) = self.waiting.pop_front() else { return self.fill_details(context) };
        self.detailing = None;
        let progress =
            matches!(change, Change::Add(_) | Change::OpenSample(_) | Change::SetBaseline(_)).then(Progress::default);
        let (session, launcher) = (self.session.clone(), context.props().launcher.clone());
        let link = context.link().clone();
        let task = Task::start(async move {
            let outcome = session.changed(change, &launcher, &|done| link.send_message(Message::Progress(done))).await;
            link.send_message(Message::Finished(outcome));
        });
        self.job = Some(Job { _task: task, progress });
    }

    fn fill_details(&mut self, context: &Context<Self>) {
        let Some(analysis) = self.session.analysis.clone().filter(|analysis| analysis.details == Details::Due) else {
            self.detailing = None;
            return;
        };
        let (launcher, link) = (context.props().launcher.clone(), context.link().clone());
        self.detailing.get_or_insert_with(|| {
            Task::start(async move { link.send_message(Message::Detailed(analysis.detailed(&launcher).await)) })
        });
    }

    fn finish(&mut self, outcome: Result<Outcome, Failure>) {
        self.job = None;
        match outcome {
            Ok(outcome) if outcome.closes.is_some() => self.proposal = Some(outcome),
            Ok(outcome) => self.accept(outcome),
            Err(failure) => self.failure = Some(failure),
        }
    }

    fn accept(&mut self, Outcome { session, has_a_new_answer, notice, .. }: Outcome) {
        if has_a_new_answer {
            self.open_the_answer();
        }
        (self.session, self.notice, self.detailing) = (session, notice, None);
    }

    fn open_the_answer(&mut self) {
        self.place.start_over();
    }

    fn cancel(&mut self) {
        (self.job, self.proposal) = (None, None);
        self.waiting.clear();
    }
}
