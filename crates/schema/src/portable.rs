//! Generated schemas that every model API accepts: no `$ref`, no cycle, and a bounded size.
//!
//! An extractor converts each of its types to a [`Schema`] once, and [`input_schema`] inlines them for each tool.

mod model;
mod writer;

pub use self::model::{Extra, Json, Keyword, NamedType, NamedTypes, Schema, Text, TypeId, Types};
use self::writer::{Depth, Writer};
use crate::{InputSchema, Limits};

/// How many budgets the top-level arguments may fill before they lose their items and alternatives too.
const TOP_LEVEL_BUDGETS: usize = 8;

/// A top-level argument of a tool.
#[derive(Clone, Debug)]
pub struct Argument<'a> {
    /// A name from [`ArgumentNames`](crate::names::ArgumentNames).
    pub name: &'a str,
    /// Its value.
    pub schema: &'a Schema,
    /// Whether a call must give it.
    pub required: bool,
}

/// The schema of a tool that takes `arguments`, and further ones only if `extra` describes them.
///
/// Nested levels stop, deepest first, at [`Limits::schema_bytes`]. Top-level arguments are always kept.
pub fn input_schema(
    arguments: &[Argument<'_>],
    extra: Option<&Schema>,
    types: &dyn NamedTypes,
    limits: &Limits,
) -> InputSchema {
    let schemas: Vec<&Schema> = arguments.iter().map(|argument| argument.schema).chain(extra).collect();
    let frame_bytes = assemble(arguments, &vec![String::new(); schemas.len()]).len();
    let budget = limits.schema_bytes.saturating_sub(frame_bytes);
    let mut writer = Writer::new(types);
    let values = write_all(&mut writer, &schemas, Depth::WHOLE, budget)
        .map(|values| values.into_iter().map(|(text, _)| text).collect())
        .unwrap_or_else(|| deepen(&mut writer, &schemas, budget, limits.schema_bytes * TOP_LEVEL_BUDGETS));
    InputSchema::from_text(assemble(arguments, &values))
}

/// Each schema's text and whether it was cut, or `None` if together they pass `room`.
fn write_all<'a>(
    writer: &mut Writer<'a>,
    schemas: &[&'a Schema],
    depth: Depth,
    mut room: usize,
) -> Option<Vec<(String, bool)>> {
    let write = |schema: &&'a Schema| writer.write(schema, depth, room).inspect(|(text, _)| room -= text.len());
    schemas.iter().map(write).collect()
}

/// Gives each argument one more level in turn, for as long as that fits.
fn deepen<'a>(writer: &mut Writer<'a>, schemas: &[&'a Schema], budget: usize, top_level_room: usize) -> Vec<String> {
    let mut values = write_all(writer, schemas, Depth::Levels(0), top_level_room)
        .or_else(|| write_all(writer, schemas, Depth::Outline, usize::MAX))
        .expect("an outline has no limit");
    let mut room = budget.saturating_sub(values.iter().map(|(text, _)| text.len()).sum());
    for levels in 1..=Depth::MAX_LEVELS {
        for (schema, (text, can_grow)) in schemas.iter().zip(&mut values).filter(|(_, value)| value.1) {
            match writer.write(schema, Depth::Levels(levels), room + text.len()).filter(|_| room > 0) {
                Some((deeper, is_cut)) => {
                    room = room + text.len() - deeper.len();
                    (*text, *can_grow) = (deeper, is_cut);
                }
                None => *can_grow = false,
            }
        }
    }
    values.into_iter().map(|(text, _)| text).collect()
}

/// `values` has one entry for each argument, and then one for the extra arguments if there are any.
fn assemble(arguments: &[Argument<'_>], values: &[String]) -> String {
    let size: usize = values.iter().map(String::len).chain(arguments.iter().map(|a| 2 * a.name.len() + 7)).sum();
    let mut out = String::with_capacity(size + 80);
    out += r#"{"type":"object","properties":{"#;
    for (index, (argument, value)) in arguments.iter().zip(values).enumerate() {
        out.extend([if index == 0 { "\"" } else { ",\"" }, argument.name, "\":", value]);
    }
    out.push('}');
    let required: Vec<&str> = arguments.iter().filter(|a| a.required).map(|a| a.name).collect();
    if !required.is_empty() {
        out.extend([r#","required":[""#, &required.join("\",\""), "\"]"]);
    }
    let extra = values.get(arguments.len()).map_or("false", |value| if value == "{}" { "true" } else { value });
    out.extend([r#","additionalProperties":"#, extra, "}"]);
    out
}
