//! Damage to packets, seeded or aimed.

use std::panic::{RefUnwindSafe, catch_unwind};

use gas_net::{Direction, Packet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::harness::{ANA, Match, Model};

/// The most that one frame of a small match may have allocated at once.
const MOST_BYTES: u64 = 2 << 20;

/// Reads the beginning of a packet as `Old`, and writes in its place what `change` makes of that.
pub fn rewrite<Old: DeserializeOwned, New: Serialize>(packet: &mut Packet, change: impl FnOnce(Old) -> New) {
    let (old, rest) = postcard::take_from_bytes(&packet.bytes).unwrap();
    packet.bytes = [&postcard::to_stdvec(&change(old)).unwrap(), rest].concat();
}

pub fn play_seeds(usually: u64, play: impl Fn(u64) + RefUnwindSafe) {
    let seeds = std::env::var("GAS_GARBAGE").map_or(usually, |seeds| seeds.parse().unwrap());
    let failed: Vec<u64> = (0..seeds).filter(|&seed| catch_unwind(|| play(seed)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % bound as u64) as usize
    }

    /// Plays a frame in which a quarter of `ANA`'s packets are damaged one way.
    pub fn step<R: Model>(&mut self, game: &mut Match<R>, damaged: Direction) {
        let heap = allocation_counter::measure(|| {
            game.step_with(|player, direction, packet| {
                if (player, direction) == (ANA, damaged) && self.below(4) == 0 {
                    self.damage(packet);
                }
                true
            });
        });
        assert!(heap.bytes_max < MOST_BYTES, "{} bytes", heap.bytes_max);
    }

    fn damage(&mut self, Packet { bytes, .. }: &mut Packet) {
        let at = self.below(bytes.len());
        match self.below(8) {
            0 => bytes.truncate(at),
            1 => *bytes = (0..self.below(40)).map(|_| self.below(256) as u8).collect(),
            // A huge number in place of a small one leaves the rest readable.
            2 => _ = bytes.splice(at..=at, [255, 255, 255, 255, 15]),
            3 => _ = bytes.splice(at..=at, [255 - self.below(2) as u8].into_iter().chain([255; 8]).chain([1])),
            4 => bytes[at] = 0,
            _ => bytes[at] ^= 1 << self.below(8),
        }
    }
}
