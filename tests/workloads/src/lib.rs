//! What the benchmarks time and the allocation tests count. Each workload goes through the public interface, from RON,
//! drains its events and checks its result.

mod brawl;
mod crowd;
pub mod growth;

use std::hint::black_box;
use std::num::NonZeroU32;

pub use brawl::{Brawl, Rollback};
pub use crowd::{Buff, Hit, Tag, Tick, held_tags, tag_name};
use gas_core::{EventKind, World};

pub const ACTORS: usize = 10_000;
pub const RATE: NonZeroU32 = NonZeroU32::new(60).unwrap();

/// A fixed number that looks random.
fn scrambled(seed: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 33) as usize
}

/// The order in which actors are visited, by their places in the order of spawning.
pub fn shuffled(actors: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..actors);
    order.sort_by_key(|&nth| scrambled(nth));
    order
}

#[inline]
fn drain(world: &mut World) -> usize {
    let events = world.drain_events();
    let count = events.len();
    // As a game does, it reads what it needs of each.
    events.for_each(|event| match event.kind {
        EventKind::AttributeChanged { new, .. } => _ = black_box((event.actor(), new)),
        _ => _ = black_box(event.actor()),
    });
    count
}
