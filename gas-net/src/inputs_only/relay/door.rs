//! Players coming and going. Peers hear of each in a tick, so it happens at the same point for all.

use gas_core::{ActorId, Command, Num};

use super::Relay;
use super::seat::Seat;
use crate::clock::seconds;
use crate::codec;
use crate::events::RefereeEvent;
use crate::inputs_only::order::Order;
use crate::inputs_only::wire::{Down, Welcome};
use crate::lobby::{Greeting, JoinRefusal, Model};
use crate::roles::Referee;
use crate::roster::Due;
use crate::simulation::Simulation;
use crate::transport::PlayerId;

impl<S: Simulation> Relay<S> {
    pub(super) fn admit(&mut self, player: PlayerId, greeting: Greeting) {
        if self.roster.changes_sides(player, &greeting) {
            self.vacate(player);
        }
        let checked = greeting.check(Model::InputsOnly, Some(self.world().library().fingerprint()));
        match checked.and_then(|()| self.roster.admit(self.now, player, greeting, &mut self.events, Seat::new)) {
            Ok((seat, has_restarted)) => seat.end_session(has_restarted),
            Err(refusal) => return self.turn_away(player, refusal),
        }
        if !greeting.spectator && self.present.insert(player) {
            self.note(Order::Arrived(player));
        }
    }

    pub(super) fn turn_away(&mut self, player: PlayerId, refusal: JoinRefusal) {
        self.send(player, [codec::reliable(&Down::Refused(refusal))]);
        self.events.post(RefereeEvent::Refused { player, refusal });
        self.vacate(player);
    }

    fn depart(&mut self, player: PlayerId) {
        if self.present.remove(&player) {
            self.note(Order::Departed(player));
        }
    }

    pub(super) fn vacate(&mut self, player: PlayerId) {
        if self.roster.vacate(self.now, player, &mut self.events, |seat| seat.received) {
            self.release_keys(player);
            self.depart(player);
        }
    }

    pub(super) fn lose(&mut self, player: PlayerId) {
        if let Some(seat) = self.roster.lose(self.now, player, &mut self.events) {
            seat.end_session(true);
            self.depart(player);
        }
    }

    pub(super) fn release_keys(&mut self, player: PlayerId) {
        self.controlled(player).into_iter().for_each(|actor| self.release_keys_of(actor));
    }

    pub(super) fn release_keys_of(&mut self, by: ActorId) {
        for ability in self.world().held_keys(by) {
            _ = self.execute(&Command::Release { by, ability });
        }
    }

    /// Call it once all ticks that can be are confirmed. One who talks but seals no tick would stall the match for ever.
    pub(super) fn lose_laggards(&mut self, reading: Num) {
        let (now, next, silence) = (self.now, self.tick.saturating_add(1), seconds(self.config.lobby.silence));
        if reading < self.schedule.reading(next) {
            return;
        }
        let awaited = self.roster.seats.iter_mut().filter(|(_, seat)| !seat.greeting.spectator && seat.holds_up(next));
        let overdue = awaited.filter_map(|(&player, seat)| (seat.wait(now, next) >= silence).then_some(player));
        overdue.collect::<Vec<_>>().into_iter().for_each(|player| self.lose(player));
    }

    pub(super) fn tend_seats(&mut self) {
        for (player, due) in self.roster.due(self.now) {
            match due {
                // A save is of the end of a tick, so it waits while the next has orders.
                Due::Welcome if self.frame.orders().next().is_none() => self.welcome(player),
                Due::Welcome => {}
                Due::Losing => self.lose(player),
                Due::Leaving => self.vacate(player),
            }
        }
        self.roster.forget_guests(self.now, |_| false);
    }

    fn welcome(&mut self, player: PlayerId) {
        let (save, clock) = (self.world().save(), self.reading() + self.metronome.slipped);
        let (session, seat) = self.roster.welcome(self.now, player);
        let welcome = Welcome {
            session,
            ticket: seat.ticket,
            seat: seat.index,
            player,
            received: seat.received,
            executed: seat.executed,
            verdicts: seat.verdicts.iter().copied().collect(),
            clock,
            schedule: self.schedule,
            pacing: self.config.pacing,
            checksum_interval: self.config.checksum_interval,
            replay_bytes: self.config.replay_bytes,
            silence: seconds(self.config.lobby.silence),
            given: self.given.by_birth.values().copied().collect(),
            present: self.present.iter().copied().collect(),
            tick: self.tick,
            save,
        };
        let Some(packets) = codec::in_parts(&Down::Welcome(Box::new(welcome)), Down::Part) else {
            return self.turn_away(player, JoinRefusal::TooLarge);
        };
        seat.open_session(session, clock, self.tick);
        self.roster.guest(player).charge(codec::bytes_in(&packets));
        self.send(player, packets);
    }
}
