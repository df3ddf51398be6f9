//! What exists for no extractor and no tool.

use std::io::{self, Cursor};

use github_to_mcp_schema::{OpenFile, has_extension};
use memchr::memmem;

const HIDDEN_NAMES: &[&str] = &[
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".aws",
    ".gnupg",
    ".ssh",
    ".dev.vars",
    ".envrc",
    ".flaskenv",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
];
const HIDDEN_EXTENSIONS: &[&str] = &["env", "jks", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk"];
const ENV_PREFIXES: &[&str] = &[".env.", ".env-", ".env_", ".env~"];
const SSH_KEY_PREFIXES: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// A key, even with its chain of certificates, is smaller than this.
const KEY_FILE_BYTES: u64 = 32 * 1024;

/// Whether a file or folder called `name` is version control's own, a `.env` file, or a store of keys.
pub(crate) fn is_hidden_name(name: &str) -> bool {
    let starts_with = |prefix: &&str| name.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix));
    HIDDEN_NAMES.iter().any(|hidden| hidden.eq_ignore_ascii_case(name))
        || has_extension(name, HIDDEN_EXTENSIONS)
        || ENV_PREFIXES.iter().any(starts_with)
        || (SSH_KEY_PREFIXES.iter().any(starts_with) && !name.contains('.'))
}

pub(crate) fn is_hidden_path(path: &str) -> bool {
    path.split('/').any(is_hidden_name)
}

/// The file, unless its content shows it to be a private key.
pub(crate) fn refuse_key(file: OpenFile<'_>) -> io::Result<OpenFile<'_>> {
    if file.size() > KEY_FILE_BYTES {
        return Ok(file);
    }
    let bytes = file.read_at_most(KEY_FILE_BYTES as usize)?;
    if is_private_key(&bytes) {
        return Err(io::Error::new(io::ErrorKind::NotFound, "the file is a private key"));
    }
    Ok(OpenFile::new(bytes.len() as u64, Cursor::new(bytes)))
}

fn is_private_key(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"PRIVATE KEY-----").is_some() && bytes.starts_with(b"-----BEGIN ")
}
