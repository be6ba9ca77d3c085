//! Paying costs and starting cooldowns.

use super::check::Bill;
use super::{Aimed, Start};
use crate::id::{AbilityIx, ActorIx, EffectIx};
use crate::library::{Commit, Cost, Op, SignalKind};
use crate::num::Num;
use crate::world::Sim;
use crate::world::attribute::Write;
use crate::world::effect::{Application, Means};
use crate::world::event::{EventKind, Refusal, Via};
use crate::world::frame::{Blame, Frame, Home};
use crate::world::origin::Origin;

impl Sim<'_> {
    fn pay_bill(&mut self, frame: &Frame<'_>, bill: &Bill, effect: Option<EffectIx>) {
        let mut tags = self.tags_of(frame);
        effect.into_iter().for_each(|effect| tags.to_mut().add(&self.lib.effects[effect].tags));
        for &(attribute, amount) in bill {
            let blame = Blame { cause: Origin { effect, ..frame.cause.by(Via::Cost) }, tags: &tags };
            // Nothing can intercept it.
            let _ = self.execute(frame.actor, Write { attribute, op: Op::Add, value: -amount }, blame, false);
        }
    }

    /// What `Pay` does. Returns whether it was met; if not, the run is cancelled.
    pub fn pay(&mut self, frame: &Frame<'_>, costs: &[Cost]) -> bool {
        let Some(first) = costs.first() else { return true };
        let checked = self.evaluate(frame, first.amount.site, |run| {
            let bill = run.bill(costs);
            run.check_bill(&bill).map(|()| bill)
        });
        checked
            .map(|bill| self.pay_bill(frame, &bill, None))
            .map_err(|refusal| self.fail_to_pay(frame, refusal))
            .is_ok()
    }

    fn fail_to_pay(&mut self, frame: &Frame<'_>, refusal: Refusal) {
        if let (Home::Run(serial), Some(ability)) = (frame.home, frame.cause.ability) {
            let cause = frame.cause.by(Via::Cost);
            self.report_refusal(frame.actor, ability, refusal, cause);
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
        let (bill, seconds) = self.evaluate(frame, definition.site, |run| {
            if parts.cooldown {
                run.if_known(|run| run.check_cooldown(&run.w.actors[actor], ability)).transpose()?;
            }
            let bill = parts.cost.then(|| run.if_known(|run| run.check_cost(ability))).flatten().transpose()?;
            let seconds = parts.cooldown.then(|| run.if_known(|run| run.cooldown_seconds(ability))).flatten();
            Ok((bill.unwrap_or_default(), seconds.unwrap_or_default()))
        })?;
        let first = self.w.run_mut(actor, serial).is_some_and(|run| !std::mem::replace(&mut run.committed, true));
        if first {
            self.emit(actor, frame.cause, EventKind::AbilityCommitted { ability: self.lib.id(ability) });
        }
        let cause = frame.cause.by(Via::Cost);
        // These are ordinary effects: one that is refused has been reported, and the commit stands.
        if parts.cooldown {
            if let Some(cooldown) = definition.cooldown.as_ref().filter(|_| seconds > Num::ZERO) {
                let application = Application::new(cooldown.effect, cause, level);
                let _ = self.apply(actor, &Application { duration: Some(seconds), ..application });
            }
            for &effect in &definition.cooldown_effects {
                let _ = self.apply(actor, &Application::new(effect, cause, level));
            }
        }
        let cost_effect = definition.cost_effect.filter(|_| parts.cost);
        self.pay_bill(frame, &bill, cost_effect);
        if let Some(effect) = cost_effect {
            let _ = self.apply(actor, &Application { means: Means::Cost, ..Application::new(effect, cause, level) });
        }
        if first {
            self.signal_run(actor, serial, SignalKind::AbilityCommitted);
        }
        Ok(())
    }

    /// How long `Cooldown.<Ability>` lasts when a step applies it with no duration.
    #[inline(never)]
    pub fn usual_cooldown(&mut self, actor: ActorIx, ability: AbilityIx) -> Num {
        self.previewing(actor, &Start::new(ability, Aimed::nowhere(), Origin::default()), |sim, frame| {
            sim.evaluate(frame, sim.lib.abilities[ability].site, |run| run.cooldown_seconds(ability))
        })
    }
}
