//! One commit's files in one file: the blobs, then their index as JSON, then the index's offset.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::process::{Child, Stdio};

use github_to_mcp_schema::{Limits, OpenFile};
use positioned_io::{Cursor, RandomAccessFile};
use serde::{Deserialize, Serialize};

use super::command::{Git, cannot_run, failure};
use crate::Error;
use crate::tree::PATH_BYTES;

const BUFFER_BYTES: usize = 256 * 1024;

pub(super) struct Snapshot {
    file: RandomAccessFile,
    pub(super) blobs: BTreeMap<String, Blob>,
    pub(super) left_out: LeftOut,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Blob {
    /// `None` for a blob that is too large, or that a partial clone lacks.
    offset: Option<u64>,
    size: u64,
    pub(super) is_link: bool,
}

/// The paths that are no files.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct LeftOut {
    pub(super) submodules: Vec<String>,
    pub(super) not_utf8: Vec<String>,
}

/// Where each blob of a tree goes.
#[derive(Default)]
struct Plan {
    blobs: BTreeMap<String, Blob>,
    left_out: LeftOut,
    offsets: HashMap<String, u64>,
    /// The objects to copy, in order, with their sizes.
    objects: Vec<(String, u64)>,
    bytes: u64,
}

impl Snapshot {
    /// Copies `tree` into the empty `file`.
    pub(super) fn write(file: File, git: &Git, tree: &str, limits: &Limits) -> Result<Self, Error> {
        let plan =
            with_output(spawn(git, &["ls-tree", "-r", "-t", "-z", "--long", "--full-tree", tree])?, |listing| {
                Plan::read(listing, limits)
            })?;

        let mut copier = spawn(git, &["cat-file", "--batch", "--buffer"])?;
        let mut requests = BufWriter::new(copier.stdin.take().expect("stdin is piped"));
        let objects = &plan.objects;
        std::thread::scope(|scope| {
            // A failure here shows as an early end of git's answers.
            scope.spawn(move || objects.iter().try_for_each(|(id, _)| writeln!(requests, "{id}")));
            with_output(copier, |answers| plan.copy(answers, &file).map_err(cannot_copy))
        })?;
        let file = RandomAccessFile::try_new(file).map_err(cannot_copy)?;
        Ok(Self { file, blobs: plan.blobs, left_out: plan.left_out })
    }

    pub(super) fn read(mut file: File) -> io::Result<Self> {
        let mut offset = [0; 8];
        let end = file.seek(SeekFrom::End(-8))?;
        file.read_exact(&mut offset)?;
        let start = file.seek(SeekFrom::Start(u64::from_le_bytes(offset)))?;
        let (blobs, left_out) = serde_json::from_reader(BufReader::new((&file).take(end.saturating_sub(start))))?;
        Ok(Self { file: RandomAccessFile::try_new(file)?, blobs, left_out })
    }

    pub(super) fn open(&self, blob: Blob) -> io::Result<OpenFile<'_>> {
        match blob.offset {
            Some(offset) => Ok(OpenFile::new(blob.size, Cursor::new_pos(&self.file, offset).take(blob.size))),
            None if blob.size == 0 => Err(io::Error::other("the clone lacks its content")),
            // The size alone makes a reader refuse it, naming the limit.
            None => Ok(OpenFile::new(blob.size, io::empty())),
        }
    }
}

impl Plan {
    /// Folders count towards `file_count`, since a few nested trees can list billions of them.
    fn read(listing: &mut dyn BufRead, limits: &Limits) -> Result<Self, Error> {
        let mut plan = Self::default();
        let mut listed_bytes = 0;
        for (count, line) in listing.split(b'\0').enumerate() {
            let line = line.map_err(cannot_run)?;
            plan.add(&line, limits);
            // Names are held in memory, so they weigh more than content.
            listed_bytes += 16 * line.len() as u64;
            if count >= limits.file_count {
                return Err(Error::Limit { limit: "file_count", value: limits.file_count });
            }
            if plan.bytes.max(listed_bytes) > limits.repository_bytes as u64 {
                return Err(Error::Limit { limit: "repository_bytes", value: limits.repository_bytes });
            }
        }
        Ok(plan)
    }

    /// Takes one `MODE TYPE ID SIZE\tPATH`.
    fn add(&mut self, line: &[u8], limits: &Limits) {
        let text = String::from_utf8_lossy(line);
        let Some((details, path)) = text.split_once('\t') else { return };
        let [mode, kind, id, size] = details.split_ascii_whitespace().collect::<Vec<_>>()[..] else { return };
        match kind {
            _ if path.len() > PATH_BYTES || path.split('/').any(|name| matches!(name, "" | "." | "..")) => {}
            "commit" => self.left_out.submodules.push(path.to_owned()),
            "blob" if text.as_bytes() != line => self.left_out.not_utf8.push(path.to_owned()),
            "blob" => {
                let size = size.parse::<u64>().ok();
                let offset = size.filter(|size| *size <= limits.file_bytes as u64).map(|size| self.place(id, size));
                self.blobs.insert(path.to_owned(), Blob { offset, size: size.unwrap_or(0), is_link: mode == "120000" });
            }
            _ => {}
        }
    }

    fn place(&mut self, id: &str, size: u64) -> u64 {
        *self.offsets.entry(id.to_owned()).or_insert_with(|| {
            self.objects.push((id.to_owned(), size));
            self.bytes += size;
            self.bytes - size
        })
    }

    /// Each answer is a line `ID blob SIZE`, the content and a line break.
    fn copy(&self, answers: &mut dyn BufRead, file: &File) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        for (id, size) in &self.objects {
            let mut header = String::new();
            answers.read_line(&mut header)?;
            if header != format!("{id} blob {size}\n") || io::copy(&mut answers.take(*size), &mut out)? != *size {
                return Err(io::Error::other(format!("object {id} is missing or damaged")));
            }
            answers.read_exact(&mut [0])?;
        }
        serde_json::to_writer(&mut out, &(&self.blobs, &self.left_out))?;
        out.write_all(&self.bytes.to_le_bytes())?;
        out.flush()
    }
}

fn spawn(git: &Git, arguments: &[&str]) -> Result<Child, Error> {
    let mut command = git.offline(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)
}

/// Passes the child's stdout to `read`, and stops the child if that gives up.
fn with_output<T>(mut child: Child, read: impl FnOnce(&mut dyn BufRead) -> Result<T, Error>) -> Result<T, Error> {
    let mut stdout = BufReader::with_capacity(BUFFER_BYTES, child.stdout.take().expect("stdout is piped"));
    std::thread::scope(|scope| {
        // Stderr is drained meanwhile, or a full pipe would stall git.
        let ended = scope.spawn(|| child.wait_with_output());
        let result = read(&mut stdout);
        drop(stdout);
        let output = ended.join().expect("waiting does not panic").map_err(cannot_run)?;
        result.and_then(|value| if output.status.success() { Ok(value) } else { Err(failure(&output.stderr)) })
    })
}

fn cannot_copy(error: io::Error) -> Error {
    Error::Git(format!("the commit's files could not be copied: {error}"))
}
