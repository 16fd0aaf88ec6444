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
