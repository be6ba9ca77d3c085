//! A shortcut for [bare](Bare) effects. It gives what the full rules give, and hands over to them when in doubt.

use super::apply::Applied;
use super::{Application, Heading, Instance, time_left};
use crate::formula::Formula;
use crate::id::{ActorIx, AttributeIx, EffectIx};
use crate::library::{BARE_REACH, Bare, BareStep, Interests, SignalKind, Topic, When};
use crate::num::{Math, Num};
use crate::world::actor::{Actor, Presence};
use crate::world::aggregate::Aggregate;
use crate::world::attribute::own_frame;
use crate::world::event::{EventKind, Via};
use crate::world::frame::Blame;
use crate::world::origin::Origin;
use crate::world::timer::Phase;
use crate::world::trace::Thread;
use crate::world::values::Slot;
use crate::world::{Evaluator, Sim};

impl Sim<'_> {
    /// `None` if anything might refuse or alter the application. Nothing has happened then.
    #[inline(never)]
    pub(super) fn add_bare(&mut self, target: ActorIx, application: &Application<'_>, bare: &Bare) -> Option<Applied> {
        let &Application { effect, cause: by, level, stacks, duration, tags, bound_to, .. } = application;
        let is_usual = stacks > 0 && duration.is_none() && tags.is_empty() && bound_to.is_none();
        if !is_usual || self.w.replica.is_some() || self.listens(by.source, When::any(SignalKind::OutgoingEffect)) {
            return None;
        }
        let (now, input, room) = (self.w.time, self.w.scratch.chain.input, self.w.limits.effects_per_actor as usize);
        let holder = self.w.actors.edit(target);
        if !holder.exists() || holder.effects.len() >= room || holder.interests.overlaps(Interests::APPLICATIONS) {
            return None;
        }
        let (serial, duration, expires) = (holder.next_serial(), bare.duration, now + bare.duration);
        let new = Instance::new(effect, by, level, stacks, now);
        let cause = new.cause(Via::Itself);
        holder.put_on(self.lib, Instance { serial, input, duration, expires, active: true, shown: Some(true), ..new });
        self.w.scratch.coverage.note_effect(effect);
        let outer = self.w.trace.at;
        self.emit(
            target,
            by,
            EventKind::EffectAdded { effect: self.lib.id(effect), stacks, duration: time_left(expires, now) },
        );
        self.arm(expires, Phase::Expiry, target, serial);
        self.w.trace.begin(Thread::Serial(target, serial));
        self.settle_bare(target, effect, bare, cause);
        self.signal_effect(target, SignalKind::EffectApplied, cause, &self.lib.effects[effect].tags);
        self.w.trace.at = outer;
        Some(Applied { serial, stacks })
    }

    #[inline(never)]
    pub(super) fn end_bare(&mut self, actor: ActorIx, index: usize, bare: &Bare, expired: bool, by: Origin) {
        let holder = self.w.actors.edit(actor);
        let (effect, cause) = (holder.effects[index].effect, holder.effects[index].cause(Via::Ending));
        holder.drop_effect(self.lib, index);
        let outer = self.w.trace.at;
        self.emit(actor, by, EventKind::EffectRemoved { effect: self.lib.id(effect), expired });
        self.settle_bare(actor, effect, bare, cause);
        self.signal_effect(actor, SignalKind::EffectRemoved, cause, &self.lib.effects[effect].tags);
        self.w.trace.at = outer;
    }

    fn settle_bare(&mut self, actor: ActorIx, effect: EffectIx, bare: &Bare, cause: Origin) {
        self.touch(actor, Topic::EFFECTS);
        if !self.settle_unnoticed(actor, bare, cause) {
            self.mark_held(actor, effect);
            self.settle(Blame { cause, tags: &self.lib.effects[effect].tags });
        }
    }

    /// Returns whether it could. If not, nothing has changed.
    #[inline(always)]
    fn settle_unnoticed(&mut self, actor: ActorIx, bare: &Bare, cause: Origin) -> bool {
        let (holder, scratch) = (&self.w.actors[actor], &self.w.scratch);
        let is_alone = holder.more.as_ref().is_none_or(|more| more.watchers.is_empty() && more.faulting.is_empty());
        let is_unheard = !holder.has_queued_press && !holder.interests.overlaps(bare.signals);
        let is_calm = scratch.unsettled.is_settled() && scratch.arrivals.is_empty() && self.w.replica.is_none();
        if !(is_alone && is_unheard && is_calm && holder.presence == Presence::Started) {
            return false;
        }
        let (layout, mut before) = (&self.lib.layouts[holder.layout], [(0, Slot::default()); BARE_REACH]);
        for (&stat, before) in bare.stats.iter().zip(&mut before) {
            let Some(slot) = layout.slot(stat) else { return false };
            *before = (slot, holder.values[slot]);
        }
        for step in &bare.steps {
            if self.work_out_unnoticed(actor, step, before[step.nth].0).is_none() {
                let values = &mut self.w.actors.edit(actor).values;
                before[..bare.stats.len()].iter().for_each(|&(slot, old)| values[slot] = old);
                return false;
            }
        }
        for (&stat, &(slot, Slot { current: old, .. })) in bare.stats.iter().zip(&before) {
            let new = self.w.actors[actor].values[slot].current;
            if new != old {
                self.emit(actor, cause, EventKind::AttributeChanged { attribute: self.lib.id(stat), old, new });
                self.w.scratch.unsettled.overtake(SignalKind::Changed, actor, stat);
            }
        }
        true
    }

    #[inline(always)]
    fn work_out_unnoticed(&mut self, actor: ActorIx, step: &BareStep, slot: usize) -> Option<()> {
        let holder = &self.w.actors[actor];
        let base = step.derive.map_or(Some(holder.values[slot].base), |derive| self.own_number(actor, derive))?;
        let (definition, mut current) = (&self.lib.attributes[step.stat], holder.values[slot].current);
        if step.finishes {
            current = if definition.held { self.with_held_constants(holder, step.stat, base)? } else { base };
            current = definition.max.map_or(Some(current), |max| Some(current.min(self.own_number(actor, max)?)))?;
            current = definition.min.map_or(Some(current), |min| Some(current.max(self.own_number(actor, min)?)))?;
        }
        self.w.actors.edit(actor).values[slot] = Slot { current, base };
        Some(())
    }

    /// `None` if it faults, or reads another actor.
    #[inline(never)]
    fn own_number(&self, actor: ActorIx, formula: Formula) -> Option<Num> {
        let frame = own_frame(actor);
        let mut evaluator = Evaluator::new(self.lib, self.w, &frame);
        evaluator.watcher = Some(actor);
        let number = evaluator.scalar(formula.root).number();
        (evaluator.math.fault.is_none() && evaluator.watched.is_empty()).then_some(number)
    }

    /// `None` if a modifier is no constant, or the sum faults.
    #[inline(always)]
    fn with_held_constants(&self, holder: &Actor, stat: AttributeIx, base: Num) -> Option<Num> {
        let (mut math, mut aggregate) = (Math::default(), Aggregate::default());
        for instance in holder.under(Heading::Modifies(stat)).filter(|instance| instance.active) {
            for held in self.lib.effects[instance.effect].modifiers.iter().filter(|held| held.attribute == stat) {
                let value = self.lib.constant(held.adjustment.value).filter(|_| held.adjustment.condition.is_none())?;
                aggregate.push(&mut math, &held.adjustment, value.number(), instance.stacks);
            }
        }
        let total = aggregate.total(&mut math, base);
        math.fault.is_none().then_some(total)
    }
}
