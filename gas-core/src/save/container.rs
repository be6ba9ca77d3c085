//! What saves and replays share: a heading with the version, and frames that each check themselves.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::FileError;
use crate::limits;

pub(super) const VERSION: u16 = 1;

/// The first bytes of a file, and what it is called.
pub(super) type Format = (&'static [u8; 8], &'static str);

pub(super) const SAVE: Format = (b"gas-save", "save");
pub(super) const REPLAY: Format = (b"gas-play", "replay");

pub(super) fn check_version(version: u16) -> Result<(), FileError> {
    match version {
        0 => Err(FileError::Damaged),
        1..=VERSION => Ok(()),
        _ => Err(FileError::Newer(version)),
    }
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, FileError> {
    // Only a save inside it can fail to be written, by its size.
    postcard::to_stdvec(value).map_err(|_| FileError::TooLarge)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FileError> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(FileError::Damaged),
    }
}

/// Names repeat from actor to actor, and deflating makes that all but free. What shrinks too far is padded with zeros.
pub(super) fn pack(value: &impl Serialize) -> Result<Vec<u8>, FileError> {
    const EFFORT: u8 = 3;
    // Measured first, so that what is far too large is not written to memory.
    let size = postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default());
    size.ok().filter(|&size| size <= limits::SAVE_BYTES).ok_or(FileError::TooLarge)?;
    let encoded = encode(value)?;
    let mut packed = miniz_oxide::deflate::compress_to_vec(&encoded, EFFORT);
    packed.resize(packed.len().max(encoded.len() / limits::INFLATION + 1), 0);
    Ok(packed)
}

pub(super) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T, FileError> {
    // Nothing larger is ever written.
    let limit = packed.len().saturating_mul(limits::INFLATION).min(limits::SAVE_BYTES);
    decode(&miniz_oxide::inflate::decompress_to_vec_with_limit(packed, limit).map_err(|_| FileError::Damaged)?)
}

/// The place in the file is the seed, so that a frame cannot be moved, repeated or left out unnoticed.
fn check(bytes: &[u8], place: usize) -> [u8; 4] {
    (xxh3_64_with_seed(bytes, place as u64) as u32).to_le_bytes()
}

#[derive(Debug)]
pub(super) struct Writer {
    /// Those that have not been taken away.
    pub bytes: Vec<u8>,
    place: usize,
}

impl Writer {
    pub fn new(format: Format) -> Self {
        let bytes = [&format.0[..], &VERSION.to_le_bytes()].concat();
        Self { place: bytes.len(), bytes }
    }

    /// The length has a check of its own, so that damage to it is not taken for a file that was cut short.
    pub fn frame(&mut self, payload: &[u8]) -> Result<(), FileError> {
        if self.place + payload.len() + 12 > limits::SAVE_BYTES {
            return Err(FileError::TooLarge);
        }
        for part in [&(payload.len() as u32).to_le_bytes(), payload] {
            self.bytes.extend_from_slice(part);
            self.bytes.extend_from_slice(&check(part, self.place));
            self.place += part.len() + 4;
        }
        Ok(())
    }
}

pub(super) struct Reader<'b> {
    bytes: &'b [u8],
    place: usize,
}

impl<'b> Reader<'b> {
    pub fn new((magic, expected): Format, bytes: &'b [u8]) -> Result<Self, FileError> {
        let Some(([first @ .., low, high], _)) = bytes.split_first_chunk::<10>() else {
            let begun = magic.iter().zip(bytes).all(|(wanted, byte)| wanted == byte);
            return Err(if begun { FileError::Truncated } else { FileError::Foreign { expected } });
        };
        match [SAVE, REPLAY].into_iter().find(|format| format.0 == first) {
            None => Err(FileError::Foreign { expected }),
            Some((_, found)) if found != expected => Err(FileError::WrongKind { expected, found }),
            Some(_) => check_version(u16::from_le_bytes([*low, *high])).map(|()| Self { bytes, place: 10 }),
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.place == self.bytes.len()
    }

    fn part(&mut self, length: usize) -> Result<&'b [u8], FileError> {
        let (part, rest) = self.bytes[self.place..].split_at_checked(length).ok_or(FileError::Truncated)?;
        let (stored, after) = rest.split_first_chunk::<4>().ok_or(FileError::Truncated)?;
        if let Some(wrong) = stored.iter().zip(check(part, self.place)).position(|(&stored, right)| stored != right) {
            // A power cut can leave zeros where the last bytes were to go.
            let unwritten = stored[wrong..].iter().chain(after).all(|&byte| byte == 0);
            return Err(if unwritten { FileError::Truncated } else { FileError::Damaged });
        }
        self.place += length + 4;
        Ok(part)
    }

    pub fn frame(&mut self) -> Result<&'b [u8], FileError> {
        let length = self.part(4)?.try_into().map(u32::from_le_bytes).map_err(|_| FileError::Damaged)?;
        self.part(length as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back_however_well_it_shrinks_and_a_bomb_does_not() {
        let zeros = vec![0_u8; 100_000];
        assert_eq!(unpack::<Vec<u8>>(&pack(&zeros).unwrap()).unwrap(), zeros);
        let bomb = miniz_oxide::deflate::compress_to_vec(&encode(&zeros).unwrap(), 9);
        assert!(matches!(unpack::<Vec<u8>>(&bomb), Err(FileError::Damaged)));
    }
}
