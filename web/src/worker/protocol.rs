//! What the page and a worker say to each other. A message is an array of one JSON string and any attachments.

use js_sys::Array;
use ksleuth_core::report::Severity;
use ksleuth_core::{Baseline, Share};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::RecordQuery;

/// Each is answered in the end by one [`Reply::Done`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Checks the user's rules, and keeps them and the built-in ones for the requests that follow.
    UseRules(Vec<RuleSource>),
    /// Answers with an [`Article`] for each rule and runbook.
    Library,
    /// Answers with the id and the relevance of each rule that a line or a ticket belongs to.
    LookUp(String),
    /// Takes a file, and answers whether it is a saved report.
    IsSaved,
    /// Takes a file, unless `problem` says why there is none, and gives the digest of a share of it.
    Scan { path: String, problem: Option<String>, share: Share },
    /// Gives each [`Reply::Part`] of a report, and then the index of its records if it has one.
    Report(Recipe),
    /// Answers with the [`Baseline`] of what the report would be.
    Baseline(Recipe),
    /// Gives a document.
    Export(Recipe, Export),
    /// Takes the file named `file`, and answers with the lines from `first` to `last` of `path` in it.
    Excerpt { file: String, path: String, first: u64, last: u64 },
    /// Takes a file for each of `paths` and then their index, and answers with a `RecordList`.
    Records { paths: Vec<String>, query: RecordQuery },
}

/// How to make a report of a request's blobs.
#[derive(Serialize, Deserialize)]
pub(crate) enum Recipe {
    /// They are one file of JSON, which may be compressed.
    Saved,
    /// They are digests, with the shares of each file in a row.
    Diagnose { zones: Zones, depth: Depth, baseline: Option<Box<Baseline>> },
}

/// How much a report has. Each has all that the one before it has.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Depth {
    Incidents,
    Findings,
    Details,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply<T> {
    /// So many more bytes of the file were read.
    Read(f64),
    /// Its bytes are attached.
    Part,
    Done(Result<T, String>),
}

/// A rule file or runbook of the user's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RuleSource {
    pub path: String,
    pub text: String,
}

/// The values of the command line's `--tz` and `--input-tz`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Zones {
    pub shown: Option<String>,
    pub written: Vec<String>,
}

/// A page of the library.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Article {
    pub id: String,
    pub area: String,
    pub title: String,
    /// A runbook has none.
    pub severity: Option<Severity>,
    pub markdown: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Export {
    pub format: Format,
    pub redact: bool,
    /// The one incident that a postmortem is about, counted from 1.
    pub incident: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Markdown,
    Html,
    Json,
    Chat,
}

pub(super) fn encode(head: &impl Serialize, attached: &[impl AsRef<JsValue>]) -> Array {
    let head = JsValue::from(serde_json::to_string(head).expect_throw("a message has only strings as keys"));
    std::iter::once(&head).chain(attached.iter().map(AsRef::as_ref)).collect()
}

pub(super) fn decode<T: DeserializeOwned, A: JsCast>(message: &Array) -> Result<(T, Vec<A>), String> {
    let head = message.get(0).as_string().unwrap_or_default();
    let head = serde_json::from_str(&head).map_err(|error| format!("a worker's message was garbled: {error}"))?;
    Ok((head, message.iter().skip(1).map(JsCast::unchecked_into).collect()))
}
