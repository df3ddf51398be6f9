use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use github_to_mcp_schema::Diagnostic;
use ignore::{DirEntry, WalkState};

use super::{ignored, relative_path};
use crate::secrets;

/// What lies in a folder, in no order.
#[derive(Default)]
pub(super) struct Walk {
    pub(super) files: Vec<String>,
    pub(super) links: Vec<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

enum Found {
    File(String),
    Link(String),
    Fault(Diagnostic),
}

/// Lists all that is neither ignored nor hidden; nothing if there are more than `file_count` files, since any part
/// would depend on the threads' timing.
///
/// The walk has threads of its own: on rayon's pool, a worker that waits for it could pick up work that needs it.
pub(super) fn walk(root: &Path, file_count: usize) -> Walk {
    let mut builder = ignored::walk_builder(root);
    builder.filter_entry(|entry| !entry.file_name().to_str().is_some_and(secrets::is_hidden_name));
    let (sender, receiver) = mpsc::channel();
    let count = AtomicUsize::new(0);
    builder.build_parallel().run(|| {
        Box::new(|entry| {
            let Some(found) = entry.map_or_else(|error| fault(root, &error), |entry| classify(root, &entry)) else {
                return WalkState::Continue;
            };
            sender.send(found).expect("the receiver outlives the walk");
            if count.fetch_add(1, Ordering::Relaxed) < file_count { WalkState::Continue } else { WalkState::Quit }
        })
    });

    let mut walk = Walk::default();
    if count.into_inner() > file_count {
        walk.diagnostics.push(crate::too_many_files(file_count));
        return walk;
    }
    for found in receiver.try_iter() {
        match found {
            Found::File(path) => walk.files.push(path),
            Found::Link(path) => walk.links.push(path),
            Found::Fault(diagnostic) => walk.diagnostics.push(diagnostic),
        }
    }
    walk
}

fn classify(root: &Path, entry: &DirEntry) -> Option<Found> {
    let kind = entry.file_type().filter(|kind| kind.is_file() || kind.is_symlink())?;
    Some(match relative_path(root, entry.path()) {
        Some(path) if kind.is_file() => Found::File(path),
        Some(path) => Found::Link(path),
        None => Found::Fault(crate::name_not_utf8(&shown(root, entry.path()))),
    })
}

/// Only a failure to read counts. A pattern that does not parse matches nothing, as in git.
fn fault(root: &Path, mut error: &ignore::Error) -> Option<Found> {
    let reason = std::io::Error::from(error.io_error()?.kind());
    let diagnostic = Diagnostic::error("unreadable-file", format!("cannot be listed: {reason}"));
    while let ignore::Error::WithDepth { err, .. } = error {
        error = err;
    }
    Some(Found::Fault(match error {
        ignore::Error::WithPath { path, .. } => diagnostic.in_file(shown(root, path)),
        _ => diagnostic,
    }))
}

fn shown(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}
