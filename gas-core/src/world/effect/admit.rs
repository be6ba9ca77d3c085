//! What can refuse an application, in its order.

use super::{Application, Instance, Means};
use crate::formula::Value;
use crate::id::{ActorIx, EffectIx};
use crate::library::{Duration, EffectDef, Interests, Overflow, SignalKind, Stacking, When};
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};
use crate::world::Sim;
use crate::world::event::{Fault, Limit, Refusal, Via};
use crate::world::frame::Blame;
use crate::world::signal::Signal;

impl Sim<'_> {
    /// Refuses something with these tags if an effect on `actor`, other than `exempt`, is immune to it.
    #[inline]
    pub fn check_immunity(&self, actor: ActorIx, tags: &TagSet, exempt: Option<EffectIx>) -> Result<(), Refusal> {
        let actor = &self.w.actors[actor];
        if !actor.interests.overlaps(Interests::IMMUNITY) {
            return Ok(());
        }
        let refuses = |&effect: &EffectIx| Some(effect) != exempt && self.lib.effects[effect].immunity.intersects(tags);
        actor
            .listening_effects()
            .map(|instance| instance.effect)
            .find(refuses)
            .map_or(Ok(()), |by| Err(Refusal::Immune(self.lib.id(by))))
    }

    /// Everything that can refuse an application. Fills `new` in, and returns its stack limit.
    #[inline]
    pub(super) fn admit(
        &mut self,
        target: ActorIx,
        definition: &EffectDef,
        application: &Application<'_>,
        new: &mut Instance,
    ) -> Result<u32, Refusal> {
        let interests = self.w.actors[target].interests;
        if interests.overlaps(Interests::IMMUNITY) {
            self.check_immunity(target, &new.matched_by(self.lib), Some(new.effect))?;
        }
        if !definition.variables.is_empty() {
            self.set_variables(target, new, application.with);
        }
        let frame = new.loose_frame(target, Via::Itself);
        if self.w.replica.is_some() && !self.can_foresee_application(&frame, definition, application) {
            return Err(Refusal::Unknown);
        }
        let unwanted = |sim: &mut Self| definition.remove_if.is_some() && sim.holds(&frame, definition.remove_if);
        if new.stacks == 0 || !self.holds(&frame, definition.apply_if) || unwanted(self) {
            return Err(Refusal::Condition);
        }
        let chance = definition.chance.filter(|_| application.means != Means::Redirected);
        if self.maybe_number(&frame, chance).is_some_and(|chance| !self.w.passes(new.source, chance)) {
            return Err(Refusal::Chance);
        }
        let mut duration = match definition.duration {
            Duration::Instant => None,
            _ if application.duration.is_some() => application.duration,
            Duration::Infinite => None,
            Duration::Timed(seconds) => Some(self.number(&frame, seconds)),
            Duration::Cooldown(ability) => Some(self.usual_cooldown(target, ability)),
        };
        if interests.overlaps(When::any(SignalKind::IncomingEffect).interest())
            || self.listens(new.source, When::any(SignalKind::OutgoingEffect))
        {
            duration = self.intercept(target, new, duration, application)?;
        }
        if let Some(seconds) = duration {
            if seconds <= Num::ZERO {
                return Err(Refusal::Intercepted);
            }
            (new.duration, new.expires) = (seconds, self.w.time + seconds);
        }
        definition.stacking.as_ref().map_or(Ok(u32::MAX), |stacking| self.overflow(target, definition, stacking, new))
    }

    /// Gives a new instance its parameters and `vars`.
    fn set_variables(&mut self, target: ActorIx, new: &mut Instance, with: &[(u32, Value)]) {
        for (slot, variable) in (0..).zip(&self.lib.effects[new.effect].variables) {
            let frame = new.loose_frame(target, Via::Itself);
            let value = match (with.iter().rfind(|given| given.0 == slot), variable.initial) {
                (Some(&(_, value)), _) => value,
                (None, Some(formula)) => self.value(&frame, formula, variable.kind),
                (None, None) => Value::Nothing,
            };
            new.extra_mut(&mut self.w.scratch.extras).variables.push(value);
        }
    }

    /// Returns the duration that the reactions leave.
    #[inline(never)]
    fn intercept(
        &mut self,
        target: ActorIx,
        new: &mut Instance,
        duration: Option<Num>,
        application: &Application<'_>,
    ) -> Result<Option<Num>, Refusal> {
        let tags = new.matched_by(self.lib);
        let blame = Blame { cause: new.cause(Via::Itself), tags: &tags };
        // An aura or a binding would have no hold on an instance that went elsewhere.
        let redirected = matches!(application.means, Means::Redirected | Means::Aura) || application.bound_to.is_some();
        let mut signal =
            Signal { duration, redirected, ..Signal::new(When::any(SignalKind::OutgoingEffect), target, blame) };
        if application.means != Means::Redirected {
            self.raise(new.source, &mut signal);
        }
        signal.when = When::any(SignalKind::IncomingEffect);
        self.raise(target, &mut signal);
        if signal.tags != *tags {
            let added = signal.tags.iter().filter(|&tag| !tags.contains(tag));
            let extra = new.extra_mut(&mut self.w.scratch.extras);
            added.for_each(|tag| extra.tags.add(&self.lib.tags[tag].lineage));
        }
        let Some(cause) = signal.refused_by else { return Ok(signal.duration) };
        if self.w.actors[signal.redirect_to].exists() {
            let with = new.variables_to_pass_on();
            let tags = new.extra.as_ref().map_or(&NO_TAGS, |extra| &extra.tags);
            let sent_on = Application {
                cause,
                duration: signal.duration,
                tags,
                with: &with,
                means: Means::Redirected,
                ..*application
            };
            // A refusal there has been reported, and this application is refused either way.
            self.deeper(&new.loose_frame(target, Via::Itself), |sim| _ = sim.apply(signal.redirect_to, &sent_on));
        }
        Err(Refusal::Intercepted)
    }

    fn overflow(
        &mut self,
        target: ActorIx,
        definition: &EffectDef,
        stacking: &Stacking,
        new: &Instance,
    ) -> Result<u32, Refusal> {
        let limit = self.maybe_number(&new.loose_frame(target, Via::Itself), stacking.limit);
        let limit = limit.map_or(u32::MAX, |limit| limit.count().max(1));
        let Some(full) = self.pile(target, definition, new).filter(|pile| pile.stacks >= limit) else {
            return Ok(limit);
        };
        let (serial, frame) = (full.serial, full.frame(target, Via::Itself));
        self.execute_steps(&frame, definition.on_overflow);
        if stacking.overflow == Overflow::Clear {
            self.remove_effect(target, serial, new.cause(Via::Itself));
        }
        if stacking.overflow == Overflow::Refresh { Ok(limit) } else { Err(Refusal::Overflow) }
    }

    /// Last, since reactions and removals on the way can change the answer.
    #[inline]
    pub(super) fn check_room(
        &mut self,
        target: ActorIx,
        definition: &EffectDef,
        new: &Instance,
    ) -> Result<(), Refusal> {
        let holder = &self.w.actors[target];
        if !holder.exists() {
            return Err(Refusal::BadTarget);
        }
        let full = !definition.is_instant() && holder.effects.len() >= self.w.limits.effects_per_actor as usize;
        if full && self.pile(target, definition, new).is_none() {
            self.fault(target, new.cause(Via::Itself), Fault::Limit(Limit::EffectsPerActor));
            return Err(Refusal::Limit);
        }
        Ok(())
    }
}
