//! The rules and formats that every crate shares.

mod names;
mod tool_list;
