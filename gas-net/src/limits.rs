//! The limits that no setting moves.

use std::time::Duration;

/// Bytes in a packet, on either channel. A longer message travels in parts.
pub const PACKET_BYTES: usize = 1200;
/// Bytes in a message that travels in parts.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// Bytes in the game's own payload of one input.
pub const PAYLOAD_BYTES: usize = 256;
/// Inputs of one player that have been made and not yet run.
#[doc(hidden)]
pub const PENDING_INPUTS: usize = 128;
/// Packets that are read from one player in a second.
#[doc(hidden)]
pub const PACKETS_PER_SECOND: u32 = 500;
/// Players and spectators in a match.
pub const SEATS: u32 = 1024;
/// Ticks in a second.
pub const RATE: u32 = 1000;
/// How far a client predicts past the last state that it has. Its world then waits.
pub const PREDICTION: Duration = Duration::from_secs(2);
/// How many times as fast as the match a peer plays, while it is behind.
#[doc(hidden)]
pub const CATCH_UP: u32 = 4;
/// Predicted cues that await their verdict. Further ones are played when they are confirmed.
#[doc(hidden)]
pub const PENDING_CUES: usize = 1024;
/// Events that wait to be polled. Past this the oldest are lost.
#[doc(hidden)]
pub const UNPOLLED_EVENTS: usize = 1 << 18;
/// The length of a script under `gas net`.
#[doc(hidden)]
pub const REHEARSAL: Duration = Duration::from_secs(3600);
