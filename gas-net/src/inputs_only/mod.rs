//! Inputs only: a relay puts inputs in order, and every peer runs the whole world.

mod journal;
mod order;
mod pacing;
mod peer;
mod relay;
mod wire;

pub use pacing::{InputDelay, Pacing};
pub use peer::Peer;
pub use relay::{Relay, RelayConfig};
