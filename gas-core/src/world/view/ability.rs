//! Reading an actor's abilities and runs.

use super::{ActorView, WorldView};
use crate::handle::{AbilityId, ActorId, AttributeId};
use crate::id::{AbilityIx, TagIx};
use crate::library::{Pc, Step, Topic, Wait};
use crate::num::Num;
use crate::world::ability::{Aimed, Run, Start, frame_of};
use crate::world::effect::{Instance, time_left};
use crate::world::event::{Refusal, Via};
use crate::world::frame::{Context, Home};
use crate::world::origin::Origin;
use crate::world::timer::NEVER;
use crate::world::{Aim, Evaluator};

/// An ability as one actor has it, talents included. One that it does not know reads as it would at level 1.
#[derive(Clone, Copy)]
pub struct AbilityView<'w> {
    pub(super) user: ActorView<'w>,
    pub(super) ability: AbilityIx,
    pub(super) level: Option<Num>,
}

/// Why an ability cannot be pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{refusal}")]
#[non_exhaustive]
pub struct Obstacle {
    /// What a press would be refused with.
    pub refusal: Refusal,
    /// Seconds by which time alone will have cleared this reason; `None` if it will not, or if that cannot be known.
    pub clears_in: Option<Num>,
}

/// An ability's uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charges {
    /// Those that are not spent.
    pub left: u32,
    /// How many it has when none is spent.
    pub max: u32,
    /// How far the next has got to coming back.
    pub next: Option<Progress>,
}

/// How far something that takes time has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Seconds to go.
    pub remaining: Num,
    /// Seconds in all. It is above 0, and no less than `remaining`.
    pub duration: Num,
}

impl Progress {
    pub(super) fn new(remaining: Num, duration: Num) -> Self {
        Self { remaining, duration: duration.max(remaining).max(Num::from_millionths(1)) }
    }

    /// From 0 at its start to 1 at its end.
    pub fn fraction(self) -> Num {
        Num::ONE - self.remaining / self.duration
    }
}

impl Instance {
    pub(super) fn progress(&self, now: Num) -> Option<Progress> {
        // One that was given an end later has no duration of its own.
        let duration = if self.duration == NEVER { self.expires - self.began } else { self.duration };
        time_left(self.expires, now).map(|remaining| Progress::new(remaining, duration))
    }
}

impl<'w> ActorView<'w> {
    /// One ability, whether or not it knows that.
    pub fn ability(self, ability: AbilityId) -> Result<AbilityView<'w>, Refusal> {
        Ok(AbilityView { user: self, ability: self.shown(ability, |_| Topic::ABILITIES)?, level: None })
    }

    /// Those that it knows, in the order granted.
    pub fn abilities(self) -> impl Iterator<Item = AbilityView<'w>> {
        self.actor.more().known.iter().map(move |known| AbilityView { user: self, ability: known.ability, level: None })
    }

    /// Its runs, oldest first.
    pub fn runs(self) -> impl Iterator<Item = RunView<'w>> {
        self.actor.more().runs.iter().map(move |run| RunView { world: self.world, run })
    }
}

impl<'w> AbilityView<'w> {
    /// Which ability this is.
    pub fn id(self) -> AbilityId {
        self.user.world.lib.id(self.ability)
    }

    /// The same ability as it would be at another level, for "next rank" texts.
    #[must_use]
    pub fn at_level(self, level: impl Into<Num>) -> Self {
        Self { level: Some(level.into()), ..self }
    }

    fn start(self, aimed: Aimed) -> Start<'static> {
        Start { level: self.level, ..Start::new(self.ability, aimed, Origin::new(self.user.actor.id, Via::Input)) }
    }

    fn ask<T>(self, home: Home<'_>, question: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        question(&mut self.user.world.evaluator(&frame_of(self.user.actor.id, self.ability, home)))
    }

    /// Asks in the run that a press would begin.
    pub(super) fn in_draft<T>(self, question: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        let (user, mut context) = (self.user.actor.id, Context::default());
        self.ask(Home::Actor, |it| it.draft(&it.w.actors[user], &self.start(Aimed::nowhere()), &mut context));
        self.ask(Home::Context(&context), question)
    }

    /// The level at which it would start.
    pub fn level(self) -> Num {
        let own = || self.ask(Home::Actor, |it| it.level_of(&it.w.actors[self.user.actor.id], self.ability));
        self.level.or_else(own).unwrap_or(Num::ONE)
    }

    /// What [`World::press`](crate::World::press) would say now, and for how long that holds.
    ///
    /// # Errors
    /// The first reason that it would be refused.
    pub fn can_press(self, aim: impl Into<Aim>) -> Result<(), Obstacle> {
        let aimed = self.user.world.w.check_aim(aim.into()).map_err(|refusal| Obstacle { refusal, clears_in: None })?;
        self.check(&self.start(aimed))
    }

    /// As [`can_press`](Self::can_press) with its `target` left untested, which is what an ability bar shows. So is an
    /// `activate_if` or `cancel_if` that comes to read `target` or `aim`.
    ///
    /// # Errors
    /// The first other reason that it would be refused.
    pub fn readiness(self) -> Result<(), Obstacle> {
        self.check(&Start { any_target: true, ..self.start(Aimed::nowhere()) })
    }

    fn check(self, start: &Start<'_>) -> Result<(), Obstacle> {
        let (lib, user) = (self.user.world.lib, self.user.actor);
        if user.runs_of(self.ability).any(|run| run.waits(lib).any(|wait| matches!(wait.1, Wait::Press))) {
            return Ok(());
        }
        let verdict = self.ask(Home::Actor, |it| it.check_start(&it.w.actors[user.id], start, &mut Context::default()));
        let verdict = verdict.and_then(|()| if self.has_room() { Ok(()) } else { Err(Refusal::Limit) });
        verdict.map_err(|refusal| Obstacle { refusal, clears_in: self.clears_in(refusal) })
    }

    /// Whether one more run is within the limit, once its start has cancelled those that it does.
    fn has_room(self) -> bool {
        let (WorldView { lib, w }, runs) = (self.user.world, &self.user.actor.more().runs);
        let definition = &lib.abilities[self.ability];
        let cancelled = |run: &Run| {
            (definition.retrigger && run.ability == self.ability)
                || run.context.tags.intersects(&definition.cancels_abilities)
        };
        runs.iter().filter(|run| !cancelled(run)).count() < w.limits.runs_per_actor as usize
    }

    fn clears_in(self, refusal: Refusal) -> Option<Num> {
        let (world, user) = (self.user.world, self.user.actor);
        let (lib, now, runs) = (world.lib, world.time(), || user.more().runs.iter().map(|run| RunView { world, run }));
        let ending = |instance: &Instance| instance.time_until_stacks(lib, 0, now);
        let longest = |mut all: &mut dyn Iterator<Item = Option<Num>>| {
            (&mut all).try_fold(Num::ZERO, |max, it| Some(max.max(it?)))
        };
        let runs_of = |ability| longest(&mut runs().filter(|it| it.run.ability == ability).map(RunView::ends_in));
        let goes_in = |tag: TagIx| {
            let gives = |tags: &[TagIx]| tags.iter().any(|&given| lib.tags[given].lineage.contains(tag));
            let loose = user.tags.exact().filter(|&(held, _, loose)| loose > 0 && gives(&[held])).map(|_| None);
            let by_effects = user.active_effects().filter(|it| gives(&lib.effects[it.effect].grants_tags)).map(ending);
            let by_runs = runs().filter(|it| gives(&lib.abilities[it.run.ability].grants_tags)).map(RunView::ends_in);
            longest(&mut loose.chain(by_effects).chain(by_runs))
        };
        match refusal {
            // `remaining` leaves out what no timer will end.
            Refusal::Cooldown { remaining } => {
                let shared = lib.abilities[self.ability].cooldown_effects.iter();
                let mut tags = shared.flat_map(|&effect| &lib.effects[effect].grants_tags).map(|&tag| goes_in(tag));
                let Charges { left, max, next } = self.charges();
                longest(&mut tags).filter(|_| left > 0 || (max > 0 && next.is_some())).map(|it| it.max(remaining))
            }
            Refusal::AlreadyActive => runs_of(self.ability),
            Refusal::BlockedByAbility(ability) => runs_of(lib.number(ability)?),
            Refusal::BlockedByEffect(effect) => {
                longest(&mut user.instances(lib.number(effect)?, None).filter(|it| it.active).map(ending))
            }
            Refusal::BlockedTag(tag) => goes_in(lib.number(tag)?),
            _ => None,
        }
    }

    /// What a commit would take from each pool, by `cost` and `cost_effect`.
    pub fn cost(self) -> impl Iterator<Item = (AttributeId, Num)> {
        let lib = self.user.world.lib;
        self.in_draft(|run| run.cost(self.ability)).into_iter().map(move |(pool, amount)| (lib.id(pool), amount))
    }

    /// The seconds of cooldown that a commit would start.
    pub fn cooldown(self) -> Num {
        self.in_draft(|run| run.cooldown_seconds(self.ability)).max(Num::ZERO)
    }

    /// How far it is from being refused by no cooldown, its own or a shared one. `None` if none refuses it.
    pub fn cooling(self) -> Option<Progress> {
        let (lib, user, now) = (self.user.world.lib, self.user.actor, self.user.world.time());
        let remaining = self.ask(Home::Actor, |it| it.cooldown_left(&it.w.actors[user.id], self.ability))?;
        let definition = &lib.abilities[self.ability];
        let is_its = |instance: &&Instance| {
            let tags = || definition.cooldown_effects.iter().flat_map(|&shared| &lib.effects[shared].grants_tags);
            definition.cooldown.as_ref().is_some_and(|own| own.effect == instance.effect)
                || tags().any(|&tag| lib.effects[instance.effect].matched_by.contains(tag))
        };
        let mut timers = user.effects.iter().filter(is_its).filter_map(|instance| instance.progress(now));
        Some(timers.find(|timer| timer.remaining == remaining).unwrap_or(Progress::new(remaining, remaining)))
    }

    /// Its uses. One with no cooldown always has its one.
    pub fn charges(self) -> Charges {
        let (lib, user) = (self.user.world.lib, self.user.actor);
        let (max, spent) = self.ask(Home::Actor, |it| it.charges(&it.w.actors[user.id], self.ability, self.level));
        let timer = lib.abilities[self.ability].cooldown.as_ref().and_then(|it| user.instances(it.effect, None).next());
        Charges { left: max.saturating_sub(spent), max, next: timer.and_then(|it| it.progress(self.user.world.time())) }
    }

    /// The `range` of its `target`, if it has one.
    pub fn range(self) -> Option<Num> {
        self.in_draft(|run| run.range(self.ability))
    }

    /// Its runs, oldest first.
    pub fn runs(self) -> impl Iterator<Item = RunView<'w>> {
        self.user.runs().filter(move |it| it.run.ability == self.ability)
    }
}

/// One use of an ability that is under way.
#[derive(Clone, Copy)]
pub struct RunView<'w> {
    world: WorldView<'w>,
    run: &'w Run,
}

impl RunView<'_> {
    /// Whose run it is.
    pub fn ability(self) -> AbilityId {
        self.world.lib.id(self.run.ability)
    }

    /// Whom it is aimed at.
    pub fn target(self) -> Option<ActorId> {
        self.world.w.somebody(self.run.context.target)
    }

    /// Seconds since it began.
    pub fn elapsed(self) -> Num {
        self.world.time() - self.run.context.began
    }

    /// For a cast bar: how far its `Wait` or `Montage` has got; of several, the one that ends last. `None` if it waits
    /// only for other things.
    pub fn progress(self) -> Option<Progress> {
        let last = self.run.parked().filter(|wait| wait.until != NEVER).max_by_key(|wait| wait.until)?;
        Some(Progress::new(last.until - self.world.time(), last.until - last.since))
    }

    /// Known only if all that it waits for is time, and no other wait can follow.
    fn ends_in(self) -> Option<Num> {
        let (lib, first) = (self.world.lib, self.run.parked().next()?.pc);
        let at = |pc: Pc| self.run.parked().find(|wait| wait.pc == pc);
        let waits_again = |pc: Pc| match lib.steps[pc as usize] {
            Step::Wait(_) => at(pc).is_none_or(|wait| wait.until == NEVER),
            Step::Jump(head) => self.run.parked().any(|wait| (head..pc).contains(&wait.pc)),
            _ => false,
        };
        let known = !(first..lib.program_at(first).steps.end).any(waits_again);
        self.progress().filter(|_| known).map(|progress| progress.remaining)
    }
}

impl std::fmt::Debug for AbilityView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AbilityView").field(&self.user.world.lib.name(self.ability)).finish()
    }
}

impl std::fmt::Debug for RunView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("RunView").field(&self.world.lib.name(self.run.ability)).finish()
    }
}
