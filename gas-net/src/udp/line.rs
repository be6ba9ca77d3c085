//! A client's way to its one server, with any lag that it has asked for.

use std::net::SocketAddr;
use std::time::Duration;

use super::datagram::Port;
use crate::memory::{Conditions, Direction, Network};
use crate::transport::{Channel, Packet, PlayerId};

/// The lag has only this one link.
const LINK: PlayerId = PlayerId(0);

pub(super) struct Line {
    pub port: Port,
    server: SocketAddr,
    lag: Option<Network>,
    now: Duration,
}

fn parcel(datagram: &[u8]) -> Packet {
    Packet { channel: Channel::Unreliable, bytes: datagram.to_vec() }
}

impl Line {
    pub fn new(port: Port, server: SocketAddr) -> Self {
        Self { port, server, lag: None, now: Duration::ZERO }
    }

    pub fn worsen(&mut self, conditions: Conditions) {
        self.lag = Some(Network::new(0, conditions));
    }

    pub fn send(&mut self, datagram: &[u8]) {
        match &mut self.lag {
            Some(lag) => lag.send(self.now, LINK, Direction::Up, parcel(datagram)),
            None => self.port.send(self.server, datagram),
        }
    }

    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(&mut [u8])) {
        self.now = now;
        self.port.receive(|from, datagram| match &mut self.lag {
            _ if from != self.server => {}
            Some(lag) => lag.send(now, LINK, Direction::Down, parcel(datagram)),
            None => take(datagram),
        });
        if let Some(lag) = &mut self.lag {
            lag.receive(now, LINK, Direction::Up).iter().for_each(|datagram| self.port.send(self.server, datagram));
            lag.receive(now, LINK, Direction::Down).iter_mut().for_each(|datagram| take(datagram));
        }
    }
}
