//! Memory for a file's bytes.

use std::io;
use std::ops::Deref;

use crate::OpenFile;

pub(crate) enum Buffer {
    Heap(Vec<u8>),
    /// Faulting in a large buffer page by page takes ten times as long as copying the file into it.
    #[cfg(target_os = "linux")]
    HugePages(memmap2::MmapMut, usize),
}

impl Buffer {
    /// All of `file`, whose size the caller has checked.
    pub(crate) fn read(file: OpenFile<'_>) -> io::Result<Self> {
        let size = file.size() as usize;
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE_BYTES {
            return read_into_huge_pages(file, size);
        }
        file.read_at_most(size).map(Self::Heap)
    }
}

#[cfg(target_os = "linux")]
const HUGE_PAGE_BYTES: usize = 2 << 20;

#[cfg(target_os = "linux")]
fn read_into_huge_pages(mut file: impl io::Read, size: usize) -> io::Result<Buffer> {
    // Only a whole number of huge pages is aligned to them. The last, part-filled one stays in small pages.
    let mut memory = memmap2::MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE_BYTES))?;
    let _ = memory.advise_range(memmap2::Advice::HugePage, 0, size - size % HUGE_PAGE_BYTES);
    file.read_exact(&mut memory[..size])?;
    Ok(Buffer::HugePages(memory, size))
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::HugePages(memory, size) => &memory[..*size],
        }
    }
}
