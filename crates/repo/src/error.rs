use std::io;
use std::path::{Path, PathBuf};

/// Why a source could not be opened. Its text may quote the repository or git, so escape it for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source is nothing on disk, and not the address of a repository either.
    #[error("no such file or folder: {0}; a source is a folder, a file, owner/repo or a git URL")]
    NoSuchSource(String),
    /// The chosen path is not among the repository's files.
    #[error(
        "the repository has no file or folder {0} (ignored files, secrets and links that lead out do not count, \
         unless given as the source itself)"
    )]
    NoSuchPath(String),
    /// An option does not fit the source.
    #[error("{0}")]
    Unsuitable(String),
    /// A file or folder could not be read or written.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
