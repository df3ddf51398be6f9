//! Ranks tools for a request in plain words, with BM25.

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};
use github_to_mcp_schema::{Call, Tool};
use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

/// How much of a description counts. Its end is most often about permissions and paging.
const DESCRIPTION_BYTES: usize = 400;
const QUERY_BYTES: usize = 1000;

/// Words that say nothing about which tool is meant.
const STOP_WORDS: &str = "a an and are as at be by can do does for from has have how i in into is it its of on or our \
    please s so some that the their them this to was we what when which who with you your";
/// Words that APIs and their users use for one thing. Each group counts as its first word.
const SYNONYMS: [&str; 7] = [
    "get retrieve fetch show view read see look display",
    "create new add make",
    "update edit change modify patch rename",
    "delete remove erase destroy",
    "search find",
    "repository repo",
    "organization organisation org",
];

pub(super) struct Index {
    embedder: Embedder<u32, Words>,
    scorer: Scorer<usize>,
}

impl Index {
    /// Indexes each tool under its number.
    pub(super) fn new<'t>(tools: impl Iterator<Item = (usize, &'t Tool)>) -> Self {
        let (numbers, texts): (Vec<usize>, Vec<String>) = tools.map(|(number, tool)| (number, text(tool))).unzip();
        let corpus: Vec<&str> = texts.iter().map(String::as_str).collect();
        let embedder = EmbedderBuilder::with_tokenizer_and_fit_to_corpus(Words::new(), &corpus).build();
        let mut scorer = Scorer::new();
        numbers.iter().zip(corpus).for_each(|(number, text)| scorer.upsert(number, embedder.embed(text)));
        Self { embedder, scorer }
    }

    /// The numbers of the matching tools, best first.
    pub(super) fn search(&self, query: &str) -> impl Iterator<Item = usize> {
        let mut found = self.scorer.matches(&self.embedder.embed(&query[..query.floor_char_boundary(QUERY_BYTES)]));
        // The library leaves ties in the order of a hash table.
        found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        found.into_iter().map(|document| document.id)
    }
}

/// The first sentence or line of a tool's description.
pub(super) fn summary(tool: &Tool) -> &str {
    let line = tool.description.trim().lines().next().unwrap_or_default();
    line.split_once(". ").map_or(line, |(sentence, _)| sentence)
}

/// Repeating the name and the summary gives them more weight.
fn text(tool: &Tool) -> String {
    let (name, summary, tags) = (tool.own_name(), summary(tool), tool.tags.join(" "));
    let description = &tool.description[..tool.description.floor_char_boundary(DESCRIPTION_BYTES)];
    let path = if let Call::Http(call) = &tool.call { call.path.as_str() } else { "" };
    let title = tool.title.as_deref().filter(|title| *title != summary).unwrap_or_default();
    format!("{name} {name} {summary} {summary} {title} {tags} {path} {description}")
}

struct Words {
    stemmer: Stemmer,
    stop_words: FxHashSet<&'static str>,
    /// The stem of each synonym, with that of its group.
    synonyms: FxHashMap<String, String>,
}

impl Words {
    fn new() -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut synonyms = FxHashMap::default();
        for group in SYNONYMS {
            let stems: Vec<String> = group.split(' ').map(|word| stemmer.stem(word).into_owned()).collect();
            synonyms.extend(stems.iter().map(|stem| (stem.clone(), stems[0].clone())));
        }
        Self { stemmer, stop_words: STOP_WORDS.split(' ').collect(), synonyms }
    }
}

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let term = |word| {
            let stem = self.stemmer.stem(word);
            self.synonyms.get(&*stem).cloned().unwrap_or_else(|| stem.into_owned())
        };
        let words = text.to_snake_case();
        words.split('_').filter(|word| !self.stop_words.contains(word)).map(term).collect()
    }
}
