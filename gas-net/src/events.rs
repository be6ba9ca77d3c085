//! What each machine tells its host.

use std::time::Duration;

use gas_core::{Event, Num, Refusal, Replay};

use crate::cue::CueNews;
use crate::keys::PredictionKey;
use crate::lobby::JoinRefusal;
use crate::transport::PlayerId;
use crate::verdict::{Rejection, Verdict};

/// What a [`Referee`](crate::Referee) tells its host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum RefereeEvent {
    /// Somebody has a seat. Give a player an actor with [`Referee::control`](crate::Referee::control).
    Joined { player: PlayerId, spectator: bool },
    /// Somebody has been turned away, and told why.
    Refused { player: PlayerId, refusal: JoinRefusal },
    /// A player has loaded, and has the world.
    Ready(PlayerId),
    /// A player has gone silent, or their connection has ended. Their keys are released, and their seat is kept.
    Lost(PlayerId),
    /// One who was lost is back.
    Returned(PlayerId),
    /// A seat has been given up. Its actors stay, and are still that player's.
    Left(PlayerId),
    /// The world has begun to move. If the wait ran out, some players were `unready`.
    Started { unready: Vec<PlayerId> },
    /// The world has stopped.
    Ended,
    /// An input was not carried out.
    Rejected { player: PlayerId, rejection: Rejection },
    /// From a relay: a peer's world has gone another way. The peer starts again from a save.
    Desync { player: PlayerId, desync: Box<Desync> },
    /// An event of the world.
    World(Event),
}

/// What a [`Player`](crate::Player) tells its host.
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerEvent {
    /// It has the world, for the first time or after it was lost.
    Joined,
    /// It has been turned away. It says no more until it connects again.
    Refused(JoinRefusal),
    /// Its world has begun to move, and inputs can be made.
    Started,
    /// The server or relay has gone silent. It joins again by itself if the connection lasts.
    Lost,
    /// Its world now has the server's assets.
    Reloaded,
    /// The match is over.
    Ended,
    /// Each key comes here once.
    Verdict(PredictionKey, Verdict),
    /// A one-off cue.
    Cue(CueNews),
    /// The net change since the last such event in actors, attributes, tags, lasting cues and projectiles.
    World(Event),
    /// From a peer: an event of a confirmed tick, such as a death for a kill feed. Cues are left out.
    Confirmed(Event),
    /// From a peer: a player has come into the match, or come back. Every peer has the same tick, counted from the start.
    Arrived { player: PlayerId, tick: u32 },
    /// From a peer: a player has left or been lost. Every peer has the same tick.
    Departed { player: PlayerId, tick: u32 },
    /// From a peer: its world has gone another way than the relay's. It starts again from a save.
    Desync(Box<Desync>),
}

/// A peer's world has gone another way than the relay's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick whose checksums were found to differ, counted from the start.
    pub tick: u32,
    /// World time then.
    pub time: Num,
    /// The first actor and field that differed then, with the peer's value against the relay's. On the relay, this is the
    /// peer's word.
    pub difference: String,
    /// The match as this machine played it, within [`RelayConfig::replay_bytes`](crate::RelayConfig::replay_bytes).
    pub replay: Option<Replay>,
}

/// An input that has been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prediction {
    /// What its [verdict](PlayerEvent::Verdict) will come with.
    pub key: PredictionKey,
    /// What came of it here, or [`Refusal::Unknown`] if it is not predicted. It is sent whatever this is.
    pub result: Result<(), Refusal>,
}

/// How a [`Player`](crate::Player) has fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerStats {
    /// Inputs made.
    pub inputs: u64,
    /// Of those, the confirmed.
    pub confirmed: u64,
    /// Of those, the rejected.
    pub rejected: u64,
    /// Replays that changed what it had predicted.
    pub corrections: u64,
    /// One-off cues that were predicted and did not happen.
    pub cues_cancelled: u64,
    /// The most ticks of one replay.
    pub max_rollback: u32,
    /// The round trip to the hub, smoothed, once it has been measured.
    pub round_trip: Option<Duration>,
    /// For a client: how long its inputs now wait at the server, at the least.
    pub buffer: Duration,
    /// For a peer: its input delay now, in ticks.
    pub input_delay: u32,
    /// For a peer: the ticks after the start on which it could not advance.
    pub stalls: u64,
}
