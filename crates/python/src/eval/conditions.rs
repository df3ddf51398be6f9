//! Evaluation under conditions whose truth is unknown.
//!
//! Both arms of such a test run, one after the other, each under the assumption that it was taken. A write to
//! something older than an assumption does not replace the old value: it stores an [`Either`] of the two. So a tool
//! that only one arm registers ends up as "either this tool or nothing", and that makes it conditional.
//!
//! A setting is an `Either` of its default and an unknown value, whose condition holds by default.

use rustc_hash::FxHashMap;

use super::{Eval, Evaluator, Stop};
use crate::value::*;

/// The most values that one [`Either`] tells apart.
const MAX_LEAVES: usize = 48;
/// The innermost assumptions of a write are kept apart, so that `if` and `else` cancel out. Outer ones become one.
const SEPARATE_ASSUMPTIONS: usize = 3;

#[derive(Default)]
pub(super) struct State {
    assumptions: Vec<Assumption>,
    derived: FxHashMap<(ConditionId, Truth, Truth), ConditionId>,
}

struct Assumption {
    claim: Claim,
    since: Moment,
    /// Conjunctions that hold for as long as this does.
    implied: Vec<Claim>,
}

impl Evaluator<'_> {
    pub(crate) fn condition(&mut self, origin: Origin, default: Option<bool>) -> Claim {
        Claim { condition: self.heap.add(Condition { origin, default, assumed: None }), holds: true }
    }

    pub(crate) fn unknown(&mut self) -> Value {
        self.unknown_at(self.at)
    }

    pub(crate) fn unknown_at(&mut self, origin: Origin) -> Value {
        Value::Unknown(self.condition(origin, None).condition)
    }

    /// An unknown value that has the same cause as `cause`.
    pub(crate) fn unknown_from(&mut self, cause: &Value) -> Value {
        self.unknown_at(self.origin(cause))
    }

    /// A value that is `default` unless the user sets it.
    pub(crate) fn setting(&mut self, default: Value) -> Value {
        let (is_default, other) = (self.condition(self.at, Some(true)), self.unknown());
        self.either(Truth::Depends(is_default), default, other)
    }

    /// An item that may or may not be there.
    pub(crate) fn perhaps(&mut self, item: Value) -> Value {
        let is_there = self.condition(self.origin(&item), None);
        self.either(Truth::Depends(is_there), item, Value::Absent)
    }

    /// Where a value, or the doubt about it, comes from.
    pub(crate) fn origin(&self, value: &Value) -> Origin {
        match value {
            Value::Unknown(condition) => self.heap[*condition].origin,
            Value::Either(id) => self.heap[self.heap[*id].condition].origin,
            Value::Holed(_, origin) => *origin,
            Value::Object(id) => self.heap[*id].origin,
            _ => self.at,
        }
    }

    /// `truth` under the present assumptions.
    pub(crate) fn refined(&self, truth: Truth) -> Truth {
        let Truth::Depends(claim) = truth else { return truth };
        self.heap[claim.condition].assumed.map_or(truth, |assumed| Truth::Known(assumed == claim.holds))
    }

    /// `truth` under the default settings.
    pub(crate) fn by_default(&self, truth: Truth) -> Option<bool> {
        self.default_truth(self.refined(truth))
    }

    /// `truth` under the default settings, whatever is assumed.
    pub(crate) fn default_truth(&self, truth: Truth) -> Option<bool> {
        match truth {
            Truth::Known(known) => Some(known),
            Truth::Depends(claim) => self.heap[claim.condition].default.map(|default| default == claim.holds),
        }
    }

    /// The truth of `yes if test else no`.
    pub(crate) fn select(&mut self, test: Truth, yes: Truth, no: Truth) -> Truth {
        let claim = match test {
            Truth::Known(known) => return if known { yes } else { no },
            Truth::Depends(claim) if !claim.holds => return self.select(test.negated(), no, yes),
            Truth::Depends(claim) => claim,
        };
        let given = |arm: Truth, holds| match arm {
            Truth::Depends(inner) if inner.condition == claim.condition => Truth::Known(inner.holds == holds),
            _ => arm,
        };
        let (yes, no) = (given(yes, true), given(no, false));
        match (yes, no) {
            _ if yes == no => return yes,
            (Truth::TRUE, Truth::FALSE) => return test,
            (Truth::FALSE | Truth::Depends(Claim { holds: false, .. }), _) => {
                return self.select(test, yes.negated(), no.negated()).negated();
            }
            _ => {}
        }
        if let Some(&condition) = self.conditions.derived.get(&(claim.condition, yes, no)) {
            return Truth::Depends(Claim { condition, holds: true });
        }
        let default = match self.default_truth(test) {
            Some(default) => self.default_truth(if default { yes } else { no }),
            None => self.default_truth(yes).filter(|&default| Some(default) == self.default_truth(no)),
        };
        let derived = self.condition(self.heap[claim.condition].origin, default);
        self.conditions.derived.insert((claim.condition, yes, no), derived.condition);
        self.heap.unpaid += 64;
        Truth::Depends(derived)
    }

    pub(crate) fn both(&mut self, first: Truth, second: Truth) -> Truth {
        self.select(first, second, Truth::FALSE)
    }

    pub(crate) fn any(&mut self, first: Truth, second: Truth) -> Truth {
        self.select(first, Truth::TRUE, second)
    }

    /// The value `yes if test else no`.
    pub(crate) fn either(&mut self, test: Truth, yes: Value, no: Value) -> Value {
        let (condition, yes, no) = match test {
            Truth::Known(known) => return if known { yes } else { no },
            Truth::Depends(Claim { condition, holds: true }) => (condition, yes, no),
            Truth::Depends(Claim { condition, holds: false }) => (condition, no, yes),
        };
        let (yes, no) = (self.arms(&yes, condition).0, self.arms(&no, condition).1);
        if yes == no || matches!((&yes, &no), (Value::Unknown(_), Value::Unknown(_))) {
            return yes;
        }
        let (leaves, may_be_absent) =
            (self.leaf_count(&yes) + self.leaf_count(&no), self.may_be_absent(&yes) || self.may_be_absent(&no));
        let either = Value::Either(self.heap.add(Either { condition, yes, no, leaves, may_be_absent }));
        if leaves <= MAX_LEAVES {
            return either;
        }
        let default = self.default_leaf(&either).map(|leaf| !leaf.is_absent());
        let (is_kept, kept) = (self.condition(self.heap[condition].origin, default), self.likeliest(&either));
        let rest = if may_be_absent { Value::Absent } else { self.unknown_from(&either) };
        self.either(Truth::Depends(is_kept), kept, rest)
    }

    /// What `value` is if `condition` holds, and if it does not.
    fn arms(&self, value: &Value, condition: ConditionId) -> (Value, Value) {
        match value {
            Value::Either(id) if self.heap[*id].condition == condition => {
                (self.heap[*id].yes.clone(), self.heap[*id].no.clone())
            }
            _ => (value.clone(), value.clone()),
        }
    }

    pub(crate) fn leaf_count(&self, value: &Value) -> usize {
        if let Value::Either(id) = value { self.heap[*id].leaves } else { 1 }
    }

    pub(crate) fn may_be_absent(&self, value: &Value) -> bool {
        if let Value::Either(id) = value { self.heap[*id].may_be_absent } else { value.is_absent() }
    }

    /// Goes down through every [`Either`] whose condition `decide` settles.
    fn follow(&self, value: &Value, decide: impl Fn(&Condition) -> Option<bool>) -> Value {
        let mut value = value;
        while let Value::Either(id) = value {
            let either = &self.heap[*id];
            let Some(holds) = decide(&self.heap[either.condition]) else { break };
            value = if holds { &either.yes } else { &either.no };
        }
        value.clone()
    }

    /// `value` under the present assumptions.
    pub(crate) fn resolved(&self, value: &Value) -> Value {
        self.follow(value, |condition| condition.assumed)
    }

    /// `value` under the default settings. It is still an [`Either`] where they do not decide.
    pub(crate) fn under_defaults(&self, value: &Value) -> Value {
        self.follow(value, |condition| condition.assumed.or(condition.default))
    }

    fn default_leaf(&self, value: &Value) -> Option<Value> {
        Some(self.under_defaults(value)).filter(|leaf| !matches!(leaf, Value::Either(_)))
    }

    /// `value` under the default settings, unknown where they do not decide.
    pub(crate) fn settled(&mut self, value: &Value) -> Value {
        self.default_leaf(value).unwrap_or_else(|| self.unknown_from(&self.under_defaults(value)))
    }

    /// Every value that `value` may be, the default first.
    pub(crate) fn leaves(&self, value: &Value) -> Vec<Value> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![value.clone()]);
        while let Some(value) = waiting.pop() {
            match self.resolved(&value) {
                Value::Either(id) => {
                    let Either { condition, yes, no, .. } = self.heap[id].clone();
                    waiting.extend(if self.heap[condition].default == Some(false) { [yes, no] } else { [no, yes] });
                }
                leaf => leaves.push(leaf),
            }
        }
        leaves
    }

    /// The value to go on with where only one will do: the default, unless that is nothing.
    pub(crate) fn likeliest(&self, value: &Value) -> Value {
        let rank = |leaf: &Value| match leaf {
            Value::Absent => 3,
            Value::Unknown(_) => 2,
            Value::None => 1,
            _ => 0,
        };
        if let Value::Either(_) = value {
            self.leaves(value).into_iter().min_by_key(rank).unwrap_or_default()
        } else {
            value.clone()
        }
    }

    /// Applies `test` to every value that `value` may be.
    pub(crate) fn test_leaves(&mut self, value: &Value, test: &mut dyn FnMut(&mut Self, &Value) -> Truth) -> Truth {
        let truth = match self.resolved(value) {
            Value::Either(id) => {
                let Either { condition, yes, no, .. } = self.heap[id].clone();
                let (yes, no) = (self.test_leaves(&yes, test), self.test_leaves(&no, test));
                self.select(Truth::Depends(Claim { condition, holds: true }), yes, no)
            }
            leaf => test(self, &leaf),
        };
        self.refined(truth)
    }

    pub(crate) fn presence(&mut self, value: &Value) -> Truth {
        if self.may_be_absent(value) {
            self.test_leaves(value, &mut |_, leaf| Truth::Known(!leaf.is_absent()))
        } else {
            Truth::TRUE
        }
    }

    /// `value`, given that it is there.
    pub(crate) fn present(&mut self, value: &Value) -> Value {
        match self.resolved(value) {
            Value::Either(id) if self.heap[id].may_be_absent => {
                let Either { condition, yes, no, .. } = self.heap[id].clone();
                let (yes, no) = (self.present(&yes), self.present(&no));
                self.either(Truth::Depends(Claim { condition, holds: true }), yes.clone().or(no.clone()), no.or(yes))
            }
            value => value,
        }
    }

    /// `value`, with `fallback` wherever it is absent.
    pub(crate) fn or_else(&mut self, value: &Value, fallback: Value) -> Value {
        let (is_there, value) = (self.presence(value), self.present(value));
        self.either(is_there, value, fallback)
    }

    pub(crate) fn boolean(&mut self, truth: Truth) -> Value {
        self.either(truth, true.into(), false.into())
    }

    pub(crate) fn assumption_count(&self) -> usize {
        self.conditions.assumptions.len()
    }

    /// The conjunction of all but the first `count` assumptions.
    pub(crate) fn assumed_since(&mut self, count: usize) -> Truth {
        (count..self.assumption_count()).rev().fold(Truth::TRUE, |inner, index| {
            self.both(Truth::Depends(self.conditions.assumptions[index].claim), inner)
        })
    }

    /// Everything that is assumed.
    pub(crate) fn claims(&self) -> Vec<Claim> {
        let assumptions = self.conditions.assumptions.iter();
        assumptions.flat_map(|assumption| assumption.implied.iter().copied().chain([assumption.claim])).collect()
    }

    /// Assumes `claim`, unless its condition is already decided.
    pub(crate) fn assume(&mut self, claim: Claim) {
        if self.heap[claim.condition].assumed.is_none() {
            self.heap[claim.condition].assumed = Some(claim.holds);
            self.heap.now += 1;
            self.conditions.assumptions.push(Assumption { claim, since: self.heap.now, implied: Vec::new() });
        }
    }

    /// Keeps only the first `count` assumptions.
    pub(crate) fn retract(&mut self, count: usize) {
        for assumption in self.conditions.assumptions.drain(count..) {
            for claim in assumption.implied.into_iter().chain([assumption.claim]) {
                self.heap[claim.condition].assumed = None;
            }
        }
    }

    pub(crate) fn assuming<T>(&mut self, claim: Claim, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.assumption_count();
        self.assume(claim);
        let result = work(self);
        self.retract(count);
        result
    }

    /// What a place made at `born` holds after `new` is written over `old`.
    pub(crate) fn written(&mut self, born: Moment, new: Value, old: Value) -> Value {
        let start = self.conditions.assumptions.partition_point(|assumption| assumption.since <= born);
        let mut claims: Vec<_> =
            self.conditions.assumptions[start..].iter().map(|assumption| assumption.claim).collect();
        if claims.len() > SEPARATE_ASSUMPTIONS + 1 {
            let outer = claims.len() - SEPARATE_ASSUMPTIONS;
            self.heap.unpaid += 16 * outer;
            let all = claims.drain(..outer).fold(Truth::TRUE, |all, claim| self.both(all, Truth::Depends(claim)));
            if let Truth::Depends(all) = self.refined(all) {
                self.heap[all.condition].assumed = Some(all.holds);
                self.conditions.assumptions[start + outer - 1].implied.push(all);
            }
            claims.splice(..0, if let Truth::Depends(all) = all { Some(all) } else { None });
        }
        self.written_under(&claims, new, old)
    }

    fn written_under(&mut self, claims: &[Claim], new: Value, old: Value) -> Value {
        let Some((&claim, inner)) = claims.split_first() else { return new };
        let (yes, no) = self.arms(&old, claim.condition);
        let (same, other) = if claim.holds { (yes, no) } else { (no, yes) };
        let same = self.written_under(inner, new, same);
        self.either(Truth::Depends(claim), same, other)
    }

    /// Runs the arms that `test` allows, the default one first, and joins their results. An arm that raises is no
    /// way to a running server, so it drops out.
    pub(crate) fn branch<T>(
        &mut self,
        test: Truth,
        mut arm: impl FnMut(&mut Self, bool) -> Eval<T>,
        join: impl FnOnce(&mut Self, Truth, T, T) -> T,
    ) -> Eval<T> {
        let claim = match self.refined(test) {
            Truth::Known(known) => return arm(self, known),
            Truth::Depends(claim) => claim,
        };
        self.step(1)?;
        let is_first_true = self.by_default(test) != Some(false);
        let taken = if is_first_true { claim } else { claim.negated() };
        let first = self.assuming(taken, |this| arm(this, is_first_true));
        if let Err(Stop::Exhausted(_) | Stop::Unsupported | Stop::Abandoned) = first {
            return first;
        }
        match (first, self.assuming(taken.negated(), |this| arm(this, !is_first_true))) {
            (Ok(first), Ok(second)) => Ok(join(self, Truth::Depends(taken), first, second)),
            (Ok(first), Err(Stop::Raise(_))) => {
                self.rule_out(taken.negated());
                Ok(first)
            }
            (Err(_), Ok(second)) => {
                self.rule_out(taken);
                Ok(second)
            }
            (_, failed) => failed,
        }
    }

    /// Notes that `claim` leads to an exception, so the settings that count are the other ones.
    pub(super) fn rule_out(&mut self, claim: Claim) {
        if self.frame.caught.is_empty() {
            self.heap[claim.condition].default = Some(!claim.holds);
        }
    }

    /// Runs `work` if `test` may hold.
    pub(crate) fn when(&mut self, test: Truth, mut work: impl FnMut(&mut Self) -> Eval<()>) -> Eval<()> {
        self.branch(test, |this, holds| if holds { work(this) } else { Ok(()) }, |_, _, (), ()| ())
    }

    /// Applies `operation` to every value that `value` may be, each under its own assumptions.
    pub(crate) fn each(&mut self, value: &Value, operation: &mut dyn FnMut(&mut Self, Value) -> Eval) -> Eval {
        match self.resolved(value) {
            Value::Either(id) => {
                let Either { condition, yes, no, .. } = self.heap[id].clone();
                let test = Truth::Depends(Claim { condition, holds: true });
                let arm = |this: &mut Self, holds| this.each(if holds { &yes } else { &no }, operation);
                github_to_mcp_evaluation::with_stack(|| self.branch(test, arm, Self::either))
            }
            leaf => {
                let result = operation(self, leaf);
                self.recover(result)
            }
        }
    }

    /// Like [`each`](Self::each), for an operation that fails on `None`: settings that lead there do not count.
    pub(crate) fn each_object(&mut self, value: &Value, operation: &mut dyn FnMut(&mut Self, Value) -> Eval) -> Eval {
        let result = self.each(value, &mut |this, leaf| match leaf {
            Value::None | Value::Absent => Ok(Value::Absent),
            Value::Unknown(_) => Ok(this.unknown_from(&leaf)),
            leaf => operation(this, leaf),
        })?;
        let result = self.present(&result);
        Ok(if result.is_absent() { self.unknown() } else { result })
    }
}
