use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::{Cancel, Diagnostic, Files, Limits, SourceFile};

/// How much text is kept in case it is asked for again.
const SPARE_BYTES: usize = 8 << 20;

/// The part of a repository to take tools from. Imports and `$ref`s still resolve across all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Everything.
    #[default]
    Repository,
    /// A folder that the user named; empty for the root.
    Folder(String),
    /// A file that the user named, which is therefore read whatever it is called and wherever it lies.
    File(String),
}

impl Scope {
    /// The folder or file; empty for the whole repository.
    pub fn path(&self) -> &str {
        match self {
            Self::Repository => "",
            Self::Folder(path) | Self::File(path) => path,
        }
    }

    /// What is left of `path` below the scope, or `None` if it lies outside.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(self.path())?;
        if self.path().is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

/// What an [`Extractor`](crate::Extractor) works on.
#[non_exhaustive]
pub struct Input<'a> {
    /// The whole repository.
    pub files: &'a dyn Files,
    /// Where to take tools from.
    pub scope: Scope,
    /// The caller's bounds.
    pub limits: Limits,
    /// The caller's way to stop the work.
    pub cancel: Cancel,
    /// Each slot has its own lock, so that extractors wait for one another only over the same file.
    kept: Mutex<FxHashMap<String, Arc<Mutex<Option<SourceFile>>>>>,
    spare_bytes: AtomicUsize,
}

impl<'a> Input<'a> {
    /// All of `files`, under the default limits.
    pub fn new(files: &'a dyn Files) -> Self {
        let (scope, limits, cancel, kept, spare_bytes) = Default::default();
        Self { files, scope, limits, cancel, kept, spare_bytes }
    }

    /// Takes tools from `scope` only.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Works under `limits`.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Stops when `cancel` says so.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// The files in scope. For a named file this does not list the repository.
    pub fn paths_in_scope(&self) -> &[String] {
        match &self.scope {
            Scope::File(path) => std::slice::from_ref(path),
            scope => self.files.paths_under(scope.path()),
        }
    }

    /// The text of a file, which is read only once.
    pub fn read(&self, path: &str) -> Result<SourceFile, Diagnostic> {
        self.read_if(path, |_| true)?.ok_or_else(|| unreadable(path, &io::ErrorKind::NotFound.into()))
    }

    /// The text of a file if it exists and is `wanted`. Only the first few megabytes of unwanted files are kept, so a scan needs little memory.
    pub fn read_if(
        &self,
        path: &str,
        wanted: impl FnOnce(&SourceFile) -> bool,
    ) -> Result<Option<SourceFile>, Diagnostic> {
        let slot = self.kept.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(file) = slot.clone().map_or_else(|| self.load(path), |file| Ok(Some(file)))? else { return Ok(None) };
        // Another extractor, an import or a `$ref` may still ask for an unwanted file.
        let size = file.text().len();
        if slot.is_none()
            && (matches!(self.scope, Scope::File(_))
                || self.spare_bytes.fetch_add(size, Ordering::Relaxed) + size <= SPARE_BYTES)
        {
            *slot = Some(file.clone());
        }
        Ok(wanted(&file).then(|| slot.insert(file).clone()))
    }

    fn load(&self, path: &str) -> Result<Option<SourceFile>, Diagnostic> {
        let limit = self.limits.file_bytes;
        let file = match self.files.open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.scope.path() != path => return Ok(None),
            opened => opened.map_err(|error| unreadable(path, &error))?,
        };
        if file.size() > limit as u64 {
            return Err(Diagnostic::limit("the file", "file_bytes", limit).in_file(path));
        }
        Ok(Some(SourceFile::new(path, file.read_at_most(limit).map_err(|error| unreadable(path, &error))?)))
    }
}

fn unreadable(path: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot be read: {error}")).in_file(path)
}
