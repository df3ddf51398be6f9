//! One module a command, each with its `Args` and their `run`.

mod completions;
mod list;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::Outcome;

/// Reads a repository without running it, and lists or serves its MCP tools.
#[derive(Debug, Parser)]
#[command(name = "github-to-mcp", version, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: list::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Result<Outcome> {
        let Some(command) = self.command else { return self.list.run() };
        match command {
            Command::Completions(args) => args.run(),
        }
    }
}
