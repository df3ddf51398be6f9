//! The flags that say how to open a SOURCE.

use std::path::Path;

use anyhow::Result;
use github_to_mcp_core::{OpenOptions, Repository};

/// The help for a command's SOURCE argument.
pub(crate) const HELP: &str = "A folder, a file, owner/repo, a GitHub URL or any git URL";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading the source")]
pub(crate) struct SourceArgs {
    /// The branch, tag or commit to fetch
    #[arg(long = "ref", value_name = "REF")]
    pub(crate) reference: Option<String>,
    /// Take tools from this folder or file only; imports and $refs still resolve across the repository
    #[arg(long)]
    pub(crate) path: Option<String>,
    /// Where to keep fetched repositories [default: github-to-mcp in the user's cache folder]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) cache_dir: Option<std::path::PathBuf>,
}

impl SourceArgs {
    /// Opens the source, which for a git URL means fetching it.
    pub(crate) fn open(&self, source: &Path) -> Result<Repository> {
        let mut options = OpenOptions::default();
        options.path.clone_from(&self.path);
        Ok(options.open(source)?)
    }
}
