//! An actor's attribute values, by slot.

use std::ops::{Index, IndexMut};

use super::reuse::clone_reusing_buffers;
use crate::num::Num;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    pub current: Num,
    /// A pool has no base, and keeps the maximum that it last saw here.
    pub base: Num,
}

const NEAR: usize = 4;

/// The first few are in the actor itself. Unlike a small vector's, they are reached without reading a length, which
/// would be on another cache line.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Values {
    near: [Slot; NEAR],
    far: Vec<Slot>,
}

clone_reusing_buffers! { Values: near, far }

impl Values {
    pub fn zeros(slots: usize) -> Self {
        Self { near: Default::default(), far: vec![Slot::default(); slots.saturating_sub(NEAR)] }
    }

    /// It may go on past the layout's last slot.
    pub fn iter(&self) -> impl Iterator<Item = &Slot> {
        self.near.iter().chain(&self.far)
    }
}

impl Index<usize> for Values {
    type Output = Slot;

    #[inline(always)]
    fn index(&self, slot: usize) -> &Slot {
        if slot < NEAR { &self.near[slot] } else { &self.far[slot - NEAR] }
    }
}

impl IndexMut<usize> for Values {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut Slot {
        if slot < NEAR { &mut self.near[slot] } else { &mut self.far[slot - NEAR] }
    }
}
