//! A spoke's socket.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;
use std::{fmt, io};

use renetcode2::{ClientAuthentication, DisconnectReason, NetcodeClient};

use super::connection::{Connection, End};
use super::datagram::Port;
use super::line::Line;
use super::token::{Key, Token};
use crate::memory::Conditions;
use crate::transport::{BadPacket, PlayerId, Spoke, SpokeTransport};

/// How far a [`ClientSocket`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The server has not let it in yet.
    Connecting,
    /// Packets flow.
    Connected,
    /// It was never let in. A server does not answer a token that is forged, spent or expired, so that looks the same as
    /// no server.
    NotAdmitted,
    /// The server has been silent for 10 seconds.
    TimedOut,
    /// One end has ended the connection.
    Closed,
}

impl Status {
    /// Whether the socket is of no more use. To come back, connect the same spoke again with a new token.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Connecting | Self::Connected)
    }
}

/// Carries a [`Spoke`]'s packets, for one connection. Dropping it ends that.
pub struct ClientSocket {
    line: Line,
    netcode: NetcodeClient,
    /// Set once the spoke has been told that it is connected.
    connection: Option<Connection>,
    /// The latest `now`.
    now: Option<Duration>,
}

impl ClientSocket {
    /// Begins to connect to the server that the token names. It does not wait.
    ///
    /// # Errors
    /// If no socket can be opened.
    pub fn connect(token: Token) -> io::Result<Self> {
        let authentication = ClientAuthentication::Secure { connect_token: *token.0 };
        let netcode = NetcodeClient::new(Duration::ZERO, authentication).map_err(io::Error::other)?;
        let local: IpAddr = match netcode.server_addr().ip() {
            server if server.is_loopback() => server,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self {
            line: Line::new(Port::new(UdpSocket::bind((local, 0))?)?, netcode.server_addr()),
            netcode,
            connection: None,
            now: None,
        })
    }

    /// Begins to connect to an [unguarded](super::ServerSocket::unguarded) server, which must be listening already and
    /// have a clock that agrees with this machine's.
    ///
    /// # Errors
    /// If no socket can be opened.
    pub fn unguarded(server: SocketAddr, player: PlayerId) -> io::Result<Self> {
        Self::connect(Token::issue(&Key::NO_SECRET, player, server))
    }

    /// Makes the link this much worse than it is, to feel a game under lag.
    #[must_use]
    pub fn with_lag(mut self, conditions: Conditions) -> Self {
        self.line.worsen(conditions);
        self
    }

    /// As of the last [`SpokeTransport::receive`].
    pub fn status(&self) -> Status {
        match self.netcode.disconnect_reason() {
            None if self.connection.is_some() => Status::Connected,
            None => Status::Connecting,
            Some(_) if self.connection.is_none() => Status::NotAdmitted,
            Some(DisconnectReason::ConnectionTimedOut) => Status::TimedOut,
            Some(_) => Status::Closed,
        }
    }

    fn hang_up(&mut self) {
        if self.netcode.is_connected()
            && let Ok((to, datagram)) = self.netcode.disconnect()
        {
            self.line.port.send_goodbye(to, datagram);
        }
    }
}

impl SpokeTransport for ClientSocket {
    fn receive(&mut self, now: Duration, spoke: &mut dyn Spoke) -> Option<BadPacket> {
        let elapsed = now.saturating_sub(self.now.unwrap_or(now));
        self.now = self.now.max(Some(now));
        let (Self { line, netcode, connection, .. }, mut bad) = (&mut *self, None);
        netcode.update(elapsed);
        connection.iter_mut().for_each(|connection| connection.advance(elapsed));
        line.receive(now, |datagram| {
            let payload = netcode.process_packet(datagram);
            if netcode.is_connected() && connection.is_none() {
                *connection = Some(Connection::new(End::SPOKE));
                spoke.handle_connect();
            }
            if let Some((connection, payload)) = connection.as_mut().zip(payload) {
                connection.receive(payload, |packet| bad = bad.take().or(spoke.handle_packet(now, packet).err()));
            }
        });
        if connection.as_ref().is_some_and(Connection::is_broken) {
            self.hang_up();
        }
        bad
    }

    fn send(&mut self, spoke: &mut dyn Spoke) {
        let mut connection = self.connection.as_mut().filter(|_| self.netcode.is_connected());
        while let Some(packet) = spoke.poll_packet() {
            if let Some(connection) = &mut connection {
                connection.queue(packet);
            }
        }
        for payload in connection.map_or(&[][..], Connection::payloads) {
            if let Ok((_, datagram)) = self.netcode.generate_payload_packet(payload) {
                self.line.send(datagram);
            }
        }
        if let Some((datagram, _)) = self.netcode.generate_ping() {
            self.line.send(datagram);
        }
    }

    fn is_over(&self) -> bool {
        self.status().is_over()
    }
}

impl Drop for ClientSocket {
    fn drop(&mut self) {
        self.hang_up();
    }
}

// Netcode's own would print its keys.
impl fmt::Debug for ClientSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientSocket").field("status", &self.status()).finish_non_exhaustive()
    }
}
