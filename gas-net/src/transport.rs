//! What a transport sees: bytes in, bytes out.

use std::time::Duration;

/// A player or a spectator, as the transport knows them. It must be one that they cannot forge, and the same when they
/// come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct PlayerId(pub u64);

/// How a packet must travel. A transport that has only a reliable stream may put both on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// It may be lost, doubled or overtaken.
    Unreliable,
    /// It arrives once and in order, for as long as the connection lasts.
    Reliable,
}

/// Something to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// How.
    pub channel: Channel,
    /// At most [`PACKET_BYTES`](crate::limits::PACKET_BYTES).
    pub bytes: Vec<u8>,
}

/// Why a packet was thrown away. Play goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadPacket {
    /// It is past the limit on a packet, or on a message in parts.
    #[error("the packet is too large")]
    TooLarge,
    /// It is garbage, or was cut short.
    #[error("the packet cannot be read")]
    Unreadable,
    /// The sender is past the limit on packets in a second.
    #[error("too many packets have come from this player")]
    Flood,
    /// It says what an honest sender cannot. The text says what.
    #[error("the packet cannot be true: {0}")]
    Impossible(String),
}

impl BadPacket {
    pub(crate) fn unless(possible: bool, otherwise: &str) -> Result<(), Self> {
        if possible { Ok(()) } else { Err(Self::Impossible(otherwise.into())) }
    }
}

/// The machine that all players connect to.
///
/// Each frame, hand it what has arrived, update it, and send what it gives. `now` is the time since any fixed moment.
pub trait Hub {
    /// Takes a packet from either channel.
    ///
    /// # Errors
    /// If it was thrown away.
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket>;

    /// Says that a player's connection has ended. Their seat is kept for a while.
    fn handle_disconnect(&mut self, player: PlayerId);

    /// Runs the ticks that are due.
    fn update(&mut self, now: Duration);

    /// The next packet to send.
    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)>;
}

/// A player's machine. It is driven as a [`Hub`] is, and its `now` need not agree with the hub's.
pub trait Spoke {
    /// Says that a connection has been made, the first or a later one.
    fn handle_connect(&mut self);

    /// Takes a packet from either channel.
    ///
    /// # Errors
    /// If it was thrown away.
    fn handle_packet(&mut self, now: Duration, bytes: &[u8]) -> Result<(), BadPacket>;

    /// Runs the ticks that are due.
    fn update(&mut self, now: Duration);

    /// The next packet to send. Ask after the frame's inputs, so that they leave at once.
    fn poll_packet(&mut self) -> Option<Packet>;
}

/// Carries a [`Hub`]'s packets.
pub trait HubTransport {
    /// Hands the hub what has arrived, and tells it whose connections have ended. `now` is the hub's, and must keep pace
    /// with real time. Returns each player who sent something that the hub threw away, with the first reason.
    fn receive(&mut self, now: Duration, hub: &mut dyn Hub) -> Vec<(PlayerId, BadPacket)>;

    /// Sends what the hub has to send. A packet for somebody who is not connected is dropped.
    fn send(&mut self, hub: &mut dyn Hub);
}

/// Carries a [`Spoke`]'s packets, for one connection.
pub trait SpokeTransport {
    /// Hands the spoke what has arrived, and tells it when it is connected. `now` is the spoke's, and must keep pace with
    /// real time. Returns why it threw away a packet, if it did.
    fn receive(&mut self, now: Duration, spoke: &mut dyn Spoke) -> Option<BadPacket>;

    /// Sends what the spoke has to send. While there is no connection, that is dropped.
    fn send(&mut self, spoke: &mut dyn Spoke);

    /// Whether the connection has ended, or could not be made.
    fn is_over(&self) -> bool;
}
