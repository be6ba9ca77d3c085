//! Playing confirmed ticks, guessing later ones, and going back when a guess was wrong.
//!
//! The guess is that nobody else makes an input. Inputs are changes, so what is held stays held and no press repeats.

use std::collections::BTreeMap;

use gas_core::{ActorId, Event, EventKind, Mark, Num, Refusal};

use super::Peer;
use super::link::{Doubt, Session};
use crate::clock::millis;
use crate::codec;
use crate::cue::Pedigree;
use crate::desk::Desk;
use crate::events::{PlayerEvent, Predicted};
use crate::input::{Deed, InputError, Stamp, is_local_only};
use crate::inputs_only::order::{Digest, Frame, Order, digest};
use crate::inputs_only::wire::Up;
use crate::keys::Pending;
use crate::roles::Player;
use crate::simulation::{Simulation, drain};

/// How much later than guessed a cue may come, and still be the same cue.
const GRACE: Num = millis(100);

/// A tick that has been played before it was confirmed.
#[derive(Debug)]
pub(super) struct Guess {
    before: Mark,
    /// This player's inputs in it.
    stamps: Vec<u32>,
    events: Vec<Event>,
    /// These are taken when the next tick begins.
    digest: Option<Digest>,
    births: u32,
}

impl Guess {
    fn is_right(&self, frame: &Frame) -> bool {
        let stamps = frame.after.iter().filter(|order| order.changes_the_world());
        let stamps = stamps.map(|order| if let Order::Input { stamp, .. } = order { Some(stamp) } else { None });
        !frame.before.iter().any(Order::changes_the_world) && stamps.eq(self.stamps.iter().map(Some))
    }
}

/// A peer that has a session.
struct Play<'p, S> {
    simulation: &'p mut S,
    session: &'p mut Session,
    desk: &'p mut Desk,
}

impl<S: Simulation> Play<'_, S> {
    fn step_to(&mut self, tick: u32) -> Vec<Event> {
        if self.session.schedule.moves(tick) {
            self.simulation.step(self.session.schedule.world_time(tick));
        }
        drain(self.simulation)
    }

    /// That of a cue which this player is to have. Every peer runs a `LocalOnly` ability, and only its player sees it.
    fn pedigree(&self, event: &Event) -> Option<Pedigree> {
        let flash = self.simulation.world().flash_of(event).filter(|_| self.may_show(event))?;
        Some(Pedigree::new(&flash, Stamp(flash.input)))
    }

    fn may_show(&self, event: &Event) -> bool {
        !is_local_only(self.simulation.world().library(), event.cause.ability)
            || event.cause.source().is_some_and(|user| self.session.given.get(&user) == Some(&self.session.player))
    }

    fn foresee(&mut self, events: Vec<Event>) {
        for event in &events {
            self.pedigree(event)
                .into_iter()
                .for_each(|it| self.desk.ledger.predict(it, event.clone(), self.session.births));
        }
        self.session.guesses.back_mut().expect("a tick is being guessed").events.extend(events);
    }

    fn guess_input(&mut self, input: &Pending) -> Result<(), Refusal> {
        let is_ours = self.session.given.get(&input.by) == Some(&self.session.player);
        if !is_ours || self.session.schedule.has_ended(self.session.tick() - 1) {
            return Err(Refusal::Unknown);
        }
        self.simulation.world().actor(input.by)?;
        let result = input.deed.perform(self.simulation, input.by, input.stamp, None);
        self.session.guesses.back_mut().expect("a tick is being guessed").stamps.push(input.stamp.0);
        let events = drain(self.simulation);
        self.foresee(events);
        result
    }

    fn close_last_guess(&mut self) {
        let (tick, world) = (self.session.tick(), self.simulation.world_mut());
        if let Some(last) = self.session.guesses.back_mut() {
            (last.digest, last.births) = (digest(world, tick, self.session.checksum_interval), world.births());
        }
    }

    fn guess_tick(&mut self) {
        self.close_last_guess();
        let before = self.simulation.world_mut().mark();
        self.session.guesses.push_back(Guess {
            before,
            stamps: Vec::new(),
            events: Vec::new(),
            digest: None,
            births: 0,
        });
        let (tick, inputs) = (self.session.tick(), std::mem::take(&mut self.desk.keys.unexecuted));
        let events = self.step_to(tick);
        self.foresee(events);
        // One that is late runs in the next tick, if it has arrived by then.
        let next = self.session.ticks.played + 1;
        inputs.iter().filter(|input| input.tick.max(next) == tick).for_each(|input| _ = self.guess_input(input));
        self.desk.keys.unexecuted = inputs;
    }

    /// Returns the events, if the oldest guess has turned out right.
    fn keep_guess(&mut self, frame: &Frame, expected: Option<Digest>) -> Option<Vec<Event>> {
        let is_right = |guess: &mut Guess| guess.is_right(frame) && expected.is_none_or(|it| guess.digest == Some(it));
        let guess = self.session.guesses.pop_front_if(is_right)?;
        self.session.births = guess.births;
        Some(guess.events)
    }

    fn follow(&mut self, order: &Order, news: &mut BTreeMap<u32, Option<crate::Verdict>>) {
        match *order {
            Order::Input { .. } | Order::Command(_) => {}
            Order::Verdict { number, verdict, .. } => _ = news.insert(number, verdict),
            Order::Give(actor, Some(player)) => _ = self.session.given.insert(actor, player),
            Order::Give(actor, None) => _ = self.session.given.remove(&actor),
            Order::Arrived(player) => {
                self.session.present.insert(player);
                self.desk.events.post(PlayerEvent::Arrived {
                    player,
                    tick: self.session.schedule.since_start(self.session.ticks.played),
                });
            }
            Order::Departed(player) => {
                self.session.present.remove(&player);
                self.desk.events.post(PlayerEvent::Departed {
                    player,
                    tick: self.session.schedule.since_start(self.session.ticks.played),
                });
            }
            Order::Schedule { start, end } => (self.session.schedule.start, self.session.schedule.end) = (start, end),
            Order::Pace(pacing) => self.session.pace.pacing = pacing,
        }
    }

    fn carry_out(&mut self, orders: &[Order]) -> Vec<Event> {
        orders.iter().flat_map(|order| order.carry_out(self.simulation, &self.session.repertoire).1).collect()
    }

    /// Plays the next confirmed tick. If that drops the guesses, it returns a checksum of what they had come to.
    fn confirm_tick(&mut self, outbox: &mut Vec<Up>) -> Option<u64> {
        let ((frame, expected), mut news, mut dropped) = (self.session.ticks.take(), BTreeMap::new(), None);
        let tick = self.session.ticks.played;
        frame.orders().for_each(|order| self.follow(order, &mut news));
        let events = self.keep_guess(&frame, expected).unwrap_or_else(|| {
            if let Some(&Guess { before, .. }) = self.session.guesses.front() {
                let world = self.simulation.world_mut();
                dropped = Some(world.checksum_of_actors());
                // If the host has replaced the world, the checksum tells.
                _ = world.rewind(before);
                self.session.guesses.clear();
                self.desk.ledger.begin_replay();
            }
            let events = [self.carry_out(&frame.before), self.step_to(tick), self.carry_out(&frame.after)].concat();
            let (world, session) = (self.simulation.world_mut(), &mut *self.session);
            if session.doubt.is_none()
                && expected.is_some_and(|it| digest(world, tick, session.checksum_interval) != Some(it))
            {
                session.doubt = Some(Doubt { tick, save: world.save(), replay: session.journal.replay(world) });
                outbox.push(Up::Doubt { session: session.id, tick });
            }
            session.births = world.births();
            events
        });
        for event in events {
            if let Some(pedigree) = self.pedigree(&event) {
                self.desk.ledger.confirm(pedigree, event);
            } else if !matches!(event.kind, EventKind::Cue { .. } | EventKind::Guide { .. }) {
                self.desk.events.post(PlayerEvent::Confirmed(event));
            }
        }
        self.judge(&frame, &news);
        self.session.journal.note_tick(tick, self.simulation.world_mut());
        dropped
    }

    fn judge(&mut self, frame: &Frame, news: &BTreeMap<u32, Option<crate::Verdict>>) {
        let has_run = |input: &&Pending| {
            news.contains_key(&input.number)
                || frame.after.iter().any(|it| matches!(*it, Order::Input { stamp, .. } if stamp == input.stamp.0))
        };
        let executed = self.desk.keys.unexecuted.iter().take_while(has_run).last().map_or(0, |input| input.number);
        for (input, verdict) in self.desk.keys.judge(executed, news) {
            self.desk.announce(self.simulation.world_mut(), &input, verdict);
        }
        self.desk.expect_inputs_from(self.session.ticks.played + 1, &self.session.schedule);
    }

    /// The tick that the world may go on to now.
    fn target(&mut self, now: Num, window: u32) -> u32 {
        let tick = self.session.tick();
        let Session { pace, schedule, ticks, wanted, is_live, .. } = &mut *self.session;
        pace.follow(now, schedule);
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

    fn present(&mut self) {
        let (Session { schedule, ticks, given, player, .. }, world) = (&*self.session, self.simulation.world_mut());
        self.desk.controlled =
            given.iter().filter(|it| it.1 == player && world.actor(*it.0).is_ok()).map(|it| *it.0).collect();
        let progress =
            [self.session.is_live && schedule.has_started(self.session.tick()), schedule.has_ended(ticks.played)];
        self.desk.tell_of_cues(world);
        let mut changes = self.desk.presentation.changes(world);
        let changed: Vec<u32> = self.desk.presentation.changed().collect();
        self.desk.follow_tracks(world, changed, schedule.world_time(self.session.tick().saturating_sub(2)));
        changes.retain(|event| !matches!(event.kind, EventKind::Cue { .. }) || self.may_show(event));
        self.desk.tell_of_changes(progress, changes);
    }
}

impl<S: Simulation> Peer<S> {
    fn play(&mut self) -> Play<'_, S> {
        let session = self.session.as_mut().expect("an open link has a session");
        Play { simulation: &mut self.simulation, session, desk: &mut self.desk }
    }

    pub(super) fn advance(&mut self) {
        let (now, guesses, mut messages) = (self.now, !self.spectator, Vec::new());
        if self.spectator {
            // It guesses nothing, so it keeps far enough behind to have each tick in time.
            self.play().session.pace.pacing.input_delay = crate::InputDelay::RoundTrip;
        }
        self.play().advance(now, guesses, &mut messages);
        self.play().present();
        self.outbox.extend(messages.iter().map(codec::reliable));
    }

    pub(super) fn make_input(&mut self, by: ActorId, deed: Deed) -> Result<Predicted, InputError> {
        if !self.is_playing() {
            return Err(InputError::NotPlaying);
        }
        let mut play = self.play();
        let tick = (play.session.sealed + 1).max(play.session.tick());
        let input = play.desk.new_input(by, deed, tick, tick)?;
        let runs_now = tick == play.session.tick() && !play.session.guesses.is_empty();
        let predicted = Predicted {
            key: input.key,
            result: if runs_now { play.guess_input(&input) } else { Err(Refusal::Unknown) },
        };
        play.desk.keys.unexecuted.push_back(input);
        play.present();
        Ok(predicted)
    }
}
