//! Sources on disk.

mod beneath;
mod folder;
mod ignored;
mod kind;
mod walk;

use std::path::Path;
use std::sync::Arc;

use github_to_mcp_schema::{Files, Limits, Scope};

use self::folder::Folder;
use self::kind::NamedFile;
use crate::Error;

/// The files of the folder at `source`, or those that the file at `source` may refer to.
pub(crate) fn open(source: &Path, limits: &Limits) -> Result<(Arc<dyn Files>, Scope), Error> {
    let real = source.canonicalize().map_err(Error::at(source))?;
    if real.is_dir() {
        let folder = Folder::new(real, None, limits).map_err(Error::at(source))?;
        return Ok((Arc::new(folder), Scope::Repository));
    }
    let folder = real.parent().expect("a file lies in a folder");
    // An ignored folder is no part of its git repository, so a file in it is on its own.
    let root = ignored::git_root(folder).filter(|root| !ignored::is_ignored_folder(root, folder)).unwrap_or(folder);
    let path = relative_path(root, &real)
        .ok_or_else(|| Error::Unsuitable(format!("the name of {} is not UTF-8", source.display())))?;
    let files = Folder::new(root.to_owned(), Some(NamedFile::new(path.clone())), limits).map_err(Error::at(source))?;
    files.open(&path).map_err(Error::at(source))?;
    Ok((Arc::new(files), Scope::File(path)))
}

/// `path` as [`Files`] spell it, if it lies below `root` and is UTF-8.
fn relative_path(root: &Path, path: &Path) -> Option<String> {
    let relative = path.strip_prefix(root).ok()?.to_str()?;
    Some(if cfg!(windows) { relative.replace('\\', "/") } else { relative.to_owned() })
}
