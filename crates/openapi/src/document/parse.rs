//! Building a tree from JSON text, putting off the parts that most tools never need.

use std::fmt;
use std::sync::OnceLock;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::tree::{Node, Object, Span, Str};
use super::yaml::MERGE_KEY;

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

enum Step {
    Now(Plan),
    Later(Plan),
}

impl Plan {
    fn for_member(self, key: &str) -> Step {
        match (self, key) {
            (_, MERGE_KEY) => Step::Now(self),
            (Self::Root, "paths" | "components") => Step::Now(Self::Sections),
            (Self::Root, "definitions") | (Self::Sections, _) | (Self::Response, "content") => Step::Now(Self::Shallow),
            (Self::Responses, _) if key.starts_with('2') => Step::Now(Self::Response),
            (Self::Whole, "responses") => Step::Now(Self::Responses),
            // Deferred text keeps a number's spelling, in case a string was meant.
            (Self::Whole, "enum") => Step::Now(Self::Shallow),
            (Self::Whole, "default" | "example" | "examples" | "callbacks" | "externalDocs") => {
                Step::Later(Self::Whole)
            }
            (Self::Whole, _) if !key.starts_with("x-") => Step::Now(Self::Whole),
            _ => Step::Later(Self::Whole),
        }
    }

    fn for_item(self) -> Step {
        if matches!(self, Self::Shallow) { Step::Later(Self::Whole) } else { Step::Now(self) }
    }
}

/// The tree of `part`, which is a slice of `json`.
pub(super) fn tree(part: &str, json: &str, plan: Plan) -> serde_json::Result<Node> {
    let mut deserializer = serde_json::Deserializer::from_str(part);
    let node = Seed { json, step: Step::Now(plan), levels: EAGER_LEVELS }.deserialize(&mut deserializer)?;
    deserializer.end().map(|()| node)
}

/// The tree of deferred text. A value that Rust cannot hold, such as 1e999 or half a surrogate pair, becomes null.
pub(super) fn deferred(span: Span, json: &str, plan: Plan) -> Node {
    let part = span.slice(json);
    tree(part, json, plan).or_else(|_| tree(part, json, Plan::Shallow)).unwrap_or(Node::Null)
}

struct Seed<'de> {
    json: &'de str,
    step: Step,
    levels: u8,
}

impl<'de> DeserializeSeed<'de> for Seed<'de> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        let Self { json, step, levels } = self;
        match step {
            Step::Now(plan) if levels > 0 => deserializer.deserialize_any(Builder { json, plan, levels: levels - 1 }),
            Step::Now(plan) | Step::Later(plan) => {
                let span = Span::of(<&RawValue>::deserialize(deserializer)?.get(), json);
                Ok(Node::Deferred { span, plan, parsed: OnceLock::new() })
            }
        }
    }
}

struct Builder<'de> {
    json: &'de str,
    plan: Plan,
    levels: u8,
}

impl<'de> Builder<'de> {
    fn seed(&self, step: Step) -> Seed<'de> {
        Seed { json: self.json, step, levels: self.levels }
    }

    /// YAML's `<<`: the members of one mapping or of several, where `object` has no such key yet.
    fn merge(&self, object: &mut Object, source: Node) {
        match source {
            Node::Object(source) => {
                for (key, value) in source.members {
                    if object.position(key.get(self.json), self.json).is_none() {
                        object.insert(key, value, self.json);
                    }
                }
            }
            Node::Array(sources) => sources.into_iter().for_each(|source| self.merge(object, source)),
            Node::Deferred { span, .. } if self.levels > 0 => {
                let mut deserializer = serde_json::Deserializer::from_str(span.slice(self.json));
                if let Ok(source) = self.seed(Step::Now(self.plan)).deserialize(&mut deserializer) {
                    Self { levels: self.levels - 1, ..*self }.merge(object, source);
                }
            }
            _ => {}
        }
    }
}

impl<'de> Visitor<'de> for Builder<'de> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(serde_json::Number::from_f64(value).map_or(Node::Null, Node::Number))
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Node, E> {
        Ok(Node::String(Str::Verbatim(Span::of(value, self.json))))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.seed(self.plan.for_item()))? {
            items.push(item);
        }
        Ok(Node::Array(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut object = Object::default();
        let key_seed = || Seed { levels: 1, ..self.seed(Step::Now(Plan::Whole)) };
        while let Some(Node::String(key)) = access.next_key_seed(key_seed())? {
            let name = key.get(self.json);
            let value = access.next_value_seed(self.seed(self.plan.for_member(name)))?;
            if name == MERGE_KEY {
                self.merge(&mut object, value);
            } else {
                object.insert(key, value, self.json);
            }
        }
        Ok(Node::Object(object))
    }
}
