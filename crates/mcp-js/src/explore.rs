//! Finds the servers of one package, looking further only while nothing has been found.

use bumpalo::Bump;
use github_to_mcp_evaluation::FoundServer;
use github_to_mcp_schema::Diagnostic;

use crate::eval::{Evaluator, Outcome};
use crate::modules::{Package, Repository, Sources};
use crate::sdk::{self, Listed};

/// What one package holds.
pub(crate) struct Findings {
    pub servers: Vec<FoundServer>,
    pub diagnostics: Vec<Diagnostic>,
    /// The tools come from code that nothing in the package runs, as a library's do.
    pub is_library: bool,
}

/// How to set some files going.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Approach {
    Run,
    /// Run them, and call what they export as a host or a user of the library would.
    CallExports,
}

pub(crate) fn explore(repository: &Repository<'_>, sources: &dyn Sources, package: &Package) -> Findings {
    let arena = Bump::new();
    let mut evaluator = Evaluator::new(repository, sources, &arena);
    let attempts = [
        (&package.commands, Approach::Run),
        (&package.mains, Approach::Run),
        (&package.mains, Approach::CallExports),
        (&package.commands, Approach::CallExports),
        (&package.suspects, Approach::Run),
        (&package.suspects, Approach::CallExports),
    ];
    let (mut listed, mut is_library) = (Vec::new(), false);
    let mut can_go_on = sdk::prepare(&mut evaluator).is_ok();
    for (paths, approach) in attempts.into_iter().filter(|(paths, _)| !paths.is_empty()) {
        if !can_go_on || !listed.is_empty() {
            break;
        }
        sources.prefetch(paths);
        can_go_on = attempt(&mut evaluator, paths, approach).is_ok();
        if !can_go_on {
            evaluator.renew_budget();
        }
        listed = sdk::list(&mut evaluator);
        is_library = approach == Approach::CallExports;
    }

    let server = |Listed { name, instructions, tools }| FoundServer {
        name: name.unwrap_or_else(|| package.name.clone()),
        path: package.path.clone(),
        instructions,
        tools,
    };
    Findings {
        servers: listed.into_iter().map(server).collect(),
        diagnostics: evaluator.diagnostics.into_iter().collect(),
        is_library,
    }
}

fn attempt<'a>(evaluator: &mut Evaluator<'a>, paths: &[String], approach: Approach) -> Outcome<'a, ()> {
    for path in paths {
        evaluator.contain(|evaluator| {
            let exports = evaluator.load(path)?;
            if approach == Approach::CallExports { evaluator.offer_exports(exports) } else { Ok(()) }
        })?;
    }
    evaluator.run_callbacks()?;
    evaluator.run_wrappers()
}
