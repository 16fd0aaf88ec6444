//! Detailed reports that are made for one use.

use ksleuth_core::report::{Detail, Filter, Report};
use ksleuth_core::{Analyzer, DetailsFor, Input, Options};

use crate::compose::{Bundle, rules};
use crate::samples::{inputs, unpacked};

fn analyze(inputs: Vec<Input>, details_for: DetailsFor) -> Report {
    let mut options = Options::default();
    (options.detailed, options.details_for) = (true, details_for);
    Analyzer::new(rules(), options).analyze(inputs)
}

#[test]
fn what_is_left_out_does_not_show_in_that_use() {
    for samples in [&["rolling-restart"][..], &["two-faults"], &["disk-full", "slow-consumer", "healthy"]] {
        let files: Vec<_> = samples.iter().flat_map(|sample| unpacked(sample)).collect();
        let [whole, document, timeline] =
            [DetailsFor::Anything, DetailsFor::Document, DetailsFor::Timeline].map(|it| analyze(inputs(&files), it));
        assert_eq!(timeline.timeline(&Filter::default()).events, whole.timeline(&Filter::default()).events);
        assert!(timeline.history.is_none());
        assert_eq!(document.to_html(Detail::Everything), whole.to_html(Detail::Everything));
        let [thinned, whole] = [document, whole].map(Report::redact);
        assert_eq!(thinned.to_html(Detail::Everything), whole.to_html(Detail::Everything));
    }
}

fn slow_lookups() -> Bundle {
    let bundle = Bundle::default().broker(1, 9000, "ERROR java.lang.OutOfMemoryError: Java heap space");
    (1..=10).fold(bundle, |bundle, order| {
        bundle.line("app.log", 600 * order, &format!("WARN Slow lookup of order {order}"))
    })
}

#[test]
fn a_document_needs_each_text_only_once() {
    let mut options = Options::default();
    (options.detailed, options.details_for) = (true, DetailsFor::Document);
    let lookups = |report: Report| report.events.unwrap().iter().filter(|event| event.text.contains("lookup")).count();
    assert_eq!([slow_lookups().report(), slow_lookups().report_with(options)].map(lookups), [10, 2]);
}

#[test]
fn an_event_does_not_pass_off_an_earlier_records_values_as_its_own() {
    let events = slow_lookups().report().events.unwrap();
    let text_of = |line| &events.iter().find(|event| event.path == "app.log" && event.line == line).unwrap().text;
    assert_eq!(text_of(1), "Unexplained WARN: Slow lookup of order 1");
    assert_eq!(text_of(2), "Unexplained WARN like an earlier one: Slow lookup of order 1");
}

#[test]
fn a_repeat_joins_its_event_among_many_lines_that_never_repeat() {
    const CLIENTS: u32 = 2000;
    let joined = |client| {
        format!(
            "INFO [GroupCoordinator 1]: Dynamic member with unknown member id joins group g in Stable state. Created a \
             new member id c{client}-3f2a9c1e-0b7d-4c55-9e10-6a1b2c3d4e5f and request the member to rejoin with this id."
        )
    };
    let bundle = (0..2 * CLIENTS)
        .fold(Bundle::default(), |bundle, line| bundle.line("server.log", line / CLIENTS, &joined(line % CLIENTS)));
    let mut options = Options::default();
    options.detailed = true;
    let events = bundle.report_with(options).events.unwrap();
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.count)), [2; CLIENTS as usize]);
}

#[test]
fn only_the_incidents_leave_out_the_routine_findings_unless_there_is_no_incident() {
    let report = |sample, only_incidents| {
        let mut options = Options::default();
        options.only_incidents = only_incidents;
        Analyzer::new(rules(), options).analyze(inputs(&unpacked(sample)))
    };
    let (whole, short) = (report("two-faults", false), report("two-faults", true));
    assert!(short.findings.len() < whole.findings.len() && short.incidents == whole.incidents);
    let mut members = whole.incidents.iter().flat_map(|incident| &incident.findings);
    assert!(members.all(|&id| short.finding(id) == whole.finding(id)));
    assert!(report("healthy", true) == report("healthy", false));
}
