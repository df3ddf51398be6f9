//! Reads a repository, runs none of it, and returns the MCP tools in it.

#[cfg(feature = "merge")]
mod built_in;

#[cfg(feature = "merge")]
pub use built_in::{extractor, extractor_for};
#[cfg(feature = "merge")]
pub use github_to_mcp_merge::{Filter, Merge, NoMatch};
#[cfg(feature = "repo")]
pub use github_to_mcp_repo::{Error as OpenError, OpenOptions, Repository};
pub use github_to_mcp_schema::*;
