//! Takes the time from the unexplained records that have no stamp of their own.
//!
//! The scan gives them that of some earlier line. It helps to find their writer, but can be hours off.

use super::when::Timed;
use crate::name;
use crate::time::NO_TIME;

pub(super) fn drop_borrowed_times(mut logs: Timed) -> Timed {
    let sets = &logs.catalog.captures;
    if sets.names().any(|capture| capture == name::UNSTAMPED) {
        let is_unstamped = sets.has(name::UNSTAMPED);
        for signal in logs.signals.iter_mut().filter(|raw| is_unstamped(logs.statements.get(raw.content).captures)) {
            signal.time = NO_TIME;
        }
    }
    logs
}
