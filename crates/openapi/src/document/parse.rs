//! Building a tree from JSON text, putting off the parts that most tools never need.

use std::sync::OnceLock;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde_json::value::RawValue;

use super::tree::{Node, Object, Span, Str};
use super::yaml::MERGE_KEY;

/// The nesting that the JSON parser allows within one deferred value.
pub(super) const MAX_NESTING: usize = 200;
/// Deeper levels are deferred, so that no nesting can overflow the stack.
const EAGER_LEVELS: u8 = 24;

/// What a value is expected to be. A wrong guess costs time only, since deferred text reads like any other.
#[derive(Clone, Copy)]
pub(super) enum Plan {
    Root,
    /// `paths` or `components`, whose grandchildren are parsed later, and in parallel.
    Sections,
    /// Each member is deferred.
    Shallow,
    Responses,
    Response,
    Whole,
}

#[derive(Clone, Copy)]
enum Step {
    Now(Plan),
    Later(Plan),
}

impl Plan {
    fn for_member(self, key: &str) -> Step {
        match (self, key) {
            (_, MERGE_KEY) => Step::Now(self),
            (Self::Whole, "responses") => Step::Now(Self::Responses),
            (Self::Whole, "example" | "examples" | "callbacks" | "externalDocs") => Step::Later(Self::Whole),
            (Self::Whole, _) if !key.starts_with("x-") => Step::Now(Self::Whole),
            (Self::Root, "paths" | "components") => Step::Now(Self::Sections),
            (Self::Sections, "examples") => Step::Later(Self::Shallow),
            (Self::Root, "definitions") | (Self::Sections, _) => Step::Now(Self::Shallow),
            (Self::Responses, _) if key.starts_with('2') => Step::Now(Self::Response),
            (Self::Response, "content") => Step::Now(Self::Shallow),
            _ => Step::Later(Self::Whole),
        }
    }
}

/// A parsed document.
pub(super) struct Tree {
    pub(super) root: Node,
    /// The offset of the first value that was left out for its nesting.
    pub(super) too_deep: Option<usize>,
}

/// Why text is not JSON.
pub(super) struct SyntaxError {
    pub(super) offset: usize,
    pub(super) cause: String,
}

pub(super) fn document(json: &str) -> Result<Tree, SyntaxError> {
    let mut parser = Parser::new(json, 0);
    let root = parser.next_value(Step::Now(Plan::Root), EAGER_LEVELS).and_then(|root| parser.jiter.finish().map(|()| root));
    match root {
        Ok(root) => Ok(Tree { root, too_deep: parser.too_deep }),
        Err(error) => Err(SyntaxError { offset: parser.base + error.index, cause: error.error_type.to_string() }),
    }
}

/// The tree of deferred text. A string that Rust cannot hold, for half a surrogate pair in it, becomes null.
pub(super) fn deferred(span: Span, json: &str, plan: Plan) -> Node {
    let parse = |plan| Parser::new(json, span.start as usize).next_value(Step::Now(plan), EAGER_LEVELS);
    parse(plan).or_else(|_| parse(Plan::Shallow)).unwrap_or(Node::Null)
}

struct Parser<'j> {
    json: &'j str,
    jiter: Jiter<'j>,
    /// Where in `json` the text of `jiter` starts.
    base: usize,
    too_deep: Option<usize>,
}

impl<'j> Parser<'j> {
    fn new(json: &'j str, base: usize) -> Self {
        Self { json, jiter: Jiter::new(&json.as_bytes()[base..]).with_allow_inf_nan(), base, too_deep: None }
    }

    fn offset(&self) -> usize {
        self.base + self.jiter.current_index()
    }

    fn next_value(&mut self, step: Step, levels: u8) -> Result<Node, JiterError> {
        let peek = self.jiter.peek()?;
        self.value(peek, step, levels)
    }

    fn value(&mut self, peek: Peek, step: Step, levels: u8) -> Result<Node, JiterError> {
        let start = self.offset();
        match (peek, step) {
            (Peek::String, Step::Now(_)) => Ok(Node::String(Str::new(self.jiter.known_str()?, self.json))),
            (Peek::Object, Step::Now(plan)) if levels > 0 => self.object(plan, levels - 1),
            (Peek::Array, Step::Now(plan)) if levels > 0 => self.array(plan, levels - 1),
            (Peek::Object | Peek::Array | Peek::String, Step::Now(plan) | Step::Later(plan)) => self.defer(peek, plan),
            (Peek::True | Peek::False, _) => self.jiter.known_bool(peek).map(Node::Bool),
            (Peek::Null, _) => self.jiter.known_null().map(|()| Node::Null),
            _ => self.jiter.known_skip(peek).map(|()| Node::Number(Span::new(start..self.offset()))),
        }
    }

    fn defer(&mut self, peek: Peek, plan: Plan) -> Result<Node, JiterError> {
        let start = self.offset();
        if let Err(error) = self.jiter.known_skip(peek) {
            // jiter also refuses deep nesting and half a surrogate pair, which should cost only their own value.
            let mut lenient = serde_json::Deserializer::from_str(&self.json[start..]).into_iter::<&RawValue>();
            let Some(Ok(value)) = lenient.next() else { return Err(error) };
            *self = Self { too_deep: self.too_deep, ..Self::new(self.json, start + value.get().len()) };
            if error.error_type == JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) {
                self.too_deep.get_or_insert(start);
                return Ok(Node::LeftOut);
            }
        }
        Ok(Node::Deferred { span: Span::new(start..self.offset()), plan, parsed: OnceLock::new() })
    }

    fn array(&mut self, plan: Plan, levels: u8) -> Result<Node, JiterError> {
        let step = if matches!(plan, Plan::Shallow) { Step::Later(Plan::Whole) } else { Step::Now(plan) };
        let mut items = Vec::new();
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            items.push(self.value(peek, step, levels)?);
            next = self.jiter.array_step()?;
        }
        Ok(Node::Array(items))
    }

    fn object(&mut self, plan: Plan, levels: u8) -> Result<Node, JiterError> {
        let json = self.json;
        let mut object = Object::default();
        let mut next = self.jiter.known_object()?.map(|key| Str::new(key, json));
        while let Some(key) = next {
            let name = key.get(json);
            let value = self.next_value(plan.for_member(name), levels)?;
            if name == MERGE_KEY {
                self.merge(&mut object, value, plan, levels);
            } else {
                object.insert(key, value, json);
            }
            next = self.jiter.next_key()?.map(|key| Str::new(key, json));
        }
        Ok(Node::Object(object))
    }

    /// YAML's `<<`: the members of one mapping or of several, where `object` has no such key yet.
    fn merge(&self, object: &mut Object, source: Node, plan: Plan, levels: u8) {
        match source {
            Node::Object(source) => {
                for (key, value) in source.members {
                    if object.position(key.get(self.json), self.json).is_none() {
                        object.insert(key, value, self.json);
                    }
                }
            }
            Node::Array(sources) => sources.into_iter().for_each(|source| self.merge(object, source, plan, levels)),
            Node::Deferred { span, .. } => {
                if let Ok(source) = Self::new(self.json, span.start as usize).next_value(Step::Now(plan), levels.max(1)) {
                    self.merge(object, source, plan, levels);
                }
            }
            _ => {}
        }
    }
}
