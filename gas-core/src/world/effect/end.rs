//! Ending an effect, or taking stacks from it.

use smallvec::SmallVec;

use super::{Application, Instance};
use crate::id::{ActorIx, EffectIx};
use crate::library::{SignalKind, Topic};
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::chain::Postponed;
use crate::world::event::{CueMoment, EventKind, Via};
use crate::world::frame::Blame;
use crate::world::origin::Origin;

impl Sim<'_> {
    /// Does `work` for up to `limit` of the instances that are `wanted` now and still there at their turn.
    #[inline]
    pub fn each_newest_first(
        &mut self,
        actor: ActorIx,
        limit: u32,
        wanted: impl Fn(&Instance) -> bool,
        mut work: impl FnMut(&mut Self, Serial),
    ) {
        let mut serials = SmallVec::<[Serial; 16]>::new();
        for instance in self.w.actors[actor].effects.iter().rev().filter(|it| wanted(it)).take(limit as usize) {
            serials.push(instance.serial);
        }
        for &serial in &serials {
            if self.w.actors[actor].exists() {
                work(self, serial);
            }
        }
    }

    /// Ends each instance of an effect early, newest first.
    #[inline(always)]
    pub fn remove_instances(&mut self, actor: ActorIx, effect: EffectIx, by: Origin) {
        let mut found = self.w.actors[actor].instances(effect, None).map(|instance| instance.serial);
        let first_two = [found.next(), found.next()];
        drop(found);
        match first_two {
            [Some(only), None] => self.remove_effect(actor, only, by),
            [None, _] => {}
            _ => {
                let wanted = |instance: &Instance| instance.effect == effect;
                self.each_newest_first(actor, u32::MAX, wanted, |sim, serial| sim.remove_effect(actor, serial, by))
            }
        }
    }

    pub fn remove_stacks(&mut self, actor: ActorIx, serial: Serial, stacks: u32, by: Origin) {
        let holder = &self.w.actors[actor];
        match holder.effect(serial).filter(|_| stacks > 0 && holder.exists()) {
            Some(instance) if instance.stacks > stacks => {
                self.resize(actor, serial, instance.stacks - stacks, instance.expires, by);
            }
            Some(_) => self.remove_effect(actor, serial, by),
            None => {}
        }
    }

    /// Removes an instance and applies it afresh to `to`, from the source of `by`.
    pub fn transfer(&mut self, actor: ActorIx, serial: Serial, to: ActorIx, by: Origin) {
        let Some(instance) = self.w.actors[actor].effect(serial) else { return };
        let with = instance.variables_to_pass_on();
        let fresh = Application::new(instance.effect, by, instance.level);
        let application = Application { stacks: instance.stacks, with: &with, ..fresh };
        self.remove_effect(actor, serial, by);
        // A refusal has been reported, and the effect is simply gone.
        let _ = self.apply(to, &application);
    }

    /// Ends an instance early.
    pub fn remove_effect(&mut self, actor: ActorIx, serial: Serial, by: Origin) {
        self.ending(Postponed::Effect(actor, serial, by), |sim| sim.end_effect(actor, serial, false, by));
    }

    #[inline(always)]
    pub fn end_effect(&mut self, actor: ActorIx, serial: Serial, expired: bool, by: Origin) {
        let holder = &self.w.actors[actor];
        let Some(index) = holder.effect_index(serial).filter(|_| holder.exists()) else { return };
        let instance = &holder.effects[index];
        match &self.lib.effects[instance.effect].bare {
            Some(bare) if instance.extra.is_none() && !self.w.scratch.kept.contains(&(actor, serial)) => {
                self.end_bare(actor, index, bare, expired, by)
            }
            _ => self.end_in_full(actor, index, expired, by),
        }
    }

    #[inline(never)]
    fn end_in_full(&mut self, actor: ActorIx, index: usize, expired: bool, by: Origin) {
        let Instance { effect, serial, active, .. } = self.w.actors[actor].effects[index];
        let definition = &self.lib.effects[effect];
        let outer = self.w.trace.at;
        self.emit(actor, by, EventKind::EffectRemoved { effect: self.lib.id(effect), expired });
        if active {
            self.set_active(actor, index, false);
        }
        let mut instance = self.w.actors.edit(actor).take_off(self.lib, index);
        let (cause, tags) = (instance.cause(Via::Ending), instance.tags(self.lib));
        self.forget_faults(actor, serial);
        self.touch(actor, Topic::EFFECTS);
        self.settle(Blame { cause, tags: &tags });
        if instance.shown == Some(true) {
            self.cues(actor, &definition.cues, CueMoment::Removed, cause);
        }
        if let Some(extra) = &mut instance.extra {
            self.untie(&mut extra.ties, cause);
            self.disband_aura(extra, cause);
        }
        let hook = if expired { definition.on_expire } else { definition.on_remove };
        if hook.or(definition.on_end).is_some() || self.w.scratch.kept.contains(&(actor, serial)) {
            let frame = instance.frame(actor, Via::Ending);
            self.w.scratch.ended_effects.push((actor, instance));
            self.keeping(actor, serial, |sim| {
                for steps in [hook, definition.on_end] {
                    sim.execute_steps(&frame, steps);
                }
            });
        } else {
            self.w.scratch.discard(instance);
        }
        self.signal_effect(actor, SignalKind::EffectRemoved, cause, &tags);
        self.w.trace.at = outer;
    }
}
