//! What a peer and a relay say to each other. A session begins with a welcome, which holds a save.

use gas_core::{ActorId, Num, Save};
use serde::{Deserialize, Serialize};

use super::Pacing;
use super::order::{Digest, Order};
use crate::clock::{Schedule, millis};
use crate::codec::Part;
use crate::input::Deed;
use crate::lobby::{Greeting, JoinRefusal};
use crate::transport::PlayerId;
use crate::verdict::Verdict;

/// Each tick and each input goes in one packet, and again in this many more.
pub(super) const REPEATS: usize = 3;
/// The longest account of a desync.
pub(super) const REPORT_BYTES: usize = 1000;

/// The time between packets.
pub(super) fn gap(has_news: bool) -> Num {
    millis(if has_news { 12 } else { 50 })
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Up {
    Hello(Greeting),
    Update(Update),
    Leave,
    /// Asks for ticks that did not come, up to this one.
    Fetch {
        session: u8,
        first: u32,
        last: u32,
    },
    /// Asks for the relay's world at a tick whose checksum was another.
    Doubt {
        session: u8,
        tick: u32,
    },
    Desync {
        tick: u32,
        difference: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Footing {
    Loading,
    Ready,
    /// It has caught up, and can be waited for.
    Live,
    /// It has played the last tick.
    Done,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Update {
    pub session: u8,
    pub footing: Footing,
    /// Milliseconds since the welcome came. Left out of one that is sent reliably.
    pub sent_at: Option<u32>,
    /// It will make no more inputs for this tick, or any before.
    pub sealed: u32,
    /// The number of the first of `inputs`. Those before it have been sent.
    pub first: u32,
    pub inputs: Vec<Input>,
    /// In milliseconds. Only the peer has the times of both ways, in which the clocks' drift cancels out.
    pub round_trip: Option<u16>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Input {
    /// Its tick, less `sealed`.
    pub offset: i32,
    /// A birth number.
    pub by: u32,
    pub deed: Deed<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Down {
    Refused(JoinRefusal),
    Welcome(Box<Welcome>),
    Ticks(Header, Span),
    Part(Part),
    /// The relay has no such session, or no longer has the ticks that were asked for.
    Stranger(u8),
    Fetched(u8, Span),
    /// The answer to a doubt, with no save if the tick is too old.
    Witness(u8, Option<Save>),
    /// A later input has come, and the one after this has not.
    GapAfter(u8, u32),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub session: u8,
    pub ticket: u32,
    pub seat: u32,
    pub player: PlayerId,
    /// The last input that the relay has, and the last that it has run.
    pub received: u32,
    pub executed: u32,
    /// The latest of those that were not simply confirmed.
    pub verdicts: Vec<(u32, Option<Verdict>)>,
    /// The relay's reading, had it never slipped.
    pub clock: Num,
    pub schedule: Schedule,
    pub pacing: Pacing,
    pub checksum_interval: u32,
    pub replay_bytes: u32,
    pub silence: Num,
    pub given: Vec<(ActorId, PlayerId)>,
    pub present: Vec<PlayerId>,
    pub tick: u32,
    pub save: Save,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub session: u8,
    pub number: u8,
    /// In milliseconds: how far the clock's reading is past the last tick, and how much it has forgotten in stalls.
    pub late: u16,
    pub slipped: u32,
    /// As in a server's state, but the least since the last packet: an update is of no use once a newer one has come.
    pub lag: Option<i32>,
}

/// The `count` ticks up to `last`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Span {
    pub last: u32,
    pub count: u32,
    /// In the order in which they are carried out.
    pub orders: Vec<(Slot, Order)>,
    /// Those of the latest ticks that have one, newest first.
    pub digests: Vec<Digest>,
}

/// Where in a span an order is. It mostly takes one byte.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Slot(u32);

impl Slot {
    pub fn new(ticks_back: u32, is_after_step: bool) -> Self {
        Self(ticks_back << 1 | u32::from(is_after_step))
    }

    pub fn ticks_back(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_after_step(self) -> bool {
        self.0 & 1 == 1
    }
}
