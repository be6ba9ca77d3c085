//! A match's replay, kept in memory. It is in two halves, so that the older can be dropped.

use std::sync::Arc;

use gas_core::{Recorder, Replay, World};

/// Ticks between writes, since each has a header.
const BATCH: u32 = 64;

#[derive(Debug, Default)]
pub(super) struct Journal {
    recorder: Option<Recorder<Vec<u8>>>,
    earlier: Option<Arc<[u8]>>,
    /// The bytes of a half, besides the save that it begins with.
    half: usize,
    full_at: usize,
}

impl Journal {
    /// A world too large to save has none.
    pub fn begin(bytes: u32, world: &mut World) -> Self {
        let (recorder, half) =
            ((bytes > 0).then(|| Recorder::new(Vec::new(), world).ok()).flatten(), bytes as usize / 2);
        Self { full_at: half + recorder.as_ref().map_or(0, Recorder::size), recorder, earlier: None, half }
    }

    /// If so, the next tick that is noted begins a half, and the world must not have been played past it.
    pub fn is_full(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.size() > self.full_at)
    }

    pub fn note_tick(&mut self, tick: u32, world: &mut World) {
        let is_full = self.is_full();
        let Some(recorder) = &mut self.recorder else { return };
        // At the limit on size it stops, and its replay says that it is cut short.
        if is_full {
            self.full_at = usize::MAX;
            if let Ok(earlier) = recorder.start_over(world) {
                (self.earlier, self.full_at) = (Some(earlier), self.half + recorder.size());
            }
        } else if tick.is_multiple_of(BATCH) {
            _ = recorder.update(world);
        }
    }

    pub fn replay(&mut self, world: &mut World) -> Option<Replay> {
        Some(self.recorder.as_mut()?.so_far(self.earlier.clone(), world))
    }
}
