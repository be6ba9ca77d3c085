//! What a client and a server say to each other.
//!
//! A *session* begins with a welcome, and its first state is a delta from nothing. Joining, coming back, repair and
//! reload all begin one. States are numbered on from one session to the next.

use gas_core::net::{Flash, Terms};
use gas_core::{ActorId, Num};
use serde::{Deserialize, Serialize};

use super::delta::Edit;
use crate::clock::Schedule;
use crate::codec::Part;
use crate::input::Deed;
use crate::lobby::{Greeting, JoinRefusal};
use crate::verdict::Verdict;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Up {
    Hello(Greeting),
    Update(Update),
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Update {
    pub session: u8,
    pub ready: bool,
    /// Milliseconds since the welcome came.
    pub sent_at: u32,
    pub acks: Acks,
    /// Milliseconds since the latest state came.
    pub ack_delay: u16,
    /// The number of the first of `inputs`, which are all that have not been run.
    pub first: u32,
    pub inputs: Vec<Input>,
}

/// Which states have been taken. One that is overtaken is not, so a miss is final.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Acks {
    pub latest: u32,
    /// Bit 0 is for the one before the latest.
    pub missed: u32,
}

impl Acks {
    pub fn take(&mut self, number: u32) {
        let skipped = (number - self.latest - 1).min(u32::BITS);
        self.missed = ((u64::from(self.missed) << 1 << skipped) | ((1 << skipped) - 1)) as u32;
        self.latest = number;
    }

    /// `None` if it is too old to tell. It must not be after the latest.
    pub fn has(self, number: u32) -> Option<bool> {
        (self.latest - number).checked_sub(1).map_or(Some(true), |bit| Some(self.missed.checked_shr(bit)? & 1 == 0))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Input {
    /// Ticks since the input before it in the packet, or since 0.
    pub wait: u32,
    /// How many ticks earlier the proxies were that the player saw.
    pub behind: u32,
    /// A birth number.
    pub by: u32,
    pub deed: Deed<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Down {
    Refused(JoinRefusal),
    Welcome(Box<Welcome>),
    State(State),
    Part(Part),
    /// The server has no such session, so the client must greet it again.
    Stranger(u8),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub session: u8,
    pub ticket: u32,
    pub seat: u32,
    /// The last input that the server has, and the last state that it sent.
    pub received: u32,
    pub sent: u32,
    pub reading: Num,
    pub schedule: Schedule,
    pub terms: Terms,
    pub predicts: bool,
    /// In ticks.
    pub max_rewind: u32,
    pub silence: Num,
    pub fingerprint: u64,
    /// Each file's name and text, if the client's assets differ.
    pub sources: Vec<(String, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub session: u8,
    pub number: u32,
    pub tick: u32,
    pub births: u32,
    /// The last input that has been run. One with no notice is confirmed.
    pub executed: u32,
    /// The most that the server's clock had gone on since the welcome, less `sent_at`, when an update came. A client's
    /// lead less this is the depth of its buffer. Unlike the depth, it does not move when the client's clock does.
    pub lag: Option<i32>,
    /// Each is in every state until one is acknowledged, with how many states ago it was first sent.
    pub notices: Vec<(u32, Notice)>,
    /// Other actors' cues, which are sent again only after a miss.
    pub flashes: Vec<(Num, Flash)>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Notice {
    Standing(Standing),
    /// The input with this number has no verdict yet.
    Queued(u32),
    Verdict(u32, Verdict),
    Flash(Num, Flash),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Standing {
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub controlled: Vec<ActorId>,
}

/// An actor. With no base and no edits, it is gone.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub birth: u32,
    /// How many states ago its base was sent, or 0 for none.
    pub base: u32,
    pub edits: Vec<Edit>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acks_tell_of_the_last_33_states() {
        let (mut acks, taken) = (Acks::default(), [1, 2, 5, 37, 38, 71, 200, 201, 203]);
        for latest in taken {
            acks.take(latest);
            for number in 1..=latest {
                assert_eq!(
                    acks.has(number),
                    (latest - number <= 32).then(|| taken.contains(&number)),
                    "{number} at {latest}"
                );
            }
        }
    }
}
