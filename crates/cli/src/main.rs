//! The `github-to-mcp` command: arguments in, text out.

#[cfg(feature = "serve")]
mod calling;
mod commands;
mod filter;
#[cfg(feature = "serve")]
mod invocation;
mod render;
mod report;
mod source;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Extraction makes many small allocations on several threads, which this serves faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Both settings only save time, so a refusal is no error.
#[cfg(target_os = "linux")]
fn tune_process() {
    // mimalloc forbids huge pages to the process and its children, but the buffer of a large file asks for them.
    let _ = rustix::thread::disable_transparent_huge_pages(false);
    // A list of megabytes then reaches its reader in a few turns instead of hundreds.
    let _ = rustix::pipe::fcntl_setpipe_size(std::io::stdout(), 1 << 20);
}

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    tune_process();
    match commands::Cli::parse().run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            terminal::say(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

/// How a command ended, when it could do its work. An `Err` is wrong usage or an unreadable source: status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    /// Status 0.
    Done,
    /// Status 1: a call failed, `diff` found what it was to fail on, or `--strict` met a warning.
    Failed,
}
