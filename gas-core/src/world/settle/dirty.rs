//! What is marked to be worked out again, in rank order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::id::ActorIx;
use crate::library::Rank;

const NOTHING: u64 = u64::MAX;

/// Most changes mark one thing at a time, and those never reach the heap.
#[derive(Debug)]
pub(crate) struct Dirty {
    /// Its rank above its actor. It is less than all of `rest`.
    first: u64,
    rest: BinaryHeap<Reverse<u64>>,
}

impl Default for Dirty {
    fn default() -> Self {
        Self { first: NOTHING, rest: BinaryHeap::new() }
    }
}

impl Dirty {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first == NOTHING
    }

    #[inline]
    pub fn add(&mut self, rank: Rank, actor: ActorIx) {
        let mark = u64::from(rank.0) << 32 | u64::from(actor.0);
        if self.first != NOTHING && self.first != mark {
            self.put_aside(self.first.max(mark));
        }
        self.first = self.first.min(mark);
    }

    #[inline(never)]
    fn put_aside(&mut self, mark: u64) {
        self.rest.push(Reverse(mark));
    }

    /// The least, once however often it was added.
    #[inline]
    pub fn take(&mut self) -> Option<(Rank, ActorIx)> {
        let mark = Some(self.first).filter(|&first| first != NOTHING)?;
        self.first = if self.rest.is_empty() { NOTHING } else { self.next_after(mark) };
        Some((Rank((mark >> 32) as u32), ActorIx(mark as u32)))
    }

    #[inline(never)]
    fn next_after(&mut self, mark: u64) -> u64 {
        std::iter::from_fn(|| self.rest.pop()).map(|next| next.0).find(|&next| next != mark).unwrap_or(NOTHING)
    }
}
