//! A glob that chooses files by any part of their paths.

use globset::{GlobBuilder, GlobMatcher};

#[derive(Clone, Debug)]
pub(crate) struct PathGlob(GlobMatcher);

impl PathGlob {
    pub(crate) fn new(glob: &str) -> Result<Self, String> {
        // A shell completes a folder's name with a slash.
        let glob = GlobBuilder::new(glob.strip_suffix('/').unwrap_or(glob)).build();
        glob.map(|glob| Self(glob.compile_matcher())).map_err(|error| error.to_string())
    }

    /// It may match the whole path, or any run of its parts, such as a folder's or a file's name, or a digest's origin.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let separators = || path.match_indices(['/', '\\', ':', '!']).map(|(at, _)| at);
        let mut starts = std::iter::once(0).chain(separators().map(|at| at + 1));
        starts
            .any(|start| separators().chain([path.len()]).any(|end| start < end && self.0.is_match(&path[start..end])))
    }

    pub(crate) fn if_unmatched<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Option<&str> {
        if paths.into_iter().any(|path| self.covers(path)) { None } else { Some(self.0.glob().glob()) }
    }
}
