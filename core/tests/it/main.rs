//! Tests of the public API, in one program so that they link once.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod causes;
mod coherence;
mod compose;
mod connect;
mod details;
mod digests;
mod first_screen;
mod fleet;
mod follow;
mod inputs;
mod layers;
mod lines;
mod links;
mod lookup;
mod observed;
mod pictures;
mod platforms;
mod raw;
mod released_api;
mod rule_files;
mod rule_guards;
mod rule_library;
mod rule_reference;
mod samples;
mod settings_review;
mod snapshots;
mod state;
mod suspects;
mod truth;
mod unknown;
