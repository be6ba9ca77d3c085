//! Starting a run.

use super::{Grantor, Run, cause_of, frame_of};
use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx};
use crate::library::{NetExecution, SignalKind, Topic, When};
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};
use crate::world::actor::{Actor, Serial};
use crate::world::evaluate::Evaluator;
use crate::world::event::{EventKind, Fault, Limit, Refusal, Via};
use crate::world::frame::{Blame, Frame, Home};
use crate::world::origin::Origin;
use crate::world::settle::Review;
use crate::world::signal::Signal;
use crate::world::{Sim, State};

/// What an ability was aimed at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aimed {
    pub target: ActorIx,
    pub at: Option<Point>,
    /// Where the target stood.
    pub stood: Option<Point>,
    /// Where a player over a network saw it.
    pub seen: Option<Point>,
}

impl Aimed {
    pub fn nowhere() -> Self {
        Self { target: ActorIx::NOBODY, at: None, stood: None, seen: None }
    }

    /// Aimed at nothing, an ability is aimed at where its user stands.
    pub fn point(&self, user: &Actor, now: Num) -> Point {
        self.at.or(self.stood).unwrap_or_else(|| user.position_at(now))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Start<'t> {
    pub ability: AbilityIx,
    pub aimed: Aimed,
    pub cause: Origin,
    pub event: Option<&'t Signal>,
    pub tags: &'t TagSet,
    pub free: bool,
    pub once: Option<Grantor>,
    // These two are for questions.
    pub level: Option<Num>,
    pub any_target: bool,
}

impl Start<'static> {
    pub fn new(ability: AbilityIx, aimed: Aimed, cause: Origin) -> Self {
        Self {
            ability,
            aimed,
            cause,
            event: None,
            tags: &NO_TAGS,
            free: false,
            once: None,
            level: None,
            any_target: false,
        }
    }
}

impl State {
    pub fn aimed(&self, target: ActorIx, at: Option<Point>) -> Aimed {
        Aimed {
            target,
            at,
            seen: None,
            stood: target.somebody().map(|target| self.actors[target].position_at(self.time)),
        }
    }
}

impl Sim<'_> {
    pub fn start_or_report(&mut self, actor: ActorIx, start: &Start<'_>) -> Result<(), Refusal> {
        self.start(actor, start).inspect_err(|&refusal| self.report_refusal(actor, start.ability, refusal, start.cause))
    }

    pub(super) fn report_refusal(&mut self, actor: ActorIx, ability: AbilityIx, refusal: Refusal, by: Origin) {
        self.emit(actor, by, EventKind::AbilityRefused { ability: self.lib.id(ability), refusal, queued: false });
    }

    pub fn start(&mut self, actor: ActorIx, start: &Start<'_>) -> Result<(), Refusal> {
        self.prepare_variables(actor, start.ability);
        let mut run = self.w.scratch.runs.take();
        let mut result =
            self.about_ability(actor, start.ability, |it, user| it.check_start(user, start, &mut run.context));
        let (outside, mut draft) = (frame_of(actor, start.ability, Home::Actor), Some(run));
        if let Some(elsewhere) =
            (self.w.networked && result.is_ok()).then(|| self.start_elsewhere(actor, start)).flatten()
        {
            result = elsewhere;
        } else if result.is_ok() && !self.deeper(&outside, |sim| result = sim.begin(actor, start, &mut draft)) {
            result = Err(Refusal::Limit);
        }
        if let Some(unused) = draft {
            self.w.scratch.runs.give(unused);
        }
        result
    }

    /// Does `work` in the frame of the run that `start` would begin. Drafting that leaves no trace.
    pub fn previewing<T>(
        &mut self,
        actor: ActorIx,
        start: &Start<'_>,
        work: impl FnOnce(&mut Self, &Frame<'_>) -> T,
    ) -> T {
        let (mut run, outside) = (self.w.scratch.runs.take(), frame_of(actor, start.ability, Home::Actor));
        Evaluator::new(self.lib, self.w, &outside).draft(&self.w.actors[actor], start, &mut run.context);
        let result = work(self, &frame_of(actor, start.ability, Home::Context(&run.context)));
        self.w.scratch.runs.give(run);
        result
    }

    /// Takes `draft`, unless the hooks of the runs that it cancels leave no way to start.
    fn begin(&mut self, actor: ActorIx, start: &Start<'_>, draft: &mut Option<Box<Run>>) -> Result<(), Refusal> {
        let (ability, definition) = (start.ability, &self.lib.abilities[start.ability]);
        let by = cause_of(actor, ability, Via::Itself);
        let replaces = definition.retrigger && self.w.actors[actor].runs_of(ability).next().is_some();
        if replaces {
            self.cancel_runs(actor, by, |run| run.ability == ability);
        }
        self.cancel_abilities(actor, &definition.cancels_abilities, by);
        self.w.actors[actor].check_granted(ability)?;
        self.w.actors[actor].check_not_running(ability, definition)?;
        if self.w.actors[actor].more().runs.len() >= self.w.limits.runs_per_actor as usize {
            self.fault(actor, by, Fault::Limit(Limit::RunsPerActor));
            return Err(Refusal::Limit);
        }
        let mut run = draft.take().expect("a draft is begun once");
        if replaces && !definition.variables.is_empty() {
            // The old run's hooks may have set what the ability keeps.
            self.about_ability(actor, ability, |evaluator, user| evaluator.draft(user, start, &mut run.context));
        }
        let local_serial = self.next_local_serial(ability);
        let user = self.w.actors.edit(actor);
        run.restart(local_serial.unwrap_or_else(|| user.next_serial()), start);
        run.input = self.w.scratch.chain.input;
        let aim = definition
            .target
            .as_ref()
            .filter(|target| !target.needs_actor && !definition.waits_for_target)
            .map(|_| run.context.aim);
        let (serial, frame, tags) = (run.serial, run.frame(actor, Via::Itself), run.context.tags.clone());
        user.add_run(run);
        user.interests |= definition.run_interests;
        self.emit(
            actor,
            start.cause,
            EventKind::AbilityStarted {
                ability: self.lib.id(ability),
                target: self.w.somebody(start.aimed.target),
                aim,
            },
        );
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

    pub fn signal_run(&mut self, actor: ActorIx, serial: Serial, kind: SignalKind) {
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
