//! The commands about rules.

use std::path::{Path, PathBuf};

use ksleuth_core::RuleSet;
use ksleuth_core::report::printable;
use ksleuth_files::load_rules;

use crate::args::{ListFormat, RulesCommand};
use crate::{Verdict, terminal};

pub(crate) fn run(command: RulesCommand) -> anyhow::Result<Verdict> {
    match command {
        RulesCommand::List { word, format, rules } => {
            list(&load_rules(&rules.folders)?, &word.unwrap_or_default(), format)
        }
        RulesCommand::Test { dir } => test(dir),
    }
}

fn list(rules: &RuleSet, word: &str, format: ListFormat) -> anyhow::Result<Verdict> {
    let word = word.to_lowercase();
    let is_wanted = |row: &[&str; 3]| row.iter().any(|cell| cell.to_lowercase().contains(&word));
    let mut list = rules.list();
    list.retain(|rule| is_wanted(&[rule.area, rule.id, rule.title]));
    terminal::print(&match format {
        ListFormat::Json => serde_json::to_string_pretty(&list)? + "\n",
        ListFormat::Text => {
            let runbooks = rules.runbooks().map(|(id, title)| ["runbook", id, title]).filter(is_wanted);
            let rows: Vec<_> = list.iter().map(|rule| [rule.area, rule.id, rule.title]).chain(runbooks).collect();
            let [areas, ids] = [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
            let lines = rows.iter().map(|[area, id, title]| format!("{area:areas$}  {id:ids$}  {title}"));
            lines.map(|line| format!("{}\n", printable(&line))).collect()
        }
    })?;
    Ok(Verdict::Pass)
}

fn test(folder: Option<PathBuf>) -> anyhow::Result<Verdict> {
    let outcomes = load_rules(folder.as_slice())?
        .test(|path| folder.as_ref().is_none_or(|folder| Path::new(path).starts_with(folder)));
    let failures: Vec<String> = (outcomes.iter())
        .filter_map(|outcome| {
            let (path, failure) = (printable(&outcome.path), printable(outcome.failure.as_ref()?));
            Some(format!("{path}: {failure}\n    {}\n", printable(&outcome.name)))
        })
        .collect();
    terminal::print(&format!(
        "{}{} passed, {} failed\n",
        failures.concat(),
        outcomes.len() - failures.len(),
        failures.len()
    ))?;
    Ok(if failures.is_empty() { Verdict::Pass } else { Verdict::Fail })
}
