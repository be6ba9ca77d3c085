//! A look at bytes before renet2 has them, for those that would make it panic or hoard memory.

use std::ops::Range;

const TAG_BYTES: usize = 16;
/// In the first byte of a datagram's acknowledgements, if its sequence number comes next.
const HAS_SEQUENCE: u8 = 1 << 6;

// The first byte of an opened datagram.
const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;
const ACKNOWLEDGEMENTS_ALONE: u8 = 4;
const SEQUENCE_ALONE: u8 = 5;

/// Whether a datagram asks to connect.
pub(super) fn is_request(datagram: &[u8]) -> bool {
    datagram.first().is_some_and(|prefix| prefix & 0xF == 0)
}

/// Netcode trusts a datagram's first byte for the length of its sequence number, and adds to that number, before it has
/// checked who sent it.
pub(super) fn is_safe_to_open(datagram: &[u8]) -> bool {
    let Some((prefix, rest)) = datagram.split_first() else { return false };
    let Some((sequence, sealed)) = rest.split_at_checked(usize::from(prefix >> 4)) else { return false };
    sealed.len() >= TAG_BYTES && sequence.len() <= 8 && sequence.get(7) != Some(&0xFF)
}

/// The messages in an opened datagram.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Contents {
    pub count: usize,
    /// The numbers of those that are reliable.
    pub reliable: Vec<u64>,
    /// What it will be acknowledged as, and where that is written.
    pub sequence: Option<(u64, Range<usize>)>,
}

/// As QUIC writes one.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1 << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 0x3F), |value, &byte| value << 8 | u64::from(byte)))
}

/// `None` for what an honest sender never makes. That includes slices, whose indices renet2 does not check.
pub(super) fn contents(whole: &[u8]) -> Option<Contents> {
    let sequence = |rest: &mut &[u8]| {
        let start = whole.len() - rest.len();
        Some((varint(rest)?, start..whole.len() - rest.len()))
    };
    let (mut contents, (&kind, mut rest)) = (Contents::default(), whole.split_first()?);
    match kind {
        RELIABLE | SEQUENCE_ALONE => contents.sequence = Some(sequence(&mut rest)?),
        UNRELIABLE | ACKNOWLEDGEMENTS_ALONE => {}
        _ => return None,
    }
    if matches!(kind, RELIABLE | UNRELIABLE) {
        let &[_channel, high, low] = rest.split_off(..3)?.first_chunk()?;
        contents.count = u16::from_be_bytes([high, low]).into();
    }
    for _ in 0..contents.count {
        if kind == RELIABLE {
            contents.reliable.push(varint(&mut rest)?);
        }
        let length = varint(&mut rest)?.try_into().ok()?;
        rest.split_off(..length)?;
    }
    if contents.sequence.is_none() && rest.split_off_first().is_some_and(|flags| flags & HAS_SEQUENCE != 0) {
        contents.sequence = Some(sequence(&mut rest)?);
    }
    Some(contents)
}

/// The same datagram with another sequence number.
pub(super) fn renumbered(payload: &[u8], place: Range<usize>, sequence: u64) -> Vec<u8> {
    [&payload[..place.start], &(sequence | 0b11 << 62).to_be_bytes(), &payload[place.end..]].concat()
}
