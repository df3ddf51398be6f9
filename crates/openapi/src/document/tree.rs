//! The nodes of a document. They point into its JSON text, which they do not own.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::parse::Plan;

/// Up to this many members, a scan finds a key sooner than a hash table does.
const SCANNED_MEMBERS: usize = 16;

pub(super) enum Node {
    Null,
    Bool(bool),
    /// As it is spelt, in case a string was meant.
    Number(Span),
    String(Str),
    Array(Vec<Node>),
    Object(Object),
    /// A value nested past the limit.
    LeftOut,
    /// Text that has been checked for syntax, and is parsed when it is first read.
    Deferred {
        span: Span,
        plan: Plan,
        parsed: OnceLock<Box<Node>>,
    },
}

impl Node {
    pub(super) fn text(text: &str) -> Self {
        Self::String(Str::Unescaped(text.into()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: u32,
    end: u32,
}

impl Span {
    pub(super) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub(super) fn slice(self, json: &str) -> &str {
        &json[self.start as usize..self.end as usize]
    }
}

pub(super) enum Str {
    Verbatim(Span),
    Unescaped(Box<str>),
}

impl Str {
    /// `text` is either a slice of `json` or the parser's unescaped copy of one.
    pub(super) fn new(text: &str, json: &str) -> Self {
        let start = text.as_ptr().addr().wrapping_sub(json.as_ptr().addr());
        if start < json.len() { Self::Verbatim(Span::new(start..start + text.len())) } else { Self::Unescaped(text.into()) }
    }

    pub(super) fn get<'a>(&'a self, json: &'a str) -> &'a str {
        match self {
            Self::Verbatim(span) => span.slice(json),
            Self::Unescaped(text) => text,
        }
    }

    pub(super) fn offset(&self) -> Option<u32> {
        match self {
            Self::Verbatim(span) => Some(span.start),
            Self::Unescaped(_) => None,
        }
    }
}

/// Members in the document's order, no key twice.
#[derive(Default)]
pub(super) struct Object {
    pub(super) members: Vec<(Str, Node)>,
    index: Option<Box<HashTable<usize>>>,
}

impl Object {
    pub(super) fn position(&self, key: &str, json: &str) -> Option<usize> {
        let is_at = |position: &usize| match &self.members[*position].0 {
            Str::Verbatim(span) => json.as_bytes()[span.start as usize..span.end as usize] == *key.as_bytes(),
            Str::Unescaped(text) => **text == *key,
        };
        match &self.index {
            Some(index) => index.find(FxBuildHasher.hash_one(key), is_at).copied(),
            None => (0..self.members.len()).find(is_at),
        }
    }

    /// Of two members with one key the later wins, as in the parsers that such documents were written against.
    pub(super) fn insert(&mut self, key: Str, value: Node, json: &str) {
        if let Some(position) = self.position(key.get(json), json) {
            self.members[position] = (key, value);
            return;
        }
        self.members.push((key, value));
        if self.members.len() > SCANNED_MEMBERS {
            let index = self.index.get_or_insert_default();
            let hash = |position: &usize| FxBuildHasher.hash_one(self.members[*position].0.get(json));
            for position in index.len()..self.members.len() {
                index.insert_unique(hash(&position), position, hash);
            }
        }
    }
}
