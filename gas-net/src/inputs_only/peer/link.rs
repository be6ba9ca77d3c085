//! A peer's side of the conversation.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use gas_core::{ActorId, Num, Replay, Save};

use super::pace::Pace;
use super::play::Guess;
use super::ticks::Ticks;
use super::{Link, Peer};
use crate::clock::{Schedule, millis, whole_millis};
use crate::codec::{self, size};
use crate::events::PlayerEvent;
use crate::input::Repertoire;
use crate::inputs_only::Desync;
use crate::inputs_only::journal::Journal;
use crate::inputs_only::wire::{Down, Footing, GAPS, Header, Input, REPEATS, REPORT_BYTES, Span, Up, Update, Welcome};
use crate::limits::PACKET_BYTES;
use crate::lobby::{Greeting, Model, PATIENCE};
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Channel, Packet, PlayerId};

/// The packets that it takes to know the time well enough to be ready.
const HEARD_TO_BE_READY: u32 = 10;
/// A peer that is further behind than this asks for a save, and does not catch up.
const TOO_FAR_BEHIND: Num = millis(10_000);
/// For an update's header.
const SLACK: usize = 32;

/// A confirmed tick whose checksum is not the relay's, as it is here.
#[derive(Debug)]
pub(super) struct Doubt {
    pub tick: u32,
    pub save: Save,
    pub replay: Option<Replay>,
}

#[derive(Debug)]
pub(super) struct Session {
    pub id: u8,
    pub player: PlayerId,
    opened_at: Num,
    /// The relay's clock at the welcome.
    clock: Num,
    silence: Num,
    pub schedule: Schedule,
    pub checksum_interval: u32,
    pub repertoire: Repertoire,
    pub given: BTreeMap<ActorId, PlayerId>,
    pub present: BTreeSet<PlayerId>,
    pub ticks: Ticks,
    /// One for each tick past the last that is confirmed.
    pub guesses: VecDeque<Guess>,
    /// The count at the last confirmed tick.
    pub births: u32,
    pub pace: Pace,
    /// Whether it has caught up since the welcome.
    pub is_live: bool,
    /// The furthest tick that the clock has called for.
    pub wanted: u32,
    pub sealed: u32,
    pub journal: Journal,
    pub doubt: Option<Doubt>,
    /// When the last update left, and what that had sealed.
    sent: Option<(Num, u32)>,
    /// The last input of each of the last few updates, oldest first.
    sent_inputs: VecDeque<u32>,
    /// The last input that has been sent reliably.
    resent: u32,
}

impl Session {
    /// That of the world.
    pub fn tick(&self) -> u32 {
        self.ticks.played + self.guesses.len() as u32
    }

    pub fn takes_inputs(&self) -> bool {
        self.is_live && self.schedule.has_started(self.tick()) && !self.schedule.has_ended(self.tick())
    }
}

impl<S: Simulation> Peer<S> {
    pub(super) fn greet(&mut self) {
        let greeting = Greeting::new(Model::InputsOnly, self.world().library(), self.spectator, self.ticket);
        self.outbox.push_back(codec::reliable(&Up::Hello(greeting)));
        self.link = Link::Greeting(None);
    }

    pub(super) fn close(&mut self) {
        self.desk.forget_seat(self.simulation.world_mut());
        (self.link, self.ticket) = (Link::Closed, None);
    }

    fn open_session(&mut self, id: u8) -> Option<&mut Session> {
        self.session.as_mut().filter(|session| session.id == id && self.link == Link::Open)
    }

    pub(super) fn tend_link(&mut self) {
        if let Link::Greeting(since) = &mut self.link
            && self.now >= self.heard_at.max(*since.get_or_insert(self.now)) + PATIENCE
        {
            self.desk.note_lost();
            self.greet();
        }
        let Some(session) = self.session.as_mut().filter(|_| self.link == Link::Open) else { return };
        if self.now - self.heard_at >= session.silence {
            self.desk.note_lost();
            self.greet();
        } else if session.schedule.reading(session.ticks.whole - session.ticks.played) > TOO_FAR_BEHIND {
            self.greet();
        } else if let Some((first, last)) = session.ticks.due_fetch(self.now) {
            self.outbox.push_back(codec::reliable(&Up::Fetch { session: session.id, first, last }));
        }
    }

    pub(super) fn take(&mut self, message: Down) -> Result<(), BadPacket> {
        match message {
            _ if self.link == Link::Closed => {}
            Down::Refused(refusal) => {
                self.close();
                self.desk.events.post(PlayerEvent::Refused(refusal));
            }
            Down::Welcome(welcome) => self.take_welcome(*welcome)?,
            Down::Ticks(header, span) => self.take_ticks(&header, span)?,
            Down::Fetched(id, span) => {
                self.open_session(id).map_or(Ok(()), |session| session.ticks.add(span, session.checksum_interval))?
            }
            Down::Witness(id, save) => self.take_witness(id, save.as_ref()),
            Down::Stranger(id) if self.open_session(id).is_some() => self.greet(),
            Down::Stranger(_) => {}
            Down::Part(part) => {
                self.heard_at = self.now;
                match self.parts.add(&part)? {
                    Some(Down::Part(_)) => return Err(BadPacket::Unreadable),
                    Some(whole) => self.take(whole)?,
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), BadPacket> {
        let Welcome { schedule, tick, received, executed, .. } = welcome;
        BadPacket::unless(schedule.is_sound() && tick < u32::MAX / 2, "its clock is out of range")?;
        BadPacket::unless(welcome.save.time() == schedule.world_time(tick), "its save is of another time")?;
        let world = self.simulation.world_mut();
        BadPacket::unless(welcome.save.fingerprint() == world.library().fingerprint(), "its save is of other assets")?;
        world.become_saved(&welcome.save).map_err(|unloadable| BadPacket::Impossible(unloadable.to_string()))?;
        if self.ticket != Some(welcome.ticket) || !self.desk.keys.go_on_from(received) {
            self.desk.forget_seat(world);
            self.desk.keys.last = received;
        }
        self.desk.keys.seat = welcome.seat;
        self.desk.ledger.begin_replay();
        self.desk.tracks.clear();
        for (input, verdict) in self.desk.keys.judge(executed, &welcome.verdicts.into_iter().collect()) {
            self.desk.announce(world, &input, verdict);
        }
        self.session = Some(Session {
            id: welcome.session,
            player: welcome.player,
            opened_at: self.now,
            clock: welcome.clock,
            silence: welcome.silence,
            schedule,
            checksum_interval: welcome.checksum_interval,
            repertoire: Repertoire::of(world.library()),
            given: welcome.given.into_iter().collect(),
            present: welcome.present.into_iter().collect(),
            ticks: Ticks::after(tick),
            guesses: VecDeque::new(),
            births: world.births(),
            pace: Pace::new(self.now, welcome.pacing, &schedule),
            is_live: false,
            wanted: tick,
            sealed: tick,
            journal: Journal::begin(welcome.replays, world),
            doubt: None,
            sent: None,
            sent_inputs: [received].into(),
            resent: received,
        });
        (self.link, self.ticket, self.heard_at) = (Link::Open, Some(welcome.ticket), self.now);
        self.desk.note_joined();
        Ok(())
    }

    fn take_ticks(&mut self, header: &Header, span: Span) -> Result<(), BadPacket> {
        let now = self.now;
        let Some(session) = self.open_session(header.session) else { return Ok(()) };
        let reading = session.schedule.reading(span.last);
        // The relay's clock cannot have run much faster than this one. The rest is for a welcome that was slow to come.
        let latest = session.clock + (now - session.opened_at) * 2.into() + millis(60_000);
        BadPacket::unless(reading <= latest && span.last < u32::MAX / 2, "its ticks are in the future")?;
        session.ticks.add(span, session.checksum_interval)?;
        session.pace.note(now, header, reading, session.clock - session.opened_at);
        let resent = session.resent;
        self.heard_at = now;
        if let Some(after) = header.gap_after.filter(|&after| after >= resent) {
            self.resend_inputs(after);
        }
        Ok(())
    }

    fn take_witness(&mut self, id: u8, theirs: Option<&Save>) {
        let Some(session) = self.open_session(id) else { return };
        let Some(Doubt { tick, save, replay }) = session.doubt.take() else { return };
        let mut difference = match theirs.map(|theirs| save.diff(theirs)) {
            Some(Some(difference)) => difference.to_string(),
            Some(None) => "the worlds are equal, so the checksum was damaged on its way".into(),
            None => "the relay no longer has that tick".into(),
        };
        difference.truncate(difference.floor_char_boundary(REPORT_BYTES));
        let desync = Desync {
            tick: session.schedule.since_start(tick),
            time: save.time(),
            difference: difference.clone(),
            replay,
        };
        self.desk.events.post(PlayerEvent::Desync(Box::new(desync)));
        self.outbox.push_back(codec::reliable(&Up::Desync { tick, difference }));
        self.greet();
    }

    /// It has as many of the inputs after this one as fit.
    fn update_after(&self, after: u32, sent_at: Option<u32>) -> Option<Update> {
        let session = self.session.as_ref()?;
        let due = || self.desk.keys.unexecuted.iter().filter(|input| input.number > after);
        let packed = |sealed: u32| {
            due().map(move |input| {
                let offset = (i64::from(input.tick) - i64::from(sealed)).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                Input { offset, by: input.by.birth_number(), deed: session.repertoire.pack(&input.deed) }
            })
        };
        let mut used = SLACK;
        // An offset may grow to five bytes, if less is sealed.
        let fits = |input: &Input| {
            used += size(input) + 4;
            used <= PACKET_BYTES
        };
        let fitting = packed(session.sealed).take_while(fits).count();
        let sealed =
            due().nth(fitting).map_or(session.sealed, |left_out| session.sealed.min(left_out.tick.saturating_sub(1)));
        let footing = match self.ready && session.pace.heard >= HEARD_TO_BE_READY {
            _ if session.schedule.has_ended(session.ticks.played) && session.doubt.is_none() => Footing::Done,
            true if session.is_live => Footing::Live,
            true => Footing::Ready,
            false => Footing::Loading,
        };
        let first = due().next().map_or(self.desk.keys.last.saturating_add(1), |input| input.number);
        Some(Update {
            session: session.id,
            footing,
            sent_at,
            sealed,
            first,
            inputs: packed(sealed).take(fitting).collect(),
        })
    }

    fn resend_inputs(&mut self, mut after: u32) {
        while let Some(update) = self.update_after(after, None).filter(|update| !update.inputs.is_empty()) {
            after = update.first + update.inputs.len() as u32 - 1;
            self.outbox.push_back(Packet { channel: Channel::Reliable, bytes: codec::encode(&Up::Update(update)) });
        }
        self.session.iter_mut().for_each(|session| session.resent = session.resent.max(after));
    }

    pub(super) fn next_update(&mut self) -> Option<Packet> {
        let session = self.session.as_ref().filter(|_| self.link == Link::Open)?;
        let has_news = |sealed| sealed != session.sealed || session.sent_inputs[0] != self.desk.keys.last;
        if session.sent.is_some_and(|(at, sealed)| self.now - at < GAPS[usize::from(!has_news(sealed))]) {
            return None;
        }
        let sent_at = whole_millis(self.now - session.opened_at).try_into().unwrap_or(u32::MAX);
        let update = self.update_after(session.sent_inputs[0], Some(sent_at))?;
        let session = self.session.as_mut()?;
        session.sent = Some((self.now, update.sealed));
        session.sent_inputs.push_back(update.first - 1 + update.inputs.len() as u32);
        session.sent_inputs.drain(..session.sent_inputs.len().saturating_sub(REPEATS + 1));
        Some(codec::unreliable(&Up::Update(update)))
    }
}
