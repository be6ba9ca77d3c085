//! What the server has had from one player, and has to tell them.

use std::collections::VecDeque;

use gas_core::net::Flash;
use gas_core::{Num, World};

use super::ServerConfig;
use super::cast::Cast;
use super::feed::Feed;
use super::inbox::{Arrival, Inbox};
use crate::authority::wire::{Down, Notice, Standing, State, Update};
use crate::bucket::Bucket;
use crate::clock::{blend, millis, whole_millis};
use crate::codec::{self, bytes_in};
use crate::guest::Guest;
use crate::input::Stamp;
use crate::limits::PENDING_INPUTS;
use crate::transport::{BadPacket, Channel, Packet, PlayerId};
use crate::verdict::Verdict;

/// A player's own cue is sent for at most this long.
const STALE: Num = millis(5000);
const MOST_FLASHES: usize = 256;
/// An honest client leaves fewer notices than this unacknowledged. Past it, no more inputs are taken.
const MOST_NOTICES: usize = MOST_FLASHES + 4 * PENDING_INPUTS;

#[derive(Debug)]
struct Session {
    id: u8,
    /// The clock's reading at the welcome.
    opened_at: Num,
    /// Whether the client has shown that it has the welcome.
    is_answered: bool,
    lag: Option<i32>,
    feed: Feed,
    standing: Option<Standing>,
    /// The last state that was sent reliably. Later ones wait for it, since they would overtake it.
    reliable: Option<u32>,
    /// The first state that was sent after the end.
    last_word: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Seat {
    pub round_trip: Option<Num>,
    pub inbox: Inbox,
    /// The number of the last state.
    pub sent: u32,
    acked: u32,
    /// The tick from which the next state is due.
    pub next_send: u32,
    /// Each with the first state that carried it, or will.
    notices: VecDeque<(u32, Notice)>,
    session: Option<Session>,
    bytes_per_second: u32,
    budget: Bucket,
}

impl Seat {
    pub fn new(now: Num, received: u32, config: &ServerConfig) -> Self {
        let bytes_per_second = config.budget();
        Self {
            round_trip: None,
            inbox: Inbox::new(received),
            sent: 0,
            acked: 0,
            next_send: 0,
            notices: VecDeque::new(),
            session: None,
            bytes_per_second,
            budget: Bucket::full(now, bytes_per_second, bytes_per_second / 4),
        }
    }

    pub fn lose(&mut self) {
        self.session = None;
        self.inbox.release_keys();
    }

    pub fn greet_again(&mut self, has_restarted: bool) {
        if has_restarted {
            self.notices.clear();
            self.inbox.release_keys();
        }
        self.session = None;
    }

    /// The world is another, and the numbers in flashes may mean other things.
    pub fn start_afresh(&mut self) {
        self.session = None;
        self.notices.retain(|notice| !matches!(notice.1, Notice::Flash(..)));
    }

    pub fn open_session(&mut self, id: u8, reading: Num, cast: &Cast) {
        let mut feed = Feed::default();
        feed.due.extend(cast.everybody());
        self.session = Some(Session {
            id,
            opened_at: reading,
            is_answered: false,
            lag: None,
            feed,
            standing: None,
            reliable: None,
            last_word: None,
        });
    }

    /// Returns whether the player says that they are ready.
    pub fn take_update(&mut self, now: Num, update: &Update, arrival: &Arrival<'_>) -> Result<bool, BadPacket> {
        let Some(session) = self.session.as_mut().filter(|session| session.id == update.session) else {
            // The client is still there, and its welcome is on the way.
            return Ok(false);
        };
        BadPacket::unless(update.acks.latest <= self.sent, "it acknowledges a state that was not sent")?;
        self.inbox.check(update)?;
        session.is_answered = true;
        let lag = whole_millis(arrival.reading - session.opened_at) - i64::from(update.sent_at);
        session.lag = session.lag.max(lag.try_into().ok());
        if update.acks.latest > self.acked {
            self.acked = update.acks.latest;
            while self.notices.pop_front_if(|notice| notice.0 <= self.acked).is_some() {}
            let trip =
                session.feed.acknowledge(update.acks).map(|sent_at| now - sent_at - millis(update.ack_delay.into()));
            // One that was sent reliably may have been sent more than once.
            let trip = trip.filter(|_| session.reliable != Some(self.acked));
            self.round_trip = trip.map(|trip| blend(self.round_trip, trip.max(Num::ZERO))).or(self.round_trip);
        }
        if self.notices.len() < MOST_NOTICES {
            self.inbox.take(update, arrival);
        }
        Ok(update.ready)
    }

    pub fn look_at(&mut self, births: impl IntoIterator<Item = u32>) {
        if let Some(session) = &mut self.session {
            session.feed.due.extend(births);
        }
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notices.push_back((self.sent.saturating_add(1), notice));
    }

    pub fn confirm_queued(&mut self, stamp: Stamp) {
        if let Some(number) = self.inbox.queued.confirm(stamp) {
            self.notify(Notice::Verdict(number, Verdict::Confirmed));
        }
    }

    /// One that `may_be_predicted` must not arrive after the state that has passed it.
    pub fn show(&mut self, time: Num, flash: &Flash, may_be_predicted: bool) {
        if may_be_predicted {
            self.notify(Notice::Flash(time, flash.clone()));
            self.drop_stale_flashes(time);
        } else if let Some(session) = &mut self.session {
            session.feed.show(time, flash.clone());
        }
    }

    fn drop_stale_flashes(&mut self, now: Num) {
        let mut left = self.notices.iter().filter(|notice| matches!(notice.1, Notice::Flash(..))).count();
        self.notices.retain(|notice| {
            let Notice::Flash(time, _) = notice.1 else { return true };
            left -= 1;
            left < MOST_FLASHES && now - time <= STALE
        });
    }

    pub fn tell(&mut self, standing: Standing) {
        let Some(session) = self.session.as_mut().filter(|it| it.standing.as_ref() != Some(&standing)) else { return };
        session.standing = Some(standing.clone());
        self.notices.retain(|notice| !matches!(notice.1, Notice::Standing(_)));
        self.notify(Notice::Standing(standing));
    }

    pub fn has_all(&self) -> bool {
        let has_all =
            |session: &Session| session.last_word.is_some_and(|last| last <= self.acked) && session.feed.is_settled();
        self.inbox.is_empty() && self.notices.is_empty() && self.session.as_ref().is_some_and(has_all)
    }

    /// The packets of the next state, unless that must wait. `None` if it is too long to send.
    pub fn state(
        &mut self,
        now: Num,
        tick: u32,
        world: &World,
        cast: &mut Cast,
        player: PlayerId,
        guest: &mut Guest,
    ) -> Option<Vec<Packet>> {
        self.drop_stale_flashes(world.time());
        let (budget, number) = (self.budget.level(now), self.sent.saturating_add(1));
        let may_send =
            |session: &&mut Session| session.is_answered && budget > 0 && session.reliable <= Some(self.acked);
        let Some(session) = self.session.as_mut().filter(may_send) else { return Some(Vec::new()) };
        let mut state = State {
            session: session.id,
            number,
            tick,
            births: world.births(),
            executed: self.inbox.executed,
            lag: session.lag.take(),
            notices: self.notices.iter().map(|(first, notice)| (number - first, notice.clone())).collect(),
            flashes: Vec::new(),
            entries: Vec::new(),
        };
        let is_opening = session.reliable.is_none();
        session.feed.fill(&mut state, now, (!is_opening).then_some(budget), world, cast, player);
        if session.standing.as_ref().and_then(|standing| standing.end).is_some_and(|end| end <= tick) {
            session.last_word.get_or_insert(number);
        }
        let mut packets = codec::in_parts(&Down::State(state), Down::Part)?;
        match &mut packets[..] {
            [packet] if !is_opening => packet.channel = Channel::Unreliable,
            _ => session.reliable = Some(number),
        }
        self.sent = number;
        if is_opening {
            guest.charge(bytes_in(&packets));
        } else {
            // A debt of more than a second could outlast the client's patience.
            self.budget.spend(bytes_in(&packets).min(budget + self.bytes_per_second as usize));
        }
        Some(packets)
    }
}
