//! Who is in a match. A server and a relay each keep their own `T` for a seat.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use gas_core::{ActorId, Num};

use crate::clock::{Schedule, seconds};
use crate::events::RefereeEvent;
use crate::guest::{Allowances, Guest};
use crate::limits::PACKET_BYTES;
use crate::lobby::{Barrier, Greeting, JoinRefusal, Lobby};
use crate::mailbox::Mailbox;
use crate::transport::{BadPacket, PlayerId};
use crate::verdict::Rejection;

type Events = Mailbox<RefereeEvent>;

/// A player's place, which outlasts their connection.
#[derive(Debug)]
pub(crate) struct Place<T> {
    pub index: u32,
    pub ticket: u32,
    pub greeting: Greeting,
    ready: bool,
    heard_at: Num,
    lost_at: Option<Num>,
    awaits_welcome: bool,
    pub seat: T,
}

impl<T> Place<T> {
    pub fn is_lost(&self) -> bool {
        self.lost_at.is_some()
    }

    /// Notes an update that could be true.
    pub fn hear(&mut self, now: Num, player: PlayerId, ready: bool, events: &mut Events) {
        self.heard_at = now;
        if ready && !std::mem::replace(&mut self.ready, true) {
            events.post(RefereeEvent::Ready(player));
        }
    }
}

impl<T> Deref for Place<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.seat
    }
}

impl<T> DerefMut for Place<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.seat
    }
}

/// What has fallen due for a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Due {
    Welcome,
    Losing,
    Leaving,
}

#[derive(Debug)]
pub(crate) struct Roster<T> {
    lobby: Lobby,
    allowances: Allowances,
    pub seats: BTreeMap<PlayerId, Place<T>>,
    /// All who have seats, and all who have lately sent a packet.
    pub guests: BTreeMap<PlayerId, Guest>,
    /// The last input of each seat that has been given up, so that no stamp is used twice.
    vacated: BTreeMap<u32, u32>,
    last_ticket: u32,
    barrier: Barrier,
}

impl<T> Roster<T> {
    pub fn new(lobby: Lobby, allowances: Allowances) -> Self {
        let (seats, guests, vacated, barrier) = Default::default();
        Self { lobby, allowances, seats, guests, vacated, last_ticket: 0, barrier }
    }

    /// Says whether a packet may be read.
    pub fn knock(&mut self, now: Num, player: PlayerId, packet: &[u8]) -> Result<(), BadPacket> {
        match self.guests.entry(player).or_insert_with(|| Guest::new(now, self.allowances)).knock(now) {
            false => Err(BadPacket::Flood),
            true if packet.len() > PACKET_BYTES => Err(BadPacket::TooLarge),
            true => Ok(()),
        }
    }

    pub fn guest(&mut self, player: PlayerId) -> &mut Guest {
        self.guests.get_mut(&player).expect("all who have seats are guests")
    }

    /// What every hub checks of an input that is to run in this tick. `by` is its actor, if that is the player's.
    pub fn vet(
        &mut self,
        player: PlayerId,
        by: Option<ActorId>,
        schedule: &Schedule,
        tick: u32,
    ) -> Result<ActorId, Rejection> {
        if schedule.has_ended(tick - 1) {
            return Err(Rejection::Over);
        }
        if !self.guest(player).inputs.take_one(schedule.reading(tick)) {
            return Err(Rejection::TooFast);
        }
        by.filter(|_| !self.seats[&player].greeting.spectator).ok_or(Rejection::NotYours)
    }

    /// Those who are not lost.
    pub fn present(&self) -> impl Iterator<Item = &Place<T>> {
        self.seats.values().filter(|place| !place.is_lost())
    }

    /// A host may let a spectator see what a player must not, so one who changes sides must leave and join.
    pub fn changes_sides(&self, player: PlayerId, greeting: &Greeting) -> bool {
        self.seats.get(&player).is_some_and(|place| place.greeting.spectator != greeting.spectator)
    }

    /// `seat` makes a new one from its last input. Also returns whether the machine knows nothing of the seat's past.
    pub fn admit(
        &mut self,
        now: Num,
        player: PlayerId,
        greeting: Greeting,
        events: &mut Events,
        seat: impl FnOnce(u32) -> T,
    ) -> Result<(&mut T, bool), JoinRefusal> {
        // Never the one that the machine holds, which may be from a hub that ran here before.
        let next = self.last_ticket.wrapping_add(1);
        let ticket = next.wrapping_add((greeting.ticket == Some(next)).into());
        self.last_ticket = ticket;
        if !self.seats.contains_key(&player) {
            let index = self.lobby.free_seat(self.seats.values().map(|place| place.index))?;
            let seat = seat(self.vacated.remove(&index).unwrap_or(0));
            let place = Place {
                index,
                ticket,
                greeting,
                ready: false,
                heard_at: now,
                lost_at: None,
                awaits_welcome: true,
                seat,
            };
            events.post(RefereeEvent::Joined { player, spectator: greeting.spectator });
            return Ok((&mut self.seats.entry(player).or_insert(place).seat, false));
        }
        let place = self.seats.get_mut(&player).expect("it has just been looked for");
        if place.lost_at.take().is_some() {
            events.post(RefereeEvent::Returned(player));
        }
        let has_restarted = greeting.ticket != Some(place.ticket);
        if has_restarted {
            (place.ticket, place.ready) = (ticket, false);
        }
        (place.greeting, place.heard_at, place.awaits_welcome) = (greeting, now, true);
        Ok((&mut place.seat, has_restarted))
    }

    /// Returns whether they had a seat.
    pub fn vacate(&mut self, now: Num, player: PlayerId, events: &mut Events, received: fn(&T) -> u32) -> bool {
        let Some(place) = self.seats.remove(&player) else { return false };
        self.vacated.insert(place.index, received(&place));
        self.guest(player).remember(now);
        events.post(RefereeEvent::Left(player));
        true
    }

    /// Returns their seat, unless they were lost already.
    pub fn lose(&mut self, now: Num, player: PlayerId, events: &mut Events) -> Option<&mut T> {
        let place = self.seats.get_mut(&player).filter(|place| !place.is_lost())?;
        place.lost_at = Some(now);
        events.post(RefereeEvent::Lost(player));
        Some(place)
    }

    pub fn due(&self, now: Num) -> Vec<(PlayerId, Due)> {
        let due = |player, place: &Place<T>| match place.lost_at {
            Some(lost_at) => (now - lost_at >= seconds(self.lobby.reconnect_window)).then_some(Due::Leaving),
            // One who is kept waiting for a welcome has nothing to say.
            None if place.awaits_welcome => self.guests[&player].may_be_welcomed(now).then_some(Due::Welcome),
            None => (now - place.heard_at >= seconds(self.lobby.silence)).then_some(Due::Losing),
        };
        self.seats.iter().filter_map(|(&player, place)| Some((player, due(player, place)?))).collect()
    }

    /// Returns the new session's id, and who it is for.
    pub fn welcome(&mut self, now: Num, player: PlayerId) -> (u8, &mut Place<T>) {
        let session = self.guest(player).welcome(now);
        let place = self.seats.get_mut(&player).expect("it is due a welcome");
        (place.awaits_welcome, place.heard_at) = (false, now);
        (session, place)
    }

    pub fn welcome_all_again(&mut self) {
        self.seats.values_mut().for_each(|place| place.awaits_welcome = true);
        self.guests.values_mut().for_each(Guest::forgive);
    }

    /// Returns those who have been forgotten.
    pub fn forget_guests(&mut self, now: Num, may_return: impl Fn(PlayerId) -> bool) -> Vec<PlayerId> {
        let forgotten = self.guests.extract_if(.., |&player, guest| {
            if guest.can_be_forgotten(now) && (self.seats.contains_key(&player) || may_return(player)) {
                guest.remember(now);
            }
            guest.can_be_forgotten(now)
        });
        forgotten.map(|guest| guest.0).collect()
    }

    fn readiness(&self) -> Vec<(PlayerId, bool)> {
        let players = self.seats.iter().filter(|(_, place)| !place.greeting.spectator && !place.is_lost());
        players.map(|(&player, place)| (player, place.ready)).collect()
    }

    pub fn all_may_start(&mut self, now: Num) -> bool {
        let readiness = self.readiness().into_iter().map(|player| player.1);
        self.barrier.lifts(now, &self.lobby, readiness)
    }

    pub fn unready(&self) -> Vec<PlayerId> {
        self.readiness().into_iter().filter(|player| !player.1).map(|player| player.0).collect()
    }
}
