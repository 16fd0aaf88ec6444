//! A file that is being written. It is known by its first bytes, which unlike its name or its inode also follow a copy.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use ksleuth_core::follow::{Follower, LogId};

const START_LENGTH: usize = 1024;
const BLOCK: u64 = 1 << 20;

pub(super) struct GrowingFile {
    pub log: LogId,
    start: Vec<u8>,
    position: u64,
    /// Truncating a file under its writer can leave a hole as long as the old text.
    is_in_hole: bool,
    /// With this, its last lines can be read after it has been renamed or deleted.
    pub handle: Option<File>,
    pub last_grown: Instant,
}

impl GrowingFile {
    pub(super) fn new(log: LogId) -> Self {
        Self { log, start: Vec::new(), position: 0, is_in_hole: true, handle: None, last_grown: Instant::now() }
    }

    pub(super) fn is_unread(&self) -> bool {
        self.position == 0
    }

    /// Whether a file holds what has been read of this one.
    pub(super) fn goes_on_in(&self, mut file: &File) -> bool {
        let mut start = vec![0; self.start.len()];
        file.metadata().is_ok_and(|metadata| metadata.len() >= self.position)
            && file.rewind().and_then(|()| file.read_exact(&mut start)).is_ok()
            && start == self.start
    }

    /// Hands on the next block of `file`. Returns whether there may be more.
    pub(super) fn read(&mut self, mut file: &File, follower: &mut Follower) -> io::Result<bool> {
        let mut block = Vec::new();
        file.seek(SeekFrom::Start(self.position))?;
        file.take(BLOCK).read_to_end(&mut block)?;
        if block.is_empty() {
            return Ok(false);
        }
        self.start.extend(block.iter().take(START_LENGTH - self.start.len()));
        (self.position, self.last_grown) = (self.position + block.len() as u64, Instant::now());
        let hole = if self.is_in_hole { block.iter().take_while(|&&byte| byte == 0).count() } else { 0 };
        self.is_in_hole = hole == block.len();
        follower.append(self.log, &block[hole..]);
        Ok(block.len() as u64 == BLOCK)
    }
}

/// Whether a file is plain text so far.
pub(super) fn can_follow(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(8 << 10).read_to_end(&mut start)?;
    Ok(start.iter().all(|&byte| byte == 0) || ksleuth_core::follow::can_follow(&start))
}
