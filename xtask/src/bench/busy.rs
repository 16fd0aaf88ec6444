//! Makes up a day of a large, healthy cluster and its applications, in which no line repeats.
//!
//! The wordings are Kafka's. Their rates are guesses.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{DateTime, date};

const BROKERS: usize = 6;
const APPLICATIONS: usize = 6;
const TOPICS: usize = 400;
const PARTITIONS_OF_A_TOPIC: usize = 24;
const GROUPS: usize = 1_500;
/// So many steps make about a gigabyte.
const STEPS: i64 = 4_000_000;
const DAY_IN_MS: i64 = 86_400_000;
const NOUNS: [&str; 16] = [
    "invoice",
    "parcel",
    "ticket",
    "coupon",
    "review",
    "account",
    "shipment",
    "booking",
    "voucher",
    "basket",
    "refund",
    "address",
    "payment",
    "offer",
    "label",
    "warehouse",
];

/// How each line is stored.
#[derive(Clone, Copy)]
pub(super) enum Wrapping {
    Plain,
    /// As Docker's `json-file` driver writes it.
    Json,
}

pub(super) fn write_day(folder: &Path, wrapping: Wrapping) -> io::Result<()> {
    let brokers = (0..BROKERS).map(|id| format!("kafka-{id}/server.log"));
    let mut files = Vec::new();
    for name in brokers.chain((0..APPLICATIONS).map(|number| format!("shop-{number}/app.log"))) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        files.push(BufWriter::new(File::create(path)?));
    }
    let midnight = date(2024, 3, 5).at(0, 0, 0, 0);
    let mut day = Day { files, wrapping, rng: Rng::with_seed(1), now: midnight, generations: vec![0; GROUPS] };
    for step in 0..STEPS {
        day.now = midnight + (step * DAY_IN_MS / STEPS).milliseconds();
        match day.rng.u32(..1_000) {
            0..150 => day.roll_a_segment()?,
            150..160 => day.rebalance()?,
            160..210 => day.complain()?,
            _ => day.serve_a_request()?,
        }
        if step == STEPS / 2 {
            day.log(2, "ERROR java.lang.OutOfMemoryError: Java heap space (kafka.network.Processor)")?;
        }
    }
    day.files.iter_mut().try_for_each(Write::flush)
}

struct Day {
    /// The brokers' come first, by their ids.
    files: Vec<BufWriter<File>>,
    wrapping: Wrapping,
    rng: Rng,
    now: DateTime,
    generations: Vec<u32>,
}

impl Day {
    /// No text has a character that JSON would escape.
    fn log(&mut self, file: usize, text: &str) -> io::Result<()> {
        let (out, stamp) = (&mut self.files[file], self.now.strftime("%F %T,%3f"));
        match self.wrapping {
            Wrapping::Plain => writeln!(out, "[{stamp}] {text}"),
            Wrapping::Json => {
                let time = self.now.strftime("%FT%T.%9fZ");
                writeln!(out, r#"{{"log":"[{stamp}] {text}\n","stream":"stdout","time":"{time}"}}"#)
            }
        }
    }

    fn uuid(&mut self) -> String {
        let digits = format!("{:032x}", self.rng.u128(..));
        [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
    }

    fn roll_a_segment(&mut self) -> io::Result<()> {
        let (topic, number) = (self.rng.usize(..TOPICS), self.rng.usize(..PARTITIONS_OF_A_TOPIC));
        let partition = format!("{}.v{topic}-{number}", NOUNS[topic % NOUNS.len()]);
        let (offset, took, producers) = (self.rng.u64(1 << 20..1 << 36), self.rng.u32(..30), self.rng.u32(..200));
        let (place, oldest) = (format!("partition={partition}, dir=/var/lib/kafka"), offset / 2);
        let lines = [
            format!(
                "INFO [LocalLog {place}] Rolled new log segment at offset {offset} in {took} ms. (kafka.log.LocalLog)"
            ),
            format!(
                "INFO [ProducerStateManager partition={partition}] Wrote producer snapshot at offset {offset} with \
                 {producers} producer ids in {took} ms. (org.apache.kafka.storage.internals.log.ProducerStateManager)"
            ),
            format!(
                "INFO [UnifiedLog {place}] Incremented log start offset to {oldest} due to segment deletion \
                 (kafka.log.UnifiedLog)"
            ),
            format!(
                "INFO Deleted log /var/lib/kafka/{partition}/{oldest:020}.log.deleted. \
                 (org.apache.kafka.storage.internals.log.LogSegment)"
            ),
        ];
        lines.iter().try_for_each(|line| self.log((topic + number) % BROKERS, line))
    }

    fn rebalance(&mut self) -> io::Result<()> {
        let number = self.rng.usize(..GROUPS);
        let (group, broker) = (format!("{}-readers-{number}", NOUNS[number % NOUNS.len()]), number % BROKERS);
        let (member, members) = (format!("consumer-{group}-1-{}", self.uuid()), self.rng.u32(2..40));
        let (old, offsets) = (self.generations[number], format!("(__consumer_offsets-{})", number % 50));
        self.generations[number] += 1;
        let messages = [
            format!(
                "Dynamic member with unknown member id joins group {group} in Stable state. Created a new member id \
                 {member} and request the member to rejoin with this id."
            ),
            format!(
                "Preparing to rebalance group {group} in state PreparingRebalance with old generation {old} {offsets} \
                 (reason: Adding new member {member} with group instance id None; client reason: not provided)"
            ),
            format!("Stabilized group {group} generation {} {offsets} with {members} members", old + 1),
        ];
        messages.iter().try_for_each(|message| {
            let line =
                format!("INFO [GroupCoordinator {broker}]: {message} (kafka.coordinator.group.GroupCoordinator)");
            self.log(broker, &line)
        })
    }

    fn serve_a_request(&mut self) -> io::Result<()> {
        let (noun, id, took) = (NOUNS[self.rng.usize(..NOUNS.len())], self.uuid(), self.rng.u32(1..900));
        self.log_in_an_application(&format!("INFO Stored {noun} {id} in {took} ms (com.example.shop.{noun}.Handler)"))
    }

    /// No rule knows these. Their words vary too, as those of a large application do.
    fn complain(&mut self) -> io::Result<()> {
        let [noun, other, package] = [(); 3].map(|()| NOUNS[self.rng.usize(..NOUNS.len())]);
        let (id, attempt) = (self.uuid(), self.rng.u32(1..20));
        let message = match self.rng.u8(..3) {
            0 => format!("WARN The {noun} {id} is locked by a {other}, attempt {attempt}"),
            1 => format!("WARN Found {attempt} {other} entries for the {noun} {id}, taking the first"),
            _ => format!("ERROR Rejected the {noun} {id}, as its {other} has expired"),
        };
        self.log_in_an_application(&format!("{message} (com.example.shop.{package}.Store)"))
    }

    fn log_in_an_application(&mut self, text: &str) -> io::Result<()> {
        let file = BROKERS + self.rng.usize(..APPLICATIONS);
        self.log(file, text)
    }
}
