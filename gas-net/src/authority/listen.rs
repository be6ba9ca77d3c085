//! A server whose host also plays.

use std::collections::VecDeque;
use std::time::Duration;

use gas_core::EventKind;

use super::{Client, ClientEvent, Server, ServerEvent};
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Hub, Packet, PlayerId, Spoke};

/// A listen server. Its own player is a client like any other, so the game has one way to take input and to draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listen<S> {
    /// For the match's rules.
    pub server: Server<S>,
    /// For the local player's inputs and all that they see.
    pub client: Client<S>,
    player: PlayerId,
    outbox: VecDeque<(PlayerId, Packet)>,
}

/// An event of either half of a [`Listen`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListenEvent {
    /// Any but a cue, since the client has those.
    Server(ServerEvent),
    /// The local player's.
    Client(ClientEvent),
}

impl<S: Simulation> Listen<S> {
    /// The transport must give nobody else the id `player`.
    pub fn new(server: Server<S>, player: PlayerId, mut client: Client<S>) -> Self {
        client.handle_connect();
        Self { server, client, player, outbox: VecDeque::new() }
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<ListenEvent> {
        let is_cue = |kind: &EventKind| matches!(kind, EventKind::Cue { .. } | EventKind::Guide { .. });
        let of_server = std::iter::from_fn(|| self.server.poll_event())
            .find(|event| !matches!(event, ServerEvent::World(event) if is_cue(&event.kind)));
        of_server.map(ListenEvent::Server).or_else(|| self.client.poll_event().map(ListenEvent::Client))
    }
}

impl<S: Simulation> Hub for Listen<S> {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        BadPacket::unless(from != self.player, "it bears the local player's id")?;
        self.server.handle_packet(now, from, bytes)
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        if player != self.player {
            self.server.handle_disconnect(player);
        }
    }

    /// A packet that either half throws away is made good as a lost one is.
    fn update(&mut self, now: Duration) {
        while let Some(packet) = self.client.poll_packet() {
            _ = self.server.handle_packet(now, self.player, &packet.bytes);
        }
        self.server.update(now);
        while let Some((to, packet)) = self.server.poll_packet() {
            if to == self.player {
                _ = self.client.handle_packet(now, &packet.bytes);
            } else {
                self.outbox.push_back((to, packet));
            }
        }
        self.client.update(now);
    }

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.outbox.pop_front()
    }
}
