//! Checksums. Each actor's hash is kept until the write barrier sees it change, and the hashes are summed.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::id::ActorIx;
use crate::world::World;
use crate::world::actors::Follower;

#[derive(Clone, Debug, Default)]
pub(crate) struct Checksums {
    by_actor: IndexMap<ActorIx, u64, FxBuildHasher>,
    sum: u64,
    /// Empty, but for its capacity.
    bytes: Vec<u8>,
}

impl Checksums {
    fn hash(&mut self, record: &impl Serialize) -> u64 {
        postcard::to_io(record, &mut self.bytes).expect("a record can be written to memory");
        let hash = xxh3_64(&self.bytes);
        self.bytes.clear();
        hash
    }
}

impl World {
    /// A hash of its state, equal on every platform. It costs what has changed since the last, which is why it needs
    /// `&mut`.
    pub fn checksum(&mut self) -> u64 {
        let sums = std::mem::take(&mut self.state.checksums);
        let mut sums = if self.state.actors.is_followed(Follower::Checksum) { sums } else { Checksums::default() };
        for id in self.state.actors.take_changed(Follower::Checksum) {
            let actor = &self.state.actors[id];
            // When the others that have left are forgotten is no part of the state.
            let counts = actor.id == id && (actor.is_in_play() || id == ActorIx::NOBODY);
            let hash = counts.then(|| sums.hash(&self.camera().actor(actor)));
            let old = match hash {
                Some(hash) => sums.by_actor.insert(id, hash),
                None => sums.by_actor.swap_remove(&id),
            };
            sums.sum = sums.sum.wrapping_add(hash.unwrap_or(0)).wrapping_sub(old.unwrap_or(0));
        }
        let checksum = sums.hash(&(self.camera().globals(), sums.sum));
        self.state.checksums = sums;
        checksum
    }

    /// As [`World::checksum`], of the actors alone.
    #[doc(hidden)]
    pub fn checksum_of_actors(&mut self) -> u64 {
        self.checksum();
        self.state.checksums.sum
    }
}
