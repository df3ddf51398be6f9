//! Chores of the workspace, run as `cargo xtask`.

mod snapshot;

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};

const USAGE: &str = "usage:
  cargo xtask snapshot [--check] [KIND…]    rewrite, or check, the snapshots of fixtures/";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("snapshot", rest)) => snapshot::run(rest),
        _ => bail!("{USAGE}"),
    }
}

/// The workspace's folder.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// The cargo that runs this task, in the workspace's folder.
fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}
