//! What a detector is given, and what it returns.

use std::ops::Range;

use crate::RuleSet;
use crate::captures::CapturesBuilder;
use crate::cluster::logs::{Catalog, SourceId};
use crate::cluster::when::Clock;
use crate::cluster::who::{AboutClient, Attribution, NodeId, Nodes, Role, Statement, Statements};
use crate::name::Measure;
use crate::scan::{Message, RawSignal, SampleLine};
use crate::time::Millis;

/// What a detector can set its samples against.
pub(in crate::cluster) struct Context<'a> {
    pub rules: &'a RuleSet,
    pub catalog: &'a Catalog,
    pub clock: &'a Clock,
    pub statements: &'a Statements,
    /// They are in no order.
    pub signals: &'a [RawSignal<Millis, Attribution>],
}

/// One occurrence of an event that no line states by itself.
pub(in crate::cluster) struct Detection<'a> {
    /// Rules take it by this id.
    pub event: &'static str,
    pub node: NodeId,
    pub period: Range<Millis>,
    /// A finding quotes this line of this source.
    pub evidence: (SourceId, &'a SampleLine),
    pub measures: Vec<(Measure, i64)>,
    /// These captures are words from the log.
    pub labels: Vec<(&'static str, &'a str)>,
}

impl Detection<'_> {
    /// Stores its statement, message and quote. It gives no signal if the rules lack its event or its line has no text.
    pub(in crate::cluster) fn into_signal(
        self,
        rules: &RuleSet,
        nodes: &Nodes,
        catalog: &mut Catalog,
        statements: &mut Statements,
    ) -> Option<RawSignal<Millis, Attribution>> {
        let (source, SampleLine { line, text, .. }) = self.evidence;
        let (kind, text) = (rules.kind(self.event)?, text.as_deref()?);
        let mut captures = CapturesBuilder::default();
        for (measure, number) in self.measures {
            captures.offer(measure.name, number.to_string());
        }
        for (name, value) in self.labels {
            captures.offer(name, value);
        }
        let (node, role) = (self.node, nodes.role(self.node));
        let statement = statements.store(Statement {
            source,
            kind,
            wording: 0,
            is_alarming: false,
            is_detected: true,
            duration_ms: u32::try_from(self.period.end - self.period.start).unwrap_or(u32::MAX),
            writer: node,
            broker: if matches!(role, Role::Broker | Role::Unknown) { Some(node) } else { None },
        });
        let client = AboutClient::new(matches!(role, Role::Client | Role::Unknown).then_some(node));
        let message = catalog.messages.push(Message { kind, wording: 0, is_alarming: false, captures: &captures });
        let quote = catalog.quotes.store(catalog.sources[source].file_line(*line), text);
        Some(RawSignal {
            time: self.period.end,
            line: *line,
            text_hash: 0,
            message,
            quote,
            who: Attribution { statement, client },
        })
    }
}
