//! The binary, run as a user would.

#![cfg(all(feature = "universal", feature = "openapi"))]

mod cache;
mod git;
mod list;
mod sandbox;
mod show;
