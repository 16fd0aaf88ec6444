//! What the command line and the Python module both need of the file system, which `ksleuth-core` never touches.
//!
//! It serves only those two, and changes with them.

mod live_file;
mod logs;
mod rules;

pub use self::live_file::{LiveFile, TRUNCATED};
pub use self::logs::{Entry, find};
pub use self::rules::load_rules;
