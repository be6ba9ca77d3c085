//! Ticks, and time running out.

use super::Instance;
use crate::id::ActorIx;
use crate::library::{Expiry, Folded, SHORTEST_PERIOD};
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::event::{CueMoment, Fault, FormulaId, Via};
use crate::world::frame::{Blame, Frame};
use crate::world::origin::Origin;
use crate::world::timer::{NEVER, Phase};

impl Sim<'_> {
    /// Begins a fresh period now.
    #[inline]
    pub fn start_period(&mut self, actor: ActorIx, serial: Serial) {
        let Some(instance) = self.w.actors[actor].effect(serial) else { return };
        let Some(period) = &self.lib.effects[instance.effect].period else { return };
        let frame = instance.frame(actor, Via::Tick);
        let every = self.number(&frame, period.every);
        let next_tick = if every < SHORTEST_PERIOD {
            self.fault(actor, frame.cause, Fault::Period(FormulaId(period.every.site)));
            NEVER
        } else {
            self.w.time + every
        };
        if let Some(instance) = self.w.actors.edit(actor).effect_mut(serial) {
            (instance.next_tick, instance.period) = (next_tick, every);
            self.arm(next_tick, Phase::Tick, actor, serial);
        }
    }

    /// A whole tick, and then the next period.
    pub fn tick_on_the_beat(&mut self, actor: ActorIx, serial: Serial) {
        if !self.tick_unnoticed(actor, serial) {
            self.tick(actor, serial, Num::ONE);
            self.start_period(actor, serial);
        }
    }

    /// A fixed amount on a fixed beat, as regeneration is, can cause nothing if nobody notices it. Returns whether this
    /// was such a tick.
    #[inline]
    fn tick_unnoticed(&mut self, actor: ActorIx, serial: Serial) -> bool {
        let holder = &self.w.actors[actor];
        let Some(index) = holder.effect_index(serial) else { return false };
        let instance = &holder.effects[index];
        if let Some(period) = &self.lib.effects[instance.effect].period
            && let (Some(Folded { attribute, amount, .. }), Some(every)) =
                (period.folded, self.lib.constant(period.every))
            && instance.active
            && instance.stacks == 1
            && self.add_unnoticed(actor, attribute, amount, instance.cause(Via::Tick))
        {
            let instance = &mut self.w.actors.edit(actor).effects[index];
            (instance.next_tick, instance.period) = (self.w.time + every.number(), every.number());
            self.arm(self.w.time + every.number(), Phase::Tick, actor, serial);
            return true;
        }
        false
    }

    #[inline(never)]
    fn tick(&mut self, actor: ActorIx, serial: Serial, fraction: Num) {
        let holder = self.w.actors.edit(actor);
        let exists = holder.exists();
        let Some(instance) = holder.effect_mut(serial) else { return };
        instance.next_tick = NEVER;
        let Some(period) = self.lib.effects[instance.effect].period.as_ref().filter(|_| instance.active && exists)
        else {
            return;
        };
        let (frame, stacks) = (Frame { fraction, ..instance.frame(actor, Via::Tick) }, instance.stacks);
        let tags = instance.tags(self.lib);
        self.keeping(actor, serial, |sim| {
            sim.execute_all(&frame, &period.modifiers, stacks, &tags);
            sim.execute_steps(&frame, period.steps);
            sim.cues(actor, &period.cues, CueMoment::Executed, frame.cause);
        });
    }

    /// The instance, if its time is up.
    fn out_of_time(&self, actor: ActorIx, serial: Serial) -> Option<&Instance> {
        self.w.actors[actor].effect(serial).filter(|instance| instance.expires <= self.w.time)
    }

    pub fn run_out(&mut self, actor: ActorIx, serial: Serial) {
        let now = self.w.time;
        if self.out_of_time(actor, serial).is_some_and(|instance| instance.next_tick == now) {
            self.tick_on_the_beat(actor, serial);
        }
        let Some(instance) = self.out_of_time(actor, serial) else { return };
        let (definition, cause) = (&self.lib.effects[instance.effect], instance.cause(Via::Time));
        let stacks = match definition.stacking.as_ref().map_or(Expiry::All, |stacking| stacking.expiry) {
            Expiry::All => 0,
            Expiry::One => instance.stacks - 1,
            Expiry::Renew => instance.stacks,
        };
        if stacks > 0 {
            return self.resize(actor, serial, stacks, now + instance.duration, cause);
        }
        let unfinished = instance.period - (instance.next_tick - now);
        if definition.period.as_ref().is_some_and(|period| period.partial)
            && instance.next_tick != NEVER
            && unfinished > Num::ZERO
        {
            self.tick(actor, serial, unfinished / instance.period);
            if self.out_of_time(actor, serial).is_none() {
                return self.start_period(actor, serial);
            }
        }
        self.end_effect(actor, serial, true, cause);
    }

    pub fn extend(&mut self, actor: ActorIx, serial: Serial, seconds: Num, by: Origin) {
        let Some(instance) = self.w.actors[actor].effect(serial).filter(|it| it.expires != NEVER) else { return };
        self.resize(actor, serial, instance.stacks, (instance.expires + seconds).max(self.w.time), by);
        self.run_out(actor, serial);
    }

    /// Gives an instance other stacks or another end, and settles.
    pub fn resize(&mut self, actor: ActorIx, serial: Serial, stacks: u32, expires: Num, by: Origin) {
        let Some(instance) = self.w.actors[actor].effect(serial) else { return };
        let (cause, tags) = (instance.cause(Via::Itself), instance.tags(self.lib));
        let outer = self.w.trace.at;
        self.change_instance(actor, serial, stacks, expires, by);
        self.settle(Blame { cause, tags: &tags });
        self.w.trace.at = outer;
    }
}
