//! Drives the real program.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod answer;
mod arguments;
mod baseline;
mod debug;
mod examples;
mod explain;
mod files;
mod fleet;
#[cfg(unix)]
mod follow;
mod hostile_text;
mod inputs;
mod next_questions;
mod postmortem;
mod program;
mod raw;
mod redaction;
mod saved_reports;
mod timeline;
