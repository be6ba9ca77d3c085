//! Applying an effect: the refusals in their order, then executing, adding or restacking.

use super::{Instance, time_left};
use crate::formula::Value;
use crate::id::{ActorIx, EffectIx};
use crate::library::{Duration, EffectDef, Folded, Interests, Overflow, Restack, SignalKind, Stacking, Topic, When};
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};
use crate::world::Sim;
use crate::world::actor::{Presence, Serial};
use crate::world::event::{CueMoment, EventKind, Fault, Limit, Refusal, Via};
use crate::world::frame::{Blame, Frame};
use crate::world::origin::Origin;
use crate::world::settle::Review;
use crate::world::signal::Signal;
use crate::world::step::Tie;
use crate::world::timer::{NEVER, Phase};
use crate::world::trace::Thread;

#[derive(Clone, Copy)]
pub(crate) struct Application<'t> {
    pub effect: EffectIx,
    /// Its source is the effect's.
    pub cause: Origin,
    pub level: Num,
    pub stacks: u32,
    pub duration: Option<Num>,
    pub tags: &'t TagSet,
    pub with: &'t [(u32, Value)],
    pub means: Means,
    /// The run or effect that takes its stacks back.
    pub bound_to: Option<&'t Frame<'t>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Means {
    Ordinary,
    /// Its modifiers have been paid with the rest of the cost.
    Cost,
    /// A reaction has sent it on, and none may do so again. It has passed its `chance` and `OutgoingEffect`.
    Redirected,
    /// It is tried ten times a second, so a refusal is not reported.
    Aura,
}

impl Application<'static> {
    #[inline]
    pub fn new(effect: EffectIx, cause: Origin, level: Num) -> Self {
        Self {
            effect,
            cause,
            level,
            stacks: 1,
            duration: None,
            tags: &NO_TAGS,
            with: &[],
            means: Means::Ordinary,
            bound_to: None,
        }
    }
}

/// The instance that a lasting effect went to, and the stacks that it added.
#[derive(Clone, Copy, Default)]
pub(crate) struct Applied {
    pub serial: Serial,
    pub stacks: u32,
}

impl Sim<'_> {
    #[inline(always)]
    pub fn apply(&mut self, target: ActorIx, application: &Application<'_>) -> Result<Applied, Refusal> {
        let &Application { effect, cause, stacks, .. } = application;
        if let Some(Folded { attribute, amount }) = self.lib.effects[effect].folded
            && stacks == 1
            && application.means == Means::Ordinary
            && !self.has_interest(target, Interests::APPLICATIONS)
            && !self.has_interest(cause.source, Interests::APPLICATIONS)
            && self.add_unnoticed(target, attribute, amount, Origin { effect: Some(effect), ..cause.by(Via::Itself) })
        {
            self.w.scratch.coverage.note_effect(effect);
            return Ok(Applied::default());
        }
        if let Some(bare) = &self.lib.effects[effect].bare
            && let Some(applied) = self.add_bare(target, application, bare)
        {
            return Ok(applied);
        }
        self.apply_in_full(target, application)
    }

    #[inline(never)]
    fn apply_in_full(&mut self, target: ActorIx, application: &Application<'_>) -> Result<Applied, Refusal> {
        let &Application { effect, cause, level, stacks, .. } = application;
        let definition = &self.lib.effects[effect];
        let mut new =
            Instance { input: self.w.scratch.chain.input, ..Instance::new(effect, cause, level, stacks, self.w.time) };
        if !application.tags.is_empty() {
            new.extra_mut(&mut self.w.scratch.extras).tags = application.tags.clone();
        }
        let admitted = self.admit(target, definition, application, &mut new).and_then(|limit| {
            self.clear_the_way(target, definition, &new);
            self.check_room(target, definition, &new).map(|()| limit)
        });
        if admitted.is_ok() {
            self.w.scratch.coverage.note_effect(effect);
        }
        match admitted {
            Ok(_) if definition.is_instant() => {
                self.execute_instant(target, definition, new, application.means);
                Ok(Applied::default())
            }
            Ok(limit) => Ok(self.add_or_restack(target, definition, new, limit, application)),
            Err(refusal) => {
                if application.means != Means::Aura {
                    self.emit(target, cause, EventKind::EffectRefused { effect: self.lib.id(effect), refusal });
                }
                self.w.scratch.discard(new);
                Err(refusal)
            }
        }
    }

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
    fn admit(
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

    /// The instance that `new` would stack on.
    fn pile(&self, target: ActorIx, definition: &EffectDef, new: &Instance) -> Option<&Instance> {
        let source = definition.stacking.as_ref()?.per_source.then_some(new.source);
        self.w.actors[target].instances(new.effect, source).next()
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

    #[inline]
    fn clear_the_way(&mut self, target: ActorIx, definition: &EffectDef, new: &Instance) {
        if !definition.removes.is_empty() {
            let (lib, cause) = (self.lib, new.cause(Via::Itself));
            let removed = |other: &Instance| other.effect != new.effect && other.matches(lib, &definition.removes);
            self.each_newest_first(target, u32::MAX, removed, |sim, serial| sim.remove_effect(target, serial, cause));
        }
        if !definition.cancels_abilities.is_empty() {
            self.cancel_abilities(target, &definition.cancels_abilities, new.cause(Via::Itself));
        }
    }

    /// Last, since reactions and removals on the way can change the answer.
    #[inline]
    fn check_room(&mut self, target: ActorIx, definition: &EffectDef, new: &Instance) -> Result<(), Refusal> {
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

    #[inline]
    fn execute_instant(&mut self, target: ActorIx, definition: &EffectDef, mut new: Instance, means: Means) {
        let via = if means == Means::Cost { Via::Cost } else { Via::Itself };
        let (cause, tags) = (new.cause(via), new.tags(self.lib));
        if means != Means::Cost {
            self.execute_all(&new.loose_frame(target, via), &definition.modifiers, new.stacks, &tags);
        }
        self.cues(target, &definition.cues, CueMoment::Executed, cause);
        if definition.on_apply.is_some() {
            new.serial = self.w.actors.edit(target).next_serial();
            let frame = new.frame(target, via);
            self.w.scratch.ended_effects.push((target, new));
            self.execute_steps(&frame, definition.on_apply);
        } else {
            self.w.scratch.discard(new);
        }
        self.signal_effect(target, SignalKind::EffectApplied, cause, &tags);
    }

    /// Raises `EffectApplied` or `EffectRemoved`.
    #[inline(always)]
    pub fn signal_effect(&mut self, holder: ActorIx, kind: SignalKind, cause: Origin, tags: &TagSet) {
        if let Some(effect) = cause.effect.filter(|_| self.listens(holder, When::any(kind))) {
            self.raise_about_effect(holder, kind, effect, Blame { cause, tags });
        }
    }

    #[inline(never)]
    fn raise_about_effect(&mut self, holder: ActorIx, kind: SignalKind, effect: EffectIx, blame: Blame<'_>) {
        let mut signal = Signal::new(When::any(kind), holder, blame);
        signal.tags.add(&self.lib.effects[effect].matched_by);
        self.raise(holder, &mut signal);
    }

    fn add_or_restack(
        &mut self,
        target: ActorIx,
        definition: &EffectDef,
        new: Instance,
        limit: u32,
        application: &Application<'_>,
    ) -> Applied {
        let (by, cause, tags) = (application.cause, new.cause(Via::Itself), new.tags(self.lib));
        let pile = self.pile(target, definition, &new).map(|pile| pile.serial).zip(definition.stacking.as_ref());
        let outer = self.w.trace.at;
        let applied = match pile {
            Some((serial, stacking)) => self.restack(target, serial, stacking, new, limit, by),
            None => self.add(target, definition, new, limit, by),
        };
        let serial = applied.serial;
        self.w.trace.begin(Thread::Serial(target, serial));
        // Tied before it settles, since what it causes may end its owner.
        let tie = Tie::Stacks { actor: target, serial, stacks: applied.stacks };
        let orphaned = applied.stacks > 0 && application.bound_to.is_some_and(|owner| !self.tie(owner, tie));
        self.touch(target, Topic::EFFECTS);
        self.keeping(target, serial, |sim| {
            sim.settle(Blame { cause, tags: &tags });
            let period = definition.period.as_ref();
            if period.is_some() && pile.is_none_or(|(_, stacking)| stacking.resets_period) {
                sim.start_period(target, serial);
            }
            if pile.is_none() {
                sim.show_activity(target, serial, by);
            }
            if let Some(instance) = definition.on_apply.and_then(|_| sim.w.instance(target, serial)) {
                sim.execute_steps(&instance.frame(target, Via::Itself), definition.on_apply);
            }
            let beating = |sim: &Self| sim.w.actors[target].effect(serial).is_some_and(|it| it.next_tick != NEVER);
            if pile.is_none() && period.is_some_and(|period| period.tick_at_start) && beating(sim) {
                sim.tick_on_the_beat(target, serial);
            }
            if pile.is_none() && definition.aura.is_some() && sim.w.actors[target].presence >= Presence::Started {
                sim.spread_aura(target, serial);
            }
        });
        self.signal_effect(target, SignalKind::EffectApplied, cause, &tags);
        if orphaned {
            self.undo(tie, by);
        }
        self.w.trace.at = outer;
        applied
    }

    fn add(&mut self, target: ActorIx, definition: &EffectDef, mut new: Instance, limit: u32, by: Origin) -> Applied {
        let holder = self.w.actors.edit(target);
        (new.serial, new.stacks) = (holder.next_serial(), new.stacks.min(limit));
        let Instance { serial, effect, stacks, expires, .. } = new;
        let index = holder.effects.len();
        holder.put_on(self.lib, new);
        self.emit(
            target,
            by,
            EventKind::EffectAdded { effect: self.lib.id(effect), stacks, duration: time_left(expires, self.w.time) },
        );
        self.arm(expires, Phase::Expiry, target, serial);
        if definition.can_be_suspended() {
            self.mark(target, definition.rank);
        } else {
            self.set_active(target, index, true);
        }
        if definition.remove_if.is_some() {
            self.review(Review::Effect(target, serial));
        }
        Applied { serial, stacks }
    }

    fn restack(
        &mut self,
        target: ActorIx,
        serial: Serial,
        stacking: &Stacking,
        mut new: Instance,
        limit: u32,
        by: Origin,
    ) -> Applied {
        let (now, frame) = (self.w.time, new.loose_frame(target, Via::Itself));
        let share = if let Restack::Carry(share) = stacking.duration { self.number(&frame, share) } else { Num::ZERO };
        let old = self.w.actors.edit(target).effect_mut(serial).expect("the pile was just found");
        let left = time_left(old.expires, now).unwrap_or(NEVER);
        let expires = match stacking.duration {
            Restack::Refresh => new.expires,
            Restack::Keep => old.expires,
            Restack::Extend => new.expires + left,
            Restack::Carry(_) => new.expires + left.min(new.duration * share).max(Num::ZERO),
        };
        let stacks = old.stacks.saturating_add(new.stacks).min(limit);
        let added = stacks.saturating_sub(old.stacks);
        (old.source, old.ability, old.level, old.duration) = (new.source, new.ability, new.level, new.duration);
        old.input = new.input;
        if old.extra.is_some() || new.extra.is_some() {
            let pool = &mut self.w.scratch.extras;
            let (old, new) = (old.extra_mut(pool), new.extra_mut(pool));
            std::mem::swap(&mut old.variables, &mut new.variables);
            std::mem::swap(&mut old.tags, &mut new.tags);
        }
        self.w.scratch.discard(new);
        self.change_instance(target, serial, stacks, expires, by);
        if self.w.is_preview() {
            self.set_going(target, serial);
        }
        Applied { serial, stacks: added }
    }
}
