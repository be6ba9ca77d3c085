//! The player's input: presses, releases, aims and stops, and the press that waits its turn.

use smallvec::SmallVec;

use super::{Aimed, Run, Start, Ticket, frame_of};
use crate::id::{AbilityIx, ActorIx};
use crate::library::Wait;
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::event::{EventKind, Refusal, Via};
use crate::world::frame::Home;
use crate::world::origin::Origin;
use crate::world::space::SWEEP;
use crate::world::timer::{NEVER, Phase};

#[derive(Clone, Copy, Debug)]
pub(crate) struct QueuedPress {
    pub ability: AbilityIx,
    pub aimed: Aimed,
    /// The last instant at which it may start.
    pub until: Num,
    pub retry_at: Num,
    pub input: u32,
}

type Sleepers = SmallVec<[(Serial, Ticket); 4]>;

fn waits_its_turn(refusal: Refusal) -> bool {
    matches!(
        refusal,
        Refusal::Cooldown { .. } | Refusal::BlockedByAbility(_) | Refusal::BlockedByEffect(_) | Refusal::AlreadyActive
    )
}

impl Sim<'_> {
    /// The strands that are at a `wanted` wait, oldest run first.
    fn sleepers(&self, actor: ActorIx, wanted: impl Fn(&Run, Wait) -> bool) -> Sleepers {
        let mut found = Sleepers::new();
        for run in self.w.actors[actor].more().runs.iter().filter(|run| !run.context.withheld) {
            found.extend(
                run.waits(self.lib).filter(|&(_, wait)| wanted(run, wait)).map(|(ticket, _)| (run.serial, ticket)),
            );
        }
        found
    }

    pub fn press(&mut self, actor: ActorIx, ability: AbilityIx, aimed: Aimed) -> Result<(), Refusal> {
        self.w.actors.edit(actor).hold_key(ability);
        let sleepers = self.sleepers(actor, |run, wait| run.ability == ability && matches!(wait, Wait::Press));
        if let Some(&(oldest, _)) = sleepers.first() {
            sleepers
                .iter()
                .filter(|sleeper| sleeper.0 == oldest)
                .for_each(|&(serial, ticket)| self.wake(actor, serial, ticket));
            return Ok(());
        }
        let cause = Origin::new(actor, Via::Input);
        self.start(actor, &Start::new(ability, aimed, cause)).inspect_err(|&refusal| {
            let queued = waits_its_turn(refusal) && self.queue_press(actor, ability, aimed);
            self.emit(actor, cause, EventKind::AbilityRefused { ability: self.lib.id(ability), refusal, queued });
        })
    }

    pub fn release(&mut self, actor: ActorIx, ability: AbilityIx) {
        self.w.actors.edit(actor).more_mut().held_keys.retain(|&key| key != ability);
        for (serial, ticket) in
            self.sleepers(actor, |run, wait| run.ability == ability && matches!(wait, Wait::Release))
        {
            self.wake(actor, serial, ticket);
        }
    }

    pub fn aim(&mut self, actor: ActorIx, aimed: Aimed) {
        for (serial, ticket) in self.sleepers(actor, |_, wait| matches!(wait, Wait::Target)) {
            let point = aimed.point(&self.w.actors[actor], self.w.time);
            let run = self.w.actors.edit(actor).run_mut(serial);
            let Some(run) = run.filter(|run| run.waits(self.lib).any(|wait| wait.0 == ticket)) else { continue };
            let (ability, frame) = (run.ability, run.frame(actor, Via::Itself));
            // The test sees the new aim as `target` and `aim`, as it would at a start.
            let before = (
                std::mem::replace(&mut run.context.target, aimed.target),
                std::mem::replace(&mut run.context.aim, point),
            );
            if self.evaluate(&frame, self.lib.abilities[ability].site, |run| run.accepts_aim(ability, &aimed)) {
                self.run_changed(actor, serial);
                self.wake(actor, serial, ticket);
            } else if let Some(context) = self.w.context_mut(&frame) {
                (context.target, context.aim) = before;
                self.report_refusal(actor, ability, Refusal::BadTarget, Origin::new(actor, Via::Input));
            }
        }
    }

    pub fn stop(&mut self, actor: ActorIx, ability: AbilityIx) -> Result<(), Refusal> {
        let (user, cause) = (&self.w.actors[actor], Origin::new(actor, Via::Input));
        let refusal = if user.known(ability).is_none() && user.runs_of(ability).next().is_none() {
            Refusal::NotGranted
        } else if !self.lib.abilities[ability].net.security.player_may_stop() {
            Refusal::NetSecurity
        } else {
            if user.more().queued.is_some_and(|queued| queued.ability == ability) {
                self.set_queued_press(actor, None);
            }
            self.cancel_runs(actor, cause, |run| run.ability == ability);
            return Ok(());
        };
        self.report_refusal(actor, ability, refusal, cause);
        Err(refusal)
    }

    /// Returns whether the ability queues.
    fn queue_press(&mut self, actor: ActorIx, ability: AbilityIx, aimed: Aimed) -> bool {
        let Some(queue) = self.lib.abilities[ability].queue.filter(|_| !self.is_local(ability)) else { return false };
        let level = self.about_ability(actor, ability, |evaluator, actor| evaluator.level_of(actor, ability));
        let frame = frame_of(actor, ability, Home::Level(level.unwrap_or(Num::ONE)));
        let seconds = self.number(&frame, queue);
        if seconds > Num::ZERO {
            self.set_queued_press(
                actor,
                Some(QueuedPress {
                    ability,
                    aimed: Aimed { seen: None, ..aimed },
                    until: self.w.time + seconds,
                    retry_at: NEVER,
                    input: self.w.scratch.chain.input,
                }),
            );
        }
        seconds > Num::ZERO
    }

    pub fn set_queued_press(&mut self, actor: ActorIx, press: Option<QueuedPress>) {
        let user = self.w.actors.edit(actor);
        (user.has_queued_press, user.more_mut().queued) = (press.is_some(), press);
        self.w.stuck_presses.retain(|&other| other != actor);
    }

    /// Something of the actor's has changed, so its queued press is worth another try at this instant.
    #[cold]
    pub fn nudge_queued_press(&mut self, actor: ActorIx) {
        self.retry_queued_press_at(actor, self.w.time);
    }

    pub fn nudge_stuck_presses(&mut self) {
        while let Some(actor) = self.w.stuck_presses.pop() {
            self.nudge_queued_press(actor);
        }
    }

    fn retry_queued_press_at(&mut self, actor: ActorIx, time: Num) {
        if let Some(queued) =
            self.w.actors.edit(actor).more_mut().queued.as_mut().filter(|queued| queued.retry_at > time)
        {
            queued.retry_at = time;
            self.arm(time, Phase::Queue, actor, 0);
        }
    }

    /// Returns whether it started.
    pub fn retry_queued_press(&mut self, actor: ActorIx) -> bool {
        let Some(press) = self.w.actors[actor].more().queued else { return false };
        self.set_queued_press(actor, None);
        if press.until < self.w.time {
            return false;
        }
        let start = Start::new(press.ability, press.aimed, Origin::new(actor, Via::Queue));
        let Err(refusal) = self.start(actor, &start) else { return true };
        if refusal == Refusal::Limit {
            return false;
        }
        self.set_queued_press(actor, Some(QueuedPress { retry_at: NEVER, ..press }));
        if matches!(refusal, Refusal::BadTarget | Refusal::Condition | Refusal::Cost { .. }) {
            // These can turn on other actors, on positions or on time, none of which nudges this actor.
            self.w.stuck_presses.push(actor);
            self.retry_queued_press_at(actor, self.w.time.next_multiple(SWEEP));
        }
        false
    }
}
