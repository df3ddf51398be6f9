//! Parsing with a schema, as far as listing tools needs it: which fields may be left out, and the defaults of settings.

use super::{Kind, Others, Schema, Wrapper, checks};
use crate::eval::{Entry, Evaluator, Outcome, Stop};
use crate::value::{Invocation, Item, Value};

/// `schema.parse(value)` and `schema.safeParse(value)`.
pub(super) fn method<'a>(ev: &mut Evaluator<'a>, schema: Value<'a>, call: Invocation<'a>) -> Outcome<'a> {
    let parsed = attempt(ev, schema, call.argument(0))?;
    let data = parsed.unwrap_or_else(|| ev.unknown());
    if call.name.starts_with("parse") {
        return Ok(data);
    }
    let success = if data.is_unknown() && parsed.is_some() {
        ev.usually(Value::Bool(true))
    } else {
        Value::Bool(parsed.is_some())
    };
    let error = if parsed.is_some() { Value::Undefined } else { data };
    Ok(ev.object_of(&[("success", success), ("data", data), ("error", error)]).into())
}

pub(super) fn accepts<'a>(ev: &mut Evaluator<'a>, schema: Value<'a>, value: Value<'a>) -> Outcome<'a, bool> {
    attempt(ev, schema, value).map(|parsed| parsed.is_some())
}

/// `None` if `value` is certainly refused.
fn attempt<'a>(ev: &mut Evaluator<'a>, schema: Value<'a>, value: Value<'a>) -> Outcome<'a, Option<Value<'a>>> {
    match ev.assuming(true.into(), |ev| parse(ev, schema, value)) {
        Err(Stop::Throw | Stop::Exit) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn parse<'a>(ev: &mut Evaluator<'a>, schema: Value<'a>, value: Value<'a>) -> Outcome<'a> {
    let Value::Schema(schema) = ev.by_default(schema) else { return Ok(ev.derived(value)) };
    ev.nested(|ev| match schema.kind {
        Kind::Wrapped(wrapper, inner) => parse_wrapped(ev, wrapper, inner, value),
        Kind::Pipe(first, second) => parse(ev, first, value).and_then(|value| parse(ev, second, value)),
        Kind::Lazy(getter) if !value.is_unknown() => {
            ev.call_with(getter, &[]).and_then(|schema| parse(ev, schema, value))
        }
        _ => ev.distribute(value, &mut |ev, value| parse_plain(ev, schema, value)),
    })
}

/// A default, which may be given as a function.
pub(super) fn default_value<'a>(ev: &mut Evaluator<'a>, default: Value<'a>) -> Outcome<'a> {
    if ev.is_callable(default) { ev.call_with(default, &[]) } else { Ok(default) }
}

fn parse_wrapped<'a>(ev: &mut Evaluator<'a>, wrapper: Wrapper<'a>, inner: Value<'a>, value: Value<'a>) -> Outcome<'a> {
    let with_context = |ev: &mut Evaluator<'a>, function, value| {
        let context = ev.foreign("", "");
        ev.call_with(function, &[value, context])
    };
    match wrapper {
        Wrapper::Optional | Wrapper::Nullable => {
            let allowed = if matches!(wrapper, Wrapper::Optional) { Value::Undefined } else { Value::Null };
            let is_allowed = ev.equal(value, allowed);
            ev.branch(is_allowed, |ev, holds| if holds { Ok(allowed) } else { parse(ev, inner, value) })
        }
        Wrapper::Default(default) | Wrapper::Prefault(default) => {
            let is_missing = ev.equal(value, Value::Undefined);
            ev.branch(is_missing, |ev, is_missing| {
                let value = if is_missing { default_value(ev, default)? } else { value };
                attempt(ev, inner, value)?.or(is_missing.then_some(value)).ok_or(Stop::Throw)
            })
        }
        Wrapper::Catch(fallback) => attempt(ev, inner, value)?.map_or_else(|| default_value(ev, fallback), Ok),
        Wrapper::Transform(function) => parse(ev, inner, value).and_then(|value| with_context(ev, function, value)),
        Wrapper::Preprocess(function) => with_context(ev, function, value).and_then(|value| parse(ev, inner, value)),
        Wrapper::Refine(test) => {
            let parsed = parse(ev, inner, value)?;
            let verdict = if parsed.is_nullish() && ev.is_callable(test) {
                ev.call_with(test, &[parsed])?
            } else {
                Value::Bool(true)
            };
            if ev.truth(verdict) == false.into() { Err(Stop::Throw) } else { Ok(parsed) }
        }
        Wrapper::Required | Wrapper::ReadOnly => parse(ev, inner, value),
    }
}

fn parse_plain<'a>(ev: &mut Evaluator<'a>, schema: &'a Schema<'a>, value: Value<'a>) -> Outcome<'a> {
    let value = match schema.kind {
        _ if !schema.coerces || !value.is_primitive() || value.is_unknown() => value,
        Kind::String => ev.concatenate(&[value])?,
        Kind::Number => value.to_number().map_or(value, Value::Number),
        Kind::Boolean => Value::Bool(ev.truth(value) == true.into()),
        _ => value,
    };
    let fits = match (schema.kind, value) {
        (Kind::Object { shape, others }, _) if !value.is_primitive() || value.is_unknown() => {
            return parse_object(ev, shape, others, value);
        }
        (_, Value::Unknown(_)) | (Kind::Any | Kind::Unknown | Kind::Verbatim(_), _) => true,
        (Kind::Union { options, .. }, _) => {
            let options = ev.items(options)?;
            let parsed = options.iter().find_map(|option| attempt(ev, option.value, value).transpose());
            return parsed.unwrap_or(Err(Stop::Throw));
        }
        (Kind::Array(element), Value::Object(_)) => {
            let mut items = ev.items(value)?;
            for Item { value, .. } in &mut items {
                *value = attempt(ev, element, *value)?.unwrap_or(*value);
            }
            return ev.array(items);
        }
        (Kind::Enum(values), _) if !value.is_nullish() => {
            !matches!(ev.call_method(values, "includes", &[value])?, Value::Bool(false))
        }
        (Kind::Literal(literal), _) => ev.equal(literal, value) != false.into(),
        (Kind::String, Value::Str(text)) => {
            !schema.coerces || text != "undefined" || accepts_the_word_undefined(ev, schema)?
        }
        (Kind::Number | Kind::BigInt, Value::Number(number)) => !number.is_nan(),
        (Kind::Boolean, Value::Bool(_)) | (Kind::Null, Value::Null) | (Kind::Undefined, Value::Undefined) => true,
        (Kind::Record { .. } | Kind::Tuple { .. } | Kind::Set(_) | Kind::Intersection(..) | Kind::Custom, _) => {
            !value.is_nullish()
        }
        _ => false,
    };
    if fits { Ok(value) } else { Err(Stop::Throw) }
}

/// zod 3 lists a coerced string as optional if a missing value, once it is text, passes its checks.
fn accepts_the_word_undefined<'a>(ev: &mut Evaluator<'a>, schema: &Schema<'a>) -> Outcome<'a, bool> {
    const WORD: &str = "undefined";
    for check in schema.checks {
        let [shortest, longest] = check.bounds().map(|bound| bound.and_then(|(length, _)| length.to_number()));
        let passes = match check.name {
            "regex" => matches!(ev.call_method(check.value, "test", &[WORD.into()])?, Value::Bool(true)),
            name => !checks::is_format(name) && !matches!(name, "startsWith" | "endsWith" | "includes"),
        };
        if !passes
            || shortest.is_some_and(|length| length > WORD.len() as f64)
            || longest.is_some_and(|length| length < WORD.len() as f64)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A field that is refused is unknown: the model of its source is likelier to be wrong than the program.
fn parse_object<'a>(ev: &mut Evaluator<'a>, shape: Value<'a>, others: Others<'a>, source: Value<'a>) -> Outcome<'a> {
    let parsed = ev.new_object();
    if matches!(others, Others::Keep | Others::Check(_)) {
        ev.copy_properties(source, parsed)?;
    }
    for Entry { key, item } in ev.entries(shape)? {
        let given = ev.get_computed(source, key)?;
        let value = attempt(ev, item.value, given)?.unwrap_or_else(|| ev.setting());
        if !matches!(value, Value::Undefined) {
            ev.set_computed(parsed.into(), key, value)?;
        }
    }
    Ok(parsed.into())
}
