//! The Rust API of release 0.1, item by item, with what the docs hide. This stops compiling if one goes or changes.
//!
//! It is a promise to the library's users. Add to it after a release, and change nothing that is here.

#![allow(deprecated, reason = "a deprecated item must still work")]
#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, Read, Seek};
use std::ops::RangeInclusive;
use std::str::FromStr;

use ksleuth_core::report::words::{self, Folder, NoIncident, Stage};
use ksleuth_core::report::{
    Advice, Confidence, Coverage, Detail, Event, Evidence, Filter, Finding, Gap, Gc, GcSeries, Generation, Happening,
    History, Incident, Link, OpenError, Overview, PartitionChange, Pause, Period, Picture, Report, Risk, RiskySetting,
    RuleText, Severity, Skipped, Source, SourceKind, Spot, State, Status, Step, TextStyle, Time, Timeline, Unexplained,
    UnexplainedKind, View, printable,
};
use ksleuth_core::{
    Analyzer, Digest, Excerpt, Input, InputZone, Limits, Moment, OptionError, Options, RuleError, RuleFile, RuleSet,
    RuleSummary, TestOutcome, Zone,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Each type has these public fields. A mutable pointer coerces to no other type, so theirs are exactly these.
macro_rules! fields {
    ($($owner:ty { $($field:ident: $type:ty),* $(,)? })*) => {
        $($(let _: fn(&mut $owner) -> *mut $type = |owner| &raw mut owner.$field;)*)*
    };
}

/// Each of the types has all of the traits.
macro_rules! implement {
    ($([$($bounds:tt)*] for $($type:ty),+;)*) => {
        $({
            fn check<T: $($bounds)*>() {}
            $(check::<$type>();)+
        })*
    };
}

#[test]
fn structs_keep_their_fields() {
    fields! {
        Options {
            zone: Option<Zone>, input_zones: Vec<InputZone>, since: Option<Moment>, until: Option<Moment>,
            around: Option<Moment>, detailed: bool, incidents_in_full: Option<usize>, limits: Limits, chunk_size: usize,
        }
        Limits {
            record_size: usize, archive_depth: usize, archive_entries: usize, expansion_ratio: u64,
            decoder_memory: usize, subjects: usize,
        }
        Excerpt { first_line: u64, lines: Vec<String> }
        RuleSummary<'static> { id: &'static str, area: &'static str, title: &'static str, severity: Severity }
        TestOutcome { path: String, name: String, failure: Option<String> }
        Report {
            schema: u32, redacted: bool, overview: Overview, incidents: Vec<Incident>, findings: Vec<Finding>,
            rules: BTreeMap<String, RuleText>, settings: Vec<RiskySetting>, unexplained: Unexplained, gc: Vec<Gc>,
            coverage: Vec<Coverage>, sources: Vec<Source>, skipped: Vec<Skipped>, history: Option<History>,
            events: Option<Vec<Event>>, names: Option<BTreeMap<String, Vec<String>>>,
        }
        Finding {
            id: usize, rule: String, severity: Severity, node: Option<String>, summary: String, because: Option<String>,
            count: usize, first: Option<Time>, last: Option<Time>, recovered: Option<Time>,
            subjects: BTreeMap<String, Vec<String>>, evidence: Vec<Evidence>,
        }
        Evidence { path: String, line: u64, text: String }
        RuleText { title: String, explanation: String, references: Vec<String>, runbooks: Vec<String> }
        Incident {
            severity: Severity, status: Status, start: Option<Time>, end: Option<Time>, root: usize,
            confidence: Confidence, findings: Vec<usize>, links: Vec<Link>, impact: Vec<String>,
            timeline: Vec<Happening>, advice: Vec<Advice>, suspect: Option<String>, look_next: Option<String>,
            not_the_cause: Vec<String>, not_seen: Vec<String>,
        }
        Link { cause: usize, effect: usize, reason: String, seen: bool }
        Happening { time: Option<Time>, finding: usize, recovery: bool, text: String, path: String, line: u64 }
        Advice { finding: usize, step: Step, risk: Risk, text: String, command: Option<String> }
        History { periods: Vec<Period>, partitions: Vec<PartitionChange>, groups: Vec<Generation> }
        Period { state: State, subject: String, start: Time, end: Option<Time>, path: String, line: u64 }
        PartitionChange {
            time: Option<Time>, partition: String, leader: Option<i32>, isr: Option<Vec<i32>>, path: String, line: u64,
        }
        Generation {
            time: Option<Time>, group: String, number: Option<u64>, reason: Option<String>, path: String, line: u64,
        }
        Overview {
            versions: Vec<String>, modes: Vec<String>, nodes: Vec<String>, first: Option<Time>, last: Option<Time>,
        }
        Coverage { node: String, first: Time, last: Time, gaps: Vec<Gap> }
        Gap { start: Time, end: Time }
        Source {
            path: String, stream: Option<String>, kind: SourceKind, node: Option<String>, records: u64,
            levels: BTreeMap<String, u64>, first: Option<Time>, last: Option<Time>, zone: Option<String>,
            assumptions: Vec<String>, problems: Vec<String>,
        }
        Skipped { path: String, reason: String }
        Gc {
            node: Option<String>, paths: Vec<String>, pauses: usize, full: usize, total_ms: f64, max_ms: f64,
            series: Option<GcSeries>,
        }
        RiskySetting { check: String, title: String, text: String, nodes: Vec<String>, widens: Vec<String> }
        Unexplained { warnings: u64, errors: u64, kinds: usize, top: Vec<UnexplainedKind> }
        UnexplainedKind {
            level: String, template: String, count: u64, first: Option<Time>, last: Option<Time>,
            near_incident: Option<usize>, example: Evidence,
        }
        GcSeries { session_timeout_ms: Option<u64>, pauses: Vec<Pause> }
        Pause { start: Time, ms: f64, full: bool, heap_after_kib: Option<u32>, heap_size_kib: Option<u32> }
        Event {
            first: Option<Time>, last: Option<Time>, count: usize, severity: Severity, node: Option<String>,
            rule: Option<String>, finding: Option<usize>, text: String, topics: Vec<String>, partitions: Vec<String>,
            groups: Vec<String>, path: String, line: u64,
        }
        Timeline<'static> { events: Vec<Event> }
        Filter {
            since: Option<Moment>, until: Option<Moment>, nodes: Vec<String>, topics: Vec<String>, groups: Vec<String>,
            rules: Vec<String>, severity: Severity,
        }
        TextStyle { width: usize, colour: bool }
        View { start: i64, end: i64, width: f64, filter: Filter, incident: Option<usize> }
        Picture { svg: String, height: f64, left: f64, right: f64, spots: Vec<Spot> }
        Spot { x: f64, y: f64, finding: Option<usize>, event: Option<usize>, count: usize }
    }
}

/// These can be built and taken apart in full, so they cannot even gain a field or a variant.
#[test]
fn exhaustive_types_stay_as_they_are() {
    let _: for<'a> fn(usize, &'a Finding, Vec<&'a Finding>, Option<(usize, &'a Link)>) -> Stage<'a> =
        |number, lead, findings, cause| Stage { number, lead, findings, cause };
    let Folder(folder) = Folder("logs/");
    assert_eq!(folder, "logs/");
    let (Severity::Info | Severity::Warning | Severity::Error | Severity::Critical) = Severity::default();
    let (Confidence::Confirmed | Confidence::Likely | Confidence::Unknown) = Confidence::Likely;
    let (NoIncident::NoLogs | NoIncident::Unexplained(_) | NoIncident::NothingFound) =
        NoIncident::Unexplained(String::new());
}

#[test]
fn enums_keep_their_variants_and_order() {
    assert!([Severity::Info, Severity::Warning, Severity::Error, Severity::Critical].is_sorted());
    assert!([Step::Check, Step::Mitigate, Step::Fix, Step::Prevent].is_sorted());
    assert!([Risk::ReadOnly, Risk::Change, Risk::Restart, Risk::DataLoss].is_sorted());
    let of_nodes = [State::Down, State::Fenced, State::Controller];
    let of_others = [State::Offline, State::UnderReplicated, State::Bootstrapping, State::Rebalancing];
    assert!(of_nodes.iter().chain(&of_others).is_sorted());
    let _ = [Status::Recovered, Status::Stopped, Status::Ongoing, Status::Unresolved];
    let _ = [SourceKind::Log, SourceKind::Gc, SourceKind::Settings, SourceKind::Other];
    let _ = [Detail::Answer, Detail::Incident(1_usize), Detail::Everything];
    let _ = [OpenError::NotAReport, OpenError::Newer(2_u64), OpenError::Damaged(String::new())];
}

#[test]
fn types_keep_their_traits() {
    implement! {
        [Send] for Input;
        [Send + Sync] for Analyzer, Stage, Folder, NoIncident;
        [Send + Sync + Debug] for RuleSet;
        [Send + Sync + Error + 'static] for RuleError, OptionError, OpenError;
        [Send + Sync + Debug + Clone] for
            Options, InputZone, Digest, RuleFile, RuleSummary, TestOutcome, TextStyle, Timeline;
        [Send + Sync + Debug + Clone + PartialEq] for Zone, Moment, Limits, Detail, Filter, View, Picture, Spot;
        [Send + Sync + Debug + Clone + PartialEq + Serialize + DeserializeOwned] for
            Advice, Confidence, Coverage, Event, Evidence, Excerpt, Finding, Gap, Gc, GcSeries, Generation, Happening,
            History, Incident, Link, Overview, PartitionChange, Pause, Period, Report, Risk, RiskySetting, RuleText,
            Severity, Skipped, Source, SourceKind, State, Status, Step, Time, Unexplained, UnexplainedKind;
        [Serialize] for RuleSummary, Timeline;
        [Serialize + DeserializeOwned] for Digest;
        [Copy] for Moment, RuleFile, Spot, TextStyle;
        [Copy + Eq] for Confidence, Detail, Limits, SourceKind, Status, Time;
        [Copy + Ord] for Risk, Severity, State, Step;
        [Eq] for Excerpt;
        [Hash] for Severity, State;
        [Default] for Digest, Filter, History, Limits, Options, Severity, TextStyle;
        [Display] for Risk, Severity, Step, Time;
        [FromStr<Err = OptionError>] for InputZone, Moment, Zone;
        [FromStr<Err = serde::de::value::Error>] for Severity;
    }
}

#[test]
fn an_analysis_keeps_its_signatures() {
    let _: for<'r> fn(&'r RuleSet, Options) -> Analyzer<'r> = |rules, options| Analyzer::new(rules, options);
    let _: fn(&Analyzer, Vec<Input>) -> Report = |analyzer, inputs| analyzer.analyze(inputs);
    let _: fn(&Analyzer, Vec<Input>) -> Digest = |analyzer, inputs| analyzer.scan(inputs);
    let _: fn(&Analyzer, Digest) -> Report = |analyzer, digest| analyzer.finish(digest);
    let _: fn(&mut Digest, Digest) = Digest::merge;
}

#[test]
fn inputs_keep_their_signatures() {
    // The readers need not be `Send`, and neither they nor the closures need be `'static`.
    fn stream<'a, R: Read + 'a>(path: &str, open: impl FnOnce() -> io::Result<R> + Send + 'a) -> Input<'a> {
        Input::new::<R>(path, open)
    }
    fn seekable<'a, R: Read + Seek + 'a>(path: &str, open: impl FnOnce() -> io::Result<R> + Send + 'a) -> Input<'a> {
        Input::seekable::<R>(path, open)
    }
    assert!(stream("a", || Ok(io::empty())).holds("a") && seekable("a", || Ok(io::empty())).holds("a!/b"));

    let _: for<'a> fn(&str, &'a [u8]) -> Input<'a> = |path, bytes| Input::from_bytes(path, bytes);
    let _: fn(&str, &str) -> Input<'static> = Input::skipped;
    let _: fn(&Input, &str) -> bool = |input, path| input.holds(path);
    let _: fn(Input, &str, RangeInclusive<u64>, &Limits) -> io::Result<Excerpt> =
        |input, path, lines, limits| input.excerpt(path, lines, limits);
}

#[test]
fn rules_keep_their_signatures() {
    fn runbooks(rules: &RuleSet) -> impl Iterator<Item = (&str, &str)> + Send + Sync {
        rules.runbooks()
    }
    fn test(rules: &RuleSet, is_wanted: impl Fn(&str) -> bool) -> Vec<TestOutcome> {
        rules.test(is_wanted)
    }
    let rules = RuleSet::load(&[]).unwrap();
    assert!(runbooks(&rules).count() > 0 && test(&rules, |_| false).is_empty());

    let _: &'static [(&'static str, &'static str)] = ksleuth_rules::FILES;
    let _: for<'a> fn(&'a str, &'a str) -> RuleFile<'a> = |path, text| RuleFile::new(path, text);
    let _: fn(&[RuleFile]) -> Result<RuleSet, RuleError> = RuleSet::load;
    let _: fn(&RuleSet) -> Vec<RuleSummary<'_>> = RuleSet::list;
    let _: fn(&RuleSet, &str) -> Option<String> = RuleSet::explain;
    let _: fn(&RuleSet, &str, TextStyle) -> Option<String> = RuleSet::explain_as_text;
    let _: for<'a> fn(&'a RuleSet, &str) -> Vec<&'a str> = RuleSet::suggest;
}

#[test]
fn reports_keep_their_signatures() {
    let _: fn(&Report, usize) -> Option<&Finding> = Report::finding;
    let _: fn(&[u8]) -> bool = Report::is_saved;
    let _: fn(&[u8]) -> Result<Report, OpenError> = Report::from_json;
    let _: fn(&mut Report) = Report::drop_details;
    let _: fn(Report) -> Report = Report::redact;
    let _: fn(&Report) -> String = Report::to_json;
    let _: fn(&Report, Detail, TextStyle) -> String = Report::to_text;
    let _: fn(&Report, Detail) -> String = Report::to_markdown;
    let _: fn(&Report, Detail) -> String = Report::to_html;
    let _: for<'a> fn(&'a Report, &Filter) -> Timeline<'a> = Report::timeline;
    let _: fn(&Timeline, TextStyle) -> String = |timeline, style| timeline.to_text(style);
    let _: fn(&Timeline) -> String = |timeline| timeline.to_json();
    let _: fn(&Timeline) -> String = |timeline| timeline.to_csv();
    let _: fn(&Filter, &Event) -> bool = Filter::admits;
    let _: fn(Time) -> i64 = Time::as_millisecond;
    let _: fn(Time) -> bool = Time::has_zone;
    let _: fn(&str) -> Cow<'_, str> = printable;
}

#[test]
fn pictures_keep_their_signatures() {
    const _: &str = Picture::STYLE;
    let _: fn(&Report, f64) -> Option<View> = View::of_report;
    let _: fn(&Report, usize, f64) -> Option<View> = View::of_incident;
    let _: fn(&Report, &View) -> Picture = Report::lane_picture;
    let _: fn(&Report, &View) -> Option<Picture> = Report::replication_picture;
    let _: fn(&Report, &Gc, &View) -> Option<Picture> = Report::gc_picture;
    let _: fn(&Picture, f64, f64) -> Option<&Spot> = Picture::spot_at;
}

#[test]
fn words_keep_their_signatures() {
    fn amounts(amount: impl TryInto<u64> + Copy) -> [String; 2] {
        [words::number(amount), words::count(amount, "file")]
    }
    fn some_of<S: AsRef<str>>(names: &[S], most: usize) -> String {
        words::some_of::<S>(names, most)
    }
    assert_eq!(amounts(1200), ["1,200", "1,200 files"]);
    assert_eq!(some_of(&["a", "b"], 2), "a, b");

    let _: for<'a> fn(&'a Report, &'a Incident) -> Vec<Stage<'a>> = words::stages;
    let _: fn(&Stage) -> Severity = |stage| stage.severity();
    let _: fn(&Report) -> NoIncident = NoIncident::of;
    let _: fn(&Report) -> Folder<'_> = |report| Folder::of(report);
    let _: fn(Option<Time>, Option<Time>) -> Option<String> = words::length;
    let _: fn(Option<Time>, Option<Time>) -> Option<String> = words::period;
    let _: fn(&Report) -> String = words::overview;
    let _: fn(Status) -> &'static str = words::status;
    let _: fn(&Unexplained) -> String = words::unexplained;
    let _: fn(i64) -> String = words::span;
    let _: fn(Time) -> String = words::time_of_day;
}
