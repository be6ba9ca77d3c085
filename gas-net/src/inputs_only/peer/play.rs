//! A peer's frame: how far its world may go, and getting there by confirmed ticks and then by guesses.

use gas_core::{Event, Num};

use super::Peer;
use super::session::Session;
use crate::clock::millis;
use crate::codec;
use crate::desk::Desk;
use crate::inputs_only::InputDelay;
use crate::inputs_only::wire::Up;
use crate::simulation::{Simulation, drain};

/// How much later than guessed a cue may come, and still be the same cue.
const GRACE: Num = millis(100);

/// A peer that has a session.
pub(super) struct Play<'p, S> {
    pub simulation: &'p mut S,
    pub session: &'p mut Session,
    pub desk: &'p mut Desk,
}

impl<S: Simulation> Play<'_, S> {
    pub(super) fn step_to(&mut self, tick: u32) -> Vec<Event> {
        if self.session.schedule.moves(tick) {
            self.simulation.step(self.session.schedule.world_time(tick));
        }
        drain(self.simulation)
    }

    /// The tick that the world may go on to now.
    fn target(&mut self, now: Num, window: u32) -> u32 {
        let tick = self.session.tick();
        let Session { pace, schedule, ticks, wanted, is_live, .. } = &mut *self.session;
        pace.follow(now, schedule, tick);
        let limit = ticks.whole.saturating_add(window);
        let standstill = schedule.start.is_none() || schedule.has_ended(ticks.played);
        if standstill || !pace.is_known() {
            *wanted = ticks.whole;
            return if standstill { ticks.whole.max(tick) } else { tick };
        }
        let called_for = pace.world_tick();
        if *is_live && schedule.moves(tick.saturating_add(1)) {
            self.desk.stats.stalls += u64::from(called_for.saturating_sub(limit.max(*wanted)));
        }
        *wanted = called_for.max(*wanted);
        let steps = called_for.min(limit).saturating_sub(tick).min(pace.allowance.level(now) as u32);
        pace.allowance.spend(steps as usize);
        *is_live |= tick + steps >= called_for.min(limit);
        tick + steps
    }

    fn advance(&mut self, now: Num, guesses: bool, outbox: &mut Vec<Up>) {
        let window = if guesses { self.session.pace.window(&self.session.schedule) } else { 0 };
        let (before, target) = (self.session.tick(), self.target(now, window));
        let (mut dropped, last) = (None, self.session.ticks.whole.min(target));
        if self.session.ticks.played < last {
            self.close_last_guess();
        }
        // It first gets back to where it was, so that a correction can be told from progress.
        for end in [before, target] {
            while self.session.ticks.played < last.min(end) {
                let played = self.session.ticks.played;
                dropped = dropped.or(self.confirm_tick(outbox).map(|checksum| (checksum, before - played)));
            }
            while self.session.tick() < end {
                self.guess_tick();
            }
            if let Some((checksum, ticks)) = dropped.take().filter(|_| self.session.schedule.has_started(before)) {
                self.desk.stats.corrections += u64::from(checksum != self.simulation.world_mut().checksum_of_actors());
                self.desk.stats.max_rollback = self.desk.stats.max_rollback.max(ticks);
            }
        }
        let (world, Session { schedule, ticks, guesses, pace, sealed, .. }) =
            (self.simulation.world_mut(), &mut *self.session);
        match guesses.front() {
            Some(oldest) => _ = world.release_marks_before(oldest.before),
            None => world.release_all_marks(),
        }
        // Before the start is known, the clock may yet go back.
        let next_input = if schedule.start.is_some() { pace.input_tick(schedule, target) } else { 0 };
        *sealed = next_input.saturating_sub(1).max(*sealed);
        if schedule.has_ended(ticks.played) {
            self.desk.ledger.cancel_all();
        }
        self.desk.ledger.cancel_overdue(schedule.world_time(ticks.played) - GRACE);
    }
}

impl<S: Simulation> Peer<S> {
    pub(super) fn play(&mut self) -> Play<'_, S> {
        let session = self.session.as_mut().expect("an open link has a session");
        Play { simulation: &mut self.simulation, session, desk: &mut self.desk }
    }

    pub(super) fn advance(&mut self) {
        let (now, guesses, mut messages) = (self.now, !self.spectator, Vec::new());
        if self.spectator {
            // It guesses nothing, so it keeps far enough behind to have each tick in time.
            self.play().session.pace.pacing.input_delay = InputDelay::RoundTrip;
        }
        self.play().advance(now, guesses, &mut messages);
        self.play().present();
        self.outbox.extend(messages.iter().map(codec::reliable));
    }
}
