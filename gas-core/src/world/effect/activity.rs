//! What an instance holds, grants and suspends while it is active, kept in step with what its formulas read.

use super::{Heading, Instance, time_left};
use crate::formula::Scalar;
use crate::id::{ActorIx, EffectIx};
use crate::library::{Interests, OnResume, Topic};
use crate::num::Num;
use crate::world::Sim;
use crate::world::ability::Grantor;
use crate::world::actor::{Presence, Serial};
use crate::world::event::{CueMoment, EventKind, Via};
use crate::world::origin::Origin;
use crate::world::settle::{Review, Task};
use crate::world::timer::Phase;

impl Sim<'_> {
    /// Suspends or resumes each of an actor's instances of `effect`, as things now stand.
    #[inline(never)]
    pub fn review_activity(&mut self, actor: ActorIx, effect: EffectIx) {
        let (lib, definition) = (self.lib, &self.lib.effects[effect]);
        let mut from = 0;
        while let Some(index) = self.w.actors[actor].next_under(Heading::Is(effect), from) {
            from = index + 1;
            let holder = &self.w.actors[actor];
            let instance = &holder.effects[index];
            if instance.effect != effect || !holder.exists() {
                continue;
            }
            let suspends = |other: &Instance| {
                definition.suspenders.binary_search(&other.effect).is_ok()
                    && instance.matches(lib, &lib.effects[other.effect].suspends)
            };
            let suspended = holder.interests.overlaps(Interests::SUSPENDS) && holder.listening_effects().any(suspends);
            let (serial, was_active, is_new) = (instance.serial, instance.active, instance.shown.is_none());
            let frame = instance.frame(actor, Via::Itself);
            let wanted = definition
                .active_if
                .is_none_or(|condition| self.live(actor, serial, &frame, condition).map_or(was_active, Scalar::truth));
            let active = wanted && !suspended;
            if active != was_active {
                self.set_active(actor, index, active);
                if !is_new {
                    self.w.actors.edit(actor).effects[index].resumed = active;
                    self.plan(Task::ReportActivity(actor, serial));
                    self.plan(Task::FollowActivity(actor, serial));
                }
            }
        }
    }

    /// The caller settles the change.
    pub fn set_active(&mut self, actor: ActorIx, index: usize, active: bool) {
        let (lib, holder) = (self.lib, self.w.actors.edit(actor));
        holder.effects[index].active = active;
        let Instance { effect, serial, .. } = holder.effects[index];
        let definition = &lib.effects[effect];
        if active {
            holder.interests |= definition.interests;
        } else if definition.interests != Interests::NONE {
            holder.review_interests(lib);
        }
        if !definition.grants_tags.is_empty() {
            self.count_tags(actor, &definition.grants_tags, if active { 1 } else { -1 });
        }
        self.mark_held(actor, effect);
        if !(definition.suspends.is_empty() && definition.grants_abilities.is_empty()) {
            self.suspend_and_grant(actor, serial, effect, active);
        }
    }

    #[inline(never)]
    fn suspend_and_grant(&mut self, actor: ActorIx, serial: Serial, effect: EffectIx, active: bool) {
        let (lib, definition) = (self.lib, &self.lib.effects[effect]);
        for index in 0..if definition.suspends.is_empty() { 0 } else { self.w.actors[actor].effects.len() } {
            let other = &lib.effects[self.w.actors[actor].effects[index].effect];
            if other.suspenders.binary_search(&effect).is_ok() {
                self.mark(actor, other.rank);
            }
        }
        if active {
            self.give_grants(actor, serial, effect);
        } else {
            for grant in &definition.grants_abilities {
                self.withdraw(actor, grant.ability, Grantor::Effect(serial), grant.when_lost);
            }
        }
    }

    #[inline(always)]
    pub(super) fn mark_held(&mut self, actor: ActorIx, effect: EffectIx) {
        let definition = &self.lib.effects[effect];
        for modifier in &definition.modifiers {
            self.mark_attribute(actor, modifier.attribute);
        }
        if definition.interests.overlaps(Interests::ABILITY_MODIFIERS | Interests::BLOCKS) {
            self.touch(actor, Topic::ABILITIES);
        }
    }

    #[inline]
    fn give_grants(&mut self, actor: ActorIx, serial: Serial, effect: EffectIx) {
        for grant in &self.lib.effects[effect].grants_abilities {
            let Some(instance) = self.w.actors[actor].effect(serial) else { return };
            let (frame, level) = (instance.frame(actor, Via::Itself), instance.level);
            if !self.knows(&frame, |it| it.scalars([grant.level])) {
                continue;
            }
            let level = self.maybe_number(&frame, grant.level).unwrap_or(level);
            self.give(actor, grant.ability, Grantor::Effect(serial), level, frame.cause);
        }
    }

    /// Marks all that follows an instance's stacks, source, level or variables. The caller settles the change.
    pub fn reconsider(&mut self, actor: ActorIx, serial: Serial) {
        let holder = &self.w.actors[actor];
        let Some(instance) = holder.effect(serial).filter(|_| holder.exists()) else { return };
        let (effect, active, frame) = (instance.effect, instance.active, instance.frame(actor, Via::Itself));
        let definition = &self.lib.effects[effect];
        if active {
            self.mark_held(actor, effect);
            self.give_grants(actor, serial, effect);
        }
        if definition.can_be_suspended() {
            self.mark(actor, definition.rank);
        }
        if definition.remove_if.is_some() {
            self.review(Review::Effect(actor, serial));
        }
        self.steer_moves(&frame);
    }

    /// Gives an instance other stacks or another end. The caller settles the change.
    pub fn change_instance(&mut self, actor: ActorIx, serial: Serial, stacks: u32, expires: Num, by: Origin) {
        let Some(instance) = self.w.actors.edit(actor).effect_mut(serial) else { return };
        let (effect, old_stacks) = (instance.effect, std::mem::replace(&mut instance.stacks, stacks));
        if std::mem::replace(&mut instance.expires, expires) != expires {
            self.arm(expires, Phase::Expiry, actor, serial);
        }
        let remaining = time_left(expires, self.w.time);
        self.emit(actor, by, EventKind::EffectChanged { effect: self.lib.id(effect), old_stacks, stacks, remaining });
        self.touch(actor, Topic::EFFECTS);
        self.reconsider(actor, serial);
    }

    /// Brings an instance's cues up to date with its activity, and reports a suspension or its end.
    #[inline]
    pub fn show_activity(&mut self, actor: ActorIx, serial: Serial, by: Origin) {
        let holder = self.w.actors.edit(actor);
        let exists = holder.exists();
        let Some(instance) = holder.effect_mut(serial).filter(|_| exists) else { return };
        let (effect, active, cause) = (instance.effect, instance.active, instance.cause(Via::Itself));
        let shown = instance.shown.replace(active);
        match (shown, active) {
            (None | Some(true), false) => {
                self.emit(actor, by, EventKind::EffectSuspended { effect: self.lib.id(effect) })
            }
            (Some(false), true) => self.emit(actor, by, EventKind::EffectResumed { effect: self.lib.id(effect) }),
            _ => {}
        }
        if shown.unwrap_or(false) != active {
            let moment = if active { CueMoment::OnActive } else { CueMoment::Removed };
            self.cues(actor, &self.lib.effects[effect].cues, moment, cause);
        }
    }

    /// What a suspension or its end does to an instance's period and aura.
    pub fn follow_activity(&mut self, actor: ActorIx, serial: Serial) {
        let Some(instance) = self.w.actors.edit(actor).effect_mut(serial) else { return };
        let (definition, frame) = (&self.lib.effects[instance.effect], instance.frame(actor, Via::Tick));
        if std::mem::take(&mut instance.resumed) {
            match definition.period.as_ref().map_or(OnResume::Keep, |period| period.on_resume) {
                OnResume::Keep => {}
                OnResume::Reset => self.start_period(actor, serial),
                OnResume::TickAndReset => {
                    // A tick can suspend and resume its own effect with no step in between.
                    if !self.deeper(&frame, |sim| sim.tick_on_the_beat(actor, serial)) {
                        self.start_period(actor, serial);
                    }
                }
            }
        }
        if definition.aura.is_some() && self.w.actors[actor].presence >= Presence::Started {
            self.spread_aura(actor, serial);
        }
    }

    fn must_be_removed(&mut self, actor: ActorIx, serial: Serial) -> bool {
        let Some(instance) = self.w.actors[actor].effect(serial) else { return false };
        let (condition, frame) = (self.lib.effects[instance.effect].remove_if, instance.frame(actor, Via::Itself));
        condition.is_some_and(|condition| self.live_holds(actor, serial, &frame, condition))
    }

    pub fn review_removal(&mut self, actor: ActorIx, serial: Serial) {
        if self.must_be_removed(actor, serial)
            && let Some(instance) = self.w.actors.edit(actor).effect_mut(serial)
            && !std::mem::replace(&mut instance.doomed, true)
        {
            self.plan(Task::RemoveIf(actor, serial));
        }
    }

    /// Tests again, since what acted before it may have changed the answer.
    pub fn obey_remove_if(&mut self, actor: ActorIx, serial: Serial) {
        let Some(instance) = self.w.actors.edit(actor).effect_mut(serial) else { return };
        instance.doomed = false;
        let cause = instance.cause(Via::Condition);
        if self.must_be_removed(actor, serial) {
            self.remove_effect(actor, serial, cause);
        }
    }
}
