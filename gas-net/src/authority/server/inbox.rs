//! A player's inputs, from their arrival until their tick.

use std::collections::VecDeque;

use gas_core::Num;

use crate::authority::wire::Update;
use crate::clock::{Schedule, millis, seconds};
use crate::input::{Deed, Repertoire};
use crate::limits::{PENDING_INPUTS, PREDICTION};
use crate::queue::QueuedPresses;
use crate::transport::BadPacket;

/// How things stand when an update comes.
pub(super) struct Arrival<'s> {
    pub schedule: &'s Schedule,
    pub reading: Num,
    /// With even latency, how long this player's inputs are held.
    pub hold: Option<Num>,
    pub repertoire: &'s Repertoire,
}

#[derive(Debug)]
pub(super) struct Waiting {
    pub number: u32,
    due: u32,
    /// The tick at which the player saw the proxies.
    pub seen: u32,
    pub by: u32,
    pub deed: Deed,
}

#[derive(Debug)]
pub(super) enum Item {
    Input(Waiting),
    /// It waits its turn, or a press that came before it would stay held.
    ReleaseKeys,
}

#[derive(Debug)]
pub(super) struct Inbox {
    pub received: u32,
    pub executed: u32,
    waiting: VecDeque<Item>,
    pub queued: QueuedPresses,
}

impl Inbox {
    pub fn new(received: u32) -> Self {
        Self { received, executed: received, waiting: VecDeque::new(), queued: QueuedPresses::default() }
    }

    pub fn check(&self, update: &Update) -> Result<(), BadPacket> {
        BadPacket::unless(update.first <= self.received.saturating_add(1), "it skips an input")?;
        BadPacket::unless(update.inputs.len() <= PENDING_INPUTS, "it has too many inputs")?;
        BadPacket::unless(!update.inputs.iter().any(|input| input.deed.is_oversized()), "a payload is too large")
    }

    /// One that there is no room for will be sent again.
    pub fn take(&mut self, update: &Update, &Arrival { schedule, reading, hold, repertoire }: &Arrival<'_>) {
        let latest = schedule.tick_at(reading + seconds(PREDICTION)).saturating_add(4);
        let held_until = hold.map(|hold| schedule.tick_at(reading + hold + schedule.reading(1) * millis(500)));
        let mut tick = 0_u32;
        for (number, input) in (update.first..=u32::MAX).zip(&update.inputs) {
            tick = tick.saturating_add(input.wait);
            if Some(number) == self.received.checked_add(1) && self.waiting.len() < PENDING_INPUTS {
                let (due, seen) = (held_until.unwrap_or(tick.min(latest)), tick.saturating_sub(input.behind));
                let deed = repertoire.unpack(&input.deed);
                self.waiting.push_back(Item::Input(Waiting { number, due, seen, by: input.by, deed }));
                self.received = number;
            }
        }
    }

    pub fn release_keys(&mut self) {
        if !matches!(self.waiting.back(), Some(Item::ReleaseKeys)) {
            self.waiting.push_back(Item::ReleaseKeys);
        }
    }

    pub fn is_due(&self, tick: u32) -> bool {
        self.waiting.front().is_some_and(|item| !matches!(item, Item::Input(input) if input.due > tick))
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn next(&mut self, tick: u32) -> Option<Item> {
        let item = self.is_due(tick).then(|| self.waiting.pop_front())??;
        if let Item::Input(input) = &item {
            self.executed = input.number;
        }
        Some(item)
    }
}
