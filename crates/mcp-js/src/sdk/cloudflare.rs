//! Cloudflare's `McpAgent`. The platform makes each subclass and calls its `init`, which adds the tools.

use super::Sdk;
use super::server::ModelClass;
use crate::eval::{Evaluator, Outcome};
use crate::value::{Invocation, Value};

pub(super) const SDK: Sdk = Sdk {
    packages: &["agents"],
    markers: &["McpAgent"],
    leads: &[],
    export: |ev, _, name| (name == "McpAgent").then(|| AGENT.value(ev)),
};

const AGENT: ModelClass =
    ModelClass { name: "McpAgent", package: "agents", constructor: |_, _| Ok(Value::Undefined), methods: &[] };

pub(crate) fn notice_subclass<'a>(ev: &mut Evaluator<'a>, parent: Value<'a>, class: Value<'a>) -> Outcome<'a, ()> {
    // A subclass inherits the model's own constructor through its chain of parents.
    let root = std::iter::successors(parent.as_object(), |class| ev[*class].prototype).last();
    if root.is_some() && root == AGENT.value(ev).as_object() {
        let start = ev.builtin_with(start_agent, "start", class);
        ev.run_later(start);
    }
    Ok(())
}

fn start_agent<'a>(ev: &mut Evaluator<'a>, call: Invocation<'a>) -> Outcome<'a> {
    let state_and_environment = [ev.foreign("", ""), ev.foreign("", "")];
    let arguments = ev.keep_list(&state_and_environment);
    let agent = ev.construct(call.data, arguments)?;
    ev.call_method(agent, "init", &[])
}
