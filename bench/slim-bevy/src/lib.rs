//! bevy_gameplay_tag asks for all of Bevy 0.18, with its renderer, sound and system libraries, and uses only the ECS.
//! This gives it the ECS that the other peers use. Its own code is unchanged.

pub use engine::*;
