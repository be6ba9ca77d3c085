//! Messages as bytes, whole or in parts.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::limits::{MESSAGE_BYTES, PACKET_BYTES};
use crate::transport::{BadPacket, Channel, Packet};

/// Leaves room for a part's own header.
const PART_BYTES: usize = PACKET_BYTES - 8;

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("a message can be written to memory")
}

pub(crate) fn size(message: &impl Serialize) -> usize {
    postcard::serialize_with_flavor(message, postcard::ser_flavors::Size::default()).expect("a message has a size")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, BadPacket> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(BadPacket::Unreadable),
    }
}

pub(crate) fn open<T: DeserializeOwned>(packet: &[u8]) -> Result<T, BadPacket> {
    if packet.len() > PACKET_BYTES { Err(BadPacket::TooLarge) } else { decode(packet) }
}

pub(crate) fn unreliable(message: &impl Serialize) -> Packet {
    Packet { channel: Channel::Unreliable, bytes: encode(message) }
}

pub(crate) fn reliable(message: &impl Serialize) -> Packet {
    Packet { channel: Channel::Reliable, bytes: encode(message) }
}

/// A piece of a message that is too long for one packet.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    last: bool,
    bytes: Vec<u8>,
}

/// Reliable packets for a message. `None` if it is longer than the other side would take.
pub(crate) fn in_parts<M: Serialize>(message: &M, wrap: fn(Part) -> M) -> Option<Vec<Packet>> {
    let whole = reliable(message);
    if whole.bytes.len() > MESSAGE_BYTES {
        return None;
    }
    if whole.bytes.len() <= PACKET_BYTES {
        return Some(vec![whole]);
    }
    let (chunks, count) = (whole.bytes.chunks(PART_BYTES), whole.bytes.len().div_ceil(PART_BYTES));
    let parts = chunks.zip(1..).map(|(bytes, nth)| reliable(&wrap(Part { last: nth == count, bytes: bytes.to_vec() })));
    Some(parts.collect())
}

#[derive(Debug, Default)]
pub(crate) struct Assembly(Vec<u8>);

impl Assembly {
    /// Returns the message once it is whole.
    pub fn add<T: DeserializeOwned>(&mut self, part: &Part) -> Result<Option<T>, BadPacket> {
        if self.0.len() + part.bytes.len() > MESSAGE_BYTES {
            self.0 = Vec::new();
            return Err(BadPacket::TooLarge);
        }
        self.0.extend(&part.bytes);
        part.last.then(|| decode(&std::mem::take(&mut self.0))).transpose()
    }
}

pub(crate) fn bytes_in(packets: &[Packet]) -> usize {
    packets.iter().map(|packet| packet.bytes.len()).sum()
}
