//! Applying an effect: executing, adding or restacking it, once it is admitted.

use super::{Instance, time_left};
use crate::formula::Value;
use crate::id::{ActorIx, EffectIx};
use crate::library::{EffectDef, Folded, Interests, Restack, SignalKind, Stacking, Topic, When};
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};
use crate::world::Sim;
use crate::world::actor::{Presence, Serial};
use crate::world::event::{CueMoment, EventKind, Refusal, Via};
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
        if let Some(Folded { attribute, amount, .. }) = self.lib.effects[effect].folded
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

    /// The instance that `new` would stack on.
    pub(super) fn pile(&self, target: ActorIx, definition: &EffectDef, new: &Instance) -> Option<&Instance> {
        let source = definition.stacking.as_ref()?.per_source.then_some(new.source);
        self.w.actors[target].instances(new.effect, source).next()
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
