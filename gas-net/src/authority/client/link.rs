//! A client's side of the conversation: greeting, being welcomed, and sending updates.

use gas_core::{Library, Num};

use super::Client;
use super::mirror::Mirror;
use crate::authority::wire::{Acks, Input, Up, Update, Welcome};
use crate::clock::{millis, whole_millis};
use crate::codec::{self, size};
use crate::input::Repertoire;
use crate::limits::PACKET_BYTES;
use crate::lobby::{Greeting, Model, WELCOME_PATIENCE};
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Packet};

/// A new input is sent at once, and then this many times in quick succession.
const QUICK_REPEATS: u8 = 2;
/// The time between updates, for those repeats and otherwise.
const QUICK_GAP: Num = millis(16);
const USUAL_GAP: Num = millis(72);
/// The states that it takes to know the time well enough to be ready.
const STATES_TO_BE_READY: u32 = 10;
/// For an update's header.
const SLACK: usize = 32;

#[derive(Debug)]
pub(super) struct Session {
    pub id: u8,
    pub welcome: Welcome,
    /// The server's, which the world takes on with the first state.
    pub library: Library,
    repertoire: Repertoire,
    pub opened_at: Num,
    pub states: u32,
    pub mirror: Mirror,
    sent_at: Option<Num>,
    quick_repeats: u8,
}

impl Session {
    pub fn hurry(&mut self) {
        (self.sent_at, self.quick_repeats) = (None, QUICK_REPEATS + 1);
    }
}

#[derive(Debug)]
pub(super) enum Link {
    Closed,
    /// Since when, once it has been given the time.
    Greeting(Option<Num>),
    Open(Box<Session>),
}

impl Link {
    pub fn session(&mut self) -> Option<&mut Session> {
        if let Self::Open(session) = self { Some(session) } else { None }
    }
}

/// What it has had from the server. This outlasts a session.
#[derive(Debug, Default)]
pub(super) struct Receipts {
    ticket: Option<u32>,
    pub acks: Acks,
    pub acked_at: Num,
    pub heard_at: Num,
    /// The server's count. Later birth numbers are predicted.
    pub births: u32,
}

impl<S: Simulation> Client<S> {
    pub(super) fn greet(&mut self) {
        let greeting = Greeting::new(Model::Authority, self.world().library(), self.spectator, self.receipts.ticket);
        self.outbox.push_back(codec::reliable(&Up::Hello(greeting)));
        self.link = Link::Greeting(None);
    }

    fn forget_seat(&mut self) {
        self.desk.forget_seat(self.simulation.world_mut());
        (self.receipts, self.timeline) = Default::default();
    }

    pub(super) fn close(&mut self) {
        self.forget_seat();
        self.link = Link::Closed;
    }

    pub(super) fn mind_silence(&mut self) {
        let heard_at = self.receipts.heard_at;
        let deadline = match &mut self.link {
            Link::Closed => return,
            Link::Greeting(since) => heard_at.max(*since.get_or_insert(self.now)) + WELCOME_PATIENCE,
            Link::Open(session) => heard_at + session.welcome.silence,
        };
        if self.now >= deadline {
            self.greet();
            self.desk.note_lost();
        }
    }

    fn library_for(&mut self, welcome: &mut Welcome) -> Result<Library, BadPacket> {
        let (sources, own) = (std::mem::take(&mut welcome.sources), self.simulation.world().library());
        let library = match self.link.session().map_or(own, |session| &session.library) {
            library if sources.is_empty() => library.clone(),
            _ => Library::from_sources(sources).map_err(|error| BadPacket::Impossible(error.to_string()))?,
        };
        BadPacket::unless(library.fingerprint() == welcome.fingerprint, "its assets are not those that it names")?;
        Ok(library)
    }

    pub(super) fn take_welcome(&mut self, mut welcome: Welcome) -> Result<(), BadPacket> {
        BadPacket::unless(welcome.schedule.is_sound(), "its clock is out of range")?;
        let library = self.library_for(&mut welcome)?;
        if self.receipts.ticket != Some(welcome.ticket) || !self.desk.keys.go_on_from(welcome.received) {
            self.forget_seat();
            (self.desk.keys.last, self.receipts.acks.latest) = (welcome.received, welcome.sent);
        }
        self.desk.keys.seat = welcome.seat;
        self.receipts.acks.latest = self.receipts.acks.latest.min(welcome.sent);
        (self.receipts.ticket, self.receipts.heard_at) = (Some(welcome.ticket), self.now);
        self.link = Link::Open(Box::new(Session {
            id: welcome.session,
            repertoire: Repertoire::of(&library),
            library,
            welcome,
            opened_at: self.now,
            states: 0,
            mirror: Mirror::default(),
            sent_at: None,
            quick_repeats: 0,
        }));
        Ok(())
    }

    pub(super) fn next_update(&mut self) -> Option<Packet> {
        let (session, unexecuted) = (self.link.session()?, &self.desk.keys.unexecuted);
        let gap = if session.quick_repeats > 0 && !unexecuted.is_empty() { QUICK_GAP } else { USUAL_GAP };
        if session.sent_at.is_some_and(|sent_at| self.now - sent_at < gap) {
            return None;
        }
        (session.sent_at, session.quick_repeats) = (Some(self.now), session.quick_repeats.saturating_sub(1));
        let (mut tick, mut used) = (0, SLACK);
        let inputs = unexecuted.iter().map_while(|input| {
            let wait = input.tick.saturating_sub(tick);
            tick += wait;
            let deed = session.repertoire.pack(&input.deed);
            let input = Input { wait, behind: tick.saturating_sub(input.seen), by: input.by.birth_number(), deed };
            used += size(&input);
            (used <= PACKET_BYTES).then_some(input)
        });
        Some(codec::unreliable(&Up::Update(Update {
            session: session.id,
            ready: self.ready && session.states >= STATES_TO_BE_READY.min(session.welcome.schedule.rate.get()),
            sent_at: whole_millis(self.now - session.opened_at).try_into().unwrap_or(u32::MAX),
            acks: self.receipts.acks,
            ack_delay: whole_millis(self.now - self.receipts.acked_at).try_into().unwrap_or(u16::MAX),
            first: unexecuted.front().map_or(0, |input| input.number),
            inputs: inputs.collect(),
        })))
    }
}
