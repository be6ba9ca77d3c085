//! Playing over a network that exists only in memory, in virtual time.

mod network;
mod rig;

pub use network::{Conditions, Direction, Network};
pub use rig::Rig;
