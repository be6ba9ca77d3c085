//! A player's machine, as its host sees it.

mod correct;
mod link;
mod mirror;
mod predict;
mod present;
mod timeline;

use std::collections::VecDeque;
use std::time::Duration;

use gas_core::{ActorId, Num, Point, ProjectileId, Role};

use super::wire::{Down, Up};
use crate::clock::{duration, seconds};
use crate::codec::{self, Assembly};
use crate::desk::Desk;
use crate::events::{PlayerEvent, PlayerStats, Prediction};
use crate::input::{Deed, InputError};
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Packet, Spoke};
use link::{Link, Receipts};
use timeline::Timeline;

/// A machine that predicts its player's actors, and follows the server in all else. Drive it as a [`Spoke`], and
/// play it as a [`Player`].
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
    desk: Desk,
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
            desk: Desk::default(),
            outbox: VecDeque::new(),
        }
    }

    /// One that only watches. The match does not wait for it.
    pub fn spectator(simulation: S) -> Self {
        Self { spectator: true, ..Self::new(simulation) }
    }

    fn take(&mut self, message: Down) -> Result<(), BadPacket> {
        match message {
            _ if matches!(self.link, Link::Closed) => {}
            Down::Refused(refusal) => {
                self.close();
                self.desk.events.post(PlayerEvent::Refused(refusal));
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

impl<S: Simulation> Player for Client<S> {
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
        !self.spectator
            && !matches!(self.link, Link::Closed)
            && self.timeline.as_ref().is_some_and(|timeline| timeline.schedule.is_running(timeline.tick))
    }

    fn pending_inputs(&self) -> usize {
        self.desk.keys.len()
    }

    fn stats(&self) -> PlayerStats {
        let Some(timeline) = &self.timeline else { return self.desk.stats };
        PlayerStats {
            buffer: duration(timeline.buffer),
            round_trip: timeline.round_trip.map(duration),
            ..self.desk.stats
        }
    }

    fn position(&self, actor: ActorId) -> Option<Point> {
        let (view, timeline) = (self.world().actor(actor).ok()?, self.timeline.as_ref()?);
        if view.role() == Role::Owner && timeline.predicts {
            return Some(self.world().course(actor)?.at(timeline.own_time()));
        }
        self.desk.tracks.get(&actor.birth_number())?.at(timeline.proxy_time())
    }

    fn projectile_position(&self, projectile: ProjectileId) -> Option<Point> {
        let timeline = self.timeline.as_ref()?;
        self.world().projectile_position_at(
            projectile,
            if timeline.predicts { timeline.own_time() } else { self.world().time() },
        )
    }

    fn leave(&mut self) {
        self.outbox.push_back(codec::reliable(&Up::Leave));
        self.close();
    }

    fn make(&mut self, by: ActorId, deed: Deed) -> Result<Prediction, InputError> {
        self.make_input(by, deed)
    }
}
