//! Headings that name the writer of the lines below them, from tools that print one host or file after another.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while1};
use nom::character::complete::{char, digit1};
use nom::combinator::{eof, opt};
use nom::sequence::{delimited, preceded, terminated};

use super::{Entry, prefix};

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

/// The names that the last headings gave.
#[derive(Default)]
pub(super) struct Section {
    host: Vec<u8>,
    folder: Vec<u8>,
    file: Vec<u8>,
    is_below_rule: bool,
}

impl Section {
    /// Takes note of the next line, and says whether it is a heading or one of its rules.
    pub(super) fn read(&mut self, line: &[u8]) -> bool {
        let is_below_rule = std::mem::replace(&mut self.is_below_rule, is_rule(line));
        if self.is_below_rule {
            return true;
        }
        let host = if is_below_rule { gathered_hosts(line).ok() } else { None };
        if let Some((_, host)) = host.or_else(|| alt((ansible, pssh)).parse(line).ok()) {
            (self.host, self.folder, self.file) = (host.to_vec(), Vec::new(), Vec::new());
        } else if let Some(path) = line.strip_prefix(b"==> ").and_then(|rest| rest.strip_suffix(b" <==")) {
            // This is how `head` and `tail` print several files.
            let (folder, file) = prefix::folder_and_file(path);
            (self.folder, self.file) = (folder.to_vec(), file.to_vec());
        } else {
            return false;
        }
        true
    }

    pub(super) fn entry<'a>(&'a self, line: u64, text: &'a [u8]) -> Entry<'a> {
        Entry { site: &self.host, machine: &self.folder, program: &self.file, ..Entry::of_line(line, text) }
    }
}

pub(super) fn has_heading(lines: &[&[u8]]) -> bool {
    let mut section = Section::default();
    lines.iter().any(|line| section.read(line) && !is_rule(line))
}

/// `kafka-1 | CHANGED | rc=0 >>`, above the output of an ad hoc command.
fn ansible(line: &[u8]) -> Parsed<'_, &[u8]> {
    let outcome = take_while1(|byte: u8| byte.is_ascii_uppercase());
    let status = (tag(" | "), outcome, tag(" | rc="), opt(char('-')), digit1, tag(" >>"), eof);
    terminated(take_till1(|byte| byte == b' '), status).parse(line)
}

/// `[1] 06:07:08 [SUCCESS] kafka-1`.
fn pssh(line: &[u8]) -> Parsed<'_, &[u8]> {
    let time = take_while1(|byte: u8| byte.is_ascii_digit() || byte == b':');
    let status = (char('['), digit1, tag("] "), time, alt((tag(" [SUCCESS] "), tag(" [FAILURE] "))));
    preceded(status, take_till1(|byte| byte == b' ')).parse(line)
}

/// `clush -b` puts a host's name between rules of 15 dashes, and dshbak between rules of 16.
fn is_rule(line: &[u8]) -> bool {
    matches!(line.len(), 15 | 16) && line.iter().all(|&byte| byte == b'-')
}

/// `kafka-1`, or `kafka-[1-2] (2)` for hosts that printed the same.
fn gathered_hosts(line: &[u8]) -> Parsed<'_, &[u8]> {
    let hosts = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_.,[]".contains(&byte));
    terminated(hosts, (opt(delimited(tag(" ("), digit1, char(')'))), eof)).parse(line)
}
