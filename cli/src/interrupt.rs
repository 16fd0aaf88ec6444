//! Turns Ctrl-C into a request to stop reading, so that what has been read is still reported.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` sends its signal twice in a row, which is not a person who has lost patience.
const GRACE: Duration = Duration::from_secs(1);

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static NEXT_IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A second Ctrl-C still ends the program at once.
pub(crate) fn catch() -> io::Result<()> {
    catch_signal(SIGINT)
}

/// This is how a service manager asks for the same.
pub(crate) fn catch_termination() -> io::Result<()> {
    catch_signal(SIGTERM)
}

fn catch_signal(signal: i32) -> io::Result<()> {
    flag::register_conditional_default(signal, NEXT_IS_FATAL.clone())?;
    flag::register(signal, RECEIVED.clone()).map(drop)
}

pub(crate) fn has_come() -> bool {
    static ARMING: Once = Once::new();
    let has_come = RECEIVED.load(Ordering::SeqCst);
    if has_come {
        ARMING.call_once(|| {
            thread::spawn(|| {
                thread::sleep(GRACE);
                NEXT_IS_FATAL.store(true, Ordering::SeqCst);
            });
        });
    }
    has_come
}
