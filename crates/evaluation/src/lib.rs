//! What the Python and JavaScript extractors of github-to-mcp share.
//!
//! Each is a bounded partial evaluator: it [`parse`]s source, evaluates it under a [`Budget`], and describes what it
//! found as [`FoundServer`]s whose [`PartialJson`] keeps every [`Gap`] in its knowledge. [`report`] turns those into
//! tools and diagnostics.
//!
//! This crate is an implementation detail of those two, and promises no stable interface.

mod budget;
mod parse;
mod partial;
mod report;

pub use budget::{Budget, Exhausted, with_stack};
pub use parse::{parse, parse_valid};
pub use partial::{Gap, PartialJson};
pub use report::{FoundServer, FoundTool, SeenTools, report};
