//! Puts a diagnosis into words. Every sentence about a fact is written here, unless a rule file has it.
//!
//! `assemble` makes the report from the parts. `finding`, `incident`, `events`, `history` and `inventory` each write one
//! part, and take their sentences from the rules' templates, which `values` fills, or from `sentences`. `debug` says how
//! the same facts were reached. Nothing here decides what is true.

mod assemble;
mod baseline;
mod data_loss;
mod debug;
mod derived;
mod effects;
mod events;
mod finding;
mod history;
mod incident;
mod inventory;
mod key;
mod place;
mod selection;
mod sentences;
mod settings;
mod standing;
mod steps;
mod trace;
mod unexplained;
mod values;

pub(crate) use self::assemble::report;
pub(crate) use self::debug::log_reasons;
