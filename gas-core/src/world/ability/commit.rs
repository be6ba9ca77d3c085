//! Costs and cooldowns.

use smallvec::SmallVec;

use super::{Aimed, Start};
use crate::id::{AbilityId, ActorId, AttributeId, EffectId};
use crate::library::{Commit, Cost, Op, Property, SignalKind};
use crate::num::{Math, Num};
use crate::world::Sim;
use crate::world::aggregate::{modified, stacked};
use crate::world::attribute::Write;
use crate::world::effect::{Application, Instance, Means};
use crate::world::event::{Cause, EventKind, Refusal, Via};
use crate::world::frame::{Blame, Frame, Home};

/// Amounts to take from pools.
type Bill = SmallVec<[(AttributeId, Num); 4]>;

impl Sim<'_> {
    pub fn check_cooldown(&mut self, actor: ActorId, ability: AbilityId) -> Result<(), Refusal> {
        let left = self.about_ability(actor, ability, |evaluator, actor| evaluator.cooldown_left(actor, ability));
        left.map_or(Ok(()), |remaining| Err(Refusal::Cooldown { remaining }))
    }

    /// Returns what `cost` comes to, if that and the `cost_effect` can be paid together.
    pub fn check_cost(&mut self, frame: &Frame<'_>, ability: AbilityId) -> Result<Bill, Refusal> {
        let definition = &self.lib.abilities[ability];
        let mut bill = self.bill(frame, &definition.cost);
        for (pool, amount) in &mut bill {
            // A discount stops at free.
            *amount = self.modified(frame.actor, ability, Property::Cost(*pool), *amount).max(Num::ZERO.min(*amount));
        }
        let own = bill.len();
        if let Some(effect) = definition.cost_effect {
            self.add_effect_to_bill(frame, effect, &mut bill);
        }
        self.check_bill(frame.actor, &bill)?;
        bill.truncate(own);
        Ok(bill)
    }

    fn bill(&mut self, frame: &Frame<'_>, costs: &[Cost]) -> Bill {
        costs.iter().map(|cost| (cost.pool, self.number(frame, cost.amount))).collect()
    }

    fn level(&self, frame: &Frame<'_>) -> Num {
        self.w.context_of(frame).map_or(Num::ONE, |context| context.level)
    }

    fn add_effect_to_bill(&mut self, run: &Frame<'_>, effect: EffectId, bill: &mut Bill) {
        let (actor, definition) = (run.actor, &self.lib.effects[effect]);
        let mut instance = Instance::new(effect, run.cause, self.level(run), 1, self.w.time);
        self.set_variables(actor, &mut instance, &[], true);
        let frame = instance.loose_frame(actor, Via::Cost);
        let holds = |condition: Option<_>| condition.is_none_or(|condition| self.peek(&frame, condition).truth());
        for modifier in
            definition.modifiers.iter().filter(|it| holds(definition.apply_if) && holds(it.adjustment.condition))
        {
            let (pool, adjustment, math) = (modifier.attribute, &modifier.adjustment, &mut Math::default());
            let before = self.w.actors[actor].slot(self.lib, pool).current - total(bill, pool);
            let value = stacked(math, adjustment, self.peek(&frame, adjustment.value).number(), 1);
            bill.push((pool, before - modified(math, before, adjustment.op, value)));
        }
        self.w.scratch.discard(instance);
    }

    fn check_bill(&self, actor: ActorId, bill: &Bill) -> Result<(), Refusal> {
        for &(pool, _) in bill {
            let frame = Frame::new(actor, Home::Actor, Cause::default());
            let floor = self.lib.attributes[pool].min.map_or(Num::ZERO, |min| self.peek(&frame, min).number());
            let payer = &self.w.actors[actor];
            let spare = match self.lib.layouts[payer.layout].slot(pool) {
                Some(slot) => (payer.values[slot].current - floor).max(Num::ZERO),
                None => Num::ZERO,
            };
            if total(bill, pool) > spare {
                return Err(Refusal::Cost { pool, missing: total(bill, pool) - spare });
            }
        }
        Ok(())
    }

    fn pay_bill(&mut self, frame: &Frame<'_>, bill: &Bill) {
        let tags = self.tags_of(frame);
        for &(attribute, amount) in bill {
            let blame = Blame { cause: frame.cause.by(Via::Cost), tags: &tags };
            // Nothing can intercept it.
            let _ = self.execute(frame.actor, Write { attribute, op: Op::Add, value: -amount }, blame, false);
        }
    }

    /// What `Pay` does. Returns whether it was met; if not, the run is cancelled.
    pub fn pay(&mut self, frame: &Frame<'_>, costs: &[Cost]) -> bool {
        let bill = self.bill(frame, costs);
        let checked = self.check_bill(frame.actor, &bill);
        checked.map(|()| self.pay_bill(frame, &bill)).map_err(|refusal| self.fail_to_pay(frame, refusal)).is_ok()
    }

    fn fail_to_pay(&mut self, frame: &Frame<'_>, refusal: Refusal) {
        if let (Home::Run(serial), Some(ability)) = (frame.home, frame.cause.ability) {
            let cause = frame.cause.by(Via::Cost);
            self.emit(frame.actor, cause, EventKind::AbilityRefused { ability, refusal, queued: false });
            self.cancel_run(frame.actor, serial, cause);
        }
    }

    /// Returns whether it succeeded; if not, the run is cancelled.
    pub fn commit(&mut self, frame: &Frame<'_>, parts: Commit) -> bool {
        self.try_commit(frame, parts).map_err(|refusal| self.fail_to_pay(frame, refusal)).is_ok()
    }

    fn try_commit(&mut self, frame: &Frame<'_>, parts: Commit) -> Result<(), Refusal> {
        let (actor, Home::Run(serial)) = (frame.actor, frame.home) else { return Ok(()) };
        let Some(run) = self.w.run(actor, serial) else { return Ok(()) };
        let (ability, level) = (run.ability, run.context.level);
        let (definition, parts) = (&self.lib.abilities[ability], if run.free { Commit::default() } else { parts });
        if parts.cooldown {
            self.check_cooldown(actor, ability)?;
        }
        let bill = if parts.cost { self.check_cost(frame, ability)? } else { Bill::new() };
        let first = self.w.run_mut(actor, serial).is_some_and(|run| !std::mem::replace(&mut run.committed, true));
        if first {
            self.emit(actor, frame.cause, EventKind::AbilityCommitted { ability });
        }
        let cause = frame.cause.by(Via::Cost);
        // These are ordinary effects: one that is refused has been reported, and the commit stands.
        if parts.cooldown {
            let seconds = self.cooldown_seconds(frame, ability);
            if let Some(cooldown) = definition.cooldown.as_ref().filter(|_| seconds > Num::ZERO) {
                let application = Application::new(cooldown.effect, cause, level);
                let _ = self.apply(actor, &Application { duration: Some(seconds), ..application });
            }
            for &effect in &definition.cooldown_effects {
                let _ = self.apply(actor, &Application::new(effect, cause, level));
            }
        }
        self.pay_bill(frame, &bill);
        if let Some(effect) = definition.cost_effect.filter(|_| parts.cost) {
            let _ = self.apply(actor, &Application { means: Means::Cost, ..Application::new(effect, cause, level) });
        }
        if first {
            self.signal_run(actor, serial, SignalKind::AbilityCommitted);
        }
        Ok(())
    }

    fn cooldown_seconds(&mut self, frame: &Frame<'_>, ability: AbilityId) -> Num {
        let Some(cooldown) = &self.lib.abilities[ability].cooldown else { return Num::ZERO };
        let seconds = self.number(frame, cooldown.seconds);
        self.modified(frame.actor, ability, Property::Cooldown, seconds)
    }

    /// How long `Cooldown.<Ability>` lasts when a step applies it with no duration.
    #[inline(never)]
    pub fn usual_cooldown(&mut self, actor: ActorId, ability: AbilityId) -> Num {
        let run = self.draft_run(actor, &Start::new(ability, Aimed::nowhere(), Cause::default()), true);
        let seconds = self.cooldown_seconds(&run.draft_frame(actor), ability);
        self.w.scratch.runs.give(run);
        seconds
    }
}

fn total(bill: &Bill, pool: AttributeId) -> Num {
    bill.iter().filter(|entry| entry.0 == pool).fold(Num::ZERO, |sum, entry| sum + entry.1)
}
