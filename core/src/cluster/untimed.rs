//! Takes the time from the unexplained records that have no stamp of their own.
//!
//! The scan gives them that of some earlier line. It helps to find their writer, but can be hours off.

use super::when::Timed;
use crate::name;
use crate::time::NO_TIME;

pub(super) fn drop_borrowed_times(mut logs: Timed) -> Timed {
    let messages = &logs.catalog.messages;
    if messages.has_name(name::UNSTAMPED) {
        let is_unstamped = messages.has_any(|capture| capture == name::UNSTAMPED);
        for signal in logs.signals.iter_mut().filter(|raw| is_unstamped(raw.message)) {
            signal.time = NO_TIME;
        }
    }
    logs
}
