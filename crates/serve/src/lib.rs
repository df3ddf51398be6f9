//! Runs the tools that github-to-mcp extracts, and serves them over MCP.
//!
//! A [`Toolbox`] holds the tools that can be called under some [`Settings`]. A [`Server`] offers one to MCP clients
//! over stdio or Streamable HTTP. No code is generated: each tool runs straight from its
//! [`Call`](github_to_mcp_schema::Call).
//!
//! ```
//! use github_to_mcp_schema::call::HttpCall;
//! use github_to_mcp_schema::{Call, Extraction, InputSchema, Source, Tool};
//! use github_to_mcp_serve::{Backends, Settings, Toolbox};
//!
//! let call = Call::Http(HttpCall::new("GET", "/health", Default::default()));
//! let mut extraction = Extraction::default();
//! extraction.tools.push(Tool::new("health", "Checks the API", InputSchema::default(), Source::Openapi, call));
//!
//! let mut settings = Settings::default();
//! settings.base_url = Some("http://localhost:3000/v1".parse()?);
//! let toolbox = Toolbox::new(extraction, Backends::default(), settings)?;
//! assert_eq!(toolbox.dry_run("health", Default::default())?, "GET http://localhost:3000/v1/health\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod arguments;
mod error;
mod media;
mod outcome;
mod own_server;
mod redact;
mod request;
mod server;
mod settings;
mod toolbox;

pub use error::{CallError, SetupError};
pub use github_to_mcp_universal::Repository;
pub use outcome::{Outcome, Part};
pub use own_server::OwnServer;
pub use server::{HttpListener, Server};
pub use settings::{Address, Credential, Expose, Header, Secret, Settings};
pub use toolbox::{Backends, LeftOut, Toolbox};
