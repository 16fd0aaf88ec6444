//! Prefixes that name a line's writer, from the tools that print several logs at once.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_till1, take_while, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, space1};
use nom::combinator::{opt, verify};
use nom::sequence::{delimited, preceded, terminated};

use super::{Parsed, Prefix, gap, name, zoned_time};
use crate::record::{Head, Level};
use crate::time::is_dated;

/// A name that has a syntax of its own.
pub(super) fn sure(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    alt((compose, kubectl, kail, grep)).parse(text)
}

/// `kafka-1  | `, and `kafka.1.x7k2@node-1  | ` from `docker service logs`.
fn compose(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    terminated(name, (space1, char('|'), gap)).map(|service| Prefix::of(service, &[])).parse(text)
}

/// `[pod/kafka-0/kafka] `.
fn kubectl(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let part = |end| terminated(take_till(move |byte| byte == end || byte == b' '), char(char::from(end)));
    delimited(tag("[pod/"), (part(b'/'), part(b']')), gap)
        .map(|(pod, container)| Prefix::of(pod, container))
        .parse(text)
}

/// `namespace/kafka-0[kafka]: `.
fn kail(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    (label, char('/'), label, char('['), label, tag("]:"), gap)
        .map(|(site, _, pod, _, container, ..)| Prefix { site, ..Prefix::of(pod, container) })
        .parse(text)
}

/// `b1/server.log:` or `b1/server.log:17:`.
fn grep(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let path = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    let path = terminated(path, (char(':'), opt((digit1, char(':')))));
    verify(path.map(folder_and_file), |(_, file)| is_log_file(file))
        .map(|(folder, file)| Prefix::of(folder, file))
        .parse(text)
}

pub(in crate::input) fn folder_and_file(path: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memrchr(b'/', path) {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (&[], path),
    }
}

/// A package can be called `log` too, as in `kafka.log.LogCleaner: `.
fn is_log_file(file: &[u8]) -> bool {
    let mut parts = file.rsplit(|&byte| byte == b'.').skip_while(|part| matches!(*part, [b'0'..=b'9', ..] | b"gz"));
    matches!(parts.next(), Some(b"log" | b"out")) && parts.next().is_some()
}

/// A name that could as well be the first words of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::input) enum WriterForm {
    /// `TIME kafka/broker-1 `, from `aws logs tail`.
    LogStream,
    /// `[TIME] (kafka/broker-1) `, from saw.
    Saw,
    /// `/ecs/kafka kafka/broker-1 `, from awslogs.
    LogGroup,
    /// `kafka-0 kafka `, from stern.
    Pod,
    /// `namespace kafka-0 kafka `, from `stern --all-namespaces`.
    NamespacedPod,
    /// `[kafka-0] ` or `[kafka-0 kafka] `, from kubetail.
    BracketedPod,
    /// `kafka-1: `, from pdsh and clush.
    Host,
    /// `kafka-1 `, from `awslogs --no-group`.
    Word,
}

impl WriterForm {
    /// Of two forms that fit a file equally well, the earlier is taken.
    pub(in crate::input) const ALL: [Self; 8] = [
        Self::LogStream,
        Self::Saw,
        Self::LogGroup,
        Self::Pod,
        Self::NamespacedPod,
        Self::BracketedPod,
        Self::Host,
        Self::Word,
    ];

    pub(in crate::input) fn opens(self, line: &[u8]) -> bool {
        self.parse(line).is_ok()
    }

    pub(super) fn parse(self, line: &[u8]) -> Parsed<'_, Prefix<'_>> {
        // A paste can be indented, but so are the further lines of an entry that has a name only on its first.
        let text = if matches!(self, Self::LogGroup | Self::Word) { line } else { line.trim_ascii_start() };
        match self {
            Self::LogStream => aws_logs_tail(text),
            Self::Saw => saw(text),
            Self::LogGroup => awslogs(text),
            Self::Pod => stern(text),
            Self::NamespacedPod => (label, gap, stern).map(|(site, _, pod)| Prefix { site, ..pod }).parse(text),
            Self::BracketedPod => kubetail(text),
            Self::Host => remote_host(text),
            Self::Word => lone_stream(text),
        }
    }
}

fn aws_logs_tail(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let (text, time) = terminated(zoned_time, char(' ')).parse(text)?;
    if Head::opens_with_stamp(text) {
        return Err(nom::Err::Error(()));
    }
    terminated(log_stream, gap).map(|machine| Prefix { machine, ..Prefix::at(time) }).parse(text)
}

fn saw(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let stream = delimited(tag("] ("), take_till1(|byte| byte == b')'), (char(')'), gap));
    (preceded(char('['), zoned_time), stream).map(|(time, machine)| Prefix { machine, ..Prefix::at(time) }).parse(text)
}

fn awslogs(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let group = verify(log_stream, |group: &[u8]| !is_like_a_pod(group));
    verify((terminated(group, gap), padded_stream), |(group, stream)| is_identifier(group) || is_identifier(stream))
        .map(|(site, machine)| Prefix { site, machine, ..Prefix::default() })
        .parse(text)
}

fn lone_stream(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let (rest, stream) = padded_stream(text)?;
    let is_name = match Head::parse(rest).filter(|head| head.stamp_span.start <= 1).and_then(|head| head.stamp) {
        // Bitnami's scripts open their lines with the image's name and the time of day.
        Some(stamp) if !is_dated(stamp.wall) => false,
        Some(_) => is_identifier(stream) || stream.iter().all(u8::is_ascii_lowercase),
        None => is_identifier(stream),
    };
    if is_name && !is_thread(stream) { Ok((rest, Prefix::of(stream, &[]))) } else { Err(nom::Err::Error(())) }
}

fn stern(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    (label, gap, label, gap).map(|(pod, _, container, _)| Prefix::of(pod, container)).parse(text)
}

fn kubetail(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let pod = verify(label, |pod: &[u8]| !is_thread(pod));
    delimited(char('['), (pod, opt(preceded(char(' '), label))), (char(']'), gap))
        .map(|(pod, container)| Prefix::of(pod, container.unwrap_or_default()))
        .parse(text)
}

/// What the host printed can have names of its own, as from grep or docker compose.
fn remote_host(text: &[u8]) -> Parsed<'_, Prefix<'_>> {
    let host = take_while_m_n(1, 253, |byte: u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte));
    // Capitals without a digit make a word or a class, as in `Status: ` and `java.io.IOException: `.
    let is_host = |host: &[u8]| {
        host.iter().any(u8::is_ascii_digit)
            || (!host.iter().any(u8::is_ascii_uppercase) && Level::named_in_any_case(host).is_none())
    };
    terminated(verify(host, is_host), (char(':'), gap)).map(|site| Prefix { site, ..Prefix::default() }).parse(text)
}

/// A name in Kubernetes, which allows no capitals.
fn label(text: &[u8]) -> Parsed<'_, &[u8]> {
    verify(name, |name: &[u8]| !name.iter().any(u8::is_ascii_uppercase)).parse(text)
}

fn is_like_a_pod(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit) && label(word).is_ok_and(|(rest, _)| rest.is_empty())
}

/// A group or a stream in CloudWatch. Lambda calls its streams `2024/03/05/[$LATEST]4f2a`.
fn log_stream(text: &[u8]) -> Parsed<'_, &[u8]> {
    let word = take_while_m_n(1, 512, |byte: u8| byte.is_ascii_alphanumeric() || b"-_./@#$[]{}".contains(&byte));
    let is_name =
        |word: &[u8]| (word[0].is_ascii_alphanumeric() || word[0] == b'/') && Level::named_in_any_case(word).is_none();
    verify(word, is_name).parse(text)
}

/// awslogs pads the names of streams.
fn padded_stream(text: &[u8]) -> Parsed<'_, &[u8]> {
    if Head::opens_with_stamp(text) {
        return Err(nom::Err::Error(()));
    }
    terminated(log_stream, (gap, take_while(|byte| byte == b' '))).parse(text)
}

/// Whether this is more than a word of a sentence or a class.
fn is_identifier(word: &[u8]) -> bool {
    word.iter().any(|byte| byte.is_ascii_digit() || b"-_/".contains(byte))
}

/// Some layouts open with the thread's name.
fn is_thread(word: &[u8]) -> bool {
    word == b"main" || memchr::memmem::find(word, b"thread").is_some()
}
