//! A replay: where a world began, and all that was done to it.

#![expect(clippy::disallowed_types, reason = "a replay's own `OnceLock` is no global state")]

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::container::{self, Reader, Writer};
use super::{FileError, disk};
use crate::library::Manifest;
use crate::num::Num;
use crate::world::{Command, Save, Take};

/// A recording of a world, to [play](Replay::play) again. A [`Recorder`](crate::Recorder) writes one.
#[derive(Clone)]
pub struct Replay {
    /// At least one.
    parts: OnceLock<Vec<Part>>,
    /// What a recorder has written, if the parts are to come from that. They take some twenty times the room.
    recorded: Vec<Arc<[u8]>>,
    cut_short: bool,
}

impl PartialEq for Replay {
    fn eq(&self, other: &Self) -> bool {
        self.cut_short == other.cut_short && self.parts() == other.parts()
    }
}

impl Eq for Replay {}

/// A stretch with one library and no jump. A recording begins another when its world is reloaded or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub start: Save,
    /// `None` only if the file is cut before it, and then there are no takes.
    pub assets: Option<Manifest>,
    /// With no rewinds: what they undid is left out.
    pub takes: Vec<Take>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Frame<'f> {
    Start(Save),
    /// The packed manifest.
    Assets(Vec<u8>),
    Takes(Cow<'f, [Take]>),
    End,
}

impl Writer {
    pub(super) fn put(&mut self, frame: &Frame<'_>) -> Result<(), FileError> {
        self.frame(&container::encode(frame)?)
    }

    pub(super) fn begin_part(&mut self, start: &Save, assets: Option<&Manifest>) -> Result<(), FileError> {
        self.put(&Frame::Start(start.clone()))?;
        assets.map_or(Ok(()), |assets| self.put(&Frame::Assets(container::pack(assets)?)))
    }
}

impl Part {
    fn extend(&mut self, takes: Vec<Take>) -> Result<(), FileError> {
        for take in takes {
            match take {
                Take::Rewind(length) if length > self.takes.len() as u64 => return Err(FileError::Damaged),
                Take::Rewind(length) => self.takes.truncate(length as usize),
                take => self.takes.push(take),
            }
        }
        Ok(())
    }

    fn checksums(&self) -> impl Iterator<Item = (Num, u64)> {
        let mut now = self.start.time();
        self.takes.iter().filter_map(move |take| {
            if let Take::Command(Command::AdvanceTo { time }) = *take {
                now = now.max(time);
            }
            if let Take::Checksum(checksum) = *take { Some((now, checksum)) } else { None }
        })
    }
}

impl Replay {
    pub(crate) fn new(part: Part) -> Self {
        Self::of_parts(vec![part], false)
    }

    fn of_parts(parts: Vec<Part>, cut_short: bool) -> Self {
        Self { parts: parts.into(), recorded: Vec::new(), cut_short }
    }

    /// Of files that follow on from one another. They are read when they are first needed.
    pub(super) fn of_recorded(recorded: Vec<Arc<[u8]>>, cut_short: bool) -> Self {
        Self { parts: OnceLock::new(), recorded, cut_short }
    }

    pub(crate) fn parts(&self) -> &[Part] {
        let read = |file: &Arc<[u8]>| Self::from_bytes(file).expect("a recorder wrote it").parts.into_inner();
        self.parts.get_or_init(|| self.recorded.iter().filter_map(read).flatten().collect())
    }

    /// Reads a replay of this release or an earlier one. One that is [cut short](Replay::is_cut_short) is no error,
    /// unless its very start is missing.
    ///
    /// # Errors
    /// If it is not a replay, or is damaged or from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (mut reader, mut parts) = (Reader::new(container::REPLAY, bytes)?, Vec::new());
        loop {
            let frame = match reader.frame() {
                Err(FileError::Truncated) if !parts.is_empty() => return Ok(Self::of_parts(parts, true)),
                frame => container::decode(frame?)?,
            };
            match (frame, parts.last_mut()) {
                (Frame::Start(start), _) => parts.push(Part { start, assets: None, takes: Vec::new() }),
                (Frame::Assets(packed), Some(Part { assets: assets @ None, .. })) => {
                    *assets = Some(container::unpack(&packed)?)
                }
                (Frame::Takes(takes), Some(part)) if part.assets.is_some() => part.extend(takes.into_owned())?,
                (Frame::End, Some(_)) if reader.is_at_end() => return Ok(Self::of_parts(parts, false)),
                _ => return Err(FileError::Damaged),
            }
        }
    }

    /// Reads a file, as [`Replay::from_bytes`] does.
    ///
    /// # Errors
    /// If the file cannot be read, too.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_bytes(&disk::read(path.as_ref())?)
    }

    /// The contents of its file.
    ///
    /// # Errors
    /// If it passes the limit on size.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        let mut writer = Writer::new(container::REPLAY);
        for part in self.parts() {
            writer.begin_part(&part.start, part.assets.as_ref())?;
            let mut frames = part.takes.split_inclusive(|take| matches!(take, Take::Checksum(_)));
            frames.try_for_each(|takes| writer.put(&Frame::Takes(takes.into())))?;
        }
        if !self.cut_short {
            writer.put(&Frame::End)?;
        }
        Ok(writer.bytes)
    }

    /// Writes it to a file.
    ///
    /// # Errors
    /// If that fails. A file that was there is then still whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Ok(disk::replace(path.as_ref(), &self.to_bytes()?).map(drop)?)
    }

    /// Whether the recording stops without its end mark, as after a crash. It plays up to there.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// The name of the scenario, if it was made by [`Scenario::play`](crate::Scenario::play).
    pub fn scenario(&self) -> Option<&str> {
        if let Some(Take::Stage { name, .. }) = self.parts()[0].takes.first() { Some(name) } else { None }
    }

    /// The checksums that it holds, in order, each with its time.
    pub fn checksums(&self) -> impl Iterator<Item = (Num, u64)> {
        self.parts().iter().flat_map(Part::checksums)
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replay").field("cut_short", &self.cut_short).finish_non_exhaustive()
    }
}
