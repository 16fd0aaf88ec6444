//! Reaches every string of a report that can hold words from the logs.

use super::{
    Alternative, Cluster, Comparison, EffectKind, Evidence, Exception, History, Incident, Report, State, Unexplained,
};
use crate::name;

/// What a string is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field<'a> {
    /// A sentence that may have values from the logs in it.
    Text,
    /// The start of a log's line.
    Line,
    /// A log's own words, which end with a whole one.
    Message,
    /// For a shell.
    Command,
    /// Of an input.
    Path,
    /// A node's name.
    Node,
    /// The value of the capture with this name.
    Capture(&'a str),
}

type Visit<'v, 's> = &'v mut dyn FnMut(Field<'s>, &'s mut String);

fn each<'s>(visit: Visit<'_, 's>, field: Field<'s>, strings: impl IntoIterator<Item = &'s mut String>) {
    strings.into_iter().for_each(|string| visit(field, string));
}

/// So many strings are shared out among the threads at a time.
const BATCH: usize = 1 << 13;

impl Report {
    /// Gives `work` the strings that are wanted, in their order.
    pub(super) fn visit_in_batches<'s>(
        &'s mut self,
        mut is_wanted: impl FnMut(Field, &str) -> bool,
        mut work: impl FnMut(&mut [(Field<'s>, &'s mut String)]),
    ) {
        let mut batch = Vec::new();
        self.visit_strings(&mut |field, text| {
            batch.extend(is_wanted(field, text).then_some((field, text)));
            if batch.len() == BATCH {
                work(&mut batch);
                batch.clear();
            }
        });
        work(&mut batch);
    }

    /// In the order in which a reader meets them, but for the events, which come last.
    pub(super) fn visit_strings<'s>(&'s mut self, visit: Visit<'_, 's>) {
        // Naming each field makes a new one a compile error here, rather than a leak.
        let Self {
            schema: _,
            redacted: _,
            rules: _,
            overview,
            clusters,
            unplaced,
            incidents,
            standing,
            findings,
            settings,
            unexplained,
            baseline,
            configuration,
            gc,
            coverage,
            sources,
            skipped,
            history,
            names,
            events,
        } = self;
        for finding in findings {
            for (capture, values) in &mut finding.subjects {
                each(visit, Field::Capture(capture), values);
            }
            each(visit, Field::Node, &mut finding.node);
            each(visit, Field::Text, [&mut finding.summary].into_iter().chain(&mut finding.because));
            each(visit, Field::Message, &mut finding.template);
            finding.exception.iter_mut().for_each(|thrown| exception(visit, thrown));
            finding.evidence.iter_mut().for_each(|line| evidence(visit, line));
        }
        incidents.iter_mut().for_each(|one| incident(visit, one));
        for condition in standing {
            visit(Field::Text, &mut condition.summary);
            evidence(visit, &mut condition.example);
        }
        each(visit, Field::Node, &mut overview.nodes);
        for setting in settings {
            visit(Field::Text, &mut setting.text);
            each(visit, Field::Node, &mut setting.nodes);
            each(visit, Field::Capture(name::TOPIC), &mut setting.topics);
            setting.evidence.iter_mut().for_each(|line| evidence(visit, line));
        }
        kinds(visit, unexplained);
        baseline.iter_mut().for_each(|comparison| changes(visit, comparison));
        for Cluster { name: _, id: _, former_ids: _, nodes, overview, unexplained, baseline } in
            clusters.iter_mut().chain(unplaced)
        {
            each(visit, Field::Node, nodes.iter_mut().chain(overview.iter_mut().flat_map(|own| &mut own.nodes)));
            unexplained.iter_mut().for_each(|own| kinds(visit, own));
            baseline.iter_mut().for_each(|own| changes(visit, own));
        }
        for setting in configuration {
            visit(Field::Capture(&setting.name), &mut setting.value);
            each(visit, Field::Node, &mut setting.nodes);
        }
        for gc in gc {
            each(visit, Field::Node, &mut gc.node);
            each(visit, Field::Path, &mut gc.paths);
            each(visit, Field::Path, gc.wall.as_mut().map(|wall| &mut wall.longest_at.path));
        }
        each(visit, Field::Node, coverage.iter_mut().map(|covered| &mut covered.node));
        for source in sources {
            visit(Field::Path, &mut source.path);
            each(visit, Field::Path, &mut source.stream);
            each(visit, Field::Node, &mut source.node);
            each(visit, Field::Text, source.problems.iter_mut().chain(&mut source.zone));
        }
        for skipped in skipped {
            visit(Field::Path, &mut skipped.path);
            visit(Field::Text, &mut skipped.reason);
        }
        history.iter_mut().for_each(|all| state(visit, all));
        each(visit, Field::Text, names.iter_mut().flat_map(|names| names.values_mut().flatten()));
        for event in events.iter_mut().flatten() {
            each(visit, Field::Capture(name::TOPIC), &mut event.topics);
            each(visit, Field::Capture(name::PARTITION), &mut event.partitions);
            each(visit, Field::Capture(name::GROUP), &mut event.groups);
            each(visit, Field::Node, &mut event.node);
            visit(if event.rule.is_some() { Field::Text } else { Field::Line }, &mut event.text);
            visit(Field::Path, &mut event.path);
        }
    }

    /// The fields that say which cluster an item is of. No sentence has a cluster's name in it.
    pub(super) fn cluster_tags(&mut self) -> impl Iterator<Item = &mut Option<String>> {
        let of_parts = self.clusters.iter_mut().filter_map(|cluster| cluster.unexplained.as_mut());
        let of_history = self.history.iter_mut().flat_map(|History { periods, partitions, groups }| {
            (periods.iter_mut().map(|it| &mut it.cluster))
                .chain(partitions.iter_mut().map(|it| &mut it.cluster))
                .chain(groups.iter_mut().map(|it| &mut it.cluster))
        });
        (self.incidents.iter_mut().map(|it| &mut it.cluster))
            .chain(self.findings.iter_mut().map(|it| &mut it.cluster))
            .chain(self.standing.iter_mut().map(|it| &mut it.cluster))
            .chain(self.settings.iter_mut().map(|it| &mut it.cluster))
            .chain(of_parts.chain([&mut self.unexplained]).flat_map(|all| &mut all.top).map(|it| &mut it.cluster))
            .chain(self.configuration.iter_mut().map(|it| &mut it.cluster))
            .chain(self.gc.iter_mut().map(|it| &mut it.cluster))
            .chain(self.coverage.iter_mut().map(|it| &mut it.cluster))
            .chain(self.events.iter_mut().flatten().map(|it| &mut it.cluster))
            .chain(of_history)
    }
}

fn kinds<'s>(visit: Visit<'_, 's>, unexplained: &'s mut Unexplained) {
    for kind in &mut unexplained.top {
        visit(Field::Text, &mut kind.template);
        evidence(visit, &mut kind.example);
        each(visit, Field::Message, kind.message.iter_mut().chain(&mut kind.logger));
        kind.exception.iter_mut().for_each(|thrown| exception(visit, thrown));
    }
}

fn changes<'s>(visit: Visit<'_, 's>, comparison: &'s mut Comparison) {
    for change in &mut comparison.changes {
        each(visit, Field::Capture(&change.name), [&mut change.before, &mut change.after]);
        each(visit, Field::Node, &mut change.nodes);
    }
}

fn evidence<'s>(visit: Visit<'_, 's>, Evidence { path, line: _, text }: &'s mut Evidence) {
    visit(Field::Path, path);
    visit(Field::Line, text);
}

fn exception<'s>(visit: Visit<'_, 's>, Exception { class, message, frames, wrapped_by }: &'s mut Exception) {
    each(visit, Field::Message, class.iter_mut().chain([message]).chain(frames));
    for wrapper in wrapped_by {
        each(visit, Field::Message, wrapper.class.iter_mut().chain([&mut wrapper.message]));
    }
}

fn incident<'s>(visit: Visit<'_, 's>, incident: &'s mut Incident) {
    let Incident {
        key: _,
        cluster: _,
        coincides_with: _,
        severity: _,
        status: _,
        start: _,
        end: _,
        root: _,
        confidence: _,
        findings: _,
        alternatives,
        changes,
        links,
        impact,
        effects,
        data_loss,
        timeline,
        advice,
        suspect,
        look_next,
        not_the_cause,
        not_seen,
    } = incident;
    each(visit, Field::Text, impact.iter_mut().chain(suspect).chain(look_next).chain(not_the_cause).chain(not_seen));
    each(visit, Field::Text, links.iter_mut().map(|link| &mut link.reason));
    each(visit, Field::Text, data_loss.as_mut().map(|loss| &mut loss.text));
    for effect in effects {
        let field = match effect.kind {
            EffectKind::Leaderless
            | EffectKind::UnderReplicated
            | EffectKind::RecordsLost
            | EffectKind::Truncated
            | EffectKind::LeaderMoved => Field::Capture(name::PARTITION),
            EffectKind::BrokerOut
            | EffectKind::FollowerBehind
            | EffectKind::NoController
            | EffectKind::ControllerMoved => Field::Node,
            EffectKind::Rebalancing => Field::Capture(name::GROUP),
            EffectKind::TaskDead => Field::Text,
        };
        each(visit, field, &mut effect.subject);
    }
    for Alternative { root: _, reason, check, command } in alternatives {
        each(visit, Field::Text, [reason].into_iter().chain(check));
        each(visit, Field::Command, command);
    }
    for entry in timeline.iter_mut().chain(changes) {
        visit(Field::Text, &mut entry.text);
        visit(Field::Path, &mut entry.path);
    }
    for advice in advice {
        visit(Field::Text, &mut advice.text);
        each(visit, Field::Command, &mut advice.command);
    }
}

fn state<'s>(visit: Visit<'_, 's>, History { periods, partitions, groups }: &'s mut History) {
    for period in periods {
        let field = match period.state {
            State::Down | State::Fenced | State::Controller => Field::Node,
            State::Offline | State::UnderReplicated | State::Bootstrapping => Field::Capture(name::PARTITION),
            State::Rebalancing => Field::Capture(name::GROUP),
        };
        visit(field, &mut period.subject);
        visit(Field::Path, &mut period.path);
    }
    for change in partitions {
        visit(Field::Capture(name::PARTITION), &mut change.partition);
        visit(Field::Path, &mut change.path);
    }
    for generation in groups {
        visit(Field::Capture(name::GROUP), &mut generation.group);
        each(visit, Field::Line, &mut generation.reason);
        visit(Field::Path, &mut generation.path);
        each(visit, Field::Path, generation.reason_at.as_mut().map(|at| &mut at.path));
    }
}
