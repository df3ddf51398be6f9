use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Every bound on the work that untrusted input can cause. The defaults are well above real inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Files in a repository.
    pub file_count: usize,
    /// The size of all the files of a commit that is read through git.
    pub repository_bytes: usize,
    /// The size of one file.
    pub file_bytes: usize,
    /// The size of one file of code or GraphQL, or of one OpenAPI operation or component: its tree is many times larger.
    pub source_bytes: usize,
    /// Levels of nesting in a document or in source code.
    pub nesting: usize,
    /// The text that a YAML file's aliases may add to it.
    pub yaml_alias_bytes: usize,
    /// The `$ref`s and `allOf` parts followed to build one level of one schema.
    pub reference_fan_out: usize,
    /// The size at which a generated schema's nested levels stop.
    pub schema_bytes: usize,
    /// The size of the tools generated from OpenAPI or from GraphQL, with the schemas held to make them.
    pub output_bytes: usize,

    /// Tokens in one GraphQL file.
    pub graphql_tokens: usize,
    /// Arguments of one GraphQL field, or variables of one operation.
    pub graphql_arguments: usize,
    /// The size of a generated GraphQL operation.
    pub graphql_operation_bytes: usize,

    /// The code in one Python file or function, without its white space, comments, text and function bodies.
    pub python_code_bytes: usize,

    /// Steps that an evaluator takes for one package.
    pub evaluation_steps: usize,
    /// Calls and imports that an evaluator has open at once.
    pub call_depth: usize,
    /// The bytes of one string, or the items of one collection, in an evaluator.
    pub value_size: usize,
    /// The bytes of all the values that an evaluator makes for one package.
    pub evaluation_bytes: usize,

    /// The size of a request to a served tool.
    pub request_bytes: usize,
    /// The size of an API's reply that is read.
    pub reply_bytes: usize,
    /// The text that one call returns to the model.
    pub result_bytes: usize,
    /// The length of a search pattern.
    pub search_pattern_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_count: 1_000_000,
            repository_bytes: 3 * 1024 * MIB,
            file_bytes: 128 * MIB,
            source_bytes: 16 * MIB,
            nesting: 256,
            yaml_alias_bytes: 16 * MIB,
            reference_fan_out: 4096,
            schema_bytes: 32 * KIB,
            output_bytes: 384 * MIB,

            graphql_tokens: 4_000_000,
            graphql_arguments: 1024,
            graphql_operation_bytes: 16 * KIB,

            python_code_bytes: MIB,

            evaluation_steps: 10_000_000,
            call_depth: 128,
            value_size: MIB,
            evaluation_bytes: 256 * MIB,

            request_bytes: 32 * MIB,
            reply_bytes: 16 * MIB,
            result_bytes: 64 * KIB,
            search_pattern_bytes: 4 * KIB,
        }
    }
}

/// Stops work from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks all work that holds a clone to stop soon.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
