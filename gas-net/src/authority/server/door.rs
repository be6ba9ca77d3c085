//! Players coming, going and coming back.

use gas_core::ActorId;

use super::Server;
use super::seat::Seat;
use crate::authority::wire::{Down, Welcome};
use crate::clock::seconds;
use crate::codec;
use crate::events::RefereeEvent;
use crate::lobby::{Greeting, JoinRefusal, Model};
use crate::roles::Referee;
use crate::roster::Due;
use crate::simulation::Simulation;
use crate::transport::PlayerId;

impl<S: Simulation> Server<S> {
    fn check(&self, greeting: &Greeting) -> Result<(), JoinRefusal> {
        greeting
            .check(Model::Authority, Some(self.world().library().fingerprint()).filter(|_| !self.config.share_assets))
    }

    pub(super) fn admit(&mut self, player: PlayerId, greeting: Greeting) {
        if self.roster.changes_sides(player, &greeting) {
            self.vacate(player);
        }
        let (checked, seat) = (self.check(&greeting), |received| Seat::new(self.now, received, &self.config));
        match checked.and_then(|()| self.roster.admit(self.now, player, greeting, &mut self.events, seat)) {
            Ok((seat, has_restarted)) => seat.greet_again(has_restarted),
            Err(refusal) => self.turn_away(player, refusal),
        }
    }

    pub(super) fn turn_away(&mut self, player: PlayerId, refusal: JoinRefusal) {
        self.outbox.push_back((player, codec::reliable(&Down::Refused(refusal))));
        self.events.post(RefereeEvent::Refused { player, refusal });
        self.vacate(player);
    }

    pub(super) fn vacate(&mut self, player: PlayerId) {
        if self.roster.vacate(self.now, player, &mut self.events, |seat| seat.inbox.received) {
            self.cast.forget_weights(player, |weight| weight > 0);
            self.release_keys(player);
        }
    }

    pub(super) fn lose(&mut self, player: PlayerId) {
        self.roster.lose(self.now, player, &mut self.events).into_iter().for_each(Seat::lose);
    }

    pub(super) fn release_keys(&mut self, player: PlayerId) {
        self.controlled(player).into_iter().for_each(|actor| self.release_keys_of(actor));
    }

    /// Not after the end, when a run that waits for a release would change the result.
    pub(super) fn release_keys_of(&mut self, actor: ActorId) {
        if self.schedule.has_ended(self.tick) {
            return;
        }
        for ability in self.world().held_keys(actor) {
            _ = self.world_mut().release(actor, ability);
        }
    }

    pub(super) fn tend_seats(&mut self) {
        for (player, due) in self.roster.due(self.now) {
            match due {
                Due::Welcome => self.welcome(player),
                Due::Losing => self.lose(player),
                Due::Leaving => self.vacate(player),
            }
        }
        let has_an_actor = |player| !self.cast.given.actors_of(player, self.simulation.world()).is_empty();
        for player in self.roster.forget_guests(self.now, has_an_actor) {
            self.cast.forget_weights(player, |_| true);
        }
    }

    fn welcome(&mut self, player: PlayerId) {
        if let Err(refusal) = self.check(&self.roster.seats[&player].greeting) {
            return self.turn_away(player, refusal);
        }
        let reading = self.reading();
        let (world, (session, seat)) = (self.simulation.world(), self.roster.welcome(self.now, player));
        let fingerprint = world.library().fingerprint();
        let sources = world.library().sources().filter(|_| fingerprint != seat.greeting.fingerprint);
        let welcome = Welcome {
            session,
            ticket: seat.ticket,
            seat: seat.index,
            received: seat.inbox.received,
            sent: seat.sent,
            reading,
            schedule: self.schedule,
            terms: world.terms(),
            predicts: self.config.even_latency.is_none(),
            max_rewind: self.schedule.tick_at(seconds(self.config.max_rewind)),
            silence: seconds(self.config.lobby.silence),
            fingerprint,
            sources: sources.map(|(name, text)| (name.into(), text.into())).collect(),
        };
        let Some(packets) = codec::in_parts(&Down::Welcome(Box::new(welcome)), Down::Part) else {
            return self.turn_away(player, JoinRefusal::TooLarge);
        };
        seat.greeting.fingerprint = fingerprint;
        seat.open_session(session, reading, &self.cast);
        self.roster.guest(player).charge(codec::bytes_in(&packets));
        self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
    }
}
