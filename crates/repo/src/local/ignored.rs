//! Which ignore files apply to a folder.

use std::path::Path;

use ignore::{IncrementalIgnore, WalkBuilder};

/// A name that only a pattern for everything, such as `*` or `dist/**`, matches.
const ANY_NAME: &str = "github-to-mcp-any-name";

/// The top of the git repository that holds `folder`.
pub(crate) fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// A walk of `root` that honours its ignore files, and those of the git repository around it.
pub(super) fn walk_builder(root: &Path) -> WalkBuilder {
    let Some(top) = git_root(root) else { return builder(root, false) };
    // The user named this folder, so rules from outside it may hide some of its files but not all.
    let hides_everything = top != root && matcher(&builder(root, true)).matched(ANY_NAME, false).is_ignore();
    builder(root, !hides_everything)
}

/// Whether the git repository at `top` ignores `folder`, or everything in it.
pub(super) fn is_ignored_folder(top: &Path, folder: &Path) -> bool {
    let below = folder.strip_prefix(top).ok().filter(|below| *below != Path::new(""));
    below.is_some_and(|below| matcher(&builder(top, true)).matched(below.join(ANY_NAME), false).is_ignore())
}

/// Judges single paths as the walk would.
pub(super) fn matcher(builder: &WalkBuilder) -> IncrementalIgnore {
    builder.build_matchers().pop().expect("the walk has one root")
}

fn builder(root: &Path, in_git: bool) -> WalkBuilder {
    let mut builder = WalkBuilder::new(root);
    builder.hidden(false).require_git(in_git).parents(in_git).git_global(in_git);
    // The user's global patterns are anchored here, wherever the program runs.
    builder.current_dir(git_root(root).unwrap_or(root));
    builder
}
