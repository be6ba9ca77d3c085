//! A server or relay whose host also plays.

use std::collections::VecDeque;
use std::time::Duration;

use gas_core::EventKind;

use crate::events::{PlayerEvent, RefereeEvent};
use crate::roles::{Player, Referee};
use crate::transport::{BadPacket, Hub, Packet, PlayerId};

/// A listen server, or a relay that a player hosts. That player is like any other, so the game has one way to take input and to draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listen<R, P> {
    /// For the match's rules.
    pub referee: R,
    /// For the local player's inputs and all that they see.
    pub player: P,
    id: PlayerId,
    outbox: VecDeque<(PlayerId, Packet)>,
}

/// An event of either half of a [`Listen`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenEvent {
    /// Any but a cue, since the player has those.
    Referee(RefereeEvent),
    /// The local player's.
    Player(PlayerEvent),
}

impl<R: Referee, P: Player> Listen<R, P> {
    /// The transport must give nobody else the `id`.
    pub fn new(referee: R, id: PlayerId, mut player: P) -> Self {
        player.handle_connect();
        Self { referee, player, id, outbox: VecDeque::new() }
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<ListenEvent> {
        let is_cue = |kind: &EventKind| matches!(kind, EventKind::Cue { .. } | EventKind::Guide { .. });
        let of_referee = std::iter::from_fn(|| self.referee.poll_event())
            .find(|event| !matches!(event, RefereeEvent::World(event) if is_cue(&event.kind)));
        of_referee.map(ListenEvent::Referee).or_else(|| self.player.poll_event().map(ListenEvent::Player))
    }
}

impl<R: Referee, P: Player> Hub for Listen<R, P> {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        BadPacket::unless(from != self.id, "it bears the local player's id")?;
        self.referee.handle_packet(now, from, bytes)
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        if player != self.id {
            self.referee.handle_disconnect(player);
        }
    }

    /// A packet that either half throws away is made good as a lost one is.
    fn update(&mut self, now: Duration) {
        while let Some(packet) = self.player.poll_packet() {
            _ = self.referee.handle_packet(now, self.id, &packet.bytes);
        }
        self.referee.update(now);
        while let Some((to, packet)) = self.referee.poll_packet() {
            if to == self.id {
                _ = self.player.handle_packet(now, &packet.bytes);
            } else {
                self.outbox.push_back((to, packet));
            }
        }
        self.player.update(now);
    }

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.outbox.pop_front()
    }
}
