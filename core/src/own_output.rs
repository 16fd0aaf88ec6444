//! Knows ksleuth's own output by its first bytes. Left among the logs, the lines that it quotes would be diagnosed again.
//!
//! JSON is known by the names of its fields and not by their order, which tools such as `jq -S` change.

use std::collections::BTreeSet;
use std::fmt;

use memchr::memmem;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// How many bytes of a file's start are looked at.
pub(crate) const START_LENGTH: usize = 8 << 10;

/// A postmortem says this near its top.
pub(crate) const SIGNATURE: &str = "Drafted by ksleuth";

pub(crate) const DIGEST_OPENING: &str = "ksleuth digest";

pub(crate) const CHAT_OPENING: &str = "Kafka incident (";

pub(crate) const CSV_HEADER: &str =
    "first,last,count,severity,node,rule,finding,text,topics,partitions,groups,path,line";

pub(crate) const RAW_CSV_HEADER: &str = "time,node,level,path,line,text";

/// The fields of a report in format 1, apart from `events`, which a timeline and some log stores have too.
const REPORT_FIELDS: [&str; 18] = [
    "schema",
    "clusters",
    "unplaced",
    "redacted",
    "overview",
    "incidents",
    "findings",
    "rules",
    "settings",
    "unexplained",
    "baseline",
    "configuration",
    "gc",
    "coverage",
    "sources",
    "skipped",
    "history",
    "names",
];

/// Whether this starts a report or a timeline, in any form but text.
pub(crate) fn is_own_output(start: &[u8]) -> bool {
    let is_a_document = start.starts_with(b"# Postmortem") || start.starts_with(b"<!doctype html>");
    if is_a_document {
        return memmem::find(start, SIGNATURE.as_bytes()).is_some();
    }
    let outline = Outline::of(start);
    let opens_as_one = [CSV_HEADER, RAW_CSV_HEADER, CHAT_OPENING].iter().any(|text| start.starts_with(text.as_bytes()));
    outline.is_report() || outline.is_timeline() || outline.is_raw_record() || outline.is_notice() || opens_as_one
}

/// Whether this starts a JSON report, be it whole or damaged.
pub(crate) fn is_saved_report(start: &[u8]) -> bool {
    Outline::of(start).is_report()
}

/// Editors on Windows put a byte order mark first.
pub(crate) fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

/// The fields of a JSON object, as far as its start shows them.
#[derive(Default)]
struct Outline {
    /// A nested field is named like `coverage.gaps`, whatever arrays lie between.
    fields: BTreeSet<String>,
    /// Kafka Connect's records have a `schema` too, but theirs is no number.
    has_format_number: bool,
}

impl Outline {
    fn of(start: &[u8]) -> Self {
        let start = without_mark(&start[..start.len().min(START_LENGTH)]);
        let mut outline = Self::default();
        if start.trim_ascii_start().starts_with(b"{") {
            // The start usually ends in mid-value, which is an error. What came before it still counts.
            let _ =
                Field { name: "", outline: &mut outline }.deserialize(&mut serde_json::Deserializer::from_slice(start));
        }
        outline
    }

    fn has(&self, field: &str) -> bool {
        self.fields.contains(field)
    }

    fn top_level_fields(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(String::as_str).filter(|field| !field.contains('.'))
    }

    fn is_report(&self) -> bool {
        let as_written = self.has("overview.modes") || (self.has("brief") && self.has("incidents"));
        // Sorting puts one of these first. `coverage` is empty if the logs had no dates.
        let sorted = ["baseline.changes", "clusters.former_ids", "configuration.nodes", "coverage.gaps"]
            .iter()
            .any(|field| self.has(field))
            || (self.has("coverage") && (self.has("findings") || self.has_events()));
        // This takes in one that is cut short early. A log has at least one other field, for its message.
        let has_no_other_field = self.top_level_fields().all(|field| REPORT_FIELDS.contains(&field));
        as_written
            || (sorted && (has_no_other_field || self.has("coverage")))
            || (self.has_format_number && has_no_other_field)
    }

    fn is_timeline(&self) -> bool {
        self.has_events() || (self.has_format_number && self.fields.iter().eq(["events", "schema"]))
    }

    fn is_raw_record(&self) -> bool {
        let fields = self.fields.iter().filter(|field| *field != "cluster");
        fields.eq(["level", "line", "node", "path", "text", "time"])
    }

    fn is_notice(&self) -> bool {
        self.has("change") && self.has("incident.key")
    }

    fn has_events(&self) -> bool {
        self.has("events.count") && self.has("events.finding") && self.has("events.first")
    }
}

/// Reads the value of one field, and adds the fields in it to the outline.
struct Field<'a> {
    name: &'a str,
    outline: &'a mut Outline,
}

impl<'de> DeserializeSeed<'de> for Field<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Field<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<String>()? {
            // A log's own `log.level` must not pass for a nested field.
            let key = key.replace('.', "_");
            let name = if self.name.is_empty() { key } else { format!("{}.{key}", self.name) };
            self.outline.fields.insert(name.clone());
            object.next_value_seed(Field { name: &name, outline: self.outline })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while array.next_element_seed(Field { name: self.name, outline: self.outline })?.is_some() {}
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<(), E> {
        self.outline.has_format_number |= self.name == "schema";
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }
}
