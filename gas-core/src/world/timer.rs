//! A hierarchical timer wheel. It is a cache: the due times themselves are in the actors.
//!
//! Nothing is ever taken out early. A timer is checked against its actor when it comes up, and a stale one is
//! dropped, so arming twice is harmless.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::actor::Serial;
use crate::id::ActorIx;
use crate::num::Num;

/// The time of something that is not going to happen.
pub(crate) const NEVER: Num = Num::MAX;

/// The clock stops here, just short of that.
pub(crate) const LATEST: Num = Num::from_millionths(i64::MAX - 1);

/// What can be due, in the order that it happens within an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Arrival,
    Projectile,
    Aura,
    Linger,
    Tick,
    Expiry,
    Wait,
    Queue,
}

/// Timers sort in the order in which they fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timer {
    pub time: Num,
    pub phase: Phase,
    pub actor: ActorIx,
    pub serial: Serial,
}

impl Timer {
    /// The same order, in fewer comparisons.
    fn key(&self) -> (u128, Serial) {
        ((self.time.millionths() as u128) << 64 | (self.phase as u128) << 32 | u128::from(self.actor.0), self.serial)
    }
}

/// A slot of the lowest level spans about a millisecond.
const GRAIN_BITS: u32 = 10;
const SLOT_BITS: u32 = 6;
const SLOTS: usize = 1 << SLOT_BITS;
const LEVELS: usize = 9;
const END: u32 = u32::MAX;

const CHUNK: usize = 16;
const FEW: usize = 1024;

/// A slot is a list of these, so that its timers lie together and slots can share one pool.
#[derive(Clone, Copy, Debug)]
struct Chunk {
    len: u32,
    next: u32,
    timers: [Timer; CHUNK],
}

#[derive(Clone, Debug)]
pub(crate) struct Wheel {
    /// Those in use, and a list of free ones. With one pool, steady play never allocates.
    chunks: Vec<Chunk>,
    free: u32,
    heads: Box<[[u32; SLOTS]; LEVELS]>,
    occupied: [u64; LEVELS],
    /// Timers of this grain or earlier are in `opened` or `near`.
    cursor: u64,
    /// Those that came out of the slots, latest first.
    opened: Vec<Timer>,
    /// Those armed since, each with the chain that made it due at its own instant, if one did. One with a chain
    /// comes before its equal without, which may be a stale one that a rebuilt wheel would lack.
    near: BinaryHeap<(Reverse<Timer>, Option<u32>)>,
    /// No timer is earlier than this.
    earliest: Num,
    len: usize,
    crowded_at: usize,
    /// Empty, but for its capacity.
    sorting: Vec<Timer>,
}

impl Default for Wheel {
    fn default() -> Self {
        Self {
            chunks: Vec::new(),
            free: END,
            heads: Box::new([[END; SLOTS]; LEVELS]),
            occupied: [0; LEVELS],
            cursor: 0,
            opened: Vec::new(),
            near: BinaryHeap::new(),
            earliest: NEVER,
            len: 0,
            crowded_at: FEW,
            sorting: Vec::new(),
        }
    }
}

fn grain(time: Num) -> u64 {
    time.millionths() as u64 >> GRAIN_BITS
}

impl Wheel {
    #[inline]
    pub fn earliest(&self) -> Num {
        self.earliest
    }

    #[inline(always)]
    pub fn push(&mut self, timer: Timer, chain: Option<u32>) {
        self.earliest = self.earliest.min(timer.time);
        self.len += 1;
        if chain.is_some() {
            self.advance_cursor_to(timer.time);
        }
        if grain(timer.time) <= self.cursor { self.near.push((Reverse(timer), chain)) } else { self.file(timer) }
    }

    /// The next timer at or before `until`. It was live a moment ago, but may not be any more.
    #[inline]
    pub fn pop(&mut self, until: Num, is_live: impl Fn(Timer) -> bool) -> Option<(Timer, Option<u32>)> {
        while self.opened.is_empty() && self.near.is_empty() && self.open_slot_by(until) {
            // Checked together, their actors come from memory side by side and not one after another.
            self.len -= self.opened.len();
            self.opened.retain(|&timer| is_live(timer));
            self.len += self.opened.len();
        }
        let (opened, near) = (self.opened.last(), self.near.peek().map(|(Reverse(timer), _)| timer));
        let from_near = near.is_some_and(|near| opened.is_none_or(|opened| near <= opened));
        let next = if from_near { near } else { opened }.map(|timer| timer.time);
        if next.is_some_and(|time| time <= until) {
            self.len -= 1;
            return if from_near {
                self.near.pop().map(|(Reverse(timer), chain)| (timer, chain))
            } else {
                self.opened.pop().map(|timer| (timer, None))
            };
        }
        let slot_start = || self.first_slot().map(|(_, _, start)| Num::from_millionths((start << GRAIN_BITS) as i64));
        self.earliest = next.or_else(slot_start).unwrap_or(NEVER);
        None
    }

    /// Whether enough timers may be stale that [`Self::retain`] is worth its cost.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.len > self.crowded_at
    }

    /// Drops stale timers, and repeats: a replay after a rewind arms again what is there already.
    pub fn retain(&mut self, is_live: impl Fn(Timer) -> bool) {
        self.near.retain(|(Reverse(timer), _)| is_live(*timer));
        self.opened.retain(|&timer| is_live(timer));
        self.len = self.near.len() + self.opened.len();
        let mut live = std::mem::take(&mut self.sorting);
        for nth in 0..LEVELS * SLOTS {
            self.empty_slot(nth / SLOTS, nth % SLOTS, |_, timer| live.extend(is_live(timer).then_some(timer)));
            live.sort_unstable();
            live.dedup();
            self.len += live.len();
            live.drain(..).for_each(|timer| self.file(timer));
        }
        // Room for one huge slot is not worth keeping.
        live.shrink_to(FEW);
        self.sorting = live;
        self.crowded_at = self.len + self.len / 2 + FEW;
    }

    #[inline(never)]
    fn advance_cursor_to(&mut self, now: Num) {
        while self.open_slot_by(now) {}
        self.cursor = self.cursor.max(grain(now));
    }

    #[inline(always)]
    fn file(&mut self, timer: Timer) {
        let grain = grain(timer.time);
        let level = ((grain ^ self.cursor).ilog2() / SLOT_BITS) as usize;
        let slot = (grain >> (level * SLOT_BITS as usize)) as usize % SLOTS;
        match self.chunks.get_mut(self.heads[level][slot] as usize) {
            Some(chunk) if (chunk.len as usize) < CHUNK => {
                chunk.timers[chunk.len as usize] = timer;
                chunk.len += 1;
            }
            _ => self.add_chunk(level, slot, timer),
        }
    }

    #[inline(never)]
    fn add_chunk(&mut self, level: usize, slot: usize, first: Timer) {
        let next = self.heads[level][slot];
        self.occupied[level] |= 1 << slot;
        self.heads[level][slot] = if let Some(free) = self.chunks.get_mut(self.free as usize) {
            (free.len, free.timers[0]) = (1, first);
            std::mem::replace(&mut self.free, std::mem::replace(&mut free.next, next))
        } else {
            // There are several timers for each actor, so doubling would show in a world's size.
            if self.chunks.len() == self.chunks.capacity() {
                self.chunks.reserve_exact(2 * SLOTS + self.chunks.len() / 8);
            }
            self.chunks.push(Chunk { len: 1, next, timers: [first; CHUNK] });
            self.chunks.len() as u32 - 1
        };
    }

    #[inline]
    fn empty_slot(&mut self, level: usize, slot: usize, mut visit: impl FnMut(&mut Self, Timer)) {
        self.occupied[level] &= !(1 << slot);
        let mut index = std::mem::replace(&mut self.heads[level][slot], END);
        while let Some(len) = self.chunks.get(index as usize).map(|chunk| chunk.len) {
            (0..len as usize).for_each(|at| visit(self, self.chunks[index as usize].timers[at]));
            let free = std::mem::replace(&mut self.free, index);
            index = std::mem::replace(&mut self.chunks[index as usize].next, free);
        }
    }

    /// The level, slot and first grain of the earliest slot that holds anything.
    fn first_slot(&self) -> Option<(usize, usize, u64)> {
        let level = self.occupied.iter().position(|&slots| slots != 0)?;
        let (slot, shift) = (self.occupied[level].trailing_zeros(), level as u32 * SLOT_BITS);
        let turn = self.cursor >> shift >> SLOT_BITS << SLOT_BITS;
        Some((level, slot as usize, (turn | u64::from(slot)) << shift))
    }

    /// Spreads the earliest slot over the levels below it, if it starts by `until`.
    fn open_slot_by(&mut self, until: Num) -> bool {
        let Some((level, slot, start)) = self.first_slot().filter(|slot| slot.2 <= grain(until)) else { return false };
        self.cursor = start;
        let sorted = self.opened.len();
        self.empty_slot(level, slot, |wheel, timer| {
            if grain(timer.time) == start { wheel.opened.push(timer) } else { wheel.file(timer) }
        });
        // They were mostly armed in the order in which they fire.
        if self.opened.len() > sorted {
            self.opened.sort_unstable_by_key(|timer| timer.key());
            self.opened.reverse();
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn timers_come_up_in_order_and_on_time(moves in prop::collection::vec((0..4_u8, 0..48_u32, any::<i64>()), 0..200)) {
            let (mut wheel, mut expected, mut now) = (Wheel::default(), Vec::new(), Num::ZERO);
            for (serial, (action, bits, size)) in (0..).zip(moves) {
                let time = now + Num::from_millionths(size.rem_euclid(1 << bits));
                match action {
                    0 => {
                        expected.sort();
                        let due = expected.partition_point(|timer: &Timer| timer.time <= time);
                        prop_assert!(expected.first().is_none_or(|first| wheel.earliest() <= first.time));
                        let popped: Vec<_> = std::iter::from_fn(|| wheel.pop(time, |_| true)).map(|entry| entry.0).collect();
                        prop_assert_eq!(popped, expected.drain(..due).collect::<Vec<_>>());
                        now = time;
                    }
                    1 if bits < 4 => {
                        wheel.retain(|timer| timer.serial % 3 != 0);
                        expected.retain(|timer| timer.serial % 3 != 0);
                    }
                    _ => {
                        let timer = Timer { time, phase: Phase::Tick, actor: ActorIx(bits), serial };
                        wheel.push(timer, (time == now).then_some(0));
                        expected.push(timer);
                    }
                }
            }
        }
    }
}
