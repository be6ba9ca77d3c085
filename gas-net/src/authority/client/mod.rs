//! A player's machine, as its host sees it.

mod correct;
mod keys;
mod link;
mod mirror;
mod predict;
mod present;
mod timeline;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use gas_core::net::Presentation;
use gas_core::{AbilityId, ActorId, Aim, Event, Num, Point, Refusal, Role, World};

use super::Verdict;
use super::track::Track;
use super::wire::{Down, Up};
use crate::clock::{duration, seconds};
use crate::codec::{self, Assembly};
use crate::cue::{CueNews, Ledger};
use crate::input::{Deed, InputError};
use crate::lobby::JoinRefusal;
use crate::mailbox::Mailbox;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Packet, Spoke};
use keys::Keys;
pub use keys::PredictionKey;
use link::{Link, Receipts};
use timeline::Timeline;

/// What a [`Client`] tells its host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// It has the server's world, for the first time or after it was lost.
    Joined,
    /// The server has turned it away. It says no more until it connects again.
    Refused(JoinRefusal),
    /// Its world has begun to move, and inputs can be made.
    Started,
    /// The server has gone silent. It joins again by itself if the connection lasts.
    Lost,
    /// Its world now has the server's assets.
    Reloaded,
    /// The match is over.
    Ended,
    /// Each key comes here once.
    Verdict(PredictionKey, Verdict),
    /// A one-off cue.
    Cue(CueNews),
    /// The net change since the last such event in actors, attributes, tags, lasting cues and projectiles.
    World(Event),
}

/// An input that has been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predicted {
    /// What its [verdict](ClientEvent::Verdict) will come with.
    pub key: PredictionKey,
    /// What came of it here, or [`Refusal::Unknown`] if it is not predicted. It is sent whatever this is.
    pub result: Result<(), Refusal>,
}

/// How a [`Client`] has fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Inputs made.
    pub inputs: u64,
    /// Of those, the confirmed.
    pub confirmed: u64,
    /// Of those, the rejected.
    pub rejected: u64,
    /// Replays that changed what it had predicted of its own actors.
    pub corrections: u64,
    /// One-off cues that were predicted and did not happen.
    pub cues_cancelled: u64,
    /// The most ticks of one replay.
    pub max_rollback: u32,
    /// How long its inputs now wait at the server, at the least.
    pub buffer: Duration,
}

/// A machine that predicts its player's actors, and follows the server in all else. Drive it as a [`Spoke`].
#[derive(Debug)]
pub struct Client<S> {
    simulation: S,
    now: Num,
    spectator: bool,
    ready: bool,
    link: Link,
    receipts: Receipts,
    parts: Assembly,
    /// Set once it has had a state.
    timeline: Option<Timeline>,
    controlled: Vec<ActorId>,
    keys: Keys,
    ledger: Ledger,
    presentation: Presentation,
    /// By birth number.
    tracks: BTreeMap<u32, Track>,
    stats: ClientStats,
    events: Mailbox<ClientEvent>,
    outbox: VecDeque<Packet>,
}

impl<S: Simulation> Client<S> {
    /// Its world gives the library and the game's extensions, and is emptied when the server's comes.
    pub fn new(simulation: S) -> Self {
        Self {
            simulation,
            now: Num::ZERO,
            spectator: false,
            ready: false,
            link: Link::Closed,
            receipts: Receipts::default(),
            parts: Assembly::default(),
            timeline: None,
            controlled: Vec::new(),
            keys: Keys::default(),
            ledger: Ledger::default(),
            presentation: Presentation::default(),
            tracks: BTreeMap::new(),
            stats: ClientStats::default(),
            events: Mailbox::default(),
            outbox: VecDeque::new(),
        }
    }

    /// One that only watches. The match does not wait for it.
    pub fn spectator(simulation: S) -> Self {
        Self { spectator: true, ..Self::new(simulation) }
    }

    /// Says that the game has loaded. The server hears so once the client also has the world and the time.
    pub fn set_ready(&mut self) {
        self.ready = true;
    }

    /// Its own actors as predicted, and all others as last received. [`ActorView::role`](gas_core::ActorView::role) says
    /// which is which.
    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// The world, to set avatars and subscriptions. The next state undoes any other change.
    pub fn world_mut(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// What it was made with.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// As [`Client::world_mut`].
    pub fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.poll()
    }

    /// The actors that the server has given this player.
    pub fn controlled(&self) -> &[ActorId] {
        &self.controlled
    }

    /// Whether inputs can be made.
    pub fn is_playing(&self) -> bool {
        !self.spectator
            && !matches!(self.link, Link::Closed)
            && self.timeline.as_ref().is_some_and(Timeline::is_running)
    }

    /// How many keys await their verdicts.
    pub fn pending(&self) -> usize {
        self.keys.len()
    }

    /// How it has fared.
    pub fn stats(&self) -> ClientStats {
        ClientStats { buffer: duration(self.timeline.as_ref().map_or(Num::ZERO, Timeline::buffer)), ..self.stats }
    }

    /// Where to draw an actor in this frame. An own one is between its predicted ticks. A proxy is a little in the past,
    /// between two states, which is also where the server takes it to be when it checks this player's range.
    pub fn position(&self, actor: ActorId) -> Option<Point> {
        let (view, timeline) = (self.world().actor(actor).ok()?, self.timeline.as_ref()?);
        if view.role() == Role::Owner && timeline.predicts {
            return Some(self.world().course(actor)?.at(timeline.own_time()));
        }
        self.tracks.get(&actor.birth_number())?.at(timeline.proxy_time())
    }

    /// Presses an ability's key.
    ///
    /// # Errors
    /// If no input can be made now.
    pub fn press(&mut self, by: ActorId, ability: AbilityId, aim: impl Into<Aim>) -> Result<Predicted, InputError> {
        self.make(by, Deed::Press(ability, aim.into()))
    }

    /// Lets go of an ability's key.
    ///
    /// # Errors
    /// As [`Client::press`].
    pub fn release(&mut self, by: ActorId, ability: AbilityId) -> Result<Predicted, InputError> {
        self.make(by, Deed::Release(ability))
    }

    /// Confirms a target for runs in `WaitTarget`.
    ///
    /// # Errors
    /// As [`Client::press`].
    pub fn aim(&mut self, by: ActorId, aim: impl Into<Aim>) -> Result<Predicted, InputError> {
        self.make(by, Deed::Aim(aim.into()))
    }

    /// Asks to cancel an ability's runs.
    ///
    /// # Errors
    /// As [`Client::press`].
    pub fn stop(&mut self, by: ActorId, ability: AbilityId) -> Result<Predicted, InputError> {
        self.make(by, Deed::Stop(ability))
    }

    /// Makes an input of the game's own, for [`Simulation::obey`].
    ///
    /// # Errors
    /// As [`Client::press`], or if the payload is too large.
    pub fn send(&mut self, by: ActorId, payload: &S::Payload) -> Result<Predicted, InputError> {
        self.make(by, Deed::of_payload(payload)?)
    }

    /// Gives up its seat. Send its last packet before ending the connection.
    pub fn leave(&mut self) {
        self.outbox.push_back(codec::reliable(&Up::Leave));
        self.close();
    }

    fn take(&mut self, message: Down) -> Result<(), BadPacket> {
        match message {
            _ if matches!(self.link, Link::Closed) => {}
            Down::Refused(refusal) => {
                self.close();
                self.events.post(ClientEvent::Refused(refusal));
            }
            Down::Welcome(welcome) => self.take_welcome(*welcome)?,
            Down::State(state) => self.take_state(&state)?,
            Down::Stranger(id) if self.link.session().is_some_and(|session| session.id == id) => self.greet(),
            Down::Stranger(_) => {}
            Down::Part(part) => {
                self.receipts.heard_at = self.now;
                match self.parts.add(&part)? {
                    Some(Down::Part(_)) => return Err(BadPacket::Unreadable),
                    Some(whole) => self.take(whole)?,
                    None => {}
                }
            }
        }
        Ok(())
    }
}

impl<S: Simulation> Spoke for Client<S> {
    fn handle_connect(&mut self) {
        (self.outbox, self.parts) = Default::default();
        self.greet();
    }

    fn handle_packet(&mut self, now: Duration, bytes: &[u8]) -> Result<(), BadPacket> {
        self.now = self.now.max(seconds(now));
        self.take(codec::open(bytes)?)
    }

    fn update(&mut self, now: Duration) {
        self.now = self.now.max(seconds(now));
        self.mind_silence();
        self.advance();
    }

    fn poll_packet(&mut self) -> Option<Packet> {
        self.outbox.pop_front().or_else(|| self.next_update())
    }
}
