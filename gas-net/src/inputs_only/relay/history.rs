//! The latest confirmed ticks, for peers that have missed them or doubt them.

use std::collections::{BTreeMap, VecDeque};

use gas_core::{Mark, Num, Save, World};

use crate::clock::{Schedule, millis};
use crate::inputs_only::order::{Digest, Frame, digest};
use crate::inputs_only::wire::{Slot, Span};

/// How long ticks can be fetched.
const FRAMES_KEPT: Num = millis(30_000);
/// How long a doubt can be answered with a save.
const MARKS_KEPT: Num = millis(5000);

#[derive(Debug)]
pub(super) struct History {
    /// In ticks.
    frames_kept: u32,
    marks_kept: u32,
    interval: u32,
    oldest: u32,
    /// Those that are not empty.
    frames: BTreeMap<u32, Frame>,
    digests: BTreeMap<u32, Digest>,
    marks: VecDeque<(u32, Mark)>,
}

impl History {
    pub fn new(schedule: &Schedule, interval: u32) -> Self {
        let [frames_kept, marks_kept] = [FRAMES_KEPT, MARKS_KEPT].map(|span| schedule.ticks_in(span));
        let (frames, digests, marks) = Default::default();
        Self { frames_kept, marks_kept, interval, oldest: 1, frames, digests, marks }
    }

    pub fn add(&mut self, tick: u32, frame: Frame, world: &mut World) {
        if frame.orders().next().is_some() {
            self.frames.insert(tick, frame);
        }
        if let Some(digest) = digest(world, tick, self.interval) {
            self.digests.insert(tick, digest);
            self.marks.push_back((tick, world.mark()));
            while self.marks.pop_front_if(|mark| tick - mark.0 > self.marks_kept).is_some() {}
            _ = world.release_marks_before(self.marks[0].1);
        }
        if tick - self.oldest >= self.frames_kept {
            _ = (self.frames.remove(&self.oldest), self.digests.remove(&self.oldest));
            self.oldest += 1;
        }
    }

    pub fn has(&self, tick: u32) -> bool {
        tick >= self.oldest
    }

    /// An empty tick costs nothing to repeat, so it reaches back over all those before `first`.
    pub fn span(&self, first: u32, last: u32, seat: u32) -> Span {
        let frames = self.frames.range(first..).take_while(|it| *it.0 <= last);
        let mut orders = Vec::new();
        for (tick, frame) in frames {
            for (half, is_after_step) in [(&frame.before, false), (&frame.after, true)] {
                let slot = Slot::new(last - tick, is_after_step);
                orders.extend(half.iter().filter(|order| order.is_for(seat)).map(|order| (slot, order.clone())));
            }
        }
        let digests = self.digests.range(..=last).rev().take_while(|it| *it.0 >= first).map(|it| *it.1).collect();
        let before = self.frames.range(..first).next_back().map_or(self.oldest - 1, |it| *it.0);
        Span { last, count: last.saturating_sub(before), orders, digests }
    }

    pub fn save_at(&self, tick: u32, world: &World) -> Option<Save> {
        let (mark, mut past) = (self.marks.iter().find(|mark| mark.0 == tick)?.1, world.clone());
        past.rewind(mark).ok().map(|_| past.save())
    }
}
