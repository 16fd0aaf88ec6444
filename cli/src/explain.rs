//! `ksleuth explain`.

use std::io::{self, Read};

use anyhow::{Context, bail};
use ksleuth_core::report::printable;
use ksleuth_core::{Relevance, RuleMatch, RuleSet};

use crate::args::RuleFolders;
use crate::{Verdict, terminal};

/// A record with its trace is shorter than this. A whole log is for `analyze`.
const MOST_PASTED_BYTES: u64 = 1 << 20;

pub(crate) fn run(words: &[String], folders: &RuleFolders) -> anyhow::Result<Verdict> {
    let rules = ksleuth_files::load_rules(&folders.folders)?;
    let asked = if words == ["-"] { pasted()? } else { words.join(" ") };
    let text = match rules.explain_as_text(asked.trim(), terminal::style()) {
        Some(page) => page,
        None => by_ticket_or_line(&rules, &asked)?,
    };
    terminal::print(&text)?;
    Ok(Verdict::Pass)
}

fn pasted() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(MOST_PASTED_BYTES).read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Lists the rules that fit. The first one's page follows, unless the list is only of recoveries or of guesses.
fn by_ticket_or_line(rules: &RuleSet, asked: &str) -> anyhow::Result<String> {
    let found = rules.look_up(asked);
    let Some(first) = found.first() else {
        // A line is not repeated, as it may hold a secret.
        let id = asked.trim();
        if id.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)) {
            bail!("no rule knows this line; `ksleuth PATH` on its log shows whether it is new and what came before it");
        }
        match rules.suggest(id).as_slice() {
            [] => bail!("no rule or runbook is called `{id}` or cites it; `ksleuth rules list` shows them all"),
            near => bail!("there is no rule or runbook `{id}`; did you mean {}?", near.join(", ")),
        }
    };
    let (heading, has_page) = match first.relevance {
        Relevance::Ticket => ("This ticket is cited by:", true),
        Relevance::Line => ("This is a line of:", true),
        Relevance::Recovery => ("This line is no failure. It can mark the end of:", false),
        _ => ("No rule matches this, but it has words from a line of:", found.len() == 1),
    };
    let mut text = format!("{heading}\n{}", rows(rules, &found));
    if let Some(page) = rules.explain_as_text(first.id, terminal::style()).filter(|_| has_page) {
        text += &format!("\n{page}");
    }
    Ok(text)
}

fn rows(rules: &RuleSet, found: &[RuleMatch]) -> String {
    let (list, width) = (rules.list(), found.iter().map(|rule| rule.id.len()).max().unwrap_or(0));
    let summaries = found.iter().filter_map(|rule| list.iter().find(|summary| summary.id == rule.id));
    summaries.map(|rule| format!("  {:width$}  {}\n", printable(rule.id), printable(rule.title))).collect()
}
