//! A socket that never waits and never fails.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use renetcode2::NETCODE_MAX_PACKET_BYTES;

use super::sieve;

/// So that a flood cannot keep a frame from ending.
const READS_PER_FRAME: usize = 8192;
/// Nothing acknowledges a goodbye, and the other end waits for its timeout if all are lost.
const GOODBYES: usize = 3;

pub(super) struct Port(UdpSocket);

impl Port {
    pub fn new(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true).map(|()| Self(socket))
    }

    /// One that cannot be sent is as good as lost on the way.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) {
        _ = self.0.send_to(datagram, to);
    }

    pub fn send_goodbye(&self, to: SocketAddr, datagram: &[u8]) {
        (0..GOODBYES).for_each(|_| self.send(to, datagram));
    }

    /// Hands over those that have come and are safe to open.
    pub fn receive(&self, mut take: impl FnMut(SocketAddr, &mut [u8])) {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..READS_PER_FRAME {
            match self.0.recv_from(&mut buffer) {
                Ok((length, from)) if sieve::is_safe_to_open(&buffer[..length]) => take(from, &mut buffer[..length]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Some systems report here a datagram that was too long, or an earlier one that found nobody.
                _ => {}
            }
        }
    }
}
