//! Chains, which bound what one command or due item may cause, and the clock that starts them.

use super::Sim;
use super::actor::{Actor, Serial};
use super::actors::Actors;
use super::event::{Fault, Limit, Via};
use super::frame::Frame;
use super::origin::Origin;
use super::timer::{NEVER, Phase, Timer};
use crate::id::ActorIx;
use crate::num::Num;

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
    paused_as: Option<u32>,
}

/// Endings that may stand inside one another before the next is put off to the chain's end. This bounds the stack.
const NESTED_ENDINGS: u32 = 96;

/// An ending that was put off.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Postponed {
    Effect(ActorIx, Serial, Origin),
    Run(ActorIx, Serial, Origin),
}

/// Whether the actor still has this due.
#[inline]
pub(super) fn is_due(actors: &Actors, timer: Timer) -> bool {
    input_behind(actors, timer).is_some()
}

/// The input that it follows from, or 0. `None` if the actor no longer has it due.
#[inline]
fn input_behind(actors: &Actors, timer: Timer) -> Option<u32> {
    let actor = &actors[timer.actor];
    let (due, input) = match timer.phase {
        Phase::Projectile => {
            actor.projectile(timer.serial).map(|it| (it.due, it.birthmark.map_or(0, |mark| mark.0)))?
        }
        _ if !actor.exists() => return None,
        Phase::Arrival => (actor.motion.as_ref()?.arrives, 0),
        Phase::Expiry if timer.serial == LIFETIME => (actor.more().leaves_at, 0),
        Phase::Wait => {
            actor.run(timer.serial).and_then(|run| run.strand_due(timer.time).map(|_| (timer.time, run.input)))?
        }
        Phase::Queue => actor.more().queued.as_ref().map(|queued| (queued.retry_at, queued.input))?,
        Phase::Tick | Phase::Expiry | Phase::Aura | Phase::Linger => {
            let instance = actor.effect(timer.serial)?;
            let due = match timer.phase {
                Phase::Tick => instance.next_tick,
                Phase::Expiry => instance.expires,
                Phase::Aura => instance.extra.as_ref()?.aura_due,
                _ => instance.extra.as_ref()?.lingers_until,
            };
            (due, instance.input)
        }
    };
    (due == timer.time).then_some(input)
}

/// Visits everything that an actor has due.
pub(super) fn timers_of(actor: &Actor, mut visit: impl FnMut(Timer)) {
    let mut due = |time, phase, serial| {
        if time != NEVER {
            visit(Timer { time, phase, actor: actor.id, serial });
        }
    };
    let more = actor.more();
    more.projectiles.iter().for_each(|projectile| due(projectile.due, Phase::Projectile, projectile.serial));
    if !actor.exists() {
        return;
    }
    for instance in &actor.effects {
        due(instance.next_tick, Phase::Tick, instance.serial);
        due(instance.expires, Phase::Expiry, instance.serial);
        if let Some(extra) = &instance.extra {
            due(extra.aura_due, Phase::Aura, instance.serial);
            due(extra.lingers_until, Phase::Linger, instance.serial);
        }
    }
    more.runs.iter().for_each(|run| run.parked().for_each(|wait| due(wait.until, Phase::Wait, run.serial)));
    actor.motion.iter().for_each(|motion| due(motion.arrives, Phase::Arrival, 0));
    more.queued.iter().for_each(|queued| due(queued.retry_at, Phase::Queue, 0));
    due(more.leaves_at, Phase::Expiry, LIFETIME);
}

/// The serial under which an actor's own time runs out: after that of all its effects.
pub(crate) const LIFETIME: Serial = Serial::MAX;

impl Sim<'_> {
    #[inline]
    pub fn arm(&mut self, time: Num, phase: Phase, actor: ActorIx, serial: Serial) {
        if time == NEVER {
            return;
        }
        let scratch = &mut self.w.scratch;
        let chain = (time <= self.w.time).then(|| {
            *scratch.chain.paused_as.get_or_insert_with(|| {
                scratch.paused_chains.push(Chain::default());
                scratch.paused_chains.len() as u32 - 1
            })
        });
        self.w.timers.push(Timer { time, phase, actor, serial }, chain);
    }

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
    pub fn advance_to(&mut self, time: Num) {
        if self.w.timers.earliest() <= time {
            self.fire_until(time, u64::MAX);
        }
        self.w.time = time;
    }

    /// Fires what is due by `until`, up to `enough` items. Returns how many.
    pub fn fire_until(&mut self, until: Num, enough: u64) -> u64 {
        let mut fired = 0;
        while let Some((timer, chain)) = self.w.timers.pop(until, |timer| is_due(&self.w.actors, timer)) {
            let Some(input) = input_behind(&self.w.actors, timer) else { continue };
            if timer.time != self.w.time {
                self.w.time = timer.time;
                self.w.scratch.paused_chains.clear();
            }
            let scratch = &mut self.w.scratch;
            // A queued press is the player's own, and starts only once, whatever made way for it.
            let chain = chain.filter(|_| timer.phase != Phase::Queue);
            scratch.chain = chain.map_or_else(Chain::default, |index| scratch.paused_chains[index as usize]);
            self.w.scratch.chain.input = input;
            let outer = self.w.trace.at;
            self.w.trace.resume_timer(timer);
            let changed = self.fire(timer);
            self.end_chain(changed);
            self.w.trace.at = outer;
            fired += 1;
            if fired >= enough {
                return fired;
            }
        }
        self.w.scratch.paused_chains.clear();
        fired
    }

    /// Returns whether anything may have changed.
    fn fire(&mut self, Timer { phase, actor, serial, .. }: Timer) -> bool {
        match phase {
            Phase::Arrival => self.end_move(actor, true, Origin::new(actor, Via::Time)),
            Phase::Projectile => self.fly(actor, serial),
            Phase::Aura => self.spread_aura(actor, serial),
            Phase::Linger => self.remove_effect(actor, serial, Origin::new(actor, Via::Time)),
            Phase::Tick => self.tick_on_the_beat(actor, serial),
            Phase::Expiry if serial == LIFETIME => self.despawn(actor, Origin::new(actor, Via::Time)),
            Phase::Expiry => self.run_out(actor, serial),
            Phase::Wait => self.wake_due(actor, serial),
            Phase::Queue => return self.retry_queued_press(actor),
        }
        true
    }

    #[inline]
    fn end_chain(&mut self, changed: bool) {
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
