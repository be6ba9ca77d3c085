//! Gaining and losing abilities, and the triggers that start them.

use smallvec::SmallVec;

use super::{Grantor, Kept, Known, Start, cause_of};
use crate::id::{AbilityIx, ActorIx};
use crate::library::{SignalKind, Topic, Trigger, TriggerWhen, When, WhenLost};
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::{Presence, Serial};
use crate::world::event::{EventKind, Via};
use crate::world::frame::{Context, Locals};
use crate::world::origin::Origin;
use crate::world::settle::Task;
use crate::world::signal::Signal;

impl Sim<'_> {
    /// Adds a grant, or changes the level of one. The caller settles the change.
    pub fn give(&mut self, actor: ActorIx, ability: AbilityIx, grantor: Grantor, level: Num, by: Origin) {
        let holder = self.w.actors.edit(actor);
        let before = holder.known(ability).map(Known::level);
        if let Some(known) = holder.known_mut(ability) {
            match known.grants.iter().position(|grant| grant.0 == grantor) {
                // An effect that restacks is no newer a grant than it was.
                Some(at) if matches!(grantor, Grantor::Effect(_)) => known.grants[at].1 = level,
                _ => {
                    known.grants.retain(|grant| grant.0 != grantor);
                    known.grants.push((grantor, level));
                }
            }
        } else {
            let (serial, started) = (holder.next_serial(), holder.presence >= Presence::Started);
            let (grants, greeted) = (SmallVec::from_buf([(grantor, level)]), matches!(grantor, Grantor::Once(_)));
            holder.more_mut().known.push(Known { serial, ability, grants, kept: None, greeted });
            holder.interests |= self.lib.abilities[ability].trigger_interests;
            if started {
                self.plan(Task::PrepareVariables(actor, ability));
                self.plan(Task::Greet(actor, serial));
            }
        }
        if self.w.actors[actor].known(ability).map(Known::level) != before {
            self.emit(actor, by, EventKind::AbilityGranted { ability: self.lib.id(ability), level });
            self.touch(actor, Topic::ABILITIES);
        }
    }

    /// Takes a grant away. The caller settles the change.
    pub fn withdraw(&mut self, actor: ActorIx, ability: AbilityIx, grantor: Grantor, when_lost: WhenLost) {
        let holder = self.w.actors.edit(actor);
        let Some(known) = holder.known_mut(ability) else { return };
        let Some(at) = known.grants.iter().position(|grant| grant.0 == grantor) else { return };
        if when_lost == WhenLost::Keep {
            known.grants[at].0 = Grantor::Direct;
            let mut direct = (0..known.grants.len()).filter(|&at| known.grants[at].0 == Grantor::Direct);
            if let (Some(older), Some(_)) = (direct.next(), direct.next()) {
                known.grants.remove(older);
            }
            return;
        }
        known.grants.remove(at);
        if known.grants.is_empty() {
            holder.more_mut().known.retain(|known| known.ability != ability);
            holder.review_interests(self.lib);
            self.emit(
                actor,
                cause_of(actor, ability, Via::Ending),
                EventKind::AbilityLost { ability: self.lib.id(ability) },
            );
            if when_lost == WhenLost::Cancel {
                self.plan(Task::CancelUngranted(actor, ability));
            }
        }
        self.touch(actor, Topic::ABILITIES);
    }

    pub fn grant(&mut self, actor: ActorIx, ability: AbilityIx, level: Num, by: Origin) {
        self.give(actor, ability, Grantor::Direct, level, by);
        self.settle(by.into());
    }

    pub fn revoke(&mut self, actor: ActorIx, ability: AbilityIx, by: Origin) {
        let revocable =
            |known: &Known| known.grants.iter().map(|grant| grant.0).find(|it| !matches!(it, Grantor::Effect(_)));
        while let Some(grantor) = self.w.actors[actor].known(ability).and_then(revocable) {
            self.withdraw(actor, ability, grantor, WhenLost::Finish);
        }
        self.plan(Task::CancelUngranted(actor, ability));
        self.settle(by.into());
    }

    /// Grants an ability for one run, which starts now.
    pub fn grant_once(&mut self, actor: ActorIx, start: Start<'_>, level: Num) {
        let grantor = Grantor::Once(self.w.actors.edit(actor).next_serial());
        self.give(actor, start.ability, grantor, level, start.cause);
        self.settle(start.cause.into());
        if self.start_or_report(actor, &Start { once: Some(grantor), ..start }).is_err() {
            self.withdraw(actor, start.ability, grantor, WhenLost::Finish);
            self.settle(start.cause.into());
        }
    }

    pub fn cancel_ungranted(&mut self, actor: ActorIx, ability: AbilityIx, by: Origin) {
        if self.w.actors[actor].known(ability).is_none() {
            self.cancel_runs(actor, by, |run| run.ability == ability);
        }
    }

    /// Sets the variables that a `PerActor` ability keeps, if that has not been done at its present level.
    pub fn prepare_variables(&mut self, actor: ActorIx, ability: AbilityIx) {
        let definition = &self.lib.abilities[ability];
        let Some(known) = self.w.actors[actor].known(ability).filter(|_| definition.keeps_variables()) else { return };
        let set_at = known.kept.as_ref().map(|kept| kept.level);
        if set_at.is_some() && definition.by_level.is_empty() {
            return;
        }
        let level = self.about_ability(actor, ability, |evaluator, user| evaluator.level_of(user, ability));
        if let Some(level) = level.filter(|_| level != set_at) {
            let mut context = Context { level, began: self.w.time, ..Context::default() };
            self.about_ability(actor, ability, |evaluator, user| {
                evaluator.draft_variables(user, ability, &mut context)
            });
            if let Some(known) = self.w.actors.edit(actor).known_mut(ability) {
                known.kept = Some(Kept { variables: context.locals.values.into_vec(), level });
            }
        }
    }

    /// Gives a newly known ability's `Granted` and `TagPresent` triggers their turn.
    pub fn greet(&mut self, actor: ActorIx, serial: Serial, by: Origin) {
        let holder = self.w.actors.edit(actor);
        let Some(known) = holder.more_mut().known.iter_mut().find(|known| known.serial == serial) else { return };
        let ability = known.ability;
        if std::mem::replace(&mut known.greeted, true) || self.lib.abilities[ability].triggers.is_empty() {
            return;
        }
        let signal = Signal::new(When::default(), actor, by.into());
        self.pull_triggers(actor, ability, &signal, |sim, when| sim.trigger_stands(actor, when));
    }

    /// Whether a trigger stands for a state, and the actor is in it.
    pub fn trigger_stands(&self, actor: ActorIx, when: TriggerWhen) -> bool {
        match when {
            TriggerWhen::Granted => true,
            TriggerWhen::TagPresent(tag) => self.w.actors[actor].tags.has(tag),
            TriggerWhen::Signal(_) => false,
        }
    }

    /// Lets an ability's triggers hear the signal that is at `index` in the scratch.
    pub fn trigger(&mut self, actor: ActorIx, serial: Serial, ability: AbilityIx, index: usize) {
        let Some(known) = self.w.actors[actor].known(ability).filter(|known| known.serial == serial) else { return };
        let (lib, greeted, signal) = (self.lib, known.greeted, &self.w.scratch.signals[index]);
        let lost_tag = |when| matches!(when, TriggerWhen::TagPresent(tag) if signal.when == When::new(SignalKind::TagRemoved, tag));
        let triggers = &lib.abilities[ability].triggers;
        if greeted && triggers.iter().any(|trigger| lost_tag(trigger.when)) {
            self.cancel_runs(actor, signal.cause.by(Via::Trigger), |run| run.ability == ability);
        }
        let signal = &self.w.scratch.signals[index];
        let hears = |signal: &Signal, when| match when {
            TriggerWhen::Signal(when) => signal.matches(lib, when),
            TriggerWhen::TagPresent(tag) => greeted && signal.when == When::new(SignalKind::TagAdded, tag),
            TriggerWhen::Granted => false,
        };
        if !self.w.scratch.chain.cut && triggers.iter().any(|trigger| hears(signal, trigger.when)) {
            let signal = Signal { change: None, ..signal.clone() };
            self.pull_triggers(actor, ability, &signal, |_, when| hears(&signal, when));
        }
    }

    /// Starts the ability once, if any trigger that is `pulled` passes its `if`.
    pub fn pull_triggers(
        &mut self,
        actor: ActorIx,
        ability: AbilityIx,
        signal: &Signal,
        pulled: impl Fn(&Self, TriggerWhen) -> bool,
    ) {
        let aimed = self.w.aimed(signal.other_than(actor), None);
        let start = Start { event: Some(signal), ..Start::new(ability, aimed, signal.cause.by(Via::Trigger)) };
        let triggers = &self.lib.abilities[ability].triggers;
        // A client follows the state that its local abilities' other triggers stand for.
        let only_signals = self.is_local(ability) && !self.w.replica.as_ref().is_some_and(|it| it.starting_local);
        let passes = |trigger: &Trigger| {
            pulled(self, trigger.when)
                && (!only_signals || matches!(trigger.when, TriggerWhen::Signal(_)))
                && (trigger.condition.is_none()
                    || self.previewing(actor, &start, |sim, frame| sim.holds(frame, trigger.condition)))
        };
        if triggers.iter().any(passes) {
            // A refusal has been reported, and nobody waits for the answer.
            let _ = self.start_or_report(actor, &start);
        }
    }
}

impl Known {
    /// That of the newest grant.
    pub fn level(&self) -> Num {
        self.grants.last().map_or(Num::ONE, |grant| grant.1)
    }

    pub fn direct_level(&self) -> Option<Num> {
        self.grants.iter().find(|grant| grant.0 == Grantor::Direct).map(|grant| grant.1)
    }
}

impl Kept {
    /// Where its variables' own formulas stand.
    pub fn context(&self) -> Context {
        Context {
            level: self.level,
            locals: Locals { values: self.variables[..].into(), ..Locals::EMPTY },
            ..Context::default()
        }
    }
}
