//! What part a type plays in a result, and which of its fields say the most, judged by naming conventions.

use crate::model::Member;
use crate::schema::{Schema, Type, TypeIndex};

const IDENTIFIERS: &[&str] = &["id", "uuid", "uid", "guid", "nodeid"];
const NAMES: &[&str] = &[
    "login",
    "username",
    "handle",
    "number",
    "name",
    "title",
    "displayname",
    "fullname",
    "firstname",
    "lastname",
    "slug",
    "key",
    "code",
    "sku",
    "label",
    "identifier",
    "url",
];
const SUMMARIES: &[&str] =
    &["state", "status", "type", "kind", "description", "summary", "message", "createdat", "updatedat"];
const PAGING_ARGUMENTS: &[&str] = &[
    "first",
    "last",
    "after",
    "before",
    "limit",
    "offset",
    "skip",
    "take",
    "page",
    "perpage",
    "pagesize",
    "pagination",
];
const PAYLOAD_SUFFIXES: &[&str] = &["payload", "response", "result", "results", "output", "edge"];
/// Other renderings of a field are left out only while they are under one in this many leaves.
const RENDERINGS_SHARE: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// A page of entities.
    Connection,
    /// A thing with an identity or a name.
    Entity,
    /// A payload, an edge or a plain value: it is only what it holds.
    Wrapper,
}

/// How much a leaf says about which thing this is; the least is the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Identifier,
    Name(usize),
    Summary,
    Count,
    Other,
    Flag,
}

/// The fields of a type that can be selected as they are.
pub(super) struct Shape<'s> {
    pub part: Part,
    pub leaves: Vec<(&'s Member<'s>, Rank)>,
    pub children: Vec<(&'s Member<'s>, TypeIndex)>,
}

impl<'s> Shape<'s> {
    pub(super) fn of(ty: &Type<'s>, schema: &Schema<'s>) -> Self {
        let own_name = plain(ty.name);
        let (mut leaves, mut children) = (Vec::new(), Vec::new());
        for &field in ty.members.iter().filter(|field| is_selectable(field)) {
            if let Some(child) = schema.composite(field.ty.name) {
                children.push((field, child));
            } else if schema.is_leaf(field.ty.name) {
                leaves.push((field, rank(field, &own_name)));
            }
        }
        drop_renderings(&mut leaves);

        let has = |name: &str| children.iter().any(|(field, _)| field.name == name);
        let best = leaves.iter().map(|(_, rank)| *rank).min();
        let is_payload = PAYLOAD_SUFFIXES.iter().any(|suffix| own_name.ends_with(suffix));
        let is_paged = has("pageInfo") || own_name.ends_with("connection");
        let part = match best {
            _ if is_paged && (has("nodes") || has("edges")) => Part::Connection,
            Some(Rank::Identifier) if !own_name.ends_with("payload") => Part::Entity,
            Some(Rank::Name(_)) if !is_payload => Part::Entity,
            _ => Part::Wrapper,
        };
        Self { part, leaves, children }
    }

    pub(super) fn child(&self, name: &str) -> Option<TypeIndex> {
        self.children.iter().find(|(field, _)| field.name == name).map(|(_, child)| *child)
    }

    /// The `count` leaves that say the most, in the schema's order.
    pub(super) fn best_leaves(&self, count: usize) -> Vec<&'s Member<'s>> {
        let mut places: Vec<usize> = (0..self.leaves.len()).collect();
        if count < places.len() {
            places.sort_by_key(|&place| self.leaves[place].1);
            places.truncate(count);
            places.sort_unstable();
        }
        places.into_iter().map(|place| self.leaves[place].0).collect()
    }

    pub(super) fn has_identifier(&self) -> bool {
        self.leaves.iter().any(|(_, rank)| *rank == Rank::Identifier)
    }

    /// How many leaves are an identifier or a name, and whether any is a name.
    pub(super) fn identifying(&self) -> (usize, bool) {
        let ranks = self.leaves.iter().map(|(_, rank)| *rank);
        (
            ranks.clone().filter(|rank| *rank < Rank::Summary).count(),
            ranks.into_iter().any(|r| matches!(r, Rank::Name(_))),
        )
    }
}

/// Whether a caller may want `field`, given any arguments that it needs.
pub(super) fn is_offered(field: &Member<'_>) -> bool {
    field.deprecation.is_none() && field.name != "clientMutationId" && !field.name.starts_with("__")
}

fn is_selectable(field: &Member<'_>) -> bool {
    is_offered(field) && !field.arguments.iter().any(Member::is_required)
}

pub(super) fn is_paged(field: &Member<'_>) -> bool {
    field.arguments.iter().any(|argument| PAGING_ARGUMENTS.contains(&plain(argument.name).as_str()))
}

pub(super) fn is_about_errors(field_name: &str) -> bool {
    field_name.contains("error") || field_name.contains("Error")
}

/// `name` without its letter case and underscores.
pub(super) fn plain(name: &str) -> String {
    let mut plain = name.to_ascii_lowercase();
    plain.retain(|letter| letter != '_');
    plain
}

fn rank(field: &Member<'_>, type_name: &str) -> Rank {
    let name = plain(field.name);
    if field.ty.name == "Boolean" {
        Rank::Flag
    } else if field.ty.is_list() {
        Rank::Other
    } else if IDENTIFIERS.contains(&name.as_str()) || name.strip_prefix(type_name) == Some("id") {
        Rank::Identifier
    } else if let Some(place) = NAMES.iter().position(|known| *known == name) {
        Rank::Name(place)
    } else if SUMMARIES.contains(&name.as_str()) {
        Rank::Summary
    } else if name.ends_with("count") {
        Rank::Count
    } else {
        Rank::Other
    }
}

/// `bodyHTML` beside `body` doubles a reply and adds nothing.
fn drop_renderings(leaves: &mut Vec<(&Member<'_>, Rank)>) {
    let stem = |name| ["HTML", "Html", "_html", "Text"].iter().find_map(|suffix| str::strip_suffix(name, suffix));
    if leaves.len() < RENDERINGS_SHARE || leaves.iter().all(|(field, _)| stem(field.name).is_none()) {
        return;
    }
    let names: rustc_hash::FxHashSet<&str> = leaves.iter().map(|(field, _)| field.name).collect();
    let is_rendering = |name| stem(name).is_some_and(|stem| names.contains(stem));
    if leaves.iter().filter(|(field, _)| is_rendering(field.name)).count() * RENDERINGS_SHARE <= leaves.len() {
        leaves.retain(|(field, _)| !is_rendering(field.name));
    }
}
