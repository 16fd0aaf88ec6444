//! Reads the user's rule folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ksleuth_core::{RuleFile, RuleSet};
use walkdir::WalkDir;

/// The built-in library, with the rules in these folders added.
///
/// # Errors
///
/// If a folder holds no rules, or a file cannot be read or is invalid. The message names it.
pub fn load_rules(folders: &[PathBuf]) -> anyhow::Result<RuleSet> {
    let mut texts = Vec::new();
    for folder in folders {
        let before = texts.len();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let path = entry.with_context(|| format!("{}: cannot read the rules", folder.display()))?.into_path();
            if is_rule_file(&path) {
                let text = fs::read_to_string(&path)
                    .with_context(|| format!("{}: cannot read it as UTF-8 text", path.display()))?;
                texts.push((path.to_string_lossy().into_owned(), text));
            }
        }
        ensure!(texts.len() > before, "{}: holds no rule file (*.toml)", folder.display());
    }
    let files: Vec<_> = texts.iter().map(|(path, text)| RuleFile::new(path, text)).collect();
    Ok(RuleSet::load(&files)?)
}

fn is_rule_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_runbook = name.ends_with(".md") && path.parent().is_some_and(|folder| folder.ends_with("runbooks"));
    // Editors and macOS leave hidden files beside the real ones, and a rule folder can be a crate.
    (is_runbook || name.ends_with(".toml")) && !name.starts_with('.') && name != "cargo.toml"
}
