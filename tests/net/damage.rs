//! Seeded damage to packets.

use gas_net::Packet;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % bound as u64) as usize
    }

    pub fn damage(&mut self, Packet { bytes, .. }: &mut Packet) {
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
