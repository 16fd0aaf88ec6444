//! What parsing alone cannot check: regexes, and names that must be defined somewhere.

use foldhash::HashSet;

use super::pattern::Pattern;
use super::{
    Advice, Amount, Cause, Check, Condition, Event, Relation, Rule, RuleError, RuleFile, RuleSet, Template, Wording,
    near_names,
};
use crate::name;
use crate::time::MINUTE;

pub(super) fn files(set: &RuleSet, files: &[RuleFile]) -> Result<(), RuleError> {
    if files.is_empty() {
        return Ok(());
    }
    let captured = wordings(set).flat_map(|wording| {
        wording.pattern.iter().flat_map(Pattern::capture_names).chain(wording.set.keys().map(String::as_str))
    });
    let names = captured.chain(set.settings.keys().map(String::as_str)).chain(name::PROVIDED).collect();
    files.iter().try_for_each(|file| Validator { set, file, names: &names, start: 0 }.file())
}

fn wordings(set: &RuleSet) -> impl Iterator<Item = &Wording> {
    set.kinds().flat_map(|kind| set.wordings(kind)).chain(&set.contexts)
}

#[derive(Clone, Copy)]
struct Validator<'a> {
    set: &'a RuleSet,
    file: &'a RuleFile<'a>,
    /// All that a template or `same` may name.
    names: &'a HashSet<&'a str>,
    /// Where the table in hand starts in the file. An error is placed at or after it.
    start: usize,
}

type Valid = Result<(), RuleError>;

impl Validator<'_> {
    fn file(&self) -> Valid {
        let (set, path) = (self.set, self.file.path);
        set.rules.iter().filter(|rule| rule.path == path).try_for_each(|rule| self.rule(rule))?;
        self.tables("context", set.contexts.iter().filter(|context| context.path == path), Self::context)?;
        set.checks.iter().filter(|check| check.path == path).try_for_each(|check| self.at(&check.id).check(check))?;
        set.events.iter().filter(|event| event.path == path).try_for_each(|event| self.at(&event.id).event(event))?;
        let ids = set.rules.iter().map(|rule| rule.id.as_str()).chain(set.checks.iter().map(|check| check.id.as_str()));
        let mut disabled: Vec<_> = set.disabled.iter().filter(|id| self.file.text.contains(id.as_str())).collect();
        disabled.sort();
        disabled.into_iter().try_for_each(|id| self.known("rule or check", id, ids.clone()))
    }

    fn at(&self, id: &str) -> Self {
        Self { start: self.file.find(self.start, id), ..*self }
    }

    /// Validates each of the next `[[header]]` tables from its own header on.
    fn tables<T>(&self, header: &str, tables: impl IntoIterator<Item = T>, check: impl Fn(&Self, T) -> Valid) -> Valid {
        let (header, text) = (format!("\n[[{header}]]"), &self.file.text[self.start..]);
        let first = text.starts_with(&header[1..]).then_some(0);
        let mut starts = first.into_iter().chain(text.match_indices(&header).map(|(at, _)| at + 1));
        let mut next = || Self { start: self.start + starts.next().unwrap_or(0), ..*self };
        tables.into_iter().try_for_each(|table| check(&next(), table))
    }

    fn id(&self, id: &str) -> Valid {
        let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        self.ensure(is_plain && !id.is_empty(), id, "an id has only lower case, digits and hyphens")
    }

    fn rule(&self, rule: &Rule) -> Valid {
        self.id(&rule.id)?;
        self.ensure(!rule.title.trim().is_empty(), "title", "the title is empty")?;
        self.ensure(!rule.wordings.is_empty(), "match", "a rule needs a [[match]]")?;
        self.templates(rule.summary.iter().chain(&rule.look_next).chain(&rule.not_seen))?;
        self.captures(&rule.per)?;
        self.amounts(std::iter::once(&rule.gap).chain(&rule.gap_after_recovery))?;
        self.ensure(!matches!(rule.gap, Amount::Fixed(..MINUTE)), "gap", "`gap` must be at least `1m`")?;
        for runbook in &rule.runbooks {
            self.known("runbook", runbook, self.set.runbooks.keys().map(String::as_str))?;
        }
        self.tables("match", &rule.wordings, Self::wording)?;
        self.tables("require", &rule.require, |table, condition| {
            table.ensure(condition.to.is_none(), "to =", "only [[escalate]] takes `to`")?;
            table.condition(condition)
        })?;
        self.tables("escalate", &rule.escalate, |table, condition| {
            table.ensure(condition.to.is_some(), "", "[[escalate]] needs `to`")?;
            table.condition(condition)
        })?;
        self.tables("recovered_by", &rule.recovered_by, Self::relation)?;
        self.tables("caused_by", &rule.caused_by, Self::cause)?;
        self.tables("advice", &rule.advice, Self::advice)?;
        self.tables("test", &rule.tests, |table, test| {
            table.known("severity", &test.severity, ["none", "info", "warning", "error", "critical"].into_iter())?;
            table.rules(test.root.as_slice())
        })
    }

    fn event(&self, event: &Event) -> Valid {
        self.id(&event.id)?;
        let is_a_rule = self.set.kind(&event.id).is_some_and(|kind| self.set.rule(kind).is_some());
        self.ensure(!is_a_rule, &event.id, "a rule has this id too")?;
        self.templates(&event.title)?;
        self.captures(&event.sync)?;
        self.tables("event.match", &event.wordings, Self::wording)
    }

    fn context(&self, context: &Wording) -> Valid {
        self.ensure(!context.contains.is_empty(), "", "a context needs `contains`")?;
        self.wording(context)
    }

    fn wording(&self, wording: &Wording) -> Valid {
        let has_one = wording.contains.is_empty() != wording.event.is_empty();
        self.ensure(has_one, "", "each match needs either `contains` or `event`")?;
        let reads_text = wording.pattern.is_some() || wording.unless.is_some() || !wording.set.is_empty();
        self.ensure(wording.event.is_empty() || !reads_text, "", "`event` takes no `pattern`, `unless` or `set`")?;
        let is_one_line = |string: &String| !string.is_empty() && !string.contains('\n');
        self.ensure(wording.contains.iter().all(is_one_line), "contains", "`contains` must be one line, not empty")?;
        self.patterns(wording.pattern.iter().chain(&wording.unless))?;
        if let Some(role) = wording.set.get(name::ROLE) {
            self.known("role", role, ["broker", "controller", "zookeeper", "client", "host"].into_iter())?;
        }
        self.mode(wording.set.get(name::MODE))?;
        self.kinds(&wording.event)?;
        self.amounts(&wording.lasting)
    }

    fn cause(&self, cause: &Cause) -> Valid {
        self.rules(&cause.rule)?;
        cause.same.iter().filter(|same| *same != name::REPORTER).try_for_each(|same| self.capture(same))?;
        self.amounts([&cause.within, &cause.before].into_iter().chain(&cause.lasting).chain(&cause.excuses_up_to))?;
        let has_its_excuse = cause.excuses || cause.excuses_up_to.is_none();
        self.ensure(has_its_excuse, "excuses_up_to", "`excuses_up_to` needs `excuses = true`")?;
        self.templates([&cause.reason])
    }

    fn advice(&self, advice: &Advice) -> Valid {
        self.templates([&advice.text].into_iter().chain(&advice.command))?;
        self.mode(advice.mode.as_ref())?;
        // A library exists once a wording or a context recognises it.
        let libraries: Vec<_> = wordings(self.set).filter_map(|wording| wording.set.get(name::LIBRARY)).collect();
        let libraries = libraries.iter().map(|library| library.as_str());
        advice.library.iter().try_for_each(|library| self.known("library", library, libraries.clone()))
    }

    fn mode(&self, mode: Option<&String>) -> Valid {
        mode.map_or(Ok(()), |mode| self.known("mode", mode, [name::ZOOKEEPER, name::KRAFT].into_iter()))
    }

    fn rules(&self, ids: &[String]) -> Valid {
        ids.iter().try_for_each(|id| self.known("rule", id, self.set.rules.iter().map(|rule| rule.id.as_str())))
    }

    fn condition(&self, condition: &Condition) -> Valid {
        let Condition { followed_by, not_followed_by, preceded_by, not_preceded_by, .. } = condition;
        self.templates(&condition.because)?;
        self.captures(&condition.same)?;
        self.captures(condition.distinct.as_slice())?;
        self.amounts([&condition.within, &condition.over, &condition.lasting].into_iter().flatten())?;
        let relations = [followed_by, not_followed_by, preceded_by, not_preceded_by];
        relations.into_iter().flatten().try_for_each(|relation| self.relation(relation))
    }

    fn relation(&self, relation: &Relation) -> Valid {
        self.kinds(&relation.event)?;
        self.captures(&relation.same)?;
        self.amounts(&relation.within)
    }

    fn check(&self, check: &Check) -> Valid {
        self.ensure(!check.when.is_empty(), "when", "a check needs a test in `when`")?;
        self.templates([&check.text])?;
        self.id(&check.id)?;
        self.rules(&check.widens)?;
        check.when.iter().try_for_each(|test| {
            self.setting(&test.setting)?;
            self.patterns(&test.matches)?;
            self.amounts(test.above.iter().chain(&test.below))
        })
    }

    fn patterns<'p>(&self, patterns: impl IntoIterator<Item = &'p Pattern>) -> Valid {
        patterns.into_iter().try_for_each(|pattern| {
            pattern
                .regex()
                .map(drop)
                .map_err(|error| self.file.error_near(self.start, pattern.source(), error.to_string()))
        })
    }

    fn kinds(&self, ids: &[String]) -> Valid {
        let rules = self.set.rules.iter().map(|rule| rule.id.as_str());
        let known = rules.chain(self.set.events.iter().map(|event| event.id.as_str()));
        ids.iter().try_for_each(|id| self.known("event or rule", id, known.clone()))
    }

    fn amounts<'a>(&self, amounts: impl IntoIterator<Item = &'a Amount>) -> Valid {
        amounts.into_iter().filter_map(Amount::setting).try_for_each(|name| self.setting(name))
    }

    fn setting(&self, name: &str) -> Valid {
        self.known("declared setting", name, self.set.settings.keys().map(String::as_str))
    }

    fn templates<'t>(&self, templates: impl IntoIterator<Item = &'t Template>) -> Valid {
        let mut names = templates.into_iter().flat_map(Template::names);
        names.try_for_each(|name| self.capture(name.strip_prefix(name::CAUSE_PREFIX).unwrap_or(name)))
    }

    fn captures(&self, names: &[String]) -> Valid {
        names.iter().try_for_each(|name| self.capture(name))
    }

    fn capture(&self, name: &str) -> Valid {
        self.known("capture or declared setting", name, self.names.iter().copied())
    }

    fn known<'n>(&self, what: &str, name: &str, known: impl Iterator<Item = &'n str> + Clone) -> Valid {
        if known.clone().any(|known| known == name) {
            return Ok(());
        }
        let hint = near_names(name, known).first().map(|near| format!("; did you mean `{near}`?"));
        Err(self.file.error_near(self.start, name, format!("there is no {what} `{name}`{}", hint.unwrap_or_default())))
    }

    fn ensure(&self, holds: bool, culprit: &str, message: &str) -> Valid {
        if holds { Ok(()) } else { Err(self.file.error_near(self.start, culprit, message.to_owned())) }
    }
}
