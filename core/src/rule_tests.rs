//! Runs the examples, counter-examples and tests that rule files carry.

use std::collections::BTreeMap;

use crate::captures::CapturesBuilder;
use crate::rule::{Check, Example, Kind, LogTest, Rule, Wording};
use crate::{Analyzer, Input, Options, RuleSet, scan};

/// The result of one example or test in a rule file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOutcome {
    /// The rule file.
    pub path: String,
    /// The test's name, or the example's text.
    pub name: String,
    /// What went wrong, if anything.
    pub failure: Option<String>,
}

type Verdict = Result<(), String>;

impl RuleSet {
    /// Runs the tests of the files whose path `is_wanted`.
    pub fn test(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<TestOutcome> {
        let mut tester = Tester { analyzer: Analyzer::new(self, Options::default()), outcomes: Vec::new() };
        let of_rules = self.rules.iter().map(|rule| (&rule.path, &rule.counter_examples));
        let of_events = self.events.iter().map(|event| (&event.path, &event.counter_examples));
        for (kind, (path, counter_examples)) in
            self.kinds().zip(of_rules.chain(of_events)).filter(|(_, (path, _))| is_wanted(path))
        {
            tester.wordings(path, kind, self.wordings(kind), counter_examples);
        }
        for rule in self.rules.iter().filter(|rule| is_wanted(&rule.path) && self.is_enabled(&rule.id)) {
            rule.tests.iter().for_each(|test| tester.note(&rule.path, &test.name, tester.log(rule, test)));
        }
        for context in self.contexts.iter().filter(|context| is_wanted(&context.path)) {
            context
                .examples
                .iter()
                .for_each(|example| tester.note(&context.path, example.text(), context_example(context, example)));
        }
        self.checks.iter().filter(|check| is_wanted(&check.path)).for_each(|check| tester.check(check));
        tester.outcomes
    }
}

struct Tester<'r> {
    analyzer: Analyzer<'r>,
    outcomes: Vec<TestOutcome>,
}

impl Tester<'_> {
    fn note(&mut self, path: &str, name: &str, verdict: Verdict) {
        self.outcomes.push(TestOutcome { path: path.to_owned(), name: name.trim().to_owned(), failure: verdict.err() });
    }

    /// The wording and the captures of each match of `kind` in `text`.
    fn matches(&self, kind: Kind, text: &str) -> Vec<(usize, BTreeMap<String, String>)> {
        let digest = self.analyzer.scan(vec![Input::from_bytes("example.log", text.as_bytes())]);
        let messages = digest.messages().filter(|message| message.kind == kind);
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        messages.map(|message| (message.wording.into(), message.captures.iter().map(owned).collect())).collect()
    }

    fn wordings(&mut self, path: &str, kind: Kind, wordings: &[Wording], counter_examples: &[String]) {
        for (index, wording) in wordings.iter().enumerate() {
            if let Some(string) = wording.contains.first().filter(|_| wording.examples.is_empty()) {
                self.note(path, string, Err("this [[match]] has no example".to_owned()));
            }
            for example in &wording.examples {
                let matches = self.matches(kind, example.text());
                let verdict = match (matches.iter().find(|found| found.0 == index), matches.first()) {
                    (Some((_, captures)), _) => compare(example, |name| captures.get(name).map(String::as_str)),
                    (None, Some((other, _))) => {
                        Err(format!("[[match]] number {} took this example of number {}", other + 1, index + 1))
                    }
                    (None, None) => Err("the example does not match".to_owned()),
                };
                self.note(path, example.text(), verdict);
            }
        }
        for text in counter_examples {
            let found = self.matches(kind, text).into_iter().next();
            self.note(
                path,
                text,
                found.map_or(Ok(()), |(index, _)| {
                    Err(format!("[[match]] number {} matches this counter-example", index + 1))
                }),
            );
        }
    }

    fn log(&self, rule: &Rule, test: &LogTest) -> Verdict {
        let report = self.analyzer.analyze(vec![Input::from_bytes("test.log", test.log.as_bytes())]);
        let gravest = report
            .findings
            .iter()
            .rev()
            .filter(|finding| finding.rule == rule.id)
            .max_by_key(|finding| finding.severity);
        let incident = gravest
            .and_then(|finding| report.incidents.iter().find(|incident| incident.findings.contains(&finding.id)));
        let root = incident.and_then(|incident| report.finding(incident.root));
        expect("severity", gravest.map(|finding| finding.severity.to_string()).as_deref(), &test.severity)?;
        test.node
            .iter()
            .try_for_each(|node| expect("node", gravest.and_then(|finding| finding.node.as_deref()), node))?;
        test.root.iter().try_for_each(|wanted| expect("root", root.map(|root| root.rule.as_str()), wanted))
    }

    fn check(&mut self, check: &Check) {
        for (examples, should_hold) in [(&check.examples, true), (&check.counter_examples, false)] {
            for settings in examples {
                let holds = check.when.iter().all(|test| test.holds(|name| settings.get(name).map(String::as_str)));
                let failure =
                    if holds { "the check reports this counter-example" } else { "the check misses this example" };
                let verdict = if holds == should_hold { Ok(()) } else { Err(failure.to_owned()) };
                self.note(&check.path, &format!("{}: {settings:?}", check.id), verdict);
            }
        }
    }
}

fn context_example(context: &Wording, example: &Example) -> Verdict {
    let (mut spans, mut captures) = (scan::CaptureSpans::default(), CapturesBuilder::default());
    let holds_string = context.contains.iter().any(|string| example.text().contains(string));
    if !holds_string || !spans.apply(context, example.text().as_bytes()) {
        return Err("the example does not match".to_owned());
    }
    spans.write(0..spans.len(), scan::Text::new(example.text().as_bytes()), None, &mut captures);
    captures.spell_partition();
    compare(example, |name| captures.get(name))
}

fn compare<'a>(example: &Example, capture: impl Fn(&str) -> Option<&'a str>) -> Verdict {
    example.captures().try_for_each(|(name, wanted)| expect(name, capture(name), wanted))
}

fn expect(what: &str, found: Option<&str>, wanted: &str) -> Verdict {
    let found = found.unwrap_or("none");
    if found == wanted { Ok(()) } else { Err(format!("{what} is `{found}`, not `{wanted}`")) }
}
