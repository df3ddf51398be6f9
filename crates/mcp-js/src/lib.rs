//! Reads the tools of TypeScript and JavaScript MCP servers from their source. Nothing is built or run.
//!
//! ```
//! use github_to_mcp_mcp_js::JavaScriptExtractor;
//! use github_to_mcp_schema::{Extractor, MemoryFiles};
//!
//! let source = r#"
//!     import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
//!     import { z } from "zod";
//!
//!     const server = new McpServer({ name: "weather", version: "1.0.0" });
//!     for (const span of ["hourly", "daily"]) {
//!         server.tool(`${span}_forecast`, `The ${span} forecast`, { city: z.string() }, forecast);
//!     }
//! "#;
//! let extraction = JavaScriptExtractor.extract_files(&MemoryFiles::from_iter([("server.ts", source)]));
//!
//! let daily = &extraction.tools[1];
//! assert_eq!((daily.name.as_str(), daily.description.as_str()), ("daily_forecast", "The daily forecast"));
//! assert_eq!(daily.input_schema.to_value()["required"][0], "city");
//! ```

mod builtins;
mod eval;
mod explore;
mod modules;
mod sdk;
mod syntax;
mod value;
mod zod;

use bumpalo_herd::Herd;
use github_to_mcp_evaluation::{FoundServer, FoundTool, report, with_stack};
use github_to_mcp_schema::Source;
pub use github_to_mcp_schema::{Extraction, Extractor, Input, MemoryFiles};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use explore::{Findings, explore};
use modules::{Loader, Repository, is_script};

/// Finds the tools of MCP servers that are written in TypeScript or JavaScript, as each would list them.
#[derive(Clone, Copy, Debug, Default)]
pub struct JavaScriptExtractor;

impl Extractor for JavaScriptExtractor {
    fn name(&self) -> &str {
        "mcp-js"
    }

    fn extract(&self, input: &Input<'_>) -> Extraction {
        let discovery = input.discover("an MCP server", is_script, |file| sdk::is_mentioned_in(file.text()));
        let (repository, arenas) = (Repository::new(input), Herd::new());
        let loader = Loader::new(&repository, &arenas);
        let packages = repository.packages(&discovery.files);
        let findings: Vec<_> =
            packages.par_iter().map(|package| with_stack(|| explore(&repository, &loader, package))).collect();

        let mut diagnostics = IndexSet::<_>::from_iter(discovery.diagnostics);
        diagnostics.extend(findings.iter().flat_map(|found| found.diagnostics.iter().cloned()));
        let mut extraction = Extraction::from(Vec::from_iter(diagnostics));
        extraction.append(with_stack(|| report(&Source::Mcp, distinct_servers(findings))));
        extraction
    }
}

/// The servers of all packages, without those that only repeat another's: a library whose tools a server adds, or a
/// package that starts the server of another.
fn distinct_servers(mut findings: Vec<Findings>) -> Vec<FoundServer> {
    let key = |tool: &FoundTool| (tool.name.clone(), tool.location.clone());
    findings.sort_by_key(|found| found.is_library);
    let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
    for server in findings.into_iter().flat_map(|found| found.servers) {
        if server.tools.iter().filter(|tool| seen.insert(key(tool))).count() > 0 {
            distinct.push(server);
        }
    }
    distinct
}
