//! All that a peer knows from one welcome to the next.

use std::collections::{BTreeSet, VecDeque};

use gas_core::{ActorId, Num, Replay, Save};

use super::guess::Guess;
use super::pace::Pace;
use super::ticks::Ticks;
use super::updates::Sent;
use crate::clock::{Schedule, millis};
use crate::given::Given;
use crate::input::Repertoire;
use crate::inputs_only::journal::Journal;
use crate::inputs_only::wire::Span;
use crate::transport::{BadPacket, PlayerId};

/// A confirmed tick whose checksum is not the relay's, as it is here.
#[derive(Debug)]
pub(super) struct Doubt {
    pub tick: u32,
    pub save: Save,
    pub replay: Option<Replay>,
}

#[derive(Debug)]
pub(super) struct Session {
    pub id: u8,
    pub player: PlayerId,
    pub opened_at: Num,
    /// The relay's clock at the welcome.
    pub clock: Num,
    pub silence: Num,
    pub schedule: Schedule,
    pub checksum_interval: u32,
    pub repertoire: Repertoire,
    pub given: Given,
    pub present: BTreeSet<PlayerId>,
    pub ticks: Ticks,
    /// One for each tick past the last that is confirmed.
    pub guesses: VecDeque<Guess>,
    /// The count at the last confirmed tick.
    pub births: u32,
    pub pace: Pace,
    /// Whether it has caught up since the welcome.
    pub is_live: bool,
    /// The furthest tick that the clock has called for.
    pub wanted: u32,
    /// It will make no more inputs for this tick, or any before.
    pub sealed: u32,
    pub journal: Journal,
    pub doubt: Option<Doubt>,
    pub sent: Sent,
}

impl Session {
    /// That of the world.
    pub fn tick(&self) -> u32 {
        self.ticks.played + self.guesses.len() as u32
    }

    pub fn add_ticks(&mut self, now: Num, span: Span) -> Result<(), BadPacket> {
        // The relay's clock cannot have run much faster than this one. The rest is for a welcome that was slow to come.
        let latest = self.clock + (now - self.opened_at) * 2.into() + millis(60_000);
        let is_past = self.schedule.reading(span.last) <= latest && span.last < u32::MAX / 2;
        BadPacket::unless(is_past, "its ticks are in the future")?;
        self.ticks.add(span, self.checksum_interval)
    }

    pub fn is_ours(&self, actor: ActorId) -> bool {
        self.given.player_of(actor) == Some(self.player)
    }

    pub fn takes_inputs(&self) -> bool {
        self.is_live && self.schedule.is_running(self.tick())
    }
}
