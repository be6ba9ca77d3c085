//! Recording a game as it is played.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::container::{self, Writer};
use super::replay::{Frame, Replay};
use super::{FileError, disk};
use crate::num::Num;
use crate::world::{Cut, Take, World};

/// Writes a [`Replay`] of every command that a world is given.
///
/// ```no_run
/// # use gas_core::{Library, Num, Recorder, World};
/// # let mut world = World::new(&Library::load("assets")?, 7)?;
/// let mut recorder = Recorder::create("last.replay", &mut world)?;
/// for tick in 1..=600 {
///     world.advance_to(Num::tick_end(tick, 60.try_into()?));
///     recorder.update(&mut world)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Dropping it marks the end of the replay, unless that happens in a panic.
#[derive(Debug)]
pub struct Recorder<W: Write = File> {
    output: W,
    writer: Writer,
    /// The world's tape runs for as long as this lives.
    token: Arc<()>,
    /// It is over, by its end or by its size.
    closed: bool,
}

/// World time between checksums.
const INTERVAL: Num = Num::ONE;

impl Writer {
    fn begin_part_at(&mut self, world: &World) -> Result<(), FileError> {
        self.begin_part(&world.save(), Some(&world.library().0.manifest))
    }

    fn put_takes(&mut self, takes: &[Take]) -> Result<(), FileError> {
        if takes.is_empty() { Ok(()) } else { self.put(&Frame::Takes(takes.into())) }
    }

    fn put_cut(&mut self, Cut { before, start, library }: &Cut) -> Result<(), FileError> {
        self.put_takes(before)?;
        self.begin_part(start, Some(&library.0.manifest))
    }
}

/// Returns the token that keeps the tape running. It is a new one, so that a world that a recorder followed earlier is
/// not taken up again where it left off.
fn start_tape(world: &mut World) -> Arc<()> {
    let token = Arc::new(());
    world.start_tape(&token, INTERVAL);
    token
}

impl Recorder {
    /// Begins to record `world`, as it is now, to a file.
    ///
    /// # Errors
    /// If the file cannot be written. One that was there is then still whole.
    pub fn create(path: impl AsRef<Path>, world: &mut World) -> Result<Self, FileError> {
        Self::begin(world, |start| disk::replace(path.as_ref(), start))
    }
}

impl<W: Write> Recorder<W> {
    /// As [`Recorder::create`], to any writer.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn new(mut output: W, world: &mut World) -> Result<Self, FileError> {
        Self::begin(world, |start| output.write_all(start).map(|()| output))
    }

    fn begin(world: &mut World, open: impl FnOnce(&[u8]) -> io::Result<W>) -> Result<Self, FileError> {
        let mut writer = Writer::new(container::REPLAY);
        writer.begin_part_at(world)?;
        let output = open(&std::mem::take(&mut writer.bytes))?;
        Ok(Self { output, writer, token: start_tape(world), closed: false })
    }

    /// Writes what the world has been given since the last call. Call it each tick: a crash loses only what is later.
    ///
    /// If the world has been reloaded, replaced, or rewound to before the recording, that goes on from a fresh save.
    ///
    /// # Errors
    /// If the writer fails, and then the next call writes what this one could not. Or if the replay has reached the
    /// limit on size, where it stops.
    pub fn update(&mut self, world: &mut World) -> Result<(), FileError> {
        let noted = match world.take_tape(&self.token) {
            _ if self.closed => Err(FileError::TooLarge),
            Some((cuts, takes)) => {
                cuts.iter().try_for_each(|cut| self.writer.put_cut(cut)).and_then(|()| self.writer.put_takes(&takes))
            }
            None => self.writer.begin_part_at(world).map(|()| self.token = start_tape(world)),
        };
        self.closed = noted.is_err();
        noted.and(self.flush())
    }

    /// Writes the rest, with a last checksum and the end mark.
    ///
    /// # Errors
    /// As [`Recorder::update`].
    pub fn finish(mut self, world: &mut World) -> Result<(), FileError> {
        self.update_with_checksum(world)?;
        self.close()
    }

    fn update_with_checksum(&mut self, world: &mut World) -> Result<(), FileError> {
        // A world that has been replaced has no tape to note it on until this has run.
        self.update(world)?;
        world.note_checksum();
        self.update(world)
    }

    fn close(&mut self) -> Result<(), FileError> {
        self.closed = true;
        self.writer.put(&Frame::End)?;
        self.flush()
    }

    /// Not `write_all`, which does not say how far it got.
    fn flush(&mut self) -> Result<(), FileError> {
        while !self.writer.bytes.is_empty() {
            match self.output.write(&self.writer.bytes) {
                Ok(0) => return Err(io::Error::from(io::ErrorKind::WriteZero).into()),
                Ok(written) => drop(self.writer.bytes.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.output.flush()?)
    }
}

#[doc(hidden)]
impl Recorder<Vec<u8>> {
    /// Bytes so far.
    pub fn size(&self) -> usize {
        self.output.len()
    }

    /// Goes on from a fresh save, and returns what has been written, as a file.
    pub fn start_over(&mut self, world: &mut World) -> Result<Arc<[u8]>, FileError> {
        self.update_with_checksum(world)?;
        let mut earlier = std::mem::replace(self, Self::new(Vec::new(), world)?);
        earlier.close()?;
        Ok(std::mem::take(&mut earlier.output).into())
    }

    /// All that has been written, as a whole replay, following on from what `start_over` last returned.
    pub fn so_far(&mut self, earlier: Option<Arc<[u8]>>, world: &mut World) -> Replay {
        // One that has reached the limit on size is still good up to there.
        let cut_short = self.update_with_checksum(world).is_err();
        Replay::of_recorded(earlier.into_iter().chain([self.output[..].into()]).collect(), cut_short)
    }
}

impl<W: Write> Drop for Recorder<W> {
    fn drop(&mut self) {
        if !self.closed && !std::thread::panicking() {
            // Without its end mark, the replay reads as cut short, which is then the truth.
            let _ = self.close();
        }
    }
}
