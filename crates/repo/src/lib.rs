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
//! do not exist, unless the source itself names them. Git sources are fetched with the user's own `git`.

mod error;
mod git;
mod local;
mod named_file;
mod options;
mod repository;
mod secrets;
mod tree;

pub use error::Error;
pub use options::OpenOptions;
pub use repository::Repository;
