//! Finds the files below the paths given.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ksleuth_core::Input;
use walkdir::WalkDir;

use crate::live_file::LiveFile;
use crate::pipe::Pipe;
use crate::progress::Progress;

pub(crate) enum Found {
    Stdin,
    File {
        path: PathBuf,
        size: u64,
        real_path: PathBuf,
    },
    /// This is a temporary copy of what came through a pipe.
    Kept {
        name: String,
        copy: File,
        size: u64,
    },
    Unreadable {
        path: PathBuf,
        reason: String,
    },
}

impl Found {
    pub(crate) fn size(&self) -> u64 {
        if let Self::File { size, .. } | Self::Kept { size, .. } = self { *size } else { 0 }
    }

    /// Copies a pipe to a temporary file, as it can be read only once.
    pub(crate) fn into_rereadable(self) -> anyhow::Result<Self> {
        let (name, path) = match &self {
            Self::Stdin => ("stdin".to_owned(), Path::new("-")),
            Self::File { path, .. } if !path.is_file() => (path.to_string_lossy().into_owned(), &**path),
            _ => return Ok(self),
        };
        let kept = tempfile::tempfile().and_then(|mut copy| Ok((io::copy(&mut Pipe::open(path)?, &mut copy)?, copy)));
        let (size, copy) = kept.with_context(|| format!("{name}: cannot copy it to a temporary file in TMPDIR"))?;
        Ok(Self::Kept { name, copy, size })
    }

    pub(crate) fn input<'a>(&'a self, progress: &'a Progress) -> Input<'a> {
        match self {
            Self::Stdin => Input::new("stdin", || Ok(progress.counting(Pipe::open(Path::new("-"))?))),
            Self::File { path, size: 0, .. } if !path.is_file() => {
                Input::new(&path.to_string_lossy(), move || Ok(progress.counting(Pipe::open(path)?)))
            }
            // A file of `/proc` has no size.
            Self::File { path, size: 0, .. } => {
                let name = path.to_string_lossy().into_owned();
                Input::new(&name, move || Ok(progress.counting(File::open(path)?)))
            }
            Self::File { path, size, .. } => {
                let name = path.to_string_lossy().into_owned();
                Input::seekable(&name, move || Ok(progress.counting(LiveFile::new(File::open(path)?, *size))))
            }
            Self::Kept { name, copy, .. } => Input::seekable(name, move || {
                let mut copy = copy;
                copy.rewind()?;
                Ok(progress.counting(copy))
            }),
            Self::Unreadable { path, reason } => Input::skipped(&path.to_string_lossy(), reason),
        }
    }
}

/// Each file once, largest first so that no thread is left with a large one at the end.
pub(crate) fn find(paths: &[PathBuf]) -> Vec<Found> {
    let mut paths: Vec<_> = paths.iter().collect();
    // Which of a file's two names is kept must not depend on the order of the arguments.
    paths.sort();
    paths.dedup();
    let mut found = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            found.push(Found::Stdin);
            continue;
        }
        let before = found.len();
        let mut folder = RealFolder::default();
        found.extend(
            WalkDir::new(path)
                .follow_links(true)
                .sort_by_file_name()
                .into_iter()
                .filter_map(|entry| inspect(path, entry, &mut folder)),
        );
        if found.len() == before {
            found.push(Found::Unreadable { path: path.clone(), reason: "the folder holds no files".to_owned() });
        }
    }
    let mut seen = HashSet::new();
    found.retain(|file| if let Found::File { real_path, .. } = file { seen.insert(real_path.clone()) } else { true });
    found.sort_by_key(|file| std::cmp::Reverse(file.size()));
    found
}

fn inspect(root: &Path, entry: Result<walkdir::DirEntry, walkdir::Error>, folder: &mut RealFolder) -> Option<Found> {
    let entry = match entry {
        Ok(entry) if entry.file_type().is_dir() => return None,
        Ok(entry) => entry,
        Err(error) => {
            let reason =
                error.io_error().map_or_else(|| "a link to a folder that holds it".to_owned(), io::Error::to_string);
            return Some(Found::Unreadable { path: error.path().unwrap_or(root).to_owned(), reason });
        }
    };
    // A pipe is read when it is named, as in `<(ssh host cat log)`. In a folder, it could block forever.
    if !entry.file_type().is_file() && entry.depth() > 0 {
        return Some(Found::Unreadable { path: entry.into_path(), reason: "not a regular file".to_owned() });
    }
    let size = entry.metadata().map_or(0, |metadata| metadata.len());
    Some(Found::File { real_path: folder.real_path_of(&entry), path: entry.into_path(), size })
}

/// The folder that was seen last, as given and without links. Resolving each file's path anew costs a system call for
/// each of its parts.
#[derive(Default)]
struct RealFolder(Option<(PathBuf, PathBuf)>);

impl RealFolder {
    fn real_path_of(&mut self, entry: &walkdir::DirEntry) -> PathBuf {
        let resolve = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let Some(folder) = entry.path().parent().filter(|_| entry.depth() > 0 && !entry.path_is_symlink()) else {
            return resolve(entry.path());
        };
        self.0.take_if(|(given, _)| given != folder);
        self.0.get_or_insert_with(|| (folder.to_owned(), resolve(folder))).1.join(entry.file_name())
    }
}
