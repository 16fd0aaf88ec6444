//! The first screen as JSON of a bounded size.

use serde_json::{Value, json};

use super::{Finding, Incident, Report, key_parts};

const MOST_BYTES: usize = 20_000;
const MOST_INCIDENTS: usize = 6;
const MOST_NAMES: usize = 10;
const MOST_KINDS: usize = 3;
/// Strings are cut to the first of these lengths, in bytes, at which the whole fits.
const LONGEST_STRINGS: [usize; 6] = [1000, 400, 200, 100, 40, 10];

impl Report {
    /// The first screen as one line of JSON, in under 20,000 bytes. `docs/json.md` describes it.
    pub fn to_brief_json(&self) -> String {
        let (mut brief, mut json) = (self.brief(), String::new());
        for longest in LONGEST_STRINGS {
            shorten(&mut brief, longest);
            json = format!("{brief}\n");
            if json.len() < MOST_BYTES {
                break;
            }
        }
        json
    }

    fn brief(&self) -> Value {
        let Self { overview, unexplained, .. } = self;
        let kinds = unexplained.top.iter().take(MOST_KINDS).map(|kind| {
            let exception = kind.exception.as_ref().map(ToString::to_string);
            json!({ "count": kind.count, "level": kind.level, "example": kind.example, "exception": exception })
        });
        let clusters = self.clusters.iter().take(MOST_NAMES).map(
            |cluster| json!({ "name": cluster.name, "id": cluster.id, "incidents": self.numbers_of(cluster).len() }),
        );
        let incidents = self.incidents.iter().take(MOST_INCIDENTS).enumerate();
        let incidents = incidents.map(|(rank, incident)| self.brief_incident(incident, rank == 0));
        json!({
            "schema": self.schema,
            "brief": true,
            "redacted": self.redacted,
            "overview": {
                "versions": first(&overview.versions, MOST_KINDS),
                "modes": overview.modes,
                "nodes": first(&overview.nodes, MOST_NAMES),
                "first": overview.first,
                "last": overview.last,
                "window_is_empty": overview.window_is_empty,
            },
            "clusters": Vec::from_iter(clusters),
            "incidents": Vec::from_iter(incidents),
            "standing": first(&self.standing, key_parts::LIST),
            "unexplained": { "errors": unexplained.errors, "warnings": unexplained.warnings, "top": Vec::from_iter(kinds) },
            "totals": {
                "incidents": self.incidents.len(),
                "clusters": self.clusters.len(),
                "standing": self.standing.len(),
                "nodes": overview.nodes.len(),
                "files": self.file_count(),
                "skipped": self.skipped.len(),
                "partly_read": self.sources.iter().filter(|source| !source.problems.is_empty()).count(),
            },
        })
    }

    fn brief_incident(&self, incident: &Incident, is_in_full: bool) -> Value {
        let cause = self.finding(incident.root);
        let mut brief = json!({
            "key": incident.key,
            "cluster": incident.cluster,
            "severity": incident.severity,
            "status": incident.status,
            "start": incident.start,
            "end": incident.end,
            "confidence": incident.confidence,
            "cause": cause.map(finding),
            "harm": key_parts::harm(self, incident).map(finding),
        });
        if !is_in_full {
            return brief;
        }
        brief["cause"]["evidence"] = json!(cause.map(|cause| first(&cause.evidence, 1)));
        brief["cause"]["exception"] = json!(cause.and_then(|cause| Some(cause.exception.as_ref()?.to_string())));
        brief["impact"] = json!(first(&incident.impact, key_parts::IMPACT));
        brief["data_loss"] =
            json!(incident.data_loss.as_ref().map(|it| json!({ "suspected": it.suspected, "text": it.text })));
        brief["alternatives"] = json!(first(&incident.alternatives, 1));
        brief["changes"] = json!(first(&incident.changes, key_parts::LIST));
        brief["timeline"] = json!(key_parts::timeline(self, incident, key_parts::TIMELINE));
        brief["advice"] = json!(key_parts::advice(self, incident, key_parts::ADVICE));
        brief["suspect"] = json!(incident.suspect);
        brief["look_next"] = json!(incident.look_next);
        brief["not_the_cause"] = json!(first(&incident.not_the_cause, key_parts::LIST));
        brief["not_seen"] = json!(first(&incident.not_seen, key_parts::LIST));
        brief
    }
}

fn finding(Finding { rule, node, summary, because, .. }: &Finding) -> Value {
    json!({ "rule": rule, "node": node, "summary": summary, "because": because })
}

fn first<T>(items: &[T], most: usize) -> &[T] {
    &items[..items.len().min(most)]
}

fn shorten(value: &mut Value, longest: usize) {
    match value {
        Value::String(text) if text.len() > longest => {
            text.truncate(text.floor_char_boundary(longest));
            text.push('…');
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shorten(item, longest)),
        Value::Object(fields) => {
            // Half a command could do something else than the whole.
            let is_too_long = |command: &&mut Value| command.as_str().is_some_and(|text| text.len() > longest);
            fields.get_mut("command").filter(is_too_long).map(Value::take);
            fields.iter_mut().filter(|(name, _)| *name != "key").for_each(|(_, field)| shorten(field, longest));
        }
        _ => {}
    }
}
