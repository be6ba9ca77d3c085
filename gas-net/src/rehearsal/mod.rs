//! Playing a scenario over the in-memory network, for `gas net`. None of it is promised to stay.

mod audit;
mod play;
mod script;
mod stage;

use std::num::NonZeroU32;
use std::time::Duration;

use gas_core::{ActorId, Mismatch, Num, Scenario, World};

use crate::clock::USUAL_RATE;
use crate::inputs_only::Pacing;
use crate::limits::{REHEARSAL, SEATS};
use crate::memory::Conditions;
use crate::verdict::Rejection;
pub use audit::CueAudit;

/// How a match is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// A server has the last word, and clients predict.
    Server,
    /// A server makes every player wait this long, and nothing is predicted.
    EvenLatency(Duration),
    /// A relay puts inputs in order, and every peer runs the whole world.
    InputsOnly(Pacing),
}

/// How to play a scenario under lag.
///
/// Each actor that presses is a player. Its `Press`, `Release`, `Aim` and `Stop` steps happen on its own machine, when
/// that one's world reaches their time. `Expect`s are skipped, and all other steps happen on the hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rehearsal {
    /// How.
    pub mode: Mode,
    /// Those of every link.
    pub conditions: Conditions,
    /// The network's. The world keeps the scenario's own.
    pub seed: u64,
    /// Ticks in a second, up to [`RATE`](crate::limits::RATE). 60 at first.
    pub rate: NonZeroU32,
    /// Players with no actor make the number up to this. 1 at first.
    pub players: u32,
}

/// Why a scenario cannot be rehearsed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RehearsalError {
    /// The library does not fit the game's code.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// It is past [`REHEARSAL`], or the limit on a scenario's work.
    #[error("the script runs for over {} s, or does too much", REHEARSAL.as_secs())]
    TooLong,
    /// More actors press than a match has seats.
    #[error("over {SEATS} actors press")]
    TooManyPlayers,
}

/// How one player's machine ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayerView {
    /// The player's actor, if it has one.
    pub actor: Option<ActorId>,
    /// Its world.
    pub world: World,
    /// The first thing in which that differs from what the player may see of the hub's.
    pub difference: Option<String>,
    /// Each rejected input, with the time at which it was made.
    pub rejections: Vec<(Num, gas_core::Command, Rejection)>,
}

/// How a rehearsal went. Counts are summed over the players.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Whether all was acknowledged, and every player's world ended equal to the hub's.
    pub converged: bool,
    /// Inputs made.
    pub inputs: u64,
    /// Of those, the confirmed.
    pub confirmed: u64,
    /// Of those, the rejected.
    pub rejected: u64,
    /// Replays that changed what had been predicted.
    pub corrections: u64,
    /// One-off cues that were predicted and did not happen.
    pub cues_cancelled: u64,
    /// One-off cues that a player was given more often than they happened.
    pub cues_doubled: u64,
    /// The most ticks of one replay.
    pub max_rollback: u32,
    /// With inputs only: the ticks after the start on which a peer could not advance.
    pub stalls: u64,
    /// With inputs only: the longest input delay at the end, in ticks.
    pub input_delay: u32,
    /// The most that one player sent, from the start on.
    pub bytes_up_per_s: u64,
    /// The most that one player was sent, from the start on.
    pub bytes_down_per_s: u64,
    /// The script's `Measure`s, in the order taken.
    pub measures: Vec<(String, Num)>,
    /// The hub's world at the end.
    pub world: World,
    /// The scenario's actors, with their names.
    pub cast: Vec<(ActorId, String)>,
    /// With inputs only: the match as the relay confirmed it.
    pub replay: Option<gas_core::Replay>,
    /// Each player's end.
    pub players: Vec<PlayerView>,
}

impl Rehearsal {
    /// With the seed 0.
    pub fn new(mode: Mode, conditions: Conditions) -> Self {
        Self { mode, conditions, seed: 0, players: 1, rate: USUAL_RATE }
    }

    fn seats(&self, actors: &[ActorId]) -> u32 {
        self.players.max(actors.len() as u32).clamp(1, SEATS)
    }

    /// Plays it, and goes on until all is acknowledged.
    ///
    /// # Errors
    /// If the scenario is past a limit.
    pub fn play(&self, scenario: Scenario<'_>) -> Result<Report, RehearsalError> {
        play::play(self, scenario, &mut |_| {}, &mut |_, _| {})
    }

    /// As [`Rehearsal::play`]. `hub` is shown the hub's world while it is empty, and then after each frame; `player` is
    /// shown each player's after each frame, with its place in [`Report::players`].
    #[doc(hidden)]
    pub fn watch(
        &self,
        scenario: Scenario<'_>,
        hub: &mut dyn FnMut(&mut World),
        player: &mut dyn FnMut(usize, &World),
    ) -> Result<Report, RehearsalError> {
        play::play(self, scenario, hub, player)
    }
}
