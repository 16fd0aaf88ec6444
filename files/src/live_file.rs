//! Reads a file that is still being logged to, and fails if it is truncated on the way, as rotation by `copytruncate`
//! does. To a plain reader that looks like the file's end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// The message of that failure.
pub const TRUNCATED: &str =
    "it was truncated while it was read, so records may be missing; run again, with its rotated copy";

/// Enough to take in a stamp of most logs, so that new lines in the same place differ.
const SAMPLE_LENGTH: usize = 256;

/// A file that may be truncated while it is read.
pub struct LiveFile {
    file: File,
    size: u64,
    /// Bytes that were read early on, with their offset. They show a truncation after which the file has grown again.
    sample: Option<(u64, [u8; SAMPLE_LENGTH])>,
}

impl LiveFile {
    /// `size` is the one that it had when it was found.
    pub fn new(file: File, size: u64) -> Self {
        Self { file, size, sample: None }
    }

    fn take_sample(&mut self, just_read: &[u8]) -> io::Result<()> {
        // A writer that does not append leaves NUL bytes in place of all that was truncated, now and the last time.
        if let Some(bytes @ [.., 1..=u8::MAX]) = just_read.last_chunk::<SAMPLE_LENGTH>() {
            self.sample = Some((self.file.stream_position()?.saturating_sub(SAMPLE_LENGTH as u64), *bytes));
        }
        Ok(())
    }

    fn was_truncated(&mut self) -> io::Result<bool> {
        if self.file.metadata()?.len() < self.size {
            return Ok(true);
        }
        let Some((offset, sample)) = self.sample else { return Ok(false) };
        let end = self.file.stream_position()?;
        let mut now = Vec::with_capacity(SAMPLE_LENGTH);
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(SAMPLE_LENGTH as u64).read_to_end(&mut now)?;
        self.file.seek(SeekFrom::Start(end))?;
        Ok(now != sample)
    }
}

impl Read for LiveFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        if read == 0 && self.was_truncated()? {
            return Err(io::Error::other(TRUNCATED));
        }
        if self.sample.is_none() {
            self.take_sample(&buffer[..read])?;
        }
        Ok(read)
    }
}

impl Seek for LiveFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn lines(hour: u8, count: usize) -> Vec<u8> {
        format!("[2024-03-05 {hour:02}:07:08,090] INFO Rolled new log segment\n").repeat(count).into_bytes()
    }

    /// Reads the start of a file, lets `change` write to it as its logger would, and reads on.
    fn read_across(content: &[u8], change: impl FnOnce(&mut File)) -> Result<usize, String> {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(content).unwrap();
        let mut reader = LiveFile::new(log.reopen().unwrap(), content.len() as u64);
        let mut start = [0; 2000];
        start.chunks_mut(500).for_each(|block| reader.read_exact(block).unwrap());
        change(log.as_file_mut());
        reader.read_to_end(&mut Vec::new()).map(|rest| start.len() + rest).map_err(|error| error.to_string())
    }

    #[test]
    fn a_file_that_only_grows_is_read_to_its_new_end() {
        let log = lines(6, 100);
        assert_eq!(read_across(&log, |_| ()), Ok(log.len()));
        assert_eq!(read_across(&log, |file| file.write_all(&log).unwrap()), Ok(2 * log.len()));
    }

    #[test]
    fn a_truncation_is_noticed_even_if_the_file_grows_again() {
        let changes: [fn(&mut File); 4] = [
            |file| file.set_len(0).unwrap(),
            |file| file.set_len(3000).unwrap(),
            |file| file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(&lines(7, 200))).unwrap(),
            |file| file.set_len(0).and_then(|()| file.write_all(&lines(7, 1))).unwrap(),
        ];
        for content in [lines(6, 100), [vec![0; 1200], lines(6, 100)].concat()] {
            for change in changes {
                assert_eq!(read_across(&content, change), Err(TRUNCATED.to_owned()));
            }
        }
    }
}
