//! Loads and validates rule files. Knows the format, and no particular rule.

mod amount;
mod backtrack;
mod load;
mod pattern;
mod place;
mod platform;
mod schema;
mod settings;
pub(crate) mod shape;
mod template;
mod validate;
mod version;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub(crate) use self::amount::Amount;
pub use self::load::{RuleError, RuleFile};
pub(crate) use self::platform::{Adaptation, Omission, Platform, Target, Way};
pub(crate) use self::schema::{
    About, Advice, Cause, Condition, Event, Example, Log, LogTest, Relation, Rule, When, Wording,
};
pub(crate) use self::settings::{Check, Scope, Setting, SettingTest};
pub(crate) use self::template::{Template, Value};
pub(crate) use self::version::{Version, VersionRange};

/// The rules, events, settings and runbooks that an analysis uses.
#[derive(Debug)]
pub struct RuleSet {
    /// Sorted by id, like `events` and `checks`.
    pub(crate) rules: Vec<Rule>,
    pub(crate) events: Vec<Event>,
    pub(crate) contexts: Vec<Wording>,
    pub(crate) settings: HashMap<String, Setting>,
    pub(crate) checks: Vec<Check>,
    /// Where the logs show several, the earliest here counts.
    pub(crate) platforms: Vec<Platform>,
    pub(crate) adaptations: Vec<Adaptation>,
    pub(crate) runbooks: BTreeMap<String, String>,
    disabled: HashSet<String>,
    /// Sets with the same fingerprint make the same of any log.
    pub(crate) fingerprint: u64,
}

/// What a signal is an occurrence of: a rule or an event, numbered in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Kind(pub(crate) u32);

impl Kind {
    /// A record that matched nothing and was sampled only to learn who writes its file.
    pub(crate) const HINT: Self = Self(u32::MAX);
    /// A warning or error that matched nothing.
    pub(crate) const UNEXPLAINED: Self = Self(u32::MAX - 1);
    /// The content of a `.properties` file.
    pub(crate) const PROPERTIES: Self = Self(u32::MAX - 2);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl RuleSet {
    /// A digest can be diagnosed only with rules that have the fingerprint of those that it was scanned with.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub(crate) fn kinds(&self) -> impl ExactSizeIterator<Item = Kind> + use<> {
        (0..(self.rules.len() + self.events.len()) as u32).map(Kind)
    }

    pub(crate) fn kind(&self, id: &str) -> Option<Kind> {
        let rule = self.rules.binary_search_by(|rule| rule.id.as_str().cmp(id)).ok();
        let event = || self.events.binary_search_by(|event| event.id.as_str().cmp(id)).ok();
        rule.or_else(|| Some(self.rules.len() + event()?)).map(|index| Kind(index as u32))
    }

    pub(crate) fn rule(&self, kind: Kind) -> Option<&Rule> {
        self.rules.get(kind.index())
    }

    pub(crate) fn event(&self, kind: Kind) -> Option<&Event> {
        self.events.get(kind.index().checked_sub(self.rules.len())?)
    }

    pub(crate) fn wordings(&self, kind: Kind) -> &[Wording] {
        match (self.rule(kind), self.event(kind)) {
            (Some(rule), _) => &rule.wordings,
            (_, Some(event)) => &event.wordings,
            _ => &[],
        }
    }

    pub(crate) fn about(&self, kind: Kind) -> About {
        let of_event = || self.event(kind).map(|event| event.about);
        self.rule(kind).map(|rule| rule.about).or_else(of_event).unwrap_or_default()
    }

    /// A disabled rule still matches, so that its lines stay explained and other rules can refer to them.
    pub(crate) fn is_enabled(&self, id: &str) -> bool {
        !self.disabled.contains(id)
    }
}

/// The few known names that are near a mistyped one, nearest first.
pub(crate) fn near_names<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let closeness = |name: &str| if name.contains(&typed) { 1.0 } else { strsim::sorensen_dice(&typed, name) };
    let mut near: Vec<_> = known.map(|name| (closeness(name), name)).filter(|&(score, _)| score > 0.5).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.into_iter().take(5).map(|(_, name)| name).collect()
}
