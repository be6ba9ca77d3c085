//! A hierarchical timer wheel. It is a cache: the due times themselves are in the actors.
//!
//! Nothing is ever taken out early. A timer is checked against its actor when it comes up, and a stale one is
//! dropped, so arming twice is harmless.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::actor::Serial;
use crate::id::ActorId;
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
    pub actor: ActorId,
    pub serial: Serial,
}

/// A slot of the lowest level spans about a millisecond.
const GRAIN_BITS: u32 = 10;
const SLOT_BITS: u32 = 6;
const SLOTS: usize = 1 << SLOT_BITS;
const LEVELS: usize = 9;
const END: u32 = u32::MAX;

/// A timer in a slot's list. There are several for each actor, so it is packed.
#[derive(Clone, Copy, Debug)]
struct Link {
    time: Num,
    serial_and_phase: u64,
    actor: ActorId,
    next: u32,
}

const PHASE_BITS: u32 = 3;
pub(crate) const LAST_SERIAL: Serial = Serial::MAX >> PHASE_BITS;

#[derive(Clone, Debug)]
pub(crate) struct Wheel {
    /// Every slot's list, and the list of free links. One pool means that steady play never allocates.
    links: Vec<Link>,
    free: u32,
    heads: Box<[[u32; SLOTS]; LEVELS]>,
    occupied: [u64; LEVELS],
    /// Timers of this grain or earlier are in `opened` or `near`.
    cursor: u64,
    /// Those that came out of the slots, latest first.
    opened: Vec<Timer>,
    /// Those armed since, each with the chain that made it due at its own instant, if one did.
    near: BinaryHeap<Reverse<(Timer, Option<u32>)>>,
    /// No timer is earlier than this.
    earliest: Num,
    len: usize,
    crowded_at: usize,
    /// Empty, but for its capacity.
    sorting: Vec<u32>,
}

const FEW: usize = 1024;

impl Default for Wheel {
    fn default() -> Self {
        Self {
            links: Vec::new(),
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

impl Link {
    fn new(Timer { time, phase, actor, serial }: Timer) -> Self {
        Self { time, serial_and_phase: serial << PHASE_BITS | phase as u64, actor, next: END }
    }

    fn timer(&self) -> Timer {
        use Phase::{Arrival, Aura, Expiry, Linger, Projectile, Queue, Tick, Wait};
        let phase = [Arrival, Projectile, Aura, Linger, Tick, Expiry, Wait, Queue]
            [self.serial_and_phase as usize % (1 << PHASE_BITS)];
        Timer { time: self.time, phase, actor: self.actor, serial: self.serial_and_phase >> PHASE_BITS }
    }
}

impl Wheel {
    #[inline]
    pub fn earliest(&self) -> Num {
        self.earliest
    }

    #[inline]
    pub fn push(&mut self, timer: Timer, chain: Option<u32>) {
        self.earliest = self.earliest.min(timer.time);
        self.len += 1;
        if chain.is_some() {
            self.advance_cursor_to(timer.time);
        }
        if grain(timer.time) <= self.cursor {
            return self.near.push(Reverse((timer, chain)));
        }
        let link = Link::new(timer);
        let index = match self.links.get_mut(self.free as usize) {
            Some(free) => std::mem::replace(&mut self.free, std::mem::replace(free, link).next),
            None => {
                // There are several for each actor, so doubling would show in a world's size.
                if self.links.len() == self.links.capacity() {
                    self.links.reserve_exact(64 + self.links.len() / 8);
                }
                self.links.push(link);
                self.links.len() as u32 - 1
            }
        };
        self.file(index);
    }

    /// The next timer at or before `until`.
    #[inline]
    pub fn pop(&mut self, until: Num) -> Option<(Timer, Option<u32>)> {
        while self.opened.is_empty() && self.near.is_empty() && self.open_slot_by(until) {}
        let (opened, near) = (self.opened.last(), self.near.peek().map(|Reverse(entry)| &entry.0));
        let from_near = near.is_some_and(|near| opened.is_none_or(|opened| near < opened));
        let next = if from_near { near } else { opened }.map(|timer| timer.time);
        if next.is_some_and(|time| time <= until) {
            self.len -= 1;
            return if from_near {
                self.near.pop().map(|Reverse(entry)| entry)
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
        self.near.retain(|Reverse((timer, _))| is_live(*timer));
        self.opened.retain(|&timer| is_live(timer));
        self.len = self.near.len() + self.opened.len();
        let mut live = std::mem::take(&mut self.sorting);
        for (level, slot) in (0..LEVELS * SLOTS).map(|nth| (nth / SLOTS, nth % SLOTS)) {
            let mut index = self.take_slot(level, slot);
            while let Some(&link) = self.links.get(index as usize) {
                if is_live(link.timer()) {
                    live.push(index)
                } else {
                    self.release(index)
                }
                index = link.next;
            }
            live.sort_unstable_by_key(|&index| self.links[index as usize].timer());
            let mut previous = None;
            for index in live.drain(..) {
                let timer = self.links[index as usize].timer();
                if previous.replace(timer) == Some(timer) {
                    self.release(index);
                } else {
                    self.len += 1;
                    self.file(index);
                }
            }
        }
        self.sorting = live;
        self.crowded_at = self.len + self.len / 2 + FEW;
    }

    fn advance_cursor_to(&mut self, now: Num) {
        while self.open_slot_by(now) {}
        self.cursor = self.cursor.max(grain(now));
    }

    fn file(&mut self, index: u32) {
        let link = &mut self.links[index as usize];
        let grain = grain(link.time);
        let level = (grain ^ self.cursor).ilog2() / SLOT_BITS;
        let slot = (grain >> (level * SLOT_BITS)) as usize % SLOTS;
        link.next = std::mem::replace(&mut self.heads[level as usize][slot], index);
        self.occupied[level as usize] |= 1 << slot;
    }

    fn release(&mut self, index: u32) {
        self.links[index as usize].next = std::mem::replace(&mut self.free, index);
    }

    fn take_slot(&mut self, level: usize, slot: usize) -> u32 {
        self.occupied[level] &= !(1 << slot);
        std::mem::replace(&mut self.heads[level][slot], END)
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
        let mut index = self.take_slot(level, slot);
        while let Some(&link) = self.links.get(index as usize) {
            if grain(link.time) == start {
                self.opened.push(link.timer());
                self.release(index);
            } else {
                self.file(index);
            }
            index = link.next;
        }
        self.opened.sort_unstable_by(|a, b| b.cmp(a));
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
                        let popped: Vec<_> = std::iter::from_fn(|| wheel.pop(time)).map(|entry| entry.0).collect();
                        prop_assert_eq!(popped, expected.drain(..due).collect::<Vec<_>>());
                        now = time;
                    }
                    1 if bits < 4 => {
                        wheel.retain(|timer| timer.serial % 3 != 0);
                        expected.retain(|timer| timer.serial % 3 != 0);
                    }
                    _ => {
                        let timer = Timer { time, phase: Phase::Tick, actor: ActorId(bits), serial };
                        wheel.push(timer, (time == now).then_some(0));
                        expected.push(timer);
                    }
                }
            }
        }
    }
}
