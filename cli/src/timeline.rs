//! `ksleuth timeline`.

use std::collections::BTreeSet;

use anyhow::Context;
use ksleuth_core::DetailsFor;
use ksleuth_core::report::{Event, Filter};

use crate::args::{Timeline, TimelineFormat};
use crate::output::Output;
use crate::{Verdict, logs, saved, terminal};

pub(crate) fn run(args: &Timeline) -> anyhow::Result<Verdict> {
    let output = Output::new(args.sharing.output.as_deref(), &args.logs, &[])?;
    let format = output.timeline_format(args.format)?;
    let mut report = match saved::open(&args.logs)? {
        Some((_, report)) => report,
        None => {
            let mut options = args.logs.options();
            options.detailed = true;
            if !args.sharing.redact {
                options.details_for = DetailsFor::Timeline;
            }
            logs::analyze(&args.logs, &[], options)?
        }
    };
    // The user knows the real names, so the filter comes before the aliases.
    let events = report.events.as_mut().context("the report was saved without --detailed, so it has no timeline")?;
    let filter = filter(args);
    if !events.iter().any(|event| filter.admits(event)) {
        terminal::warning(&why_empty(&filter, events));
    }
    events.retain(|event| filter.admits(event));
    if args.sharing.redact {
        report = report.redact();
    }

    let timeline = report.take_timeline();
    output.stream(|out| {
        Ok(match format {
            TimelineFormat::Text => timeline.write_text(output.style(), out),
            TimelineFormat::Json => timeline.write_json(out),
            TimelineFormat::Csv => timeline.write_csv(out),
        }?)
    })?;
    Ok(Verdict::Pass)
}

fn filter(args: &Timeline) -> Filter {
    let mut filter = Filter::default();
    (filter.since, filter.until) = (args.logs.since, args.logs.until);
    filter.nodes.clone_from(&args.node);
    filter.topics = [args.topic.as_slice(), &args.partition].concat();
    filter.groups.clone_from(&args.group);
    filter.rules.clone_from(&args.rule);
    filter.severity = args.severity.unwrap_or_default();
    filter
}

/// A mistyped name is the usual reason, so this says which names there are.
fn why_empty(filter: &Filter, events: &[Event]) -> String {
    const MOST_NAMES: usize = 8;
    type Names = fn(&Event) -> &[String];
    let kinds: [(&str, &[String], Names); 4] = [
        ("nodes", &filter.nodes, |event| event.node.as_slice()),
        ("topics", &filter.topics, |event| &event.topics),
        ("groups", &filter.groups, |event| &event.groups),
        ("rules", &filter.rules, |event| event.rule.as_slice()),
    ];
    let mut message = if *filter == Filter::default() { "the logs hold no event" } else { "no event fits" }.to_owned();
    for (kind, _, names) in kinds.into_iter().filter(|(_, wanted, _)| !wanted.is_empty()) {
        let names: BTreeSet<&str> = events.iter().flat_map(names).map(String::as_str).collect();
        let shown: Vec<_> = names.iter().copied().take(MOST_NAMES).collect();
        message += &match names.len() - shown.len() {
            _ if names.is_empty() => format!("; the events name no {kind}"),
            0 => format!("; the {kind} with events are {}", shown.join(", ")),
            more => format!("; the {kind} with events are {} and {more} more", shown.join(", ")),
        };
    }
    message
}
