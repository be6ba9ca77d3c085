//! What becomes of an input.

use gas_core::Refusal;
use serde::{Deserialize, Serialize};

/// What became of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// It was carried out.
    Confirmed,
    /// It was not. All that was predicted from it has been undone.
    Rejected(Rejection),
}

/// Why an input was not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The rules refused it. A target that is hidden from the player is `NoSuchActor`.
    #[error("{0}")]
    Refused(Refusal),
    /// The player does not control the actor.
    #[error("the actor is not this player's")]
    NotYours,
    /// The player is past the limit on inputs in a second.
    #[error("there were too many inputs")]
    TooFast,
    /// The press was queued, and ran out of time or was stopped.
    #[error("the queued press lapsed")]
    Lapsed,
    /// The press was queued, and a later one took its place.
    #[error("a later press replaced it in the queue")]
    Replaced,
    /// It came after the match's end.
    #[error("the match was over")]
    Over,
    /// The player's seat was given up before the verdict came, so the input may have run or not.
    #[error("the connection ended before the verdict came")]
    Disconnected,
}
