//! Finds names in text, as `names.toml` describes them.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::name;

pub(super) const FOLDER: &str = "dir";
pub(super) const HOST: &str = "host";
pub(super) const ADDRESS: &str = "ip";
const KINDS: [&str; 8] = [name::TOPIC, name::GROUP, name::CLIENT, "user", "cluster", HOST, ADDRESS, FOLDER];

#[derive(Deserialize)]
struct File {
    common: String,
    kept: String,
    address_captures: Vec<String>,
    folder_captures: Vec<String>,
    patterns: Vec<String>,
    captures: BTreeMap<String, String>,
}

pub(super) struct Spellings {
    common: HashSet<String>,
    kept: Regex,
    address_captures: Vec<String>,
    folder_captures: Vec<String>,
    patterns: Vec<Regex>,
    captures: BTreeMap<String, String>,
}

/// Takes a name's kind, and the name.
type Found<'f, 't> = &'f mut dyn FnMut(&'static str, &'t str);

impl Spellings {
    pub(super) fn get() -> &'static Self {
        static SPELLINGS: LazyLock<Spellings> = LazyLock::new(|| {
            let file: File = toml::from_str(include_str!("names.toml")).expect("the tests load this file");
            let compile =
                |regex: &String| RegexBuilder::new(regex).unicode(false).build().expect("the tests compile it");
            Spellings {
                common: file.common.split_whitespace().map(str::to_owned).collect(),
                kept: compile(&file.kept),
                address_captures: file.address_captures,
                folder_captures: file.folder_captures,
                patterns: file.patterns.iter().map(compile).collect(),
                captures: file.captures,
            }
        });
        &SPELLINGS
    }

    pub(super) fn kind(&self, written: &str) -> &'static str {
        KINDS.into_iter().find(|kind| written.starts_with(kind)).unwrap_or("name")
    }

    /// Whether a name gives nothing away.
    pub(super) fn is_kept(&self, name: &str) -> bool {
        name.len() < 2
            || !name.contains(char::is_alphabetic)
            || self.common.contains(&name.to_lowercase())
            || self.kept.is_match(name.as_bytes())
    }

    pub(super) fn in_capture<'t>(&self, capture: &str, value: &'t str, found: Found<'_, 't>) {
        if capture == name::PARTITION {
            found(name::TOPIC, value.rsplit_once('-').map_or(value, |(topic, _)| topic));
        } else if let Some(kind) = self.captures.get(capture) {
            found(self.kind(kind), value.strip_prefix("User:").unwrap_or(value));
        }
        let parts = || value.split(',').map(|part| part.trim_matches([' ', '[', ']', '"', '\'']));
        if self.address_captures.iter().any(|known| known == capture) {
            parts().filter_map(host_of).for_each(|host| found(HOST, host));
            addresses(value).for_each(|address| found(ADDRESS, address));
        }
        if self.folder_captures.iter().any(|known| known == capture) {
            let paths = parts().filter_map(|part| Some(part.split_once(['/', '\\'])?.1));
            paths.flat_map(|path| self.folders(path)).for_each(|folder| found(FOLDER, folder));
        }
    }

    pub(super) fn in_text<'t>(&self, text: &'t str, found: Found<'_, 't>) {
        for pattern in &self.patterns {
            for groups in pattern.captures_iter(text.as_bytes()) {
                for (kind, group) in pattern.capture_names().zip(groups.iter()) {
                    let (Some(kind), Some(group)) = (kind, group) else { continue };
                    let (kind, Some(name)) = (self.kind(kind), text.get(group.range())) else { continue };
                    if !(kind == HOST && starts_with_a_duration(&text[group.end()..])) {
                        found(kind, name.trim_end_matches(['.', ':']));
                    }
                }
            }
        }
        addresses(text).for_each(|address| found(ADDRESS, address));
    }

    /// A numbered folder, such as `kafka-2`, tends to be named after a host.
    fn folders<'t>(&self, path: &'t str) -> impl Iterator<Item = &'t str> {
        let is_plain =
            |folder: &str| folder.split(['-', '_', '.']).all(|word| self.common.contains(&word.to_lowercase()));
        path.split(['/', '\\']).filter(move |folder| !is_plain(folder))
    }

    /// The folders and files that are not plainly named, the files without plain endings such as `.log.2`.
    pub(super) fn in_path<'t>(&self, path: &'t str) -> impl Iterator<Item = &'t str> {
        // An archive is a file too.
        path.split("!/").flat_map(move |path| {
            let (folders, file) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
            let is_plain = |part: &str| part.split(|c: char| !c.is_alphabetic()).all(|word| self.is_kept(word));
            let mut dots = file.match_indices('.').map(|(at, _)| at);
            let stem = &file[..dots.find(|&at| is_plain(&file[at..])).unwrap_or(file.len())];
            self.folders(folders).chain((!is_plain(stem)).then_some(stem))
        })
    }
}

/// A producer writes `orders-0:12000 ms has passed`, in which the number is no port.
fn starts_with_a_duration(text: &str) -> bool {
    text.strip_prefix(':').is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" ms"))
}

/// The name in `SSL://name:9093`, `1@name:9093` or `name/10.0.0.1:9092`.
fn host_of(address: &str) -> Option<&str> {
    let address = address.rsplit("://").next()?.rsplit('@').next()?;
    let host = address.split([':', '/', ' ', '[']).next()?;
    addresses(address).all(|numeric| !address.starts_with(numeric)).then_some(host)
}

/// IPv4 and IPv6 addresses, without their ports.
fn addresses(text: &str) -> impl Iterator<Item = &str> {
    let v4 = text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|word| word.trim_matches('.'));
    let words =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != ':').filter(|word| word.matches(':').nth(1).is_some());
    // Java writes a port after an IPv6 address without brackets.
    let v6 = words.flat_map(|word| [word, word.rsplit_once(':').map_or("", |(address, _)| address)]);
    v4.chain(v6).filter(|word| word.len() > 2 && word.parse::<IpAddr>().is_ok())
}
