//! Ending and cancelling runs.

use smallvec::SmallVec;

use super::Run;
use crate::id::ActorIx;
use crate::library::{Interests, Pc, SignalKind, Topic, WhenLost};
use crate::tag::TagSet;
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::chain::Postponed;
use crate::world::event::{CueMoment, EventKind, Via};
use crate::world::frame::Blame;
use crate::world::origin::Origin;

impl Sim<'_> {
    pub fn cancel_abilities(&mut self, actor: ActorIx, filter: &TagSet, by: Origin) {
        if !filter.is_empty() {
            self.cancel_runs(actor, by, |run| run.context.tags.intersects(filter));
        }
    }

    /// Cancels the runs that are `wanted` now, oldest first.
    pub fn cancel_runs(&mut self, actor: ActorIx, by: Origin, wanted: impl Fn(&Run) -> bool) {
        let runs = self.w.actors[actor].more().runs.iter().filter(|run| wanted(run));
        for serial in runs.map(|run| run.serial).collect::<SmallVec<[Serial; 8]>>() {
            self.cancel_run(actor, serial, by);
        }
    }

    pub fn cancel_run(&mut self, actor: ActorIx, serial: Serial, by: Origin) {
        self.ending(Postponed::Run(actor, serial, by), |sim| sim.end_run(actor, serial, true, by));
    }

    pub fn end_run(&mut self, actor: ActorIx, serial: Serial, cancelled: bool, by: Origin) {
        let Some(index) = self.w.actors[actor].run_index(serial) else { return };
        self.abandon_tasks(actor, serial, 0..Pc::MAX, by);
        let user = self.w.actors.edit(actor);
        let mut run = user.more_mut().runs.remove(index);
        let (ability, once, frame) = (run.ability, run.once, run.frame(actor, Via::Ending));
        let definition = &self.lib.abilities[ability];
        if definition.run_interests != Interests::NONE {
            user.review_interests(self.lib);
        }
        let outer = self.w.trace.at;
        self.emit(actor, by, EventKind::AbilityEnded { ability: self.lib.id(ability), cancelled });
        self.forget_faults(actor, serial);
        self.count_tags(actor, &definition.grants_tags, -1);
        self.touch(actor, Topic::ABILITIES);
        self.settle(Blame { cause: frame.cause, tags: &run.context.tags });
        for (_, cue) in run.montages.drain(..) {
            self.cues(actor, &[cue], CueMoment::Removed, frame.cause);
        }
        self.untie(&mut run.ties, frame.cause);
        self.w.scratch.ended_runs.push((actor, run));
        self.keeping(actor, serial, |sim| {
            for steps in [definition.on_cancel.filter(|_| cancelled), definition.on_end] {
                sim.execute_steps(&frame, steps);
            }
            sim.signal_run(actor, serial, SignalKind::AbilityEnded);
        });
        if let Some(grantor) = once {
            self.withdraw(actor, ability, grantor, WhenLost::Finish);
            self.settle(frame.cause.into());
        }
        self.w.trace.at = outer;
    }

    pub fn must_be_cancelled(&mut self, actor: ActorIx, serial: Serial) -> bool {
        let Some(run) = self.w.actors[actor].run(serial) else { return false };
        let (condition, frame) = (self.lib.abilities[run.ability].cancel_if, run.frame(actor, Via::Itself));
        condition.is_some_and(|condition| self.live_holds(actor, serial, &frame, condition))
    }

    /// Tests again, since what acted before it may have changed the answer.
    pub fn obey_cancel_if(&mut self, actor: ActorIx, serial: Serial) {
        let Some(run) = self.w.actors.edit(actor).run_mut(serial) else { return };
        run.doomed = false;
        let cause = run.frame(actor, Via::Condition).cause;
        if self.must_be_cancelled(actor, serial) {
            self.cancel_run(actor, serial, cause);
        }
    }
}
