//! Takes the time from the unexplained records that have no stamp of their own.
//!
//! The scan gives them that of some earlier line. It helps to find their writer, but can be hours off.

use index_vec::IndexVec;

use super::logs::CapturesId;
use super::when::Timed;
use crate::name;
use crate::time::NO_TIME;

pub(super) fn drop_borrowed_times(mut logs: Timed) -> Timed {
    let mut is_unstamped: IndexVec<CapturesId, bool> = index_vec::index_vec![false; logs.catalog.captures.len()];
    logs.catalog.captures.having(|capture| capture == name::UNSTAMPED).for_each(|set| is_unstamped[set] = true);
    if is_unstamped.contains(&true) {
        for signal in &mut logs.signals {
            if is_unstamped[logs.statements.all[signal.content].captures] {
                signal.time = NO_TIME;
            }
        }
    }
    logs
}
