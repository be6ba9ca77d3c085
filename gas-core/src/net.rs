//! What `gas-net` is built on, with the hidden methods of [`World`](crate::World). None of it is promised to stay.

pub use crate::scenario::director::Director;
pub use crate::world::replica::{Course, Fields, Flash, LocalStart, Outline, Presentation, Sight, Terms};

/// It goes up whenever the same assets and commands come to give another result, or a record changes.
pub const RULES_VERSION: u16 = 1;
