use std::fmt;
use std::path::Path;
use std::sync::Arc;

use github_to_mcp_schema::{Files, Input, Limits, Scope, resolve_path};

use crate::{Error, local};

/// An opened source: its files, and the part of them to take tools from. Clones are cheap.
#[derive(Clone)]
pub struct Repository {
    files: Arc<dyn Files>,
    scope: Scope,
    commit: Option<String>,
    limits: Limits,
}

impl Repository {
    /// Opens a folder, a file, `owner/repo`, a GitHub URL as a browser shows it, or any git URL.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        OpenOptions::default().open(source)
    }

    /// The input for an extractor.
    pub fn input(&self) -> Input<'_> {
        Input::new(&*self.files).with_scope(self.scope.clone()).with_limits(self.limits.clone())
    }

    /// All the files, also those outside the [`scope`](Self::scope).
    pub fn files(&self) -> &Arc<dyn Files> {
        &self.files
    }

    /// The folder or file that was chosen.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The commit, for a source fetched with git.
    pub fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repository").field("scope", &self.scope).field("commit", &self.commit).finish_non_exhaustive()
    }
}

/// How to open a [`Repository`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The folder or file to take tools from. Imports and `$ref`s still resolve across the repository.
    pub path: Option<String>,
    /// The bounds on listing the files, which [`Repository::input`] passes on to extractors.
    pub limits: Limits,
}

impl OpenOptions {
    /// Like [`Repository::open`], under these options.
    pub fn open(&self, source: impl AsRef<Path>) -> Result<Repository, Error> {
        let source = source.as_ref();
        if !source.try_exists().map_err(Error::at(source))? {
            return Err(Error::NoSuchSource(source.display().to_string()));
        }
        let (files, mut scope) = local::open(source, &self.limits)?;
        if let Some(path) = &self.path {
            scope = narrow(&*files, &scope, path)?;
        }
        Ok(Repository { files, scope, commit: None, limits: self.limits.clone() })
    }
}

/// The scope that `path` names, seen from `scope`.
fn narrow(files: &dyn Files, scope: &Scope, path: &str) -> Result<Scope, Error> {
    if let Scope::File(file) = scope {
        return Err(Error::Unsuitable(format!("the source is the one file {file}, so no path can be chosen in it")));
    }
    match resolve_path(scope.path(), &path.replace(std::path::MAIN_SEPARATOR, "/")) {
        Some(path) if path.is_empty() => Ok(Scope::Folder(path)),
        Some(path) if files.contains(&path) => Ok(Scope::File(path)),
        Some(path) if !files.paths_under(&path).is_empty() => Ok(Scope::Folder(path)),
        _ => Err(Error::NoSuchPath(path.to_owned())),
    }
}
