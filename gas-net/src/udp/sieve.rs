//! A look at bytes before renet2 has them, for those that would make it panic or hoard memory.

const TAG_BYTES: usize = 16;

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
}

/// As QUIC writes one.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1 << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 0x3F), |value, &byte| value << 8 | u64::from(byte)))
}

/// `None` for what an honest sender never makes. That includes slices, whose indices renet2 does not check.
pub(super) fn contents(mut payload: &[u8]) -> Option<Contents> {
    let is_reliable = match payload.split_off_first()? {
        0 => varint(&mut payload).map(|_sequence| true)?,
        1 => false,
        // Only acknowledgements.
        4 | 5 => return Some(Contents::default()),
        _ => return None,
    };
    let (&[_channel, high, low], mut payload) = payload.split_first_chunk()?;
    let mut contents = Contents { count: u16::from_be_bytes([high, low]).into(), reliable: Vec::new() };
    for _ in 0..contents.count {
        if is_reliable {
            contents.reliable.push(varint(&mut payload)?);
        }
        let length = varint(&mut payload)?.try_into().ok()?;
        payload.split_off(..length)?;
    }
    Some(contents)
}
