//! Chains, which bound what one command or due item may cause.

use super::Sim;
use super::actor::Serial;
use super::clock::is_due;
use super::event::{Fault, Limit};
use super::frame::Frame;
use super::origin::Origin;
use crate::id::ActorIx;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chain {
    pub depth: u32,
    pub cut: bool,
    /// The signature of the input that it follows from, or 0.
    pub input: u32,
    steps: u32,
    /// Reactions, hooks and runs begun. One with no steps is still work, so these have the limit of steps too.
    entered: u32,
    /// Endings inside endings, which need no steps and so add no depth.
    nesting: u32,
    began: Option<Origin>,
    /// Its place among the paused chains, once it has made something due.
    pub paused_as: Option<u32>,
}

/// Endings that may stand inside one another before the next is put off to the chain's end. This bounds the stack.
const NESTED_ENDINGS: u32 = 96;

/// An ending that was put off.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Postponed {
    Effect(ActorIx, Serial, Origin),
    Run(ActorIx, Serial, Origin),
}

impl Sim<'_> {
    /// Does `work` as a chain of its own.
    #[inline]
    pub fn chain<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.w.scratch.chain = Chain { input: self.w.signature.input, ..Chain::default() };
        let outer = self.w.trace.at;
        let result = work(self);
        self.end_chain(true);
        self.w.trace.at = outer;
        result
    }

    /// Does `work` as a chain of its own, and then all that it makes due.
    #[inline]
    pub fn command<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let result = self.chain(work);
        self.advance_to(self.w.time);
        result
    }

    #[inline]
    pub fn end_chain(&mut self, changed: bool) {
        let (w, scratch) = (&*self.w, &self.w.scratch);
        let loose_ends =
            !scratch.postponed.is_empty() || !w.stuck_presses.is_empty() || scratch.chain.paused_as.is_some();
        if loose_ends || w.timers.is_crowded() || w.departed > w.departed_worth_a_search {
            self.tidy_up(changed);
        }
    }

    #[cold]
    fn tidy_up(&mut self, changed: bool) {
        while let Some(postponed) = self.w.scratch.postponed.pop_front() {
            match postponed {
                Postponed::Effect(actor, serial, cause) => self.remove_effect(actor, serial, cause),
                Postponed::Run(actor, serial, cause) => self.cancel_run(actor, serial, cause),
            }
        }
        if changed {
            self.nudge_stuck_presses();
        }
        let scratch = &mut self.w.scratch;
        if let Some(index) = scratch.chain.paused_as {
            scratch.paused_chains[index as usize] = scratch.chain;
        }
        if self.w.timers.is_crowded() {
            self.w.timers.retain(|timer| is_due(&self.w.actors, timer));
        }
        if self.w.departed > self.w.departed_worth_a_search {
            self.forget_departed();
        }
    }

    /// Counts a step or a loop's pass. Returns whether it may be taken.
    #[inline]
    pub fn count_step(&mut self, frame: &Frame<'_>) -> bool {
        self.w.steps_taken += 1;
        let chain = &mut self.w.scratch.chain;
        chain.steps = chain.steps.saturating_add(1);
        if chain.steps > self.w.limits.chain_steps {
            self.cut(frame, Limit::ChainSteps);
        }
        !self.w.scratch.chain.cut
    }

    /// Does the `work` of a reaction, hook or run one level deeper. Returns whether the chain allowed it.
    #[inline]
    pub fn deeper(&mut self, frame: &Frame<'_>, work: impl FnOnce(&mut Self)) -> bool {
        let chain = &mut self.w.scratch.chain;
        chain.began.get_or_insert(frame.cause);
        chain.entered = chain.entered.saturating_add(1);
        self.w.steps_taken += 1;
        if chain.depth >= self.w.limits.chain_depth {
            self.cut(frame, Limit::ChainDepth);
        } else if chain.entered > self.w.limits.chain_steps {
            self.cut(frame, Limit::ChainSteps);
        }
        if self.w.scratch.chain.cut {
            return false;
        }
        self.w.scratch.chain.depth += 1;
        let outer = self.w.trace.at;
        work(self);
        self.w.trace.at = outer;
        self.w.scratch.chain.depth -= 1;
        true
    }

    /// Does the `work` of an ending now or, if too many are under way, at the end of the chain.
    #[inline]
    pub fn ending(&mut self, later: Postponed, work: impl FnOnce(&mut Self)) {
        let chain = &mut self.w.scratch.chain;
        if chain.nesting >= NESTED_ENDINGS + chain.depth {
            return self.w.scratch.postponed.push_back(later);
        }
        chain.nesting += 1;
        work(self);
        self.w.scratch.chain.nesting -= 1;
    }

    #[cold]
    fn cut(&mut self, frame: &Frame<'_>, limit: Limit) {
        let chain = &mut self.w.scratch.chain;
        if !std::mem::replace(&mut chain.cut, true) {
            let began = chain.began.unwrap_or(frame.cause);
            self.fault(frame.actor, frame.cause, Fault::Chain(limit, self.view().cause(began)));
        }
    }
}
