//! Finds the files below the paths given.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

/// A file that was named, or is in a folder that was.
pub struct Entry {
    /// It starts as the path that was given.
    pub path: PathBuf,
    /// Its size, or why it cannot be read. A pipe's is zero.
    pub size: Result<u64, String>,
}

/// Each file once, largest first so that no thread is left with a large one at the end.
pub fn find<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Vec<Entry> {
    let mut paths: Vec<_> = paths.into_iter().collect();
    // Which of a file's two names is kept must not depend on the order of the arguments.
    paths.sort();
    paths.dedup();
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let (mut folder, mut is_empty) = (RealFolder::default(), true);
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir())) {
            is_empty = false;
            match entry {
                Err(error) => found.push(unreadable(path, &error)),
                // A pipe is read when it is named, as in `<(ssh host cat log)`. In a folder, it could block forever.
                Ok(entry) if !entry.file_type().is_file() && entry.depth() > 0 => {
                    found.push(Entry { path: entry.into_path(), size: Err("not a regular file".to_owned()) });
                }
                Ok(entry) if seen.insert(folder.real_path_of(&entry)) => {
                    let size = entry.metadata().map_or(0, |metadata| metadata.len());
                    found.push(Entry { path: entry.into_path(), size: Ok(size) });
                }
                Ok(_) => {}
            }
        }
        if is_empty {
            found.push(Entry { path: path.clone(), size: Err("the folder holds no files".to_owned()) });
        }
    }
    found.sort_by_key(|entry| Reverse(*entry.size.as_ref().unwrap_or(&0)));
    found
}

fn unreadable(root: &Path, error: &walkdir::Error) -> Entry {
    let reason = error.io_error().map_or_else(|| "a link to a folder that holds it".to_owned(), io::Error::to_string);
    Entry { path: error.path().unwrap_or(root).to_owned(), size: Err(reason) }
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
