//! The four tools that work on any repository: `get_readme`, `list_files`, `read_file` and `search_code`.
//!
//! [`UniversalExtractor`] defines them. With the feature `run`, `Repository` does their work.
//!
//! ```
//! use github_to_mcp_schema::{Extractor, MemoryFiles};
//! use github_to_mcp_universal::UniversalExtractor;
//!
//! let files = MemoryFiles::from_iter([("README.md", "# Lamp")]);
//! let names: Vec<_> = UniversalExtractor.extract_files(&files).tools.into_iter().map(|tool| tool.name).collect();
//! assert_eq!(names, ["get_readme", "list_files", "read_file", "search_code"]);
//! ```

mod definitions;
#[cfg(feature = "run")]
mod repository;

pub use definitions::UniversalExtractor;
pub use github_to_mcp_schema::{Extraction, Extractor, Input, MemoryFiles};
#[cfg(feature = "run")]
pub use repository::{Repository, RepositoryError};
