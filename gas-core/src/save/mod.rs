//! Saves and replays as bytes and files. `docs/saves.md` gives the formats.

mod container;
mod disk;
mod recorder;
mod replay;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::limits;
use crate::world::{Image, Save};
use container::{Reader, VERSION, Writer};
pub use recorder::Recorder;
pub(crate) use replay::Part;
pub use replay::Replay;

/// Why a save or a replay cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The disk, or the writer, failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It does not begin as a save or a replay does.
    #[error("it is not a {expected} of gas")]
    Foreign {
        /// `"save"` or `"replay"`.
        expected: &'static str,
    },
    /// It is a save where a replay is wanted, or the reverse.
    #[error("it is a {found}, not a {expected}")]
    WrongKind {
        /// `"save"` or `"replay"`.
        expected: &'static str,
        /// The other.
        found: &'static str,
    },
    /// A later release wrote it.
    #[error("it has format version {0}, and this gas reads up to {VERSION}; a newer gas wrote it")]
    Newer(u16),
    /// Its end is missing.
    #[error("it is cut short")]
    Truncated,
    /// A checksum does not match, or what it covers makes no sense.
    #[error("it is damaged: its contents do not match their checksum or format")]
    Damaged,
    /// It passes the limit on size.
    #[error("it is larger than the limit of {} MiB", limits::SAVE_BYTES >> 20)]
    TooLarge,
    /// The text is not a save in RON. This says where and why.
    #[error("it is not a save in RON: {0}")]
    Ron(String),
}

#[derive(Serialize, Deserialize)]
struct Versioned<I> {
    version: u16,
    save: I,
}

impl Save {
    /// The compact form: versioned, deflated and checksummed.
    ///
    /// # Errors
    /// If it passes the limit on size.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        let mut writer = Writer::new(container::SAVE);
        writer.frame(&container::pack(&*self.0)?)?;
        Ok(writer.bytes)
    }

    /// Reads what [`Save::to_bytes`] gave, in this release or an earlier one.
    ///
    /// # Errors
    /// If it is not a save, or is cut short, damaged or from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut reader = Reader::new(container::SAVE, bytes)?;
        let image = container::unpack(reader.frame()?)?;
        if reader.is_at_end() { Ok(Self(Arc::new(image))) } else { Err(FileError::Damaged) }
    }

    /// Writes [`Save::to_bytes`] to a file.
    ///
    /// # Errors
    /// If that fails. A file that was there is then still whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Ok(disk::replace(path.as_ref(), &self.to_bytes()?).map(drop)?)
    }

    /// Reads what [`Save::write`] wrote.
    ///
    /// # Errors
    /// If the file cannot be read, or as [`Save::from_bytes`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_bytes(&disk::read(path.as_ref())?)
    }

    /// The same contents as text, for debugging.
    pub fn to_ron(&self) -> String {
        // A line for each attribute, effect and run.
        let layout = ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n");
        ron::ser::to_string_pretty(&Versioned { version: VERSION, save: &*self.0 }, layout)
            .expect("an image is plain data")
            + "\n"
    }

    /// Reads what [`Save::to_ron`] gave, also after an edit by hand.
    ///
    /// # Errors
    /// If it is not a save, or is from a later release.
    pub fn from_ron(text: &str) -> Result<Self, FileError> {
        fn parse<I: serde::de::DeserializeOwned>(text: &str) -> Result<Versioned<I>, FileError> {
            ron::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| FileError::Ron(error.to_string()))
        }
        container::check_version(parse::<serde::de::IgnoredAny>(text)?.version)?;
        Ok(Self(Arc::new(parse::<Image>(text)?.save)))
    }
}

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bytes().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
