//! Starting a run: the refusals in their order, then the start itself.

use super::{Grantor, Run};
use crate::formula::Value;
use crate::geometry::Point;
use crate::id::{AbilityId, ActorId};
use crate::library::{AbilityDef, Instancing, Interests, NetExecution, Property, SignalKind, Target, Topic, When};
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};
use crate::world::Sim;
use crate::world::actor::{Actor, Presence, Serial};
use crate::world::evaluate::Evaluator;
use crate::world::event::{Cause, EventKind, Fault, Limit, Refusal, Via};
use crate::world::frame::{Blame, Context, Frame, Home};
use crate::world::settle::Review;
use crate::world::signal::Signal;

/// What an ability was aimed at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aimed {
    pub target: ActorId,
    pub at: Option<Point>,
    /// Where the target stood.
    pub stood: Option<Point>,
}

impl Aimed {
    pub fn nowhere() -> Self {
        Self { target: ActorId::NOBODY, at: None, stood: None }
    }

    /// Aimed at nothing, an ability is aimed at where its user stands.
    pub fn point(&self, user: &Actor, now: Num) -> Point {
        self.at.or(self.stood).unwrap_or_else(|| user.position_at(now))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Start<'t> {
    pub ability: AbilityId,
    pub aimed: Aimed,
    pub cause: Cause,
    pub event: Option<&'t Signal>,
    pub tags: &'t TagSet,
    pub free: bool,
    pub once: Option<Grantor>,
}

impl Start<'static> {
    pub fn new(ability: AbilityId, aimed: Aimed, cause: Cause) -> Self {
        Self { ability, aimed, cause, event: None, tags: &NO_TAGS, free: false, once: None }
    }
}

impl Sim<'_> {
    pub fn aimed(&self, target: ActorId, at: Option<Point>) -> Aimed {
        Aimed { target, at, stood: target.somebody().map(|target| self.w.actors[target].position_at(self.w.time)) }
    }

    pub fn start_or_report(&mut self, actor: ActorId, start: &Start<'_>) -> Result<(), Refusal> {
        self.start(actor, start).inspect_err(|&refusal| {
            self.emit(actor, start.cause, EventKind::AbilityRefused { ability: start.ability, refusal, queued: false });
        })
    }

    pub fn start(&mut self, actor: ActorId, start: &Start<'_>) -> Result<(), Refusal> {
        let (ability, definition) = (start.ability, &self.lib.abilities[start.ability]);
        self.check_granted(actor, ability)?;
        if start.cause.via == Via::Input && !definition.net.security.player_may_start() {
            return Err(Refusal::NetSecurity);
        }
        if !start.free {
            self.check_cooldown(actor, ability)?;
        }
        let run = self.draft_run(actor, start, false);
        let frame = run.draft_frame(actor);
        let mut result = self.check_start(&frame, definition, start);
        let outside = Frame::new(actor, Home::Actor, frame.cause);
        let mut run = Some(run);
        if result.is_ok() && !self.deeper(&outside, |sim| result = sim.begin(actor, definition, start, &mut run)) {
            result = Err(Refusal::Limit);
        }
        if let Some(unused) = run {
            self.w.scratch.runs.give(unused);
        }
        result
    }

    fn check_granted(&self, actor: ActorId, ability: AbilityId) -> Result<(), Refusal> {
        let user = &self.w.actors[actor];
        if user.presence < Presence::Leaving && user.known(ability).is_some() {
            Ok(())
        } else {
            Err(Refusal::NotGranted)
        }
    }

    /// A run with no variables yet.
    pub fn blank_run(&mut self, actor: ActorId, start: &Start<'_>) -> Box<Run> {
        let (ability, mut run) = (start.ability, self.w.scratch.runs.take());
        let granted = self.w.actors[actor].known(ability).map_or(Num::ONE, |known| known.level());
        let mut locals = std::mem::take(&mut run.context.locals);
        locals.clear();
        run.context = Context {
            level: self.modified(actor, ability, Property::Level, granted),
            began: self.w.time,
            target: start.aimed.target,
            aim: start.aimed.point(&self.w.actors[actor], self.w.time),
            event: start.event.cloned().unwrap_or_default(),
            tags: self.lib.abilities[ability].tags.with(start.tags),
            locals,
            ..Context::default()
        };
        run.strands.clear();
        run.ties.clear();
        run.montages.clear();
        (run.ability, run.free, run.once) = (ability, start.free, start.once);
        (run.tickets_issued, run.committed, run.doomed) = (0, false, false);
        run
    }

    /// The run that `start` would begin. A `preview` leaves no trace.
    pub fn draft_run(&mut self, actor: ActorId, start: &Start<'_>, preview: bool) -> Box<Run> {
        self.prepare_variables(actor, start.ability);
        let mut run = self.blank_run(actor, start);
        match self.w.actors[actor].known(start.ability).and_then(|known| known.variables.as_ref()) {
            Some(kept) => run.context.locals.values.extend_from_slice(kept),
            None => self.set_fresh_variables(actor, &mut run, preview),
        }
        for (slot, value) in (0..).zip(&mut run.context.locals.values) {
            if let Value::Number(number) = value {
                *number = self.modified(actor, start.ability, Property::Variable(slot), *number);
            }
        }
        run
    }

    pub fn set_fresh_variables(&mut self, actor: ActorId, run: &mut Run, preview: bool) {
        for variable in &self.lib.abilities[run.ability].variables {
            let frame = run.draft_frame(actor);
            let value = match variable.initial {
                Some(formula) if preview => Evaluator::new(self.lib, self.w, frame).value(formula.root, variable.kind),
                Some(formula) => self.value(&frame, formula, variable.kind),
                None => Value::Nothing,
            };
            run.context.locals.values.push(value);
        }
    }

    /// The refusals from `Cost` on.
    fn check_start(&mut self, frame: &Frame<'_>, definition: &AbilityDef, start: &Start<'_>) -> Result<(), Refusal> {
        let (lib, ability) = (self.lib, start.ability);
        if !start.free {
            self.check_cost(frame, ability)?;
        }
        let user = &self.w.actors[frame.actor];
        let replaced = definition.retrigger && user.runs_of(ability).next().is_some();
        let own =
            |tag| definition.grants_tags.iter().filter(|&&own| replaced && lib.tags[own].lineage.contains(tag)).count();
        if let Some(&tag) =
            definition.blocked_tags.iter().find(|&&tag| user.tags.has(tag) && user.tags.count(tag) as usize > own(tag))
        {
            return Err(Refusal::BlockedTag(tag));
        }
        if let Some(&tag) = definition.required_tags.iter().find(|&&tag| !user.tags.has(tag)) {
            return Err(Refusal::MissingTag(tag));
        }
        if user.interests.overlaps(Interests::BLOCKS) {
            let runs = user.more().runs.iter().filter(|run| !(replaced && run.ability == ability));
            let by_runs = runs.map(|run| &lib.abilities[run.ability].blocks_abilities);
            let by_effects = user.active_effects().map(|instance| &lib.effects[instance.effect].blocks_abilities);
            if by_runs
                .chain(by_effects)
                .any(|blocked| blocked.intersects(&definition.tags) || blocked.intersects(start.tags))
            {
                return Err(Refusal::BlockedByAbility);
            }
        }
        if !definition.waits_for_target && !self.accepts_aim(frame, ability, &start.aimed) {
            return Err(Refusal::BadTarget);
        }
        if !self.holds(frame, definition.activate_if)
            || (definition.cancel_if.is_some() && self.holds(frame, definition.cancel_if))
        {
            return Err(Refusal::Condition);
        }
        if replaced { Ok(()) } else { self.check_not_running(frame.actor, ability) }
    }

    fn check_not_running(&self, actor: ActorId, ability: AbilityId) -> Result<(), Refusal> {
        let one_at_a_time = self.lib.abilities[ability].instancing == Instancing::PerActor;
        if one_at_a_time && self.w.actors[actor].runs_of(ability).next().is_some() {
            Err(Refusal::AlreadyActive)
        } else {
            Ok(())
        }
    }

    /// Whether an aim passes the ability's `target`.
    pub fn accepts_aim(&mut self, frame: &Frame<'_>, ability: AbilityId, aimed: &Aimed) -> bool {
        let Some(Target { needs_actor, range, filter }) = self.lib.abilities[ability].target else { return true };
        let (target, now) = (&self.w.actors[aimed.target], self.w.time);
        let (center, radius) = match aimed.at {
            Some(point) if !needs_actor => (point, Num::ZERO),
            _ if target.exists() => (target.position_at(now), target.radius),
            _ => return false,
        };
        let in_range = self.maybe_number(frame, range).is_none_or(|range| {
            let reach = self.modified(frame.actor, ability, Property::Range, range) + radius;
            self.w.actors[frame.actor].position_at(now).within(center, reach)
        });
        in_range && self.holds(&frame.testing(aimed.target), filter)
    }

    /// Takes `draft`, unless the hooks of the runs that it cancels leave no way to start.
    fn begin(
        &mut self,
        actor: ActorId,
        definition: &AbilityDef,
        start: &Start<'_>,
        draft: &mut Option<Box<Run>>,
    ) -> Result<(), Refusal> {
        let ability = start.ability;
        let by = super::cause_of(actor, ability, Via::Itself);
        let replaces = definition.retrigger && self.w.actors[actor].runs_of(ability).next().is_some();
        if replaces {
            self.cancel_runs(actor, by, |run| run.ability == ability);
        }
        self.cancel_abilities(actor, &definition.cancels_abilities, by);
        self.check_granted(actor, ability)?;
        self.check_not_running(actor, ability)?;
        if self.w.actors[actor].more().runs.len() >= self.w.limits.runs_per_actor as usize {
            self.fault(actor, by, Fault::Limit(Limit::RunsPerActor));
            return Err(Refusal::Limit);
        }
        let mut run = draft.take().expect("a draft is begun once");
        if replaces && !definition.variables.is_empty() {
            // The old run's hooks may have set what the ability keeps.
            let fresh = self.draft_run(actor, start, false);
            self.w.scratch.runs.give(std::mem::replace(&mut run, fresh));
        }
        let user = self.w.actors.edit(actor);
        run.serial = user.next_serial();
        let (serial, frame, tags) = (run.serial, run.frame(actor, Via::Itself), run.context.tags.clone());
        user.more_mut().runs.push(run);
        user.interests |= definition.run_interests;
        self.emit(actor, start.cause, EventKind::AbilityStarted { ability, target: start.aimed.target.somebody() });
        self.count_tags(actor, &definition.grants_tags, 1);
        self.touch(actor, Topic::ABILITIES);
        if definition.cancel_if.is_some() {
            self.review(Review::Run(actor, serial));
        }
        self.keeping(actor, serial, |sim| {
            let running = |sim: &Self| sim.w.actors[actor].run(serial).is_some();
            sim.settle(Blame { cause: by, tags: &tags });
            if let Some(parts) = definition.commits_at_start.filter(|_| running(sim)) {
                sim.commit(&frame, parts);
            }
            if running(sim) {
                sim.signal_run(actor, serial, SignalKind::AbilityActivated);
                sim.take_first_step(actor, serial, definition.steps);
            }
        });
        Ok(())
    }

    pub fn signal_run(&mut self, actor: ActorId, serial: Serial, kind: SignalKind) {
        let Some(run) = self.w.run(actor, serial).filter(|_| self.listens(actor, When::any(kind))) else { return };
        if self.lib.abilities[run.ability].net.execution != NetExecution::LocalOnly {
            let blame = Blame { cause: run.frame(actor, Via::Itself).cause, tags: &run.context.tags };
            self.raise(
                actor,
                &mut Signal { aim: run.context.aim, ..Signal::new(When::any(kind), run.context.target, blame) },
            );
        }
    }
}
