//! Finds what has been written to the files, folders and pipes that are followed, through rotation and truncation.
//!
//! It polls, as notifications do not work on network file systems, and a `stat` for each file costs little.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Context;
use ksleuth_core::Input;
use ksleuth_core::follow::{Follower, LogId};
use walkdir::WalkDir;

use super::growing_file::{GrowingFile, can_follow};
use crate::pipe::Pipe;
use crate::{interrupt, terminal};

/// A writer can go on in a file for a while after it was renamed.
const AFTER_ROTATION: Duration = Duration::from_secs(10);
/// macOS lets a process open 256 files.
const MOST_OPEN: usize = 128;
const PIPE_BLOCKS_AT_A_TIME: usize = 32;

/// A file's size and the time of its last change.
type Version = (u64, Option<SystemTime>);

pub(super) struct Watch {
    roots: Vec<PathBuf>,
    pipes: Vec<(LogId, Pipe, PathBuf)>,
    /// All of a file in this version has been read, or passed over.
    done: HashMap<PathBuf, Version>,
    files: BTreeMap<PathBuf, GrowingFile>,
    /// These are no longer under the names that they were found by.
    rotated: Vec<GrowingFile>,
    names: Names,
    is_starting: bool,
}

impl Watch {
    /// Reads what the files hold already. Of more than the window has room for, the oldest is left out.
    pub(super) fn start(paths: &[PathBuf], follower: &mut Follower) -> anyhow::Result<Self> {
        let (done, files, rotated, names) = Default::default();
        let mut watch = Self { roots: Vec::new(), pipes: Vec::new(), done, files, rotated, names, is_starting: true };
        for path in paths {
            let is_stdin = path == Path::new("-");
            if is_stdin || (path.exists() && !path.is_file() && !path.is_dir()) {
                let pipe = Pipe::open(path).with_context(|| format!("{}: cannot read it", path.display()))?;
                let log = follower.open(&if is_stdin { "stdin".into() } else { path.to_string_lossy() });
                watch.pipes.push((log, pipe, path.clone()));
                continue;
            }
            if !path.exists() {
                terminal::warning(&format!("{}: does not exist; waiting for it", path.display()));
            }
            watch.roots.push(path.clone());
        }
        while watch.poll_files(follower) && !interrupt::has_come() {}
        watch.is_starting = false;
        Ok(watch)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.roots.is_empty() && self.pipes.is_empty()
    }

    /// Hands on some of what is new in each log. Returns whether there is more.
    pub(super) fn poll(&mut self, follower: &mut Follower) -> bool {
        self.poll_files(follower) | self.poll_pipes(follower, Duration::ZERO)
    }

    /// Spends the time reading a lone pipe, whose writer would otherwise be held up. Returns whether there is one.
    pub(super) fn wait_for_pipes(&mut self, follower: &mut Follower, length: Duration) -> bool {
        let (has_pipes, end) = (!self.pipes.is_empty(), Instant::now() + length);
        while !self.pipes.is_empty() && Instant::now() < end && !follower.is_full() {
            self.poll_pipes(follower, length / (4 * self.pipes.len() as u32));
        }
        has_pipes
    }

    fn poll_pipes(&mut self, follower: &mut Follower, mut patience: Duration) -> bool {
        let mut has_more = false;
        self.pipes.retain(|(log, pipe, path)| {
            for _ in 0..PIPE_BLOCKS_AT_A_TIME {
                match pipe.next_block(std::mem::take(&mut patience)) {
                    Ok(Ok(block)) => follower.append(*log, &block),
                    Ok(Err(error)) => warn_of(path, &error),
                    Err(RecvTimeoutError::Timeout) => return true,
                    Err(RecvTimeoutError::Disconnected) => {
                        follower.close(*log);
                        return false;
                    }
                }
            }
            has_more = true;
            true
        });
        has_more
    }

    fn poll_files(&mut self, follower: &mut Follower) -> bool {
        let listing = list(&self.roots);
        self.done.retain(|path, version| listing.get(path) == Some(version));
        // All names are given up before any is taken, as a rotation can move each file to the name of the next.
        let is_lost = |path: &PathBuf, file: &mut GrowingFile| {
            !self.done.contains_key(path) && !File::open(path).is_ok_and(|opened| file.goes_on_in(&opened))
        };
        for (path, mut file) in Vec::from_iter(self.files.extract_if(.., is_lost)) {
            if let Some((new_path, opened)) = self.roots.contains(&path).then(|| find_beside(&path, &file)).flatten() {
                self.names.give(file.log, &new_path, follower);
                file.handle = Some(opened);
            }
            file.last_grown = Instant::now();
            self.rotated.push(file);
        }

        let mut has_more = false;
        for (path, version) in listing {
            if self.done.contains_key(&path) {
                continue;
            }
            if self.read(&path, follower).inspect_err(|error| warn_of(&path, error)).unwrap_or(false) {
                has_more = true;
            } else {
                self.done.insert(path, version);
            }
            if self.is_starting && follower.is_full() {
                follower.skip_oldest();
            }
        }
        has_more | self.drain_rotated(follower)
    }

    /// Returns whether there is more.
    fn read(&mut self, path: &Path, follower: &mut Follower) -> io::Result<bool> {
        let opened = File::open(path)?;
        let mut file = match self.files.remove(path) {
            Some(file) if !file.is_unread() || can_follow(path)? => file,
            _ if let Some(position) = self.rotated.iter().position(|it| !it.is_unread() && it.goes_on_in(&opened)) => {
                let file = self.rotated.swap_remove(position);
                self.names.give(file.log, path, follower);
                file
            }
            _ if can_follow(path)? => {
                let log = follower.open(&path.to_string_lossy());
                self.names.give(log, path, follower);
                GrowingFile::new(log)
            }
            // What is packed later on is a rotation of text that has been read.
            _ => {
                if self.is_starting {
                    follower.add_whole(Input::seekable(&path.to_string_lossy(), || Ok(opened)));
                }
                return Ok(false);
            }
        };
        let has_more = file.read(&opened, follower);
        if !self.is_starting || self.files.len() < MOST_OPEN {
            self.keep_fewer_open();
            file.handle = Some(opened);
        }
        self.files.insert(path.to_owned(), file);
        has_more
    }

    fn keep_fewer_open(&mut self) {
        let mut open: Vec<_> = self.files.values_mut().filter(|file| file.handle.is_some()).collect();
        if open.len() >= MOST_OPEN
            && let Some(idlest) = open.iter_mut().min_by_key(|file| file.last_grown)
        {
            idlest.handle = None;
        }
    }

    fn drain_rotated(&mut self, follower: &mut Follower) -> bool {
        let mut has_more = false;
        self.rotated.retain_mut(|file| {
            if let Some(handle) = file.handle.take().filter(|handle| file.goes_on_in(handle)) {
                has_more |= file.read(&handle, follower).unwrap_or(false);
                file.handle = Some(handle);
            }
            let is_over = file.last_grown.elapsed() > AFTER_ROTATION;
            if is_over {
                follower.close(file.log);
            }
            !is_over
        });
        has_more
    }
}

/// The name under which each log is shown. No two have the same, or they would pass for logs of two machines.
#[derive(Default)]
struct Names {
    holders: HashMap<PathBuf, LogId>,
    taken_away: usize,
}

impl Names {
    fn give(&mut self, log: LogId, path: &Path, follower: &mut Follower) {
        self.holders.retain(|_, holder| *holder != log);
        if let Some(earlier) = self.holders.insert(path.to_owned(), log) {
            self.taken_away += 1;
            follower.rename(earlier, &format!("{} (rotated {})", path.display(), self.taken_away));
        }
        follower.rename(log, &path.to_string_lossy());
    }
}

fn list(roots: &[PathBuf]) -> BTreeMap<PathBuf, Version> {
    let entries = roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true)).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((entry.into_path(), (metadata.len(), metadata.modified().ok())))
    });
    files.collect()
}

/// Looks for a rotated file under a name that begins like its old one, in a folder that is not followed.
fn find_beside(path: &Path, file: &GrowingFile) -> Option<(PathBuf, File)> {
    let stem = path.file_stem()?.to_str().filter(|_| !file.is_unread())?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    let alike = names.filter(|name| name.to_string_lossy().starts_with(stem)).map(|name| path.with_file_name(name));
    let mut opened = alike.filter(|path| path.is_file()).filter_map(|path| Some((File::open(&path).ok()?, path)));
    opened.find(|(opened, _)| file.goes_on_in(opened)).map(|(opened, path)| (path, opened))
}

/// A file that is gone by now is no trouble.
fn warn_of(path: &Path, error: &io::Error) {
    if error.kind() != io::ErrorKind::NotFound {
        terminal::warning(&format!("{}: cannot read it: {error}", path.display()));
    }
}
