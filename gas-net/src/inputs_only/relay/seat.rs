//! One player's inputs on their way in, and the ticks on their way out.

use std::collections::{BTreeMap, VecDeque};

use gas_core::Num;

use super::history::History;
use crate::clock::{millis, whole_millis};
use crate::codec;
use crate::input::Deed;
use crate::inputs_only::wire::{Down, Footing, Header, REPEATS, Span, Update, gap};
use crate::limits::{PACKET_BYTES, PENDING_INPUTS};
use crate::queue::QueuedPresses;
use crate::transport::{BadPacket, Packet};
use crate::verdict::Verdict;

#[derive(Debug)]
pub(super) struct Waiting {
    tick: u32,
    pub by: u32,
    pub deed: Deed<u32>,
}

#[derive(Debug)]
pub(super) enum Item {
    Input(u32, Waiting),
    ReleaseKeys,
}

#[derive(Debug)]
struct Session {
    id: u8,
    opened_at: Num,
    footing: Footing,
    sealed: u32,
    /// The last tick that has had to wait for it, and since when.
    awaited: Option<(u32, Num)>,
    lag: Option<i32>,
    /// The last input that the peer has said it has sent.
    promised: u32,
    number: u8,
    sent_at: Num,
    /// The last tick of each of the last few packets, oldest first.
    sent: VecDeque<u32>,
    /// The last tick that has been fetched. None is sent reliably twice.
    fetched: u32,
    /// One doubt is answered in a session, and one report of it is taken.
    has_doubted: bool,
    doubt: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Seat {
    /// All inputs up to this have come.
    pub received: u32,
    pub executed: u32,
    waiting: BTreeMap<u32, Waiting>,
    /// After this input, the player's keys are to be released.
    release_after: Option<u32>,
    pub queued: QueuedPresses,
    /// The latest, for a peer that comes back.
    pub verdicts: VecDeque<(u32, Option<Verdict>)>,
    pub round_trip: Option<Num>,
    session: Option<Session>,
}

impl Seat {
    pub fn new(received: u32) -> Self {
        Self {
            received,
            executed: received,
            waiting: BTreeMap::new(),
            release_after: None,
            queued: QueuedPresses::default(),
            verdicts: VecDeque::new(),
            round_trip: None,
            session: None,
        }
    }

    pub fn footing(&self) -> Footing {
        self.session.as_ref().map_or(Footing::Loading, |session| session.footing)
    }

    /// Inputs that came after a gap are dropped, since a peer that has restarted will use their numbers again.
    pub fn end_session(&mut self, release_keys: bool) {
        self.session = None;
        self.waiting.retain(|&number, _| number <= self.received);
        self.release_after = release_keys.then_some(self.received).or(self.release_after);
    }

    pub fn open_session(&mut self, id: u8, clock: Num, tick: u32) {
        self.session = Some(Session {
            id,
            opened_at: clock,
            footing: Footing::Loading,
            sealed: tick,
            awaited: None,
            lag: None,
            promised: 0,
            number: 0,
            sent_at: Num::ZERO,
            sent: [tick].into(),
            fetched: tick,
            has_doubted: false,
            doubt: None,
        });
    }

    fn session(&mut self, id: u8) -> Option<&mut Session> {
        self.session.as_mut().filter(|session| session.id == id)
    }

    /// Returns whether it is of this session. No input may be for a tick past the `furthest`.
    pub fn take_update(&mut self, update: &Update, clock: Num, furthest: u32) -> Result<bool, BadPacket> {
        let Some(session) = self.session.as_mut().filter(|session| session.id == update.session) else {
            return Ok(false);
        };
        let last = u64::from(update.first) + update.inputs.len() as u64;
        BadPacket::unless(
            update.first > 0 && last <= u64::from(self.executed) + PENDING_INPUTS as u64 + 1,
            "it has too many inputs",
        )?;
        BadPacket::unless(!update.inputs.iter().any(|input| input.deed.is_oversized()), "a payload is too large")?;
        for (number, input) in (update.first..u32::MAX).zip(&update.inputs).filter(|it| it.0 > self.received) {
            let tick = update.sealed.saturating_add_signed(input.offset).min(furthest);
            self.waiting.entry(number).or_insert_with(|| Waiting { tick, by: input.by, deed: input.deed.clone() });
        }
        while self.waiting.contains_key(&(self.received + 1)) {
            self.received += 1;
        }
        session.promised = session.promised.max(last.try_into().unwrap_or(u32::MAX) - 1);
        if last <= u64::from(self.received) + 1 {
            session.sealed = session.sealed.max(update.sealed);
        }
        session.footing = session.footing.max(update.footing);
        if let Some(sent_at) = update.sent_at {
            let lag = whole_millis(clock - session.opened_at) - i64::from(sent_at);
            session.lag = session.lag.into_iter().chain(lag.try_into()).min();
        }
        self.round_trip = update.round_trip.map(|trip| millis(trip.into())).or(self.round_trip);
        Ok(true)
    }

    /// Whether the tick must wait for this player.
    pub fn holds_up(&self, tick: u32) -> bool {
        self.session.as_ref().is_some_and(|session| session.footing == Footing::Live && session.sealed < tick)
    }

    /// Notes that a tick which is due waits for this player, and returns how long it has.
    pub fn wait(&mut self, now: Num, tick: u32) -> Num {
        let Some(session) = &mut self.session else { return Num::ZERO };
        session.awaited.take_if(|awaited| awaited.0 != tick);
        now - session.awaited.get_or_insert((tick, now)).1
    }

    pub fn next(&mut self, tick: u32) -> Option<Item> {
        if self.release_after.take_if(|after| *after <= self.executed).is_some() {
            return Some(Item::ReleaseKeys);
        }
        let first = self.waiting.first_entry().filter(|it| *it.key() <= self.received && it.get().tick <= tick)?;
        self.executed = *first.key();
        Some(Item::Input(self.executed, first.remove()))
    }

    pub fn note_verdict(&mut self, number: u32, verdict: Option<Verdict>) {
        self.verdicts.push_back((number, verdict));
        self.verdicts.drain(..self.verdicts.len().saturating_sub(4 * PENDING_INPUTS));
    }

    /// The first of the ticks that has not been fetched before, if any.
    pub fn fetch(&mut self, session: u8, first: u32, last: u32) -> Option<u32> {
        let session = self.session(session).filter(|session| session.fetched < last)?;
        Some(first.max(std::mem::replace(&mut session.fetched, last) + 1))
    }

    pub fn doubt(&mut self, session: u8, tick: u32) -> bool {
        let session = self.session(session).filter(|session| !session.has_doubted);
        session.map(|session| (session.has_doubted, session.doubt) = (true, Some(tick))).is_some()
    }

    pub fn end_doubt(&mut self, tick: u32) -> bool {
        self.session.as_mut().and_then(|session| session.doubt.take_if(|doubt| *doubt == tick)).is_some()
    }

    /// The ticks that are new to it and those of its last few packets, if a packet is due.
    pub fn packets(
        &mut self,
        now: Num,
        index: u32,
        history: &History,
        tick: u32,
        late: Num,
        slipped: Num,
    ) -> Vec<Packet> {
        let is_due = |it: &&mut Session| now - it.sent_at >= gap(it.sent.back() != Some(&tick));
        let Some(session) = self.session.as_mut().filter(is_due) else { return Vec::new() };
        let (first, mut packets) = (session.sent[0] + 1, Vec::new());
        (session.sent_at, session.number) = (now, session.number.wrapping_add(1));
        let mut span = history.span(first, tick, index);
        // Checksums are repeated only while they are sparse. A desync lasts, so the next one catches what a lost one would.
        span.digests.truncate(session.sent.back().map_or(0, |sent| tick - sent).max(1) as usize);
        if codec::size(&span) > PACKET_BYTES - 64 {
            packets = fetched(session.id, Some(span));
            span = history.span(tick + 1, tick, index);
            session.sent.clear();
        }
        session.sent.push_back(tick);
        session.sent.drain(..session.sent.len().saturating_sub(REPEATS + 1));
        let header = Header {
            session: session.id,
            number: session.number,
            late: whole_millis(late).try_into().unwrap_or(u16::MAX),
            slipped: whole_millis(slipped).try_into().unwrap_or(u32::MAX),
            lag: session.lag.take(),
        };
        packets.push(codec::unreliable(&Down::Ticks(header, span)));
        if session.promised > self.received {
            packets.push(codec::unreliable(&Down::GapAfter(session.id, self.received)));
        }
        packets
    }
}

/// A peer that cannot be sent the ticks that it lacks is told to join again.
pub(super) fn fetched(session: u8, span: Option<Span>) -> Vec<Packet> {
    let parts = span.and_then(|span| codec::in_parts(&Down::Fetched(session, span), Down::Part));
    parts.unwrap_or_else(|| vec![codec::reliable(&Down::Stranger(session))])
}
