//! The keys with which a rule guards a link, and compares a number.

use ksleuth_core::report::{Report, Severity};
use ksleuth_core::{Analyzer, Input, Options, RuleFile, RuleSet};

const HEAD: &str = "title = 'x'\nseverity = 'warning'\nexplanation = 'x'\n";

fn analyze(rules: &[String], log: &str) -> Report {
    let names = ["first.toml", "second.toml"];
    let files: Vec<_> = names.iter().zip(rules).map(|(name, text)| RuleFile::new(name, text)).collect();
    let rules = RuleSet::load(&files).unwrap();
    Analyzer::new(&rules, Options::default()).analyze(vec![Input::from_bytes("app.log", log.as_bytes())])
}

/// Whether the link from a restart to a stall is seen, or `None` if there is none.
fn link(guard: &str, restart: &str, stall: &str) -> Option<bool> {
    let cause = format!(
        "id = 'db-restart'\n{HEAD}[[match]]\ncontains = 'database restarted as planned'\ntags = 'planned'\n\
         [[match]]\ncontains = 'database restarted'"
    );
    let effect = format!(
        "id = 'billing-stalled'\n{HEAD}[[match]]\ncontains = 'stalled with a live connection'\ntags = ['connected']\n\
         [[match]]\ncontains = 'billing stalled'\n[[caused_by]]\nrule = 'db-restart'\nreason = 'x'\n{guard}"
    );
    let log = format!(
        "[2024-03-05 06:07:00,000] WARN database restarted{restart}\n[2024-03-05 06:07:05,000] WARN billing stalled{stall}\n"
    );
    let report = analyze(&[cause, effect], &log);
    assert_eq!(report.findings.len(), 2);
    report.incidents.iter().flat_map(|incident| &incident.links).map(|link| link.seen).next()
}

#[test]
fn a_tag_on_either_side_rules_a_link_out() {
    let (planned, connected) = (" as planned", " with a live connection");
    assert_eq!(link("", planned, connected), Some(true));
    assert_eq!(link("unless_effect = 'connected'", planned, ""), Some(true));
    assert_eq!(link("unless_effect = 'connected'", "", connected), None);
    assert_eq!(link("unless_cause = 'planned'", "", connected), Some(true));
    assert_eq!(link("unless_cause = 'planned'", planned, ""), None);
}

#[test]
fn a_link_can_be_declared_inferred() {
    assert_eq!(link("inferred = true", "", ""), Some(false));
}

#[test]
fn an_unknown_tag_and_a_limit_without_a_capture_are_refused() {
    for (table, message) in [
        (
            "[[caused_by]]\nrule = 'disk-full'\nreason = 'x'\nunless_effect = 'owner-alife'",
            "did you mean `owner-alive`",
        ),
        ("[[require]]\nabove = 3", "`capture` goes with `above` or `below`"),
        ("[[require]]\ncapture = 'heap_after'", "`capture` goes with `above` or `below`"),
    ] {
        let text = format!("id = 'own'\n{HEAD}[[match]]\ncontains = 'x'\n{table}");
        let error = RuleSet::load(&[RuleFile::new("own.toml", &text)]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_gc_figure_is_compared_as_a_number_and_shown_with_its_unit() {
    let pause = "2024-03-05T06:07:08.090+0000: 9.1: [Full GC (Ergonomics) 990M->480M(1024M), 2.0000000 secs]\n \
                 [Times: user=3.00 sys=0.50, real=2.00 secs]";
    for (limits, severity) in [
        ("above = 479", Severity::Error),
        ("above = 480", Severity::Warning),
        ("below = 1000", Severity::Error),
        ("above = 50\nbelow = 480", Severity::Warning),
    ] {
        let rule = format!(
            "id = 'own'\nsummary = '{{heap_after}}, {{cpu}}'\n{HEAD}[[match]]\nevent = 'gc-pause'\n\
             [[escalate]]\nto = 'error'\ncapture = 'heap_after'\n{limits}"
        );
        let finding = analyze(&[rule], pause).findings.into_iter().find(|finding| finding.rule == "own").unwrap();
        assert_eq!((finding.severity, finding.summary.as_str()), (severity, "480 MB, 3.5 s"), "{limits}");
    }
}

#[test]
fn a_capture_from_a_line_gets_no_unit_whatever_its_name() {
    let rule = format!(
        "id = 'own'\nsummary = '{{cpu}}'\n{HEAD}[[match]]\ncontains = 'pinned to cpu'\npattern = 'cpu (?<cpu>\\d+)'"
    );
    assert_eq!(analyze(&[rule], "WARN pinned to cpu 3").findings[0].summary, "3");
}
