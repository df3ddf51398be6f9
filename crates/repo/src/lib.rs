//! The files of a folder, of one file's surroundings, or of a git URL.
//!
//! ```
//! use github_to_mcp_repo::Repository;
//!
//! let repository = Repository::open(".")?;
//! assert!(repository.files().contains("Cargo.toml"));
//! # Ok::<(), github_to_mcp_repo::Error>(())
//! ```
//!
//! Nothing in a repository is run, and no link leads out of it. `.git`, ignored files, `.env` files and private keys
//! do not exist, unless the source itself names them.

mod error;
mod local;
mod repository;
mod secrets;

pub use error::Error;
pub use repository::{OpenOptions, Repository};

use github_to_mcp_schema::Diagnostic;

fn too_many_files(limit: usize) -> Diagnostic {
    Diagnostic::limit("the number of files", "file_count", limit)
        .with_help("give a smaller folder as the source, or raise the limit through the library")
}

fn name_not_utf8(path: &str) -> Diagnostic {
    Diagnostic::warning("unreadable-name", "is left out, because its name is not UTF-8")
        .in_file(path)
        .with_help("rename it")
}
