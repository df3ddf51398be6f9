//! What `Annotated` and `Field` add to a type.

use super::{FIELD, Writer};
use crate::eval::{Eval, Evaluator};
use crate::value::*;

/// Wrappers that say nothing about a value's schema.
const QUALIFIERS: [&str; 7] = [
    "typing.Required",
    "typing.NotRequired",
    "typing.ReadOnly",
    "typing.Final",
    "dataclasses.InitVar",
    "pydantic.SkipValidation",
    "pydantic.SerializeAsAny",
];
const SKIPPED: &str = "pydantic.SkipJsonSchema";
const BOUNDS: [(&str, &str); 5] = [
    ("gt", "exclusiveMinimum"),
    ("ge", "minimum"),
    ("lt", "exclusiveMaximum"),
    ("le", "maximum"),
    ("multiple_of", "multipleOf"),
];

/// An annotation and a default, taken apart.
pub(super) struct Field {
    pub(super) bare_type: Value,
    /// The arguments of every `Field()`, merged.
    pub(super) options: DictId,
    /// The other metadata, and the qualifiers.
    marks: Vec<Value>,
}

impl Field {
    pub(super) fn has_mark(&self, evaluator: &Evaluator<'_>, name: &str) -> bool {
        self.marks.iter().any(|mark| mark.is_external(name) || evaluator.is_instance(mark, name))
    }

    pub(super) fn is_skipped(&self, evaluator: &Evaluator<'_>) -> bool {
        self.has_mark(evaluator, SKIPPED)
    }

    /// An option under the default settings, unless it is `None`.
    pub(super) fn option(&self, evaluator: &Evaluator<'_>, name: &str) -> Option<Value> {
        evaluator.under_defaults(&evaluator.heap.get(self.options, name)).given()
    }
}

impl Evaluator<'_> {
    /// The type inside an annotation, and the metadata and qualifiers around it.
    pub(crate) fn peeled(&mut self, annotation: &Value) -> Eval<(Value, Vec<Value>)> {
        let (mut bare_type, mut metadata) = (annotation.clone(), Vec::new());
        loop {
            self.step(1)?;
            bare_type = self.forced(bare_type)?;
            bare_type = self.settled(&bare_type);
            let Some((origin, mut parts)) = self.generic(&bare_type).filter(|(_, parts)| !parts.is_empty()) else {
                break;
            };
            match origin.as_external() {
                Some("typing.Annotated") => drop(metadata.splice(..0, parts.drain(1..))),
                Some(name) if name == SKIPPED || QUALIFIERS.contains(&name) => metadata.push(origin.clone()),
                _ => break,
            }
            self.check_size(metadata.len() * 256)?;
            bare_type = parts.swap_remove(0);
        }
        Ok((bare_type, metadata))
    }

    /// With `text_describes`, the string in `Annotated[T, "text"]` is a description.
    pub(super) fn field(&mut self, annotation: &Value, default: &Value, text_describes: bool) -> Eval<Field> {
        let (bare_type, metadata) = self.peeled(annotation)?;
        let (options, mut marks) = (self.heap.dict(), Vec::new());
        if let ([text], true) = (&metadata[..], text_describes)
            && matches!(self.likeliest(text), Value::Str(_) | Value::Holed(..))
        {
            self.heap.put(options, "description", text.clone());
        }
        let default_is_field = self.is_instance(&self.likeliest(default), FIELD);
        for item in metadata.iter().chain(default_is_field.then_some(default)) {
            let item = self.likeliest(item);
            match self.heap.attributes(&item).filter(|_| self.is_instance(&item, FIELD)) {
                Some(given) => self.merge(options, &given.into())?,
                None => marks.push(item),
            }
        }
        if !default_is_field && !default.is_absent() {
            self.heap.put(options, "default", default.clone());
        }
        if self.under_defaults(&self.heap.get(options, "default")) == Value::Ellipsis {
            self.heap.put(options, "default", Value::Absent);
        }
        Ok(Field { bare_type, options, marks })
    }
}

impl Writer<'_, '_> {
    /// The schema of a field's type, with its constraints and texts.
    pub(super) fn field_schema(&mut self, field: &Field) -> Eval<DictId> {
        let schema = match field.option(self.evaluator, "json_schema") {
            Some(stated) => self.stated(&stated)?,
            None => self.type_schema(&field.bare_type)?,
        };
        let heap = &mut self.evaluator.heap;
        heap[schema].open = heap[schema].open.or(heap[field.options].open);
        let constrained = self.non_null_part(schema);
        self.constrain(constrained, field);
        if field.option(self.evaluator, "discriminator").is_some() {
            self.discriminate(schema);
        }
        for key in ["title", "description", "examples"] {
            field.option(self.evaluator, key).into_iter().for_each(|value| self.evaluator.heap.put(schema, key, value));
        }
        if field.option(self.evaluator, "deprecated").is_some_and(|flag| flag != Value::Bool(false)) {
            self.evaluator.heap.put(schema, "deprecated", true);
        }
        Ok(schema)
    }

    fn stated(&mut self, schema: &Value) -> Eval<DictId> {
        let (schema, copy) = (self.evaluator.copied(schema, true)?, self.evaluator.heap.dict());
        self.evaluator.merge(copy, &schema).map(|()| copy)
    }

    /// The `T` of `T | None`, or the whole schema.
    fn non_null_part(&self, schema: DictId) -> DictId {
        let heap = &self.evaluator.heap;
        match heap.get(schema, "anyOf") {
            Value::List(choices) => match heap[choices].items[..] {
                [Value::Dict(only), Value::Dict(last)] if heap.get(last, "type").as_str() == Some("null") => only,
                _ => schema,
            },
            _ => schema,
        }
    }

    fn constrain(&mut self, schema: DictId, field: &Field) {
        let kind = self.evaluator.heap.get(schema, "type");
        let lengths = match kind.as_str() {
            Some("array") => ["minItems", "maxItems"],
            Some("object") => ["minProperties", "maxProperties"],
            _ => ["minLength", "maxLength"],
        };
        // On anything but a number, pydantic writes a bound under its own name.
        let bounds = BOUNDS.map(|(option, keyword)| {
            (option, if matches!(kind.as_str(), Some("integer" | "number")) { keyword } else { option })
        });
        let lengths =
            ["min_length", "max_length", "min_items", "max_items"].into_iter().zip(lengths.into_iter().cycle());
        for (option, keyword) in bounds.into_iter().chain(lengths).chain([("pattern", "pattern")]) {
            if let Some(value) = field.option(self.evaluator, option) {
                let value = self.evaluator.own(&value, "pattern").or(value);
                self.evaluator.heap.put(schema, keyword, value);
            }
        }
    }

    fn discriminate(&mut self, schema: DictId) {
        let heap = &mut self.evaluator.heap;
        let choices = heap.get(schema, "anyOf");
        heap.put(schema, "anyOf", Value::Absent);
        heap.put(schema, "oneOf", choices);
    }

    /// Applies `json_schema_extra`, which is a dict to merge or a function that changes the schema.
    pub(super) fn add_extra(&mut self, schema: DictId, extra: Option<Value>) -> Eval<()> {
        match extra {
            Some(change) if self.evaluator.is_callable(&change) => {
                self.evaluator.call_with(&change, [schema.into()]).map(drop)
            }
            Some(extra) => self.stated(&extra).and_then(|extra| self.evaluator.merge(schema, &extra.into())),
            None => Ok(()),
        }
    }
}
