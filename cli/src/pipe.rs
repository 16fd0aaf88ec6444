//! Reads a pipe on a thread of its own, so that waiting for it can be given up.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use crate::interrupt;

const BLOCK: usize = 128 << 10;
const BLOCKS_AHEAD: usize = 16;
const PATIENCE: Duration = Duration::from_millis(100);

/// As a reader, it ends at Ctrl-C.
pub(crate) struct Pipe {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Pipe {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        interrupt::catch()?;
        let (sender, blocks) = mpsc::sync_channel(BLOCKS_AHEAD);
        let path = path.to_owned();
        thread::Builder::new().spawn(move || {
            // Opening a named pipe waits for its writer.
            let outcome = match path.to_str() {
                Some("-") => pass_on(io::stdin().lock(), &sender),
                _ => File::open(path).and_then(|file| pass_on(file, &sender)),
            };
            outcome.or_else(|error| sender.send(Err(error)))
        })?;
        Ok(Self { blocks, current: Cursor::default() })
    }

    pub(crate) fn next_block(&self, patience: Duration) -> Result<io::Result<Vec<u8>>, RecvTimeoutError> {
        self.blocks.recv_timeout(patience)
    }
}

fn pass_on(mut pipe: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut block = vec![0; BLOCK];
    while !interrupt::has_come() {
        match pipe.read(&mut block) {
            Ok(length) if length > 0 && sender.send(Ok(block[..length].to_vec())).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            end => return end.map(drop),
        }
    }
    Ok(())
}

impl Read for Pipe {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            match self.next_block(PATIENCE) {
                Ok(block) => self.current = Cursor::new(block?),
                Err(RecvTimeoutError::Timeout) if !interrupt::has_come() => {}
                Err(_) => return Ok(0),
            }
        }
        self.current.read(target)
    }
}
