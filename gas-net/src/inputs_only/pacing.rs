//! What sets lockstep, optimistic lockstep and rollback apart.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How long after it is made an input runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum InputDelay {
    /// This many ticks.
    Ticks(u32),
    /// Just long enough for the player's own measured round trip. It grows as soon as that does, and shrinks when there
    /// has been room for a while.
    RoundTrip,
}

/// The three settings of a match that sends only inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pacing {
    /// How long after it is made an input runs, up to [`PREDICTION`](crate::limits::PREDICTION).
    pub input_delay: InputDelay,
    /// How far a peer runs ahead on guesses, up to [`PREDICTION`](crate::limits::PREDICTION). Unless it is zero, it is at
    /// least two ticks.
    pub prediction: Duration,
    /// How long past a tick's time the relay waits for a player, up to 0.4 s. A later input moves to the next tick. With
    /// `None` it waits for [`Lobby::silence`](crate::Lobby::silence), and the player is then lost.
    pub deadline: Option<Duration>,
}

impl Pacing {
    /// Nothing is guessed, and all wait for the slowest.
    pub const LOCKSTEP: Self = Self { input_delay: InputDelay::RoundTrip, prediction: Duration::ZERO, deadline: None };
    /// Nothing is guessed, and the relay waits for nobody.
    pub const OPTIMISTIC: Self = Self { deadline: Some(Duration::ZERO), ..Self::LOCKSTEP };
    /// An input runs at once, and the others' are guessed.
    pub const ROLLBACK: Self =
        Self { input_delay: InputDelay::Ticks(0), prediction: Duration::from_millis(750), deadline: None };
}
