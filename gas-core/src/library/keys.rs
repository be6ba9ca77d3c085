//! From a host's ids to the library's dense numbers, and back.

use std::num::NonZeroU64;

use super::Definitions;
use crate::handle::sealed::Handle;
use crate::handle::{Definition, Numbered, key_of};
use crate::id::Id;

/// The keys of one kind of definition. Every read by a host comes through here, so a lookup is one load as a rule: the
/// keys are hashes already, and the table is mostly empty.
#[derive(Debug, Default)]
pub(crate) struct Keys {
    by_number: Vec<NonZeroU64>,
    table: Vec<Option<(NonZeroU64, u32)>>,
}

impl Keys {
    /// The error holds the places of two names that have one hash.
    pub fn new<'n>(names: impl Iterator<Item = &'n str>) -> Result<Self, [usize; 2]> {
        let by_number: Vec<NonZeroU64> = names.map(key_of).collect();
        let mut keys = Self { table: vec![None; (4 * by_number.len()).max(64).next_power_of_two()], by_number };
        for (number, &key) in (0..).zip(&keys.by_number) {
            let place = keys.place(key);
            if let Some((_, first)) = keys.table[place].replace((key, number)) {
                return Err([first as usize, number as usize]);
            }
        }
        Ok(keys)
    }

    #[cold]
    #[inline(never)]
    fn search(&self, key: NonZeroU64) -> Option<u32> {
        self.table.get(self.place(key))?.map(|(_, number)| number)
    }

    /// Where the key is, or would go.
    #[inline]
    fn place(&self, key: NonZeroU64) -> usize {
        let mask = self.table.len().wrapping_sub(1);
        let mut place = key.get() as usize & mask;
        while matches!(self.table.get(place), Some(Some((other, _))) if *other != key) {
            place = (place + 1) & mask;
        }
        place
    }
}

impl Definitions {
    #[inline]
    pub fn number<H: Definition>(&self, id: H) -> Option<H::Ix> {
        let keys = &self.keys[H::Ix::KIND as usize];
        match keys.table.get(id.key().get() as usize & keys.table.len().wrapping_sub(1)) {
            Some(&Some((key, number))) if key == id.key() => Some(Id::at(number as usize)),
            _ => keys.search(id.key()).map(|number| Id::at(number as usize)),
        }
    }

    #[inline]
    pub fn id<I: Numbered>(&self, number: I) -> I::Handle {
        Handle::from_key(self.keys[I::KIND as usize].by_number[number.index()])
    }
}
