//! Rules and events as their files spell them. `docs/writing-rules.md` explains each key.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::pattern::Pattern;
use super::{Amount, Template, Version, VersionRange};
use crate::captures::FixedCapture;
use crate::time::{MINUTE, Millis};
use crate::vocabulary::{Risk, Severity, Step};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    #[serde(skip)]
    pub path: String,
    pub id: String,
    pub title: String,
    pub severity: Severity,
    pub summary: Option<Template>,
    pub explanation: String,
    #[serde(default)]
    pub about: About,
    #[serde(default)]
    pub per: Names,
    #[serde(default = "minutes::<5>")]
    pub gap: Amount,
    pub gap_after_recovery: Option<Amount>,
    #[serde(default)]
    pub root_cause: bool,
    #[serde(default)]
    pub outlasts_cause: bool,
    /// It is a sign that records may be gone, or were never delivered or read.
    #[serde(default)]
    pub loses_records: bool,
    /// Somebody did this on purpose, and can undo it.
    #[serde(default)]
    pub change: bool,
    /// Scanners and probes cause a few of its lines on any server.
    #[serde(default)]
    pub strays: bool,
    #[serde(default)]
    pub needs_logs: Vec<Log>,
    pub look_next: Option<Template>,
    pub not_seen: Option<Template>,
    #[serde(default)]
    pub references: Vec<String>,
    #[serde(default)]
    pub runbooks: Vec<String>,
    #[serde(default)]
    pub counter_examples: Vec<String>,
    #[serde(rename = "match")]
    pub wordings: Vec<Wording>,
    #[serde(default)]
    pub require: Vec<Condition>,
    #[serde(default)]
    pub escalate: Vec<Condition>,
    #[serde(default)]
    pub recovered_by: Vec<Relation>,
    #[serde(default)]
    pub caused_by: Vec<Cause>,
    #[serde(default)]
    pub leads_to: Vec<Cause>,
    /// It can cause whatever these rules can.
    #[serde(default)]
    pub acts_like: Names,
    #[serde(default)]
    pub advice: Vec<Advice>,
    #[serde(default, rename = "test")]
    pub tests: Vec<LogTest>,
}

impl Rule {
    /// No `gap` is shorter, whatever setting it refers to.
    pub(crate) const SHORTEST_GAP: Millis = MINUTE;

    /// Two of its episodes on one subject are further apart than this, whatever the settings are. It is at least 1.
    pub(crate) fn shortest_gap(&self) -> Millis {
        match self.gap_after_recovery {
            None => Self::SHORTEST_GAP,
            Some(Amount::Fixed(gap)) => gap.clamp(1, Self::SHORTEST_GAP),
            Some(Amount::Multiple { .. }) => 1,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    #[serde(skip)]
    pub path: String,
    pub id: String,
    pub title: Option<Template>,
    #[serde(default)]
    pub about: About,
    #[serde(default)]
    pub sync: Names,
    #[serde(default)]
    pub dump: bool,
    #[serde(default)]
    pub routine: bool,
    /// A finding that is inferred from a pattern can quote its lines.
    #[serde(default)]
    pub quoted: bool,
    #[serde(default)]
    pub counter_examples: Vec<String>,
    /// Empty for the events that a detector computes.
    #[serde(default, rename = "match")]
    pub wordings: Vec<Wording>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum About {
    #[default]
    Writer,
    Broker,
    Client,
    /// These two are like `Client`, but never name one that is known only as another type of client.
    Consumer,
    Producer,
    Cluster,
}

/// A log that could show the cause of a symptom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Log {
    Node,
    Gc,
    Client,
    Brokers,
    Controller,
    Zookeeper,
    Quorum,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wording {
    #[serde(skip)]
    pub path: String,
    #[serde(default)]
    pub contains: Names,
    pub pattern: Option<Pattern>,
    pub unless: Option<Pattern>,
    pub exception: Option<Pattern>,
    #[serde(default)]
    pub set: IndexMap<String, String>,
    #[serde(skip)]
    pub(super) fixed: OnceLock<Box<[FixedCapture]>>,
    #[serde(default)]
    pub tags: Names,
    pub severity: Option<Severity>,
    pub kafka: Option<VersionRange>,
    #[serde(default)]
    pub examples: Vec<Example>,
    #[serde(default)]
    pub event: Names,
    pub lasting: Option<Amount>,
}

impl Wording {
    /// What its `set` adds to the captures of each record.
    #[inline]
    pub(crate) fn fixed_captures(&self) -> &[FixedCapture] {
        self.fixed.get_or_init(|| self.set.iter().map(|(name, value)| FixedCapture::new(name, value)).collect())
    }

    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a string, or a table of `text` and `captures`")]
pub(crate) enum Example {
    Text(String),
    WithCaptures {
        text: String,
        #[serde(default)]
        captures: BTreeMap<String, String>,
    },
}

impl Example {
    pub(crate) fn text(&self) -> &str {
        let (Self::Text(text) | Self::WithCaptures { text, .. }) = self;
        text
    }

    pub(crate) fn captures(&self) -> impl Iterator<Item = (&String, &String)> {
        match self {
            Self::Text(_) => None,
            Self::WithCaptures { captures, .. } => Some(captures),
        }
        .into_iter()
        .flatten()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    pub to: Option<Severity>,
    pub because: Option<Template>,
    #[serde(default)]
    pub same: Names,
    pub repeats: Option<usize>,
    pub distinct: Option<String>,
    pub within: Option<Amount>,
    pub over: Option<Amount>,
    pub lasting: Option<Amount>,
    pub capture: Option<String>,
    pub above: Option<Amount>,
    pub below: Option<Amount>,
    pub followed_by: Option<Relation>,
    pub not_followed_by: Option<Relation>,
    pub preceded_by: Option<Relation>,
    pub not_preceded_by: Option<Relation>,
}

/// Another event near a line, on the same subject.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Relation {
    pub event: Names,
    #[serde(default = "same_node")]
    pub same: Names,
    pub within: Option<Amount>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cause {
    pub rule: Names,
    #[serde(default = "same_node")]
    pub same: Names,
    #[serde(default = "minutes::<1>")]
    pub within: Amount,
    #[serde(default = "clock_skew")]
    pub before: Amount,
    pub lasting: Option<Amount>,
    /// The cause's rule has a line on the same subject for every so many of the effect's, while that lasts.
    pub one_in: Option<usize>,
    /// The cause is a change of one of these settings.
    #[serde(default)]
    pub settings: Names,
    #[serde(default)]
    pub same_outage: bool,
    #[serde(default)]
    pub unless_effect: Names,
    #[serde(default)]
    pub unless_cause: Names,
    #[serde(default)]
    pub inferred: bool,
    #[serde(default)]
    pub strict: bool,
    #[serde(default)]
    pub at_least: Severity,
    #[serde(default)]
    pub excuses: bool,
    pub excuses_up_to: Option<Amount>,
    pub reason: Template,
}

impl Cause {
    /// Turns the `[[leads_to]]` of this rule into a `[[caused_by]]` of the rules that it names.
    pub(super) fn by(&self, rule: &str) -> Self {
        Self { rule: Names(vec![rule.to_owned()]), ..self.clone() }
    }

    pub(super) fn add_rule(&mut self, rule: &str) {
        if !self.rule.iter().any(|named| named == rule) {
            self.rule.0.push(rule.to_owned());
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Advice {
    /// It applies only if all of these have a value.
    #[serde(default)]
    pub needs: Names,
    pub step: Step,
    pub risk: Risk,
    pub text: Template,
    pub command: Option<Template>,
    pub kafka: Option<VersionRange>,
    pub mode: Option<String>,
    #[serde(default)]
    pub library: Names,
    #[serde(default)]
    pub platform: Names,
    #[serde(default)]
    pub not_platform: Names,
    pub status: Option<When>,
    /// It tells the reader to search these logs, so it applies only if they were not given.
    pub without_logs: Option<Log>,
}

impl Advice {
    pub(crate) fn fits(&self, version: Version, mode: &str, library: &str, status: When) -> bool {
        self.kafka.as_ref().is_none_or(|range| range.contains(version))
            && self.mode.as_ref().is_none_or(|only| only == mode)
            && (self.library.is_empty() || self.library.iter().any(|only| only == library))
            && self.status.is_none_or(|only| only == status)
    }

    /// Takes all the names that the platform answers to, which are none if the logs do not show it.
    pub(crate) fn fits_platform(&self, ids: &[&String]) -> bool {
        (self.platform.is_empty() || ids.iter().any(|id| self.platform.contains(id)))
            && !ids.iter().any(|id| self.not_platform.contains(id))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum When {
    Open,
    Over,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LogTest {
    pub name: String,
    pub severity: String,
    pub node: Option<String>,
    pub root: Option<String>,
    pub log: String,
}

/// A list of strings, of which a single one may stand without brackets.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "OneOrMany")]
pub(crate) struct Names(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Names {
    fn from(names: OneOrMany) -> Self {
        match names {
            OneOrMany::One(name) => Self(vec![name]),
            OneOrMany::Many(names) => Self(names),
        }
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

fn same_node() -> Names {
    Names(vec!["node".to_owned()])
}

fn minutes<const N: i64>() -> Amount {
    Amount::Fixed(N * MINUTE)
}

fn clock_skew() -> Amount {
    Amount::Fixed(crate::tolerance::CLOCK_SKEW)
}
