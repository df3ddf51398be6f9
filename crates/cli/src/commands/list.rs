use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use github_to_mcp_core::ToolList;

use crate::filter::FilterArgs;
use crate::source::SourceArgs;
use crate::{Outcome, source, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(required = true, help = source::HELP)]
    source: Option<PathBuf>,
    /// How to print the tools [default: table on a terminal, else json]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    source_args: SourceArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// The versioned list, with calls and diagnostics
    Json,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let repository = self.source_args.open(&self.source.expect("clap requires a source"))?;
        let extraction = self.filter.extract(&repository)?;
        let outcome = self.filter.report(&extraction);
        let list = ToolList::new(extraction, repository.commit().map(str::to_owned));
        terminal::print(|out| match self.format.unwrap_or(Format::Json) {
            Format::Json => {
                serde_json::to_writer(&mut *out, &list)?;
                writeln!(out)
            }
        })?;
        // The process is about to end, and freeing each tool would only delay that.
        std::mem::forget((list, repository));
        Ok(outcome)
    }
}
