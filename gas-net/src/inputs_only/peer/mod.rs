//! A player's machine that runs the whole world, as its host sees it.

mod confirm;
mod guess;
mod link;
mod pace;
mod play;
mod present;
mod session;
mod ticks;
mod updates;

use std::collections::VecDeque;
use std::time::Duration;

use gas_core::{ActorId, Num, Point, ProjectileId};

use super::wire::Up;
use crate::clock::{duration, seconds};
use crate::codec::{self, Assembly};
use crate::desk::Desk;
use crate::events::{PlayerEvent, PlayerStats, Prediction};
use crate::input::{Deed, InputError};
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Packet, PlayerId, Spoke};
use session::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    Closed,
    /// Since this time, once it has been told the time.
    Greeting(Option<Num>),
    Open,
}

/// A machine that runs the whole world from the inputs that a [`Relay`](crate::Relay) confirms. Drive it as a [`Spoke`],
/// and play it as a [`Player`].
#[derive(Debug)]
pub struct Peer<S> {
    simulation: S,
    now: Num,
    spectator: bool,
    ready: bool,
    link: Link,
    ticket: Option<u32>,
    heard_at: Num,
    parts: Assembly,
    /// It is kept while the next is awaited, so that there is something to draw.
    session: Option<Session>,
    desk: Desk,
    outbox: VecDeque<Packet>,
}

impl<S: Simulation> Peer<S> {
    /// Its world gives the library and the game's extensions, and is replaced when the relay's comes.
    pub fn new(simulation: S) -> Self {
        Self {
            simulation,
            now: Num::ZERO,
            spectator: false,
            ready: false,
            link: Link::Closed,
            ticket: None,
            heard_at: Num::ZERO,
            parts: Assembly::default(),
            session: None,
            desk: Desk::default(),
            outbox: VecDeque::new(),
        }
    }

    /// One that only watches. Nobody waits for it, and it guesses nothing.
    pub fn spectator(simulation: S) -> Self {
        Self { spectator: true, ..Self::new(simulation) }
    }

    /// The players who are in the match at the last confirmed tick.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.session.iter().flat_map(|session| &session.present).copied()
    }

    /// How far this frame is from the world's tick to the next, from 0 to 1. Draw the game's own state that far from the
    /// tick before to this one, as [`Player::position`] does.
    pub fn fraction(&self) -> Num {
        self.session.as_ref().map_or(Num::ONE, |session| session.pace.fraction(session.tick()))
    }

    fn drawn_time(&self) -> Option<Num> {
        let session = self.session.as_ref()?;
        let [before, now] = [1, 0].map(|back| session.schedule.world_time(session.tick().saturating_sub(back)));
        Some(before + (now - before) * self.fraction())
    }
}

impl<S: Simulation> Spoke for Peer<S> {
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
        self.tend_link();
        if self.link == Link::Open {
            self.advance();
        }
    }

    fn poll_packet(&mut self) -> Option<Packet> {
        self.outbox.pop_front().or_else(|| self.next_update())
    }
}

impl<S: Simulation> Player for Peer<S> {
    type Simulation = S;

    fn simulation(&self) -> &S {
        &self.simulation
    }

    fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    fn poll_event(&mut self) -> Option<PlayerEvent> {
        self.desk.events.poll()
    }

    fn set_ready(&mut self) {
        self.ready = true;
    }

    fn controlled(&self) -> &[ActorId] {
        &self.desk.controlled
    }

    fn is_playing(&self) -> bool {
        !self.spectator && self.link == Link::Open && self.session.as_ref().is_some_and(Session::takes_inputs)
    }

    fn pending_inputs(&self) -> usize {
        self.desk.keys.len()
    }

    fn stats(&self) -> PlayerStats {
        let Some(Session { pace, .. }) = &self.session else { return self.desk.stats };
        PlayerStats { input_delay: pace.delay, round_trip: pace.round_trip.map(duration), ..self.desk.stats }
    }

    fn position(&self, actor: ActorId) -> Option<Point> {
        self.world().actor(actor).ok()?;
        self.desk.tracks.get(&actor.birth_number())?.at(self.drawn_time()?)
    }

    fn projectile_position(&self, projectile: ProjectileId) -> Option<Point> {
        self.world().projectile_position_at(projectile, self.drawn_time()?)
    }

    fn leave(&mut self) {
        self.outbox.push_back(codec::reliable(&Up::Leave));
        self.close();
    }

    fn make(&mut self, by: ActorId, deed: Deed) -> Result<Prediction, InputError> {
        self.make_input(by, deed)
    }
}
