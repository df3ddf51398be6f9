//! The flags that choose tools, and the extraction that they steer.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use github_to_mcp_core::{Extraction, Extractor, Filter, Repository, Severity, Source, extractor_for, names};

use crate::{Outcome, terminal};

static SOURCES: [Source; 5] = [Source::Universal, Source::Openapi, Source::Graphql, Source::Code, Source::Mcp];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Choosing tools")]
pub(crate) struct FilterArgs {
    /// Keep only these tools: names or globs, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(crate) include_tools: Vec<String>,
    /// Drop these tools: names or globs, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(crate) exclude_tools: Vec<String>,
    /// Leave out get_readme, list_files, read_file and search_code, and free their names
    #[arg(long)]
    pub(crate) no_universal: bool,
    /// Keep only tools from these sources (code is Python; mcp is TypeScript and JavaScript)
    #[arg(long, value_delimiter = ',', value_parser = source_parser())]
    pub(crate) sources: Vec<Source>,
    /// Keep only tools with one of these tags
    #[arg(long, value_delimiter = ',')]
    pub(crate) tags: Vec<String>,
    /// Keep only tools that are annotated as read-only
    #[arg(long)]
    pub(crate) read_only: bool,
    /// Cut generated names to this length
    #[arg(long, value_name = "LENGTH", default_value_t = names::MAX_LENGTH)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(names::MIN_LENGTH as u64..=128))]
    pub(crate) max_name_length: usize,
    /// Exit with status 1 on any warning or error
    #[arg(long)]
    pub(crate) strict: bool,
}

fn source_parser() -> impl TypedValueParser<Value = Source> {
    PossibleValuesParser::new(SOURCES.iter().map(Source::as_str))
        .map(|name| SOURCES.iter().find(|source| source.as_str() == name).expect("a possible value").clone())
}

impl FilterArgs {
    /// The chosen tools of `repository`.
    pub(crate) fn extract(&self, repository: &Repository) -> Result<Extraction> {
        let mut extraction = self.extract_all(repository);
        self.filter().apply(&mut extraction)?;
        Ok(extraction)
    }

    /// The tools of `repository` before the [`filter`](Self::filter).
    pub(crate) fn extract_all(&self, repository: &Repository) -> Extraction {
        let sources = &SOURCES[usize::from(self.no_universal)..];
        extractor_for(sources).with_max_name_length(self.max_name_length).extract(&repository.input())
    }

    /// Prints the diagnostics to stderr, and judges them under `--strict`.
    pub(crate) fn report(&self, extraction: &Extraction) -> Outcome {
        extraction.diagnostics.iter().for_each(terminal::say);
        let warned = extraction.diagnostics.iter().any(|diagnostic| diagnostic.severity >= Severity::Warning);
        if self.strict && warned { Outcome::Failed } else { Outcome::Done }
    }

    pub(crate) fn filter(&self) -> Filter {
        let trimmed = |items: &[String]| items.iter().map(|item| item.trim().to_owned()).collect();
        let mut filter = Filter::default();
        filter.include = trimmed(&self.include_tools);
        filter.exclude = trimmed(&self.exclude_tools);
        filter.tags = trimmed(&self.tags);
        filter.sources.clone_from(&self.sources);
        filter.read_only = self.read_only;
        filter
    }
}
