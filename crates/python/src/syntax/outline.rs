//! A fragment without its comments, blank lines and function bodies.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr3};
use rustc_hash::FxHashMap;

use super::{Fragment, Part};

/// Python refuses deeper indentation too, and tree-sitter's scanner has room for only a few hundred levels.
const MAX_INDENTATION: usize = 100;

#[derive(Default)]
pub(super) struct Outline {
    pub(super) text: String,
    /// The line in the file of each row of `text`.
    pub(super) lines: Vec<u32>,
    /// What follows each function's docstring, by the line of its `def`.
    pub(super) bodies: FxHashMap<u32, Fragment>,
    /// Where each outermost statement starts.
    pub(super) declarations: Vec<Part>,
    /// Lines on which a bracket or string opens that is never closed.
    pub(super) unclosed: Vec<u32>,
    /// Lines left out for their nesting.
    pub(super) too_deep: Vec<u32>,
}

impl Outline {
    pub(super) fn of(fragment: &Fragment, nesting: usize) -> Self {
        let source = fragment.text();
        let mut outline = Self::default();
        let mut lines = Scanner { source: source.as_bytes(), at: 0, number: fragment.line }.peekable();
        let mut indents = Vec::new();
        let mut decorated: Option<Part> = None;
        while let Some(line) = lines.next() {
            let code = &source[line.code..line.end];
            indents.truncate(indents.partition_point(|&indent| indent < line.indent));
            indents.push(line.indent);
            let is_inside = |inner: &Line| inner.indent > line.indent;
            let continues =
                ["else", "elif", "except", "finally"].iter().any(|word| starts_with_word(code.as_bytes(), word));
            let start = decorated.unwrap_or(Part { offset: outline.text.len(), row: outline.lines.len() });
            if indents.len() == 1 && decorated.is_none() && !continues {
                outline.declarations.push(start);
            }
            decorated = code.starts_with('@').then_some(start);

            let is_too_deep = indents.len() > MAX_INDENTATION || line.depth > nesting;
            if is_too_deep || line.is_unclosed {
                if is_too_deep { &mut outline.too_deep } else { &mut outline.unclosed }.push(line.number);
                while lines.next_if(is_inside).is_some() {}
                // Its decorators go too, or they would pass to the next function.
                outline.text.truncate(start.offset);
                outline.lines.truncate(start.row);
                outline.push_placeholder(source, &line, "pass\n");
                decorated = None;
                continue;
            }
            outline.push(source, &line);
            if !line.opens_block || !is_definition(code.as_bytes()) {
                continue;
            }
            let is_docstring = |inner: &Line| {
                let code = source[inner.code..inner.end].trim_start_matches(['r', 'R', 'u', 'U']);
                is_inside(inner) && !inner.is_unclosed && !inner.opens_block && code.starts_with(['"', '\''])
            };
            match lines.next_if(is_docstring) {
                Some(docstring) => outline.push(source, &docstring),
                None => outline.push_placeholder(source, &line, " pass\n"),
            }
            let mut body: Option<Fragment> = None;
            while let Some(inner) = lines.next_if(is_inside) {
                outline.unclosed.extend(inner.is_unclosed.then_some(inner.number));
                let range = fragment.range.start + inner.start..fragment.range.start + inner.end;
                let start = || Fragment { range: range.clone(), line: inner.number, ..fragment.clone() };
                body.get_or_insert_with(start).range.end = range.end;
            }
            outline.bodies.extend(body.map(|body| (line.number, body)));
        }
        outline
    }

    fn push(&mut self, source: &str, line: &Line) {
        let start = self.text.len();
        let mut from = line.start;
        for comment in &line.comments {
            self.text.push_str(&source[from..comment.start]);
            from = comment.end;
        }
        self.text.push_str(&source[from..line.end]);
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.lines.extend((line.number..).take(memchr_iter(b'\n', &self.text.as_bytes()[start..]).count()));
    }

    fn push_placeholder(&mut self, source: &str, line: &Line, placeholder: &str) {
        self.text.extend([&source[line.start..line.code], placeholder]);
        self.lines.push(line.number);
    }
}

fn is_definition(code: &[u8]) -> bool {
    starts_with_word(code.strip_prefix(b"async ").unwrap_or(code).trim_ascii_start(), "def")
}

fn starts_with_word(code: &[u8], word: &str) -> bool {
    let is_name_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    code.strip_prefix(word.as_bytes()).is_some_and(|rest| !rest.first().is_some_and(is_name_part))
}

/// A logical line: a statement or a block's header, over as many physical lines as it takes.
#[derive(Default)]
struct Line {
    number: u32,
    start: usize,
    /// Where the indentation ends.
    code: usize,
    end: usize,
    indent: usize,
    /// The most brackets that are open at once.
    depth: usize,
    comments: Vec<Range<usize>>,
    opens_block: bool,
    is_unclosed: bool,
}

struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
    number: u32,
}

impl Iterator for Scanner<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let (indent, code) = self.indentation();
            if matches!(self.source.get(code)?, b'\n' | b'#') {
                self.at = (self.line_end(code) + 1).min(self.source.len());
                self.number += 1;
                continue;
            }
            let mut line = Line { number: self.number, start: self.at, code, indent, ..Line::default() };
            self.at = code;
            self.scan(&mut line);
            line.end = self.at;
            self.number += memchr_iter(b'\n', &self.source[code..self.at]).count() as u32;
            return Some(line);
        }
    }
}

impl Scanner<'_> {
    /// The width of the indentation that starts here, and where it ends.
    fn indentation(&self) -> (usize, usize) {
        let blanks = self.source[self.at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0c'));
        blanks.fold((0, self.at), |(width, at), blank| match blank {
            b' ' => (width + 1, at + 1),
            b'\t' => (width + 8, at + 1),
            _ => (0, at + 1),
        })
    }

    fn line_end(&self, from: usize) -> usize {
        memchr(b'\n', &self.source[from..]).map_or(self.source.len(), |found| from + found)
    }

    fn scan(&mut self, line: &mut Line) {
        let (mut open, mut last) = (0_usize, b' ');
        while let Some(&byte) = self.source.get(self.at) {
            self.at += 1;
            match byte {
                b' ' | b'\t' => continue,
                b'\n' if open == 0 || self.starts_declaration(line.indent) => break,
                b'\n' => continue,
                b'#' => {
                    line.comments.push(self.at - 1..self.line_end(self.at));
                    self.at = self.line_end(self.at);
                    continue;
                }
                b'\\' if self.source.get(self.at) == Some(&b'\n') => self.at += 1,
                b'(' | b'[' | b'{' => {
                    open += 1;
                    line.depth = line.depth.max(open);
                }
                b')' | b']' | b'}' => open = open.saturating_sub(1),
                b'"' | b'\'' => line.is_unclosed |= !self.skip_string(byte, self.is_format_string()),
                _ => {}
            }
            last = byte;
        }
        line.is_unclosed |= open > 0;
        line.opens_block = last == b':';
    }

    /// Whether the physical line that starts here shows that an open bracket will not be closed.
    fn starts_declaration(&self, statement_indent: usize) -> bool {
        let (indent, code) = self.indentation();
        let code = &self.source[code..];
        let is_decorator = code.first() == Some(&b'@') && code.get(1).is_some_and(u8::is_ascii_alphabetic);
        indent <= statement_indent && (is_decorator || is_definition(code) || starts_with_word(code, "class"))
    }

    fn is_format_string(&self) -> bool {
        let prefix = self.source[..self.at - 1].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).take(3);
        let prefix: Vec<u8> = prefix.map(u8::to_ascii_lowercase).collect();
        matches!(&prefix[..], b"f" | b"fr" | b"rf")
    }

    /// Moves past the string whose first quote was just read. False if it has no end.
    fn skip_string(&mut self, quote: u8, has_fields: bool) -> bool {
        let is_triple = self.source[self.at..].starts_with(&[quote; 2]);
        self.at += if is_triple { 2 } else { 0 };
        let stop = if is_triple { quote } else { b'\n' };
        while let Some(found) = memchr3(quote, b'\\', stop, &self.source[self.at..]) {
            let field = memchr(b'{', &self.source[self.at..self.at + found]).filter(|_| has_fields && !is_triple);
            if let Some(field) = field {
                self.at += field + 1;
                self.skip_field();
                continue;
            }
            self.at += found + 1;
            match self.source[self.at - 1] {
                b'\\' => self.at = (self.at + 1).min(self.source.len()),
                b'\n' => {
                    self.at -= 1;
                    return false;
                }
                _ if !is_triple => return true,
                _ if self.source[self.at..].starts_with(&[quote; 2]) => {
                    self.at += 2;
                    return true;
                }
                _ => {}
            }
        }
        self.at = self.source.len();
        false
    }

    /// Moves past an f-string's field, which may hold the quote that the string itself uses.
    fn skip_field(&mut self) {
        if self.source.get(self.at) == Some(&b'{') {
            self.at += 1;
            return;
        }
        let mut open = 1;
        while let Some(&byte) = self.source.get(self.at).filter(|_| open > 0) {
            self.at += 1;
            match byte {
                b'{' => open += 1,
                b'}' => open -= 1,
                b'"' | b'\'' if !self.skip_string(byte, false) => return,
                _ => {}
            }
        }
    }
}
