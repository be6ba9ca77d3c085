//! Confirming a tick: deciding its orders, and playing them.

use gas_core::{Event, Num};

use super::Relay;
use super::seat::{Item, Waiting};
use crate::clock::{millis, seconds};
use crate::events::RefereeEvent;
use crate::input::Stamp;
use crate::inputs_only::order::Order;
use crate::queue::{Outcome, started_from_queue};
use crate::roles::Referee;
use crate::simulation::{Simulation, drain};
use crate::transport::PlayerId;
use crate::verdict::{Rejection, Verdict};

/// It is less than what the clock forgets after, or it would never pass.
const LONGEST_DEADLINE: Num = millis(400);

impl<S: Simulation> Relay<S> {
    pub(super) fn note(&mut self, order: Order) {
        self.frame.push(self.has_stepped, order);
    }

    pub(super) fn take_events(&mut self) {
        let events = drain(&mut self.simulation);
        self.hear(events);
    }

    pub(super) fn hear(&mut self, events: Vec<Event>) {
        for event in events {
            let started = started_from_queue(&event).and_then(|stamp| {
                self.roster.seats.iter_mut().find_map(|(&player, seat)| Some((player, seat.queued.confirm(stamp)?)))
            });
            started.into_iter().for_each(|(player, number)| self.judge(player, number, Some(Verdict::Confirmed)));
            self.events.post(RefereeEvent::World(event));
        }
    }

    fn note_own_commands(&mut self) {
        self.simulation
            .take_own_commands()
            .into_iter()
            .for_each(|command| self.note(Order::Command(Box::new(command))));
    }

    pub(super) fn is_next_tick_due(&self, reading: Num) -> bool {
        let next = self.tick.saturating_add(1);
        let late = reading - self.schedule.reading(next);
        let is_past_waiting = !self.schedule.has_started(next)
            || self.schedule.has_ended(self.tick)
            || self.config.pacing.deadline.is_some_and(|deadline| late >= seconds(deadline).min(LONGEST_DEADLINE));
        let is_held_up = || self.roster.present().any(|seat| !seat.greeting.spectator && seat.holds_up(next));
        next > self.tick && late >= Num::ZERO && (is_past_waiting || !is_held_up())
    }

    pub(super) fn confirm_tick(&mut self) {
        if self.schedule.start.is_none() && self.roster.all_may_start(self.now) {
            self.schedule.start = Some(self.after_countdown().max(self.tick + 1));
            self.announce_schedule();
        }
        self.tick += 1;
        if self.schedule.start == Some(self.tick) {
            self.events.post(RefereeEvent::Started { unready: self.roster.unready() });
        }
        if self.schedule.moves(self.tick) {
            self.simulation.step(self.schedule.world_time(self.tick));
            self.note_own_commands();
        }
        self.has_stepped = true;
        self.take_events();
        if self.schedule.has_started(self.tick) {
            self.run_inputs();
        }
        if self.schedule.end == Some(self.tick) {
            self.events.post(RefereeEvent::Ended);
        }
        self.has_stepped = false;
        let world = self.simulation.world_mut();
        self.history.add(self.tick, std::mem::take(&mut self.frame), world);
        self.journal.note_tick(self.tick, world);
    }

    /// Players take turns at going first.
    fn run_inputs(&mut self) {
        let mut players: Vec<PlayerId> = self.players().collect();
        let first = self.tick as usize % players.len().max(1);
        players.rotate_left(first);
        let mut players = players.into_iter().peekable();
        loop {
            let wanted = self.simulation.turn().and_then(|actor| self.given.player_of(actor));
            self.note_own_commands();
            self.take_events();
            let mut next_of = |player| Some((player, self.roster.seats.get_mut(&player)?.next(self.tick)?));
            match wanted.and_then(&mut next_of).or_else(|| next_of(*players.peek()?)) {
                Some((player, Item::Input(number, input))) => self.run_input(player, number, input),
                Some((player, Item::ReleaseKeys)) => self.release_keys(player),
                None if players.next().is_none() => break,
                None => {}
            }
        }
        let (world, is_over) = (self.simulation.world(), self.schedule.has_ended(self.tick));
        let ended = self
            .roster
            .seats
            .iter_mut()
            .flat_map(|(&player, seat)| seat.queued.ended(world, is_over).into_iter().map(move |it| (player, it)));
        for (player, (number, rejection)) in ended.collect::<Vec<_>>() {
            self.judge(player, number, Some(Verdict::Rejected(rejection)));
        }
    }

    fn run_input(&mut self, player: PlayerId, number: u32, input: Waiting) {
        let vetted = self.roster.vet(player, self.given.actor_of(player, input.by), &self.schedule, self.tick);
        let by = match vetted.and_then(|by| self.world().actor(by).map(|_| by).map_err(Rejection::Refused)) {
            Ok(by) => by,
            Err(rejection) => return self.judge(player, number, Some(Verdict::Rejected(rejection))),
        };
        let seat = self.roster.seats.get_mut(&player).expect("the input came from its seat");
        let stamp = Stamp::new(seat.index, number);
        let order = Order::Input { stamp: stamp.0, by: input.by, deed: input.deed };
        let (result, events) = order.carry_out(&mut self.simulation, &self.repertoire);
        let outcome = seat.queued.follow(number, stamp, by, result.err(), &events);
        self.note(order);
        match outcome {
            Outcome::Done => {}
            Outcome::Queued => self.judge(player, number, None),
            Outcome::Refused(refusal) => {
                self.judge(player, number, Some(Verdict::Rejected(Rejection::Refused(refusal))))
            }
        }
        self.hear(events);
    }

    fn judge(&mut self, player: PlayerId, number: u32, verdict: Option<Verdict>) {
        let seat = self.roster.seats.get_mut(&player).expect("the input came from its seat");
        seat.note_verdict(number, verdict);
        let seat = seat.index;
        self.note(Order::Verdict { seat, number, verdict });
        if let Some(Verdict::Rejected(rejection)) = verdict {
            self.events.post(RefereeEvent::Rejected { player, rejection });
        }
    }

    pub(super) fn send_ticks(&mut self, reading: Num) {
        let (late, slipped) = (reading - self.schedule.reading(self.tick), self.metronome.slipped);
        for (&player, place) in &mut self.roster.seats {
            let packets = place.seat.packets(self.now, place.index, &self.history, self.tick, late, slipped);
            self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
        }
    }
}
