//! Decides who wrote each signal and whom it is about. It knows nothing of time zones or of causes.
//!
//! `places` groups the sources by machine, and `hints` reads what each line says of itself. Few lines name their
//! writer, so `writers` finds the others' from the `sightings` of those that do, and `workers` those in a Connect
//! worker's log. `statement` then adds whom a line is about.

mod attributed;
mod basis;
mod controllers;
mod hints;
mod nodes;
mod places;
mod sightings;
mod statement;
mod workers;
mod writers;

pub(super) use self::attributed::{Attributed, attribute};
pub(crate) use self::attributed::{Origin, Writers};
pub(crate) use self::basis::WriterBasis;
pub(crate) use self::nodes::{Home, NodeId, Nodes, Role};
pub(crate) use self::places::PlaceId;
pub(super) use self::places::{Location, locate};
pub(crate) use self::statement::{AboutClient, Attribution, Statement, Statements};
