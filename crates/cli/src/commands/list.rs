use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use github_to_mcp_core::ToolList;

use crate::filter::FilterArgs;
use crate::source::SourceArgs;
use crate::{Outcome, render, source, terminal};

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
    /// Names and descriptions, grouped by provider
    Table,
    /// The versioned list, with calls and diagnostics
    Json,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let repository = self.source_args.open(&self.source.expect("clap requires a source"))?;
        let extraction = self.filter.extract(&repository)?;
        let outcome = self.filter.report(&extraction);
        let list = ToolList::new(extraction, repository.commit().map(str::to_owned));
        let default = if io::stdout().is_terminal() { Format::Table } else { Format::Json };
        terminal::print(|out| match self.format.unwrap_or(default) {
            Format::Table => render::table(out, &list, terminal::width()),
            Format::Json => render::json(out, &list),
        })?;
        // The process is about to end, and freeing each tool would only delay that.
        std::mem::forget((list, repository));
        Ok(outcome)
    }
}
