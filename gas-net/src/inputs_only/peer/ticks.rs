//! Confirmed ticks, put in order.

use std::collections::BTreeMap;

use gas_core::Num;

use crate::clock::millis;
use crate::inputs_only::order::{Digest, Frame};
use crate::inputs_only::wire::Span;
use crate::transport::BadPacket;

/// A gap may be a packet that was only overtaken, so it is fetched after this long.
const PATIENCE: Num = millis(20);

#[derive(Debug)]
pub(super) struct Ticks {
    /// All up to this have come.
    pub whole: u32,
    /// The last that has been taken.
    pub played: u32,
    /// Runs of ticks beyond a gap, from first to last.
    beyond: BTreeMap<u32, u32>,
    frames: BTreeMap<u32, Frame>,
    digests: BTreeMap<u32, Digest>,
    gap_since: Option<Num>,
    asked: u32,
}

impl Ticks {
    pub fn after(tick: u32) -> Self {
        let (beyond, frames, digests) = Default::default();
        Self { whole: tick, played: tick, beyond, frames, digests, gap_since: None, asked: tick }
    }

    pub fn add(&mut self, Span { last, count, orders, digests }: Span, interval: u32) -> Result<(), BadPacket> {
        let is_in_range = count <= last && orders.iter().all(|order| order.0.ticks_back() < count);
        BadPacket::unless(is_in_range, "its ticks are out of range")?;
        BadPacket::unless(orders.iter().all(|order| order.1.is_allowed()), "it has a command that no host can give")?;
        let mut frames = BTreeMap::<u32, Frame>::new();
        for (slot, order) in orders {
            frames.entry(last - slot.ticks_back()).or_default().push(slot.is_after_step(), order);
        }
        self.frames.extend(frames.into_iter().filter(|frame| frame.0 > self.whole));
        let newest = last.checked_rem(interval).map(|over| last - over);
        let ticks = std::iter::successors(newest, |tick| tick.checked_sub(interval));
        self.digests.extend(ticks.take_while(|&tick| tick > self.played).zip(digests));
        if count > 0 {
            let end = self.beyond.entry(last - count + 1).or_default();
            *end = last.max(*end);
        }
        while let Some(run) = self.beyond.first_entry().filter(|run| *run.key() - 1 <= self.whole) {
            self.whole = self.whole.max(run.remove());
        }
        Ok(())
    }

    /// How many the relay is known to have confirmed since the last that was taken, whether they have come or not.
    pub fn behind(&self) -> u32 {
        self.beyond.last_key_value().map_or(self.whole, |run| *run.1) - self.played
    }

    /// The next, which must have come.
    pub fn take(&mut self) -> (Frame, Option<Digest>) {
        self.played += 1;
        (self.frames.remove(&self.played).unwrap_or_default(), self.digests.remove(&self.played))
    }

    /// The first and last ticks to ask for, if it is time.
    pub fn due_fetch(&mut self, now: Num) -> Option<(u32, u32)> {
        let (mut covered, mut gaps) = (self.asked.max(self.whole), None);
        for (&first, &last) in &self.beyond {
            if first - 1 > covered {
                gaps.get_or_insert((covered + 1, 0)).1 = first - 1;
            }
            covered = covered.max(last);
        }
        self.gap_since = gaps.map(|_| self.gap_since.unwrap_or(now));
        let (first, last) = gaps.filter(|_| self.gap_since.is_some_and(|since| now - since >= PATIENCE))?;
        (self.asked, self.gap_since) = (last, None);
        Some((first, last))
    }
}
