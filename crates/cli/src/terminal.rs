//! Writing to stdout and stderr. Text from a repository passes through [`escape`] before a person sees it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::{Context, Result};

const BUFFER_BYTES: usize = 64 * 1024;

/// Buffered stdout.
pub(crate) type Stdout = BufWriter<StdoutLock<'static>>;

/// Writes a command's result to stdout. A reader that stops early, as `head` does, is no error.
pub(crate) fn print(write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}

/// Writes a message to stderr, escaped but for its line breaks.
pub(crate) fn say(message: impl Display) {
    let text: String = message.to_string().lines().map(|line| format!("{}\n", escape(line))).collect();
    // With stderr gone there is nobody to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// `text` with all that could steer a terminal, or hide from the reader, spelt out as `\n` or `\u{1b}`.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Control characters, those that turn the direction of text, and invisible ones that a model would still read.
pub(crate) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
