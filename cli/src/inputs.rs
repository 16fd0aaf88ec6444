//! The files and pipes that the arguments name, as inputs.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ksleuth_core::Input;
use ksleuth_files::{Entry, LiveFile};

use crate::pipe::Pipe;
use crate::progress::Progress;

pub(crate) enum Found {
    Stdin,
    File {
        path: PathBuf,
        size: u64,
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

pub(crate) fn find(paths: &[PathBuf]) -> Vec<Found> {
    let (stdin, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| *path == Path::new("-"));
    let files = ksleuth_files::find(named).into_iter().map(|Entry { path, size }| match size {
        Ok(size) => Found::File { path, size },
        Err(reason) => Found::Unreadable { path, reason },
    });
    files.chain(stdin.first().map(|_| Found::Stdin)).collect()
}
