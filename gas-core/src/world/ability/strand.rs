//! A run's branches: taking their steps, parking them at a wait, and waking them.
//!
//! Routines cannot recurse, so each branch in the program has at most one strand in a run. A fork's strands are
//! therefore exactly those whose place lies between it and its join, and they need no links to one another.

use std::ops::Range;

use smallvec::SmallVec;

use super::Run;
use crate::id::ActorIx;
use crate::library::{Definitions, Pc, Step, Wait};
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::event::{CueMoment, Via};
use crate::world::frame::Frame;
use crate::world::settle::{Review, Task};
use crate::world::signal::Signal;
use crate::world::step::Flow;
use crate::world::timer::{NEVER, Phase};
use crate::world::trace::Thread;

/// Names a strand for one stretch of going or waiting, so that one stopped and begun again is not mistaken for it.
/// Tickets sort in the order in which their branches are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket {
    /// Where the stretch began.
    pub pc: Pc,
    number: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strand {
    ticket: Ticket,
    state: State,
    /// When it was parked.
    since: Num,
}

/// A strand at a wait.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parked {
    pub pc: Pc,
    pub since: Num,
    pub until: Num,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Going,
    /// At the wait step of its ticket, until that time at the latest.
    Waiting(Num),
    /// Its `WaitUntil` has come true, and it is about to wake.
    Satisfied,
}

impl Parked {
    /// Whether a later wait is in another branch of a fork that this one is in. Only then can a run be at both.
    pub fn runs_beside(&self, lib: &Definitions, later: &Self) -> bool {
        (self.pc..later.pc).any(|pc| {
            let Step::Join { fork } = lib.steps[pc as usize] else { return false };
            fork < self.pc && matches!(lib.steps[fork as usize], Step::Fork { join, .. } if later.pc < join)
        })
    }
}

impl Run {
    fn add_strand(&mut self, pc: Pc) -> Ticket {
        self.insert_strand(pc, State::Going, Num::ZERO)
    }

    fn insert_strand(&mut self, pc: Pc, state: State, since: Num) -> Ticket {
        self.tickets_issued = self.tickets_issued.wrapping_add(1);
        let ticket = Ticket { pc, number: self.tickets_issued };
        self.strands
            .insert(self.strands.partition_point(|other| other.ticket < ticket), Strand { ticket, state, since });
        ticket
    }

    fn remove_strand(&mut self, ticket: Ticket) -> bool {
        let at = self.strands.iter().position(|strand| strand.ticket == ticket);
        at.map(|at| self.strands.remove(at)).is_some()
    }

    pub fn park(&mut self, Parked { pc, since, until }: Parked) {
        self.insert_strand(pc, State::Waiting(until), since);
    }

    /// Makes the waits that should have ended by `now` end then.
    pub fn catch_up_with(&mut self, now: Num) {
        for strand in &mut self.strands {
            if let State::Waiting(until) = &mut strand.state {
                *until = now.max(*until);
            }
        }
    }

    /// The strands that wait. Between commands that is all of them.
    pub fn parked(&self) -> impl Iterator<Item = Parked> {
        self.strands.iter().filter_map(|it| {
            if let State::Waiting(until) = it.state {
                Some(Parked { pc: it.ticket.pc, since: it.since, until })
            } else {
                None
            }
        })
    }

    pub fn strand_due(&self, time: Num) -> Option<Ticket> {
        self.strands.iter().find(|strand| strand.state == State::Waiting(time)).map(|strand| strand.ticket)
    }

    pub fn waits<'r>(&'r self, lib: &'r Definitions) -> impl Iterator<Item = (Ticket, Wait)> {
        self.strands.iter().filter(|strand| strand.state != State::Going).filter_map(|strand| {
            if let Step::Wait(wait) = lib.steps[strand.ticket.pc as usize] { Some((strand.ticket, wait)) } else { None }
        })
    }

    pub fn waiting_for<'r>(&'r self, lib: &'r Definitions, signal: &'r Signal) -> impl Iterator<Item = Ticket> {
        self.waits(lib)
            .filter(|(_, wait)| matches!(*wait, Wait::Signal(when) if signal.matches(lib, when)))
            .map(|it| it.0)
    }

    fn state_mut(&mut self, ticket: Ticket) -> Option<&mut State> {
        self.strands.iter_mut().find(|strand| strand.ticket == ticket).map(|strand| &mut strand.state)
    }
}

impl Sim<'_> {
    pub fn take_first_step(&mut self, actor: ActorIx, serial: Serial, steps: Option<Pc>) {
        let Some(run) = self.w.actors.edit(actor).run_mut(serial) else { return };
        let frame = run.frame(actor, Via::Itself);
        match steps {
            Some(pc) => {
                let ticket = run.add_strand(pc);
                self.drive(&frame, serial, ticket);
            }
            None => self.end_run(actor, serial, self.w.scratch.chain.cut, frame.cause),
        }
    }

    /// Goes on from a wait, if the strand is still at it.
    pub fn wake(&mut self, actor: ActorIx, serial: Serial, waiting: Ticket) {
        let Some(run) = self.w.actors.edit(actor).run_mut(serial) else { return };
        if !run.remove_strand(waiting) {
            return;
        }
        let (frame, ticket) = (run.frame(actor, Via::Itself), run.add_strand(waiting.pc + 1));
        if !self.keeping(actor, serial, |sim| sim.deeper(&frame, |sim| sim.drive(&frame, serial, ticket))) {
            self.cancel_run(actor, serial, frame.cause);
        }
    }

    /// Takes a strand's steps, and those of the branches that it forks, until all wait or the run ends.
    fn drive(&mut self, frame: &Frame<'_>, serial: Serial, first: Ticket) {
        let actor = frame.actor;
        let mut ready = SmallVec::<[Ticket; 8]>::from_slice(&[first]);
        while let Some(ticket) = ready.pop() {
            let mut pc = ticket.pc;
            while self.w.actors[actor].run(serial).is_some_and(|run| run.strands.iter().any(|it| it.ticket == ticket)) {
                pc = match self.take_step(frame, pc) {
                    Flow::Go(next) => next,
                    Flow::Stop => return self.end_run(actor, serial, self.w.scratch.chain.cut, frame.cause),
                    Flow::Driver => self.take_branching_step(frame, serial, ticket, pc, &mut ready),
                    Flow::Park => {
                        let run = self.w.actors.edit(actor).run_mut(serial).expect("its strand was just found");
                        run.remove_strand(ticket);
                        run.park(Parked { pc, since: self.w.time, until: NEVER });
                        break;
                    }
                };
            }
        }
    }

    /// The steps that only a run has. Returns where the strand goes on, if it is still there.
    fn take_branching_step(
        &mut self,
        frame: &Frame<'_>,
        serial: Serial,
        ticket: Ticket,
        pc: Pc,
        ready: &mut SmallVec<[Ticket; 8]>,
    ) -> Pc {
        let (lib, actor) = (self.lib, frame.actor);
        let step = &lib.steps[pc as usize];
        let parks_until = if let Step::Wait(wait) = *step { self.wait_ends(frame, serial, wait) } else { None };
        let run = self.w.actors.edit(actor).run_mut(serial).expect("its strand was just found");
        match *step {
            Step::Wait(wait) => {
                if let Some(due) = parks_until {
                    run.remove_strand(ticket);
                    run.park(Parked { pc, since: self.w.time, until: due });
                    self.arm(due, Phase::Wait, actor, serial);
                    self.w.trace.begin(Thread::Wait(actor, serial, pc));
                }
                if let Wait::Task(call) = wait {
                    self.begin_task(frame, call);
                }
            }
            Step::Fork { ref branches, .. } => {
                run.remove_strand(ticket);
                ready.extend(branches.iter().rev().map(|&branch| run.add_strand(branch)));
            }
            Step::Join { fork } => {
                let Step::Fork { race, join, .. } = lib.steps[fork as usize] else { unreachable!("a join has a fork") };
                if race {
                    self.stop_others(frame, serial, ticket, fork..join);
                } else if run
                    .strands
                    .iter()
                    .any(|other| other.ticket != ticket && (fork + 1..join).contains(&other.ticket.pc))
                {
                    run.remove_strand(ticket);
                }
                return join;
            }
            Step::Break { head } => {
                let exit = self.loop_exit(head);
                self.stop_others(frame, serial, ticket, head..exit);
                return exit;
            }
            Step::StartMontage(cue) => {
                run.montages.push((pc, cue));
                self.cues(actor, &[cue], CueMoment::OnActive, frame.cause);
            }
            Step::EndMontage { start } => self.stop_montages(frame, serial, start..start + 1),
            _ => unreachable!("the others need no driver"),
        }
        pc + 1
    }

    /// `None` if the wait is over already.
    fn wait_ends(&mut self, frame: &Frame<'_>, serial: Serial, wait: Wait) -> Option<Num> {
        let held =
            |sim: &Self| sim.w.actors[frame.actor].more().held_keys.iter().any(|&key| Some(key) == frame.cause.ability);
        match wait {
            Wait::Seconds(seconds) => {
                Some(self.number(frame, seconds)).filter(|&it| it > Num::ZERO).map(|it| self.w.time + it)
            }
            Wait::Condition(condition) if self.live_holds(frame.actor, serial, frame, condition) => None,
            Wait::Release if !held(self) => None,
            _ => Some(NEVER),
        }
    }

    fn stop_others(&mut self, frame: &Frame<'_>, serial: Serial, ticket: Ticket, within: Range<Pc>) {
        self.abandon_tasks(frame.actor, serial, within.clone(), frame.cause);
        if let Some(run) = self.w.actors.edit(frame.actor).run_mut(serial) {
            run.strands.retain(|other| other.ticket == ticket || !within.contains(&other.ticket.pc));
        }
        self.stop_montages(frame, serial, within);
    }

    fn stop_montages(&mut self, frame: &Frame<'_>, serial: Serial, within: Range<Pc>) {
        while let Some(run) = self.w.actors.edit(frame.actor).run_mut(serial)
            && let Some(at) = run.montages.iter().position(|montage| within.contains(&montage.0))
        {
            let (_, cue) = run.montages.remove(at);
            self.cues(frame.actor, &[cue], CueMoment::Removed, frame.cause);
        }
    }

    /// Wakes each strand whose time has come, in the order written.
    pub fn wake_due(&mut self, actor: ActorIx, serial: Serial) {
        while let Some(ticket) = self.w.actors[actor].run(serial).and_then(|run| run.strand_due(self.w.time)) {
            self.w.trace.resume(Thread::Wait(actor, serial, ticket.pc));
            self.wake(actor, serial, ticket);
        }
    }

    /// Wakes a strand with the signal that is at `index` in the scratch.
    pub fn wake_on_signal(&mut self, actor: ActorIx, serial: Serial, ticket: Ticket, index: usize) {
        let Some(run) = self.w.actors.edit(actor).run_mut(serial) else { return };
        if run.state_mut(ticket).is_some() {
            run.context.event = Signal { change: None, ..self.w.scratch.signals[index].clone() };
            self.run_changed(actor, serial);
            self.wake(actor, serial, ticket);
        }
    }

    /// Lets a run's live formulas follow a change of its variables, target or event.
    pub fn run_changed(&mut self, actor: ActorIx, serial: Serial) {
        let Some(run) = self.w.actors[actor].run(serial) else { return };
        let (frame, has_conditions) = (run.frame(actor, Via::Itself), self.lib.abilities[run.ability].has_conditions);
        if has_conditions || !run.ties.is_empty() {
            self.review(Review::Run(actor, serial));
            self.steer_moves(&frame);
            self.settle(frame.cause.into());
        }
    }

    /// Tests a run's `cancel_if` and `WaitUntil`s, and plans what they call for.
    pub fn review_run(&mut self, actor: ActorIx, serial: Serial) {
        if self.must_be_cancelled(actor, serial)
            && let Some(run) = self.w.actors.edit(actor).run_mut(serial)
            && !std::mem::replace(&mut run.doomed, true)
        {
            self.plan(Task::CancelIf(actor, serial));
        }
        for at in 0..self.w.actors[actor].run(serial).map_or(0, |run| run.strands.len()) {
            let Some(strand) = self.w.actors[actor].run(serial).map(|run| run.strands[at]) else { return };
            if matches!(strand.state, State::Waiting(_)) && self.is_satisfied(actor, serial, strand.ticket) {
                self.set_state(actor, serial, strand.ticket, State::Satisfied);
                self.plan(Task::WaitUntil(actor, serial, strand.ticket));
            }
        }
    }

    fn is_satisfied(&mut self, actor: ActorIx, serial: Serial, ticket: Ticket) -> bool {
        let frame = self.w.actors[actor].run(serial).map(|run| run.frame(actor, Via::Itself));
        match (&self.lib.steps[ticket.pc as usize], frame) {
            (&Step::Wait(Wait::Condition(condition)), Some(frame)) => self.live_holds(actor, serial, &frame, condition),
            _ => false,
        }
    }

    fn set_state(&mut self, actor: ActorIx, serial: Serial, ticket: Ticket, new: State) {
        if let Some(state) = self.w.actors.edit(actor).run_mut(serial).and_then(|run| run.state_mut(ticket)) {
            *state = new;
        }
    }

    /// Tests again, since the signals before it may have changed the answer.
    pub fn wake_satisfied(&mut self, actor: ActorIx, serial: Serial, ticket: Ticket) {
        if self.is_satisfied(actor, serial, ticket) {
            self.wake(actor, serial, ticket);
        } else {
            self.set_state(actor, serial, ticket, State::Waiting(NEVER));
        }
    }
}
