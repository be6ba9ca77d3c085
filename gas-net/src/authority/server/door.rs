//! Players coming, going and coming back.

use gas_core::{ActorId, Num};

use super::seat::{Seat, bytes_in};
use super::{Server, ServerEvent};
use crate::authority::wire::{Down, Welcome};
use crate::clock::seconds;
use crate::codec;
use crate::lobby::{Greeting, JoinRefusal, Model};
use crate::simulation::Simulation;
use crate::transport::PlayerId;

impl<S: Simulation> Server<S> {
    fn check(&self, greeting: &Greeting) -> Result<(), JoinRefusal> {
        greeting
            .check(Model::Authority, Some(self.world().library().fingerprint()).filter(|_| !self.config.share_assets))
    }

    /// Never the one that the client holds, which may be from a server that ran here before.
    fn new_ticket(&mut self, greeting: &Greeting) -> u32 {
        self.issued = self.issued.wrapping_add(1);
        if greeting.ticket == Some(self.issued) { self.new_ticket(greeting) } else { self.issued }
    }

    pub(super) fn admit(&mut self, player: PlayerId, greeting: Greeting) {
        if let Err(refusal) = self.check(&greeting).and_then(|()| self.seat(player, greeting)) {
            self.turn_away(player, refusal);
        }
    }

    fn seat(&mut self, player: PlayerId, greeting: Greeting) -> Result<(), JoinRefusal> {
        // The host may let a spectator see what a player must not, so it has to hear of a change of sides.
        if self.seats.get(&player).is_some_and(|seat| seat.greeting.spectator != greeting.spectator) {
            self.vacate(player);
        }
        let ticket = self.new_ticket(&greeting);
        if let Some(seat) = self.seats.get_mut(&player) {
            if seat.is_lost() {
                self.events.post(ServerEvent::Returned(player));
            }
            seat.greet_again(self.now, greeting, ticket);
            return Ok(());
        }
        let index = self.config.lobby.free_seat(self.seats.values().map(|seat| seat.index))?;
        let received = self.vacated.remove(&index).unwrap_or(0);
        self.seats.insert(player, Seat::new(self.now, index, received, greeting, ticket, &self.config));
        self.events.post(ServerEvent::Joined { player, spectator: greeting.spectator });
        Ok(())
    }

    pub(super) fn turn_away(&mut self, player: PlayerId, refusal: JoinRefusal) {
        self.outbox.push_back((player, codec::reliable(&Down::Refused(refusal))));
        self.events.post(ServerEvent::Refused { player, refusal });
        self.vacate(player);
    }

    pub(super) fn vacate(&mut self, player: PlayerId) {
        let Some(seat) = self.seats.remove(&player) else { return };
        self.vacated.insert(seat.index, seat.inbox.received);
        self.cast.forget_weights(player, |weight| weight > 0);
        self.guests.entry(player).and_modify(|guest| guest.remember(self.now));
        self.release_keys(player);
        self.events.post(ServerEvent::Left(player));
    }

    pub(super) fn lose(&mut self, player: PlayerId) {
        if let Some(seat) = self.seats.get_mut(&player).filter(|seat| !seat.is_lost()) {
            seat.lose(self.now);
            self.events.post(ServerEvent::Lost(player));
        }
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
        let [silence, window] = [self.config.lobby.silence, self.config.lobby.reconnect_window].map(seconds);
        for player in self.players().collect::<Vec<_>>() {
            let seat = &self.seats[&player];
            match seat.lost_at {
                Some(lost_at) if self.now - lost_at >= window => self.vacate(player),
                None if seat.awaits_welcome() && self.guests[&player].may_be_welcomed(self.now) => {
                    self.welcome(player, silence)
                }
                // One who is kept waiting for a welcome has nothing to say.
                None if !seat.awaits_welcome() && self.now - seat.heard_at >= silence => self.lose(player),
                _ => {}
            }
        }
    }

    pub(super) fn forget_guests(&mut self) {
        let (now, world) = (self.now, self.simulation.world());
        self.guests.retain(|&player, guest| {
            if !guest.can_be_forgotten(now) {
                return true;
            }
            let may_return = self.seats.contains_key(&player) || !self.cast.controlled(world, player).is_empty();
            if may_return {
                guest.remember(now);
            } else {
                self.cast.forget_weights(player, |_| true);
            }
            may_return
        });
    }

    fn welcome(&mut self, player: PlayerId, silence: Num) {
        if let Err(refusal) = self.check(&self.seats[&player].greeting) {
            return self.turn_away(player, refusal);
        }
        let reading = self.reading();
        let guest = self.guests.get_mut(&player).expect("all who have seats are guests");
        let session = guest.welcome(self.now);
        let (world, seat) = (self.simulation.world(), self.seats.get_mut(&player).expect("it has just been checked"));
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
            silence,
            fingerprint,
            sources: sources.map(|(name, text)| (name.into(), text.into())).collect(),
        };
        let packets = codec::in_parts(&Down::Welcome(Box::new(welcome)), Down::Part);
        seat.greeting.fingerprint = fingerprint;
        seat.open_session(self.now, session, reading, &self.cast);
        guest.charge(bytes_in(&packets));
        self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
    }
}
