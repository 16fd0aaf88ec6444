//! Holds the modules of `ksleuth-core` to the layers that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// These know nothing of any step, and any module may use them. Each may use only those before it.
const BASE: [&str; 15] = [
    "glob",
    "time",
    "tolerance",
    "known",
    "vocabulary",
    "name",
    "words",
    "literal",
    "prefilter",
    "read_ahead",
    "secrets",
    "limits",
    "text_store",
    "captures",
    "own_output",
];

/// Each of the other modules, with all that it may use besides the base.
const LAYERS: [(&str, &[&str]); 22] = [
    ("record", &[]),
    ("exception", &[]),
    ("signature", &["record", "exception"]),
    ("gc", &["record"]),
    ("sample", &["gc"]),
    ("baseline", &["record", "exception", "signature"]),
    ("options", &["record", "baseline"]),
    ("snapshot", &["record"]),
    ("input", &["record", "options", "snapshot"]),
    ("rule", &[]),
    ("scan", &["record", "exception", "signature", "sample", "options", "input", "rule"]),
    ("cluster", &["record", "exception", "signature", "gc", "options", "input", "rule", "scan"]),
    ("diagnose", &["record", "baseline", "signature", "options", "rule", "cluster"]),
    ("report", &["record", "exception", "baseline", "options", "input"]),
    (
        "narrate",
        &["baseline", "options", "record", "exception", "signature", "gc", "rule", "cluster", "diagnose", "report"],
    ),
    ("raw", &["record", "options", "input", "cluster", "report"]),
    ("analyzer", &["baseline", "options", "input", "rule", "scan", "cluster", "diagnose", "narrate", "report", "raw"]),
    ("follow", &["record", "input", "rule", "scan", "report", "analyzer"]),
    ("manual", &["rule", "report"]),
    ("lookup", &["options", "input", "rule", "analyzer"]),
    ("rule_tests", &["options", "input", "rule", "scan", "analyzer"]),
    ("fuzzing", &["record", "gc", "sample", "options", "input", "rule", "analyzer"]),
];

type ModulePath = Vec<String>;

/// Each module's code, without its comments and its tests.
fn modules() -> BTreeMap<ModulePath, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for file in walkdir::WalkDir::new(&root).into_iter().flatten().map(walkdir::DirEntry::into_path) {
        if file.extension().is_some_and(|suffix| suffix == "rs") && !file.ends_with("tests.rs") {
            let parts = file.strip_prefix(&root).unwrap().with_extension("");
            let parts = parts.iter().map(|part| part.to_str().unwrap().to_owned());
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            modules.insert(parts.filter(|part| part != "mod" && part != "lib").collect(), code.join("\n"));
        }
    }
    modules
}

/// The items of this crate that a module names, by their full paths.
fn references(module: &[String], code: &str) -> Vec<ModulePath> {
    let paths = Regex::new(r"(in )?\b((?:crate|super|self)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut references = Vec::new();
    for found in paths.captures_iter(code).filter(|found| found.get(1).is_none() && found[0].contains("::")) {
        let items = found.get(3).map_or("self", |items| items.as_str());
        for item in items.split(',').filter_map(|item| item.split_whitespace().next()) {
            let mut path = module.to_vec();
            for part in found[2].split("::").chain(item.split("::")) {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" => {}
                    name => path.push(name.to_owned()),
                }
            }
            references.push(path);
        }
    }
    references
}

/// Each pair of a module and another that it uses. An item that a parent exports counts for the child that has it.
fn dependencies() -> BTreeSet<(ModulePath, ModulePath)> {
    let modules = modules();
    let references: BTreeMap<_, _> = modules.iter().map(|(path, code)| (path, references(path, code))).collect();
    let mut pairs = BTreeSet::new();
    for (&user, paths) in &references {
        for mut path in paths {
            let owner = loop {
                let length = (0..=path.len()).rfind(|&length| modules.contains_key(&path[..length])).unwrap();
                let owner = path[..length].to_vec();
                let mut exports = references[&owner].iter().filter(|export| export.len() > length + 1);
                match exports.find(|export| export.starts_with(&owner) && export.last() == path.get(length)) {
                    Some(export) => path = export,
                    None => break owner,
                }
            };
            pairs.insert((user.clone(), owner));
        }
    }
    pairs
}

#[test]
fn each_module_uses_only_the_layers_that_it_may() {
    let mut seen = BTreeSet::new();
    for (user, used) in dependencies() {
        let (Some(from), Some(to)) = (user.first(), used.first()) else { continue };
        let allowed = match BASE.iter().position(|name| name == from) {
            Some(position) => BASE[..position].to_vec(),
            None => [&BASE, LAYERS.iter().find(|(name, _)| name == from).expect(from).1].concat(),
        };
        assert!(from == to || allowed.contains(&to.as_str()), "{} uses {}", user.join("::"), used.join("::"));
        seen.insert(format!("{from} {to}"));
    }
    assert!(seen.contains("diagnose cluster") && seen.contains("cluster scan"), "the imports were not read");
}

#[test]
fn no_two_parts_of_the_engine_use_each_other() {
    let mut edges = BTreeSet::new();
    for (user, used) in dependencies() {
        let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
        let is_engine = shared > 0 && ["scan", "cluster", "diagnose", "narrate"].contains(&user[0].as_str());
        if is_engine && shared < user.len() && shared < used.len() {
            edges.insert((user[..=shared].join("::"), used[..=shared].join("::")));
        }
    }
    assert!(edges.contains(&("cluster::when".to_owned(), "cluster::who".to_owned())), "the imports were not read");
    // Dropping the uses of modules that use nothing themselves leaves, in the end, only what leads into a cycle.
    loop {
        let (before, users): (_, BTreeSet<_>) = (edges.len(), edges.iter().map(|(user, _)| user.clone()).collect());
        edges.retain(|(_, used)| users.contains(used));
        if edges.len() == before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

#[test]
fn the_steps_that_find_facts_put_none_into_words() {
    let (literal, sentence) = (Regex::new(r#""([^"\n]*)""#).unwrap(), Regex::new(r"\w+ \w+ \w+").unwrap());
    for (module, code) in modules() {
        if module.first().is_some_and(|top| top == "cluster" || top == "diagnose") {
            assert!(!code.contains("words::"), "{module:?}");
            // An assertion speaks to the programmer.
            for statement in code.split(';').filter(|statement| !statement.contains("assert")) {
                let mut literals = literal.find_iter(statement).map(|found| found.as_str());
                assert_eq!(literals.find(|text| sentence.is_match(text)), None, "{module:?}");
            }
        }
    }
}
