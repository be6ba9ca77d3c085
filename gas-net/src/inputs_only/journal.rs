//! A match's replay, kept in memory.

use gas_core::{Recorder, Replay, World};

/// Ticks between writes, since each has a header.
const BATCH: u32 = 64;

#[derive(Debug, Default)]
pub(super) struct Journal(Option<Recorder<Vec<u8>>>);

impl Journal {
    /// A world too large to save has none.
    pub fn begin(wanted: bool, world: &mut World) -> Self {
        Self(wanted.then(|| Recorder::new(Vec::new(), world).ok()).flatten())
    }

    pub fn note_tick(&mut self, tick: u32, world: &mut World) {
        if let Some(recorder) = self.0.as_mut().filter(|_| tick.is_multiple_of(BATCH)) {
            // At the limit on size it stops, and its replay says that it is cut short.
            _ = recorder.update(world);
        }
    }

    pub fn replay(&mut self, world: &mut World) -> Option<Replay> {
        self.0.as_mut()?.so_far(world).ok()
    }
}
