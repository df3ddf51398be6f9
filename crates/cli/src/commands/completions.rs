use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::Cli;
use crate::{Outcome, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The shell to complete in
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let mut command = Cli::command().bin_name(env!("CARGO_BIN_NAME"));
        command.build();
        terminal::print(|out| self.shell.try_generate(&command, out))?;
        Ok(Outcome::Done)
    }
}
