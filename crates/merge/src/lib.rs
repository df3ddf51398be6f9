//! Joins extractors into one, and chooses among their tools.
//!
//! ```
//! use github_to_mcp_merge::Merge;
//! use github_to_mcp_schema::{Call, Extraction, Extractor, Input, MemoryFiles, Source, Tool};
//!
//! struct Search(&'static str);
//!
//! impl Extractor for Search {
//!     fn name(&self) -> &str {
//!         self.0
//!     }
//!
//!     fn extract(&self, _: &Input<'_>) -> Extraction {
//!         let call = Call::Server { name: "search".into() };
//!         let mut found = Extraction::default();
//!         found.tools.push(Tool::new("search", "Searches", Default::default(), Source::Other(self.0.into()), call));
//!         found
//!     }
//! }
//!
//! let found = Merge::new().with(Search("go")).with(Search("java")).extract_files(&MemoryFiles::default());
//! assert_eq!(found.tools.iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["search", "search_2"]);
//! ```

mod combine;
mod filter;
mod merge;

pub use filter::{Filter, NoMatch};
pub use merge::Merge;
