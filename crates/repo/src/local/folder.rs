use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use github_to_mcp_schema::{Diagnostic, Files, Limits, OpenFile, resolve_path};
use ignore::IncrementalIgnore;

use super::beneath::Beneath;
use super::kind::NamedFile;
use super::walk::{Walk, walk};
use super::{ignored, relative_path};
use crate::secrets;

/// The files below a folder. It is walked only when they are listed: single paths are judged on their own.
pub(super) struct Folder {
    beneath: Beneath,
    named: Option<NamedFile>,
    file_count: usize,
    listing: OnceLock<Listing>,
    ignore_rules: OnceLock<Mutex<IncrementalIgnore>>,
}

struct Listing {
    paths: Vec<String>,
    link_targets: HashMap<String, String>,
    diagnostics: Vec<Diagnostic>,
}

impl Folder {
    /// `root` is canonical.
    pub(super) fn new(root: PathBuf, named: Option<NamedFile>, limits: &Limits) -> io::Result<Self> {
        let (listing, ignore_rules) = Default::default();
        Ok(Self { beneath: Beneath::new(root)?, named, file_count: limits.file_count, listing, ignore_rules })
    }

    fn list(&self) -> Listing {
        let Walk { files: mut paths, links, mut diagnostics } = walk(self.beneath.root(), self.file_count);
        let link_targets: HashMap<_, _> =
            links.into_iter().filter_map(|link| self.resolve(&link).map(|target| (link, target))).collect();
        paths.extend(link_targets.keys().cloned());
        if let Some(named) = &self.named {
            paths.retain(|path| named.may_see(path) && *path != named.path);
            paths.push(named.path.clone());
        }
        paths.sort_unstable();
        diagnostics.sort_by(|a, b| a.path.cmp(&b.path));
        Listing { paths, link_targets, diagnostics }
    }

    /// The regular file behind `path`.
    fn locate(&self, path: &str) -> Option<String> {
        match self.listing.get() {
            _ if self.is_named(path) => Some(path.to_owned()),
            Some(listing) => {
                listing.paths.binary_search_by(|listed| listed.as_str().cmp(path)).ok()?;
                Some(listing.link_targets.get(path).map_or(path, String::as_str).to_owned())
            }
            None => self.resolve(path),
        }
    }

    /// Like `locate`, without a listing. A link counts when it leads to a file that itself counts.
    fn resolve(&self, path: &str) -> Option<String> {
        if resolve_path("", path)? != path || !self.is_visible(path) {
            return None;
        }
        let root = self.beneath.root();
        let full = root.join(path.replace('/', std::path::MAIN_SEPARATOR_STR));
        let real = full.canonicalize().ok().filter(|real| real.is_file())?;
        if real == full {
            return Some(path.to_owned());
        }
        // The walk enters no linked folder.
        let folder = full.parent()?;
        let is_link = full.is_symlink() && folder.canonicalize().is_ok_and(|real| real == folder);
        relative_path(root, &real).filter(|target| is_link && self.is_visible(target))
    }

    fn is_visible(&self, path: &str) -> bool {
        let rules =
            self.ignore_rules.get_or_init(|| ignored::matcher(&ignored::walk_builder(self.beneath.root())).into());
        self.named.as_ref().is_none_or(|named| named.may_see(path))
            && !secrets::is_hidden_path(path)
            && !rules.lock().unwrap_or_else(PoisonError::into_inner).matched(path, false).is_ignore()
    }

    fn is_named(&self, path: &str) -> bool {
        self.named.as_ref().is_some_and(|named| named.path == path)
    }
}

impl Files for Folder {
    fn paths(&self) -> &[String] {
        &self.listing.get_or_init(|| self.list()).paths
    }

    fn open(&self, path: &str) -> io::Result<OpenFile<'_>> {
        let file = self.beneath.open(&self.locate(path).ok_or(io::ErrorKind::NotFound)?)?;
        if self.is_named(path) { Ok(file) } else { secrets::refuse_key(file) }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.listing.get().map(|listing| listing.diagnostics.clone()).unwrap_or_default()
    }

    fn contains(&self, path: &str) -> bool {
        self.locate(path).is_some()
    }
}
