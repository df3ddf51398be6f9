//! Keeps the budget for code that matters.
//!
//! Finding a project's root, merging settings and logging all branch on unknowns at every turn, and end in an unknown
//! anyway. A function that has done much of that, and hardly touched a tool, is no longer run: its result is unknown.

use std::ptr;

use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::syntax::Function;
use crate::value::Value;

/// How many conditions a call may make for nothing, and how many more each time that it touches a tool.
const ALLOWANCE: usize = 128;
/// How far all the calls of one function may go past their allowance.
const MOST_WASTE: usize = 2048;
/// How deep a function may recurse while it is unknown whether it recurses at all.
const MOST_BLIND_RECURSION: usize = 2;
/// The same, for one that is given objects, and may be walking through them.
const MOST_UNCERTAIN_RECURSION: usize = 6;

#[derive(Default)]
pub(super) struct Effort {
    open_calls: Vec<OpenCall>,
    /// How often something that may be part of a tool has been made or read.
    progress: usize,
    /// The conditions that each function has made past its allowance, by its address.
    wasted: FxHashMap<usize, usize>,
}

struct OpenCall {
    function: usize,
    guard_count: usize,
    conditions: usize,
    progress: usize,
}

impl<'a> Evaluator<'a> {
    

    pub(crate) fn note_progress(&mut self) {
        self.effort.progress += 1;
    }

    /// Opens a call, unless it is not worth making. Each `true` needs one [`close_call`](Self::close_call).
    pub(super) fn open_call(&mut self, function: &Function<'a>, arguments: &[Value<'a>]) -> bool {
        let (function, guard_count) = (ptr::from_ref(function).addr(), self.guard_count());
        self.owe_steps(self.effort.open_calls.len() / 32);
        let Effort { open_calls, progress, wasted } = &mut self.effort;
        let repeats = open_calls.iter().filter(|open| open.function == function && open.guard_count < guard_count).count();
        let is_blind = arguments.iter().all(|argument| argument.is_primitive());
        let is_worth_it = repeats < if is_blind { MOST_BLIND_RECURSION } else { MOST_UNCERTAIN_RECURSION }
            && wasted.get(&function).is_none_or(|wasted| *wasted < MOST_WASTE);
        if is_worth_it {
            open_calls.push(OpenCall { function, guard_count, conditions: self.conditions.len(), progress: *progress });
        }
        is_worth_it
    }

    pub(super) fn close_call(&mut self) {
        let effort = &mut self.effort;
        let Some(call) = effort.open_calls.pop() else { return };
        let allowance = ALLOWANCE * (1 + effort.progress - call.progress);
        if let Some(waste) = (self.conditions.len() - call.conditions).checked_sub(allowance) {
            *effort.wasted.entry(call.function).or_default() += waste;
        }
    }
}
