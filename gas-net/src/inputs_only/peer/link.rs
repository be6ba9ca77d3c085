//! Joining, staying joined, and what a peer hears from its relay.

use std::collections::VecDeque;

use gas_core::{Num, Save};

use super::pace::Pace;
use super::session::{Doubt, Session};
use super::ticks::Ticks;
use super::updates::Sent;
use super::{Link, Peer};
use crate::clock::millis;
use crate::codec;
use crate::events::{Desync, PlayerEvent};
use crate::given::Given;
use crate::input::Repertoire;
use crate::inputs_only::journal::Journal;
use crate::inputs_only::wire::{Down, Header, REPORT_BYTES, Span, Up, Welcome};
use crate::lobby::{Greeting, Model, WELCOME_PATIENCE};
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::BadPacket;

/// A peer that is further behind than this asks for a save, and does not catch up.
const TOO_FAR_BEHIND: Num = millis(10_000);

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
            && self.now >= self.heard_at.max(*since.get_or_insert(self.now)) + WELCOME_PATIENCE
        {
            self.desk.note_lost();
            self.greet();
        }
        let Some(session) = self.session.as_mut().filter(|_| self.link == Link::Open) else { return };
        if self.now - self.heard_at >= session.silence {
            self.desk.note_lost();
            self.greet();
        } else if session.schedule.reading(session.ticks.behind()) > TOO_FAR_BEHIND {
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
                let now = self.now;
                self.open_session(id).map_or(Ok(()), |session| session.add_ticks(now, span))?
            }
            Down::Witness(id, save) => self.take_witness(id, save.as_ref()),
            Down::Stranger(id) if self.open_session(id).is_some() => self.greet(),
            Down::GapAfter(id, after) if self.open_session(id).is_some() => self.resend_inputs(after),
            Down::Stranger(_) | Down::GapAfter(..) => {}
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
            given: Given::of(welcome.given),
            present: welcome.present.into_iter().collect(),
            ticks: Ticks::after(tick),
            guesses: VecDeque::new(),
            births: world.births(),
            pace: Pace::new(self.now, welcome.pacing, &schedule),
            is_live: false,
            wanted: tick,
            sealed: tick,
            journal: Journal::begin(welcome.replay_bytes, world),
            doubt: None,
            sent: Sent::up_to(received),
        });
        (self.link, self.ticket, self.heard_at) = (Link::Open, Some(welcome.ticket), self.now);
        self.desk.note_joined();
        Ok(())
    }

    fn take_ticks(&mut self, header: &Header, span: Span) -> Result<(), BadPacket> {
        let now = self.now;
        let Some(session) = self.open_session(header.session) else { return Ok(()) };
        let reading = session.schedule.reading(span.last);
        session.add_ticks(now, span)?;
        session.pace.note(now, header, reading, session.clock - session.opened_at);
        self.heard_at = now;
        Ok(())
    }

    fn take_witness(&mut self, id: u8, theirs: Option<&Save>) {
        let Some(session) = self.open_session(id) else { return };
        let Some(Doubt { tick, save, replay }) = session.doubt.take() else { return };
        let mut difference = match theirs.map(|theirs| save.diff(theirs)) {
            Some(Some(difference)) => difference.to_string(),
            Some(None) => "the worlds are equal, so the checksum was damaged on its way".into(),
            None => "the relay no longer has that tick, or its world is too large to send".into(),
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
}
