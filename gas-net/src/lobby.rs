//! Who may join a match, and when it starts.

use std::collections::BTreeSet;
use std::time::Duration;

use gas_core::net::RULES_VERSION;
use gas_core::{Library, Num};
use serde::{Deserialize, Serialize};

use crate::clock::{millis, seconds};
use crate::limits::SEATS;

/// It goes up whenever a message changes.
const PROTOCOL_VERSION: u16 = 2;

/// How long a player waits for a welcome before greeting the hub again.
pub(crate) const WELCOME_PATIENCE: Num = millis(5000);

/// How players come and go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lobby {
    /// The match starts once this many players are there, and all who are there are ready. 1 by default.
    pub players_to_start: u32,
    /// It starts anyway this long after the first player came. 30 s by default.
    pub ready_timeout: Duration,
    /// The most players and spectators, up to [`SEATS`]. 128 by default.
    pub seats: u32,
    /// A player who is silent for this long is lost, and so is one for whom a relay's tick has waited this long. 5 s by
    /// default.
    pub silence: Duration,
    /// One who is lost for this long has left. 60 s by default.
    pub reconnect_window: Duration,
}

impl Default for Lobby {
    fn default() -> Self {
        let [ready_timeout, silence, reconnect_window] = [30, 5, 60].map(Duration::from_secs);
        Self { players_to_start: 1, ready_timeout, seats: 128, silence, reconnect_window }
    }
}

impl Lobby {
    /// The lowest number that is not `taken`.
    pub(crate) fn free_seat(&self, taken: impl Iterator<Item = u32>) -> Result<u32, JoinRefusal> {
        let taken: BTreeSet<u32> = taken.collect();
        (0..self.seats.min(SEATS)).find(|seat| !taken.contains(seat)).ok_or(JoinRefusal::Full)
    }
}

/// Why a player may not be in a match.
// The first variant must stay as it is, so that every version can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum JoinRefusal {
    /// The two were built with versions of `gas-net` that cannot talk.
    #[error("the server speaks version {server} of the protocol, and this game version {client}")]
    Protocol { server: u16, client: u16 },
    /// The two were built with versions of `gas-core` that play differently.
    #[error("the server plays by version {server} of the rules, and this game by version {client}")]
    Rules { server: u16, client: u16 },
    /// The libraries have different [fingerprints](Library::fingerprint).
    #[error("the server's assets ({server:016x}) differ from this game's ({client:016x})")]
    Assets { server: u64, client: u64 },
    /// One is a server or client, and the other a relay or peer.
    #[error("the server runs another kind of match")]
    Model,
    /// Every seat is taken.
    #[error("the match is full")]
    Full,
    /// The host has sent the player away.
    #[error("the server has removed this player")]
    Kicked,
    /// The world, or the assets that are shared, would pass the limit of 16 MiB for one message.
    #[error("the match is too large to send")]
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Model {
    Authority,
    InputsOnly,
}

/// What a player says first. It is the first variant of what a hub hears, and its first field must stay as it is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Greeting {
    protocol: u16,
    rules: u16,
    model: Model,
    pub fingerprint: u64,
    pub spectator: bool,
    /// That of the welcome which it had before, if it still has all that it knew then.
    pub ticket: Option<u32>,
}

impl Greeting {
    pub fn new(model: Model, library: &Library, spectator: bool, ticket: Option<u32>) -> Self {
        let fingerprint = library.fingerprint();
        Self { protocol: PROTOCOL_VERSION, rules: RULES_VERSION, model, fingerprint, spectator, ticket }
    }

    /// Looks at a packet before it is read, since another protocol's greeting may not be readable.
    pub fn check_protocol(packet: &[u8]) -> Result<(), JoinRefusal> {
        match postcard::from_bytes::<(u8, u16)>(packet) {
            Ok((0, client)) if client != PROTOCOL_VERSION => {
                Err(JoinRefusal::Protocol { server: PROTOCOL_VERSION, client })
            }
            _ => Ok(()),
        }
    }

    /// With no `fingerprint`, any assets will do.
    pub fn check(&self, model: Model, fingerprint: Option<u64>) -> Result<(), JoinRefusal> {
        match fingerprint {
            _ if self.rules != RULES_VERSION => Err(JoinRefusal::Rules { server: RULES_VERSION, client: self.rules }),
            _ if self.model != model => Err(JoinRefusal::Model),
            Some(server) if server != self.fingerprint => Err(JoinRefusal::Assets { server, client: self.fingerprint }),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Barrier {
    waiting_since: Option<Num>,
}

impl Barrier {
    /// `readiness` has one for each player who is there.
    pub fn lifts(&mut self, now: Num, lobby: &Lobby, readiness: impl Iterator<Item = bool>) -> bool {
        let (players, all_ready) = readiness.fold((0, true), |(count, all), ready| (count + 1, all && ready));
        self.waiting_since = (players > 0).then(|| self.waiting_since.unwrap_or(now));
        (players >= lobby.players_to_start && all_ready)
            || self.waiting_since.is_some_and(|since| now - since >= seconds(lobby.ready_timeout))
    }
}
