//! The lines that the clients of log stores and the log shippers print.

use memchr::memmem;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until, take_while, take_while1};
use nom::character::complete::{char, digit1};
use nom::combinator::{opt, peek};
use nom::sequence::{delimited, preceded, terminated};
use nom::{AsChar, Parser};

use super::{Parsed, Prefix, gap, quoted, stamp_by, zoned_time};
use crate::input::unwrap::keys::{self, Role};
use crate::record::stamp;

pub(super) fn prefix(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    match zoned_time(text) {
        Ok((rest, time)) => alt((logcli, fluentd)).map(|prefix| Prefix { time: Some(time), ..prefix }).parse(rest),
        Err(_) => fluent_bit(text),
    }
}

/// ` {container="kafka", pod="kafka-0"}   `. logcli leaves out the labels that all lines share, and pads the rest.
fn logcli(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let (mut text, _) = tag(" {").parse(text)?;
    let mut names = Names::default();
    while let Ok((rest, (key, value))) = terminated(loki_label, opt(tag(", "))).parse(text) {
        names.add(key, value);
        text = rest;
    }
    (char('}'), gap, take_while(|byte| byte == b' ')).map(|_| names.writer()).parse(text)
}

fn loki_label(text: &[u8]) -> Parsed<'_, (&[u8], &[u8])> {
    (take_while1(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'), preceded(char('='), quoted)).parse(text)
}

/// The best label for each part of a writer's name, with its rank.
#[derive(Default)]
struct Names<'a> {
    machine: Option<(u8, &'a [u8])>,
    program: Option<(u8, &'a [u8])>,
    /// The first label that has no known meaning, such as `broker` or `job`.
    other: Option<&'a [u8]>,
}

impl<'a> Names<'a> {
    fn add(&mut self, key: &[u8], value: &'a [u8]) {
        let (best, rank) = match keys::meaning(key) {
            Some((Role::Machine, rank)) => (&mut self.machine, rank),
            Some((Role::Program, rank)) => (&mut self.program, rank),
            Some(_) => return,
            None => return self.other = self.other.or(Some(value)),
        };
        if best.is_none_or(|(best_rank, _)| rank < best_rank) {
            *best = Some((rank, value));
        }
    }

    /// Whatever differs between the lines is taken to tell machines apart, so that none is blamed for another's.
    fn writer(&self) -> Prefix<'a> {
        let program = self.program.map(|(_, value)| value).unwrap_or_default();
        match self.machine.map(|(_, value)| value).or(self.other) {
            Some(machine) => Prefix::of(machine, program),
            None => Prefix::of(program, &[]),
        }
    }
}

/// `<tab>TAG<tab>` from Fluentd's file output or ` TAG: ` from its standard output, before a JSON object.
fn fluentd(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let in_file = delimited(char('\t'), fluent_tag, char('\t'));
    let on_console = delimited(char(' '), fluent_tag, tag(": "));
    let (rest, site) = terminated(alt((in_file, on_console)), peek(tag("{\""))).parse(text)?;
    if site.ends_with(b"]") {
        // That is a system log's `program[pid]: `.
        return Err(nom::Err::Error(()));
    }
    Ok((rest, Prefix { site, ..Prefix::default() }))
}

fn fluent_tag(text: &[u8]) -> Parsed<'_, &[u8]> {
    take_till1(|byte: u8| byte.is_space() || byte == b':').parse(text)
}

/// `[0] TAG: [[1709618828.090000000, {}], {"log"=>"LINE"}]` from Fluent Bit's standard output, which before 2.1 had no
/// metadata beside the time, and `TAG: [1709618828.090000000, {"log":"LINE"}]` from its file output.
fn fluent_bit(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let counter = opt((char('['), digit1, tag("] ")));
    let (text, site) = delimited(counter, fluent_tag, tag(": [")).parse(text)?;
    let with_metadata = delimited(char('['), stamp_by(stamp::epoch), (take_until("}], "), tag("}]")));
    let (record, time) = terminated(alt((with_metadata, stamp_by(stamp::epoch))), tag(", ")).parse(text)?;
    let prefix = Prefix { site, ..Prefix::at(time) };
    let Some(line) = printed_value(record, &["log", "message", "MESSAGE"]) else {
        return Ok((record.strip_suffix(b"]").unwrap_or(record), prefix));
    };
    let machine = printed_value(record, &["pod_name", "hostname", "host", "_HOSTNAME"]).unwrap_or_default();
    Ok((line, Prefix { machine, ..prefix }))
}

/// The string under the first of `keys` that a printed MessagePack map has. Quotes inside it are not escaped, so it
/// ends where the next key begins.
fn printed_value<'a>(map: &'a [u8], keys: &[&str]) -> Option<&'a [u8]> {
    let value = memmem::find_iter(map, b"\"=>\"").find_map(|arrow| {
        let key = &map[memchr::memrchr(b'"', &map[..arrow])? + 1..arrow];
        keys.iter().any(|wanted| wanted.as_bytes() == key).then(|| &map[arrow + 4..])
    })?;
    let end = match memmem::find(value, b"\"=>") {
        Some(next_arrow) => memchr::memrchr_iter(b'"', &value[..next_arrow]).nth(1),
        None if value.ends_with(b"}]") => memchr::memrchr(b'"', value),
        None => None,
    };
    Some(&value[..end.unwrap_or(value.len())])
}
