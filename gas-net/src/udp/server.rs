//! A hub's socket.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;
use std::{fmt, io};

use renetcode2::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult, ServerSocketConfig};

use super::connection::{Connection, End};
use super::datagram::Port;
use super::sieve;
use super::token::{Key, LIFETIME_SECONDS, PROTOCOL_ID, wall_clock};
use crate::limits::SEATS;
use crate::transport::{BadPacket, Hub, HubTransport, PlayerId};

/// A connection that has been silent for this long gives way to the same player's next token. A live one speaks at
/// least twice as often.
const GIVES_WAY_AFTER: Duration = Duration::from_millis(500);

/// Carries a [`Hub`]'s packets. Each [`PlayerId`] is the one in that player's [`Token`](super::Token). Dropping it ends
/// every connection.
pub struct ServerSocket {
    port: Port,
    public: SocketAddr,
    netcode: NetcodeServer,
    /// Netcode turns away a player whom it takes to be connected, without saying who. This one sees the same requests
    /// and lets nobody in, so it can say.
    doorman: NetcodeServer,
    connections: BTreeMap<PlayerId, Connection>,
    /// The latest `now`.
    now: Option<Duration>,
}

fn netcode(public: SocketAddr, key: &Key, current_time: Duration) -> NetcodeServer {
    NetcodeServer::new(ServerConfig {
        current_time,
        max_token_lifetime: LIFETIME_SECONDS,
        max_clients: SEATS as usize,
        protocol_id: PROTOCOL_ID,
        sockets: vec![ServerSocketConfig::new(vec![public])],
        authentication: ServerAuthentication::Secure { private_key: key.to_bytes() },
    })
}

/// Sends netcode's answer, and tells the hub if a connection has ended.
fn follow(result: ServerResult<'_, '_>, port: &Port, all: &mut BTreeMap<PlayerId, Connection>, hub: &mut dyn Hub) {
    match result {
        ServerResult::ConnectionDenied { addr, payload: Some(payload), .. }
        | ServerResult::ConnectionAccepted { addr, payload, .. }
        | ServerResult::PacketToSend { addr, payload, .. } => port.send(addr, payload),
        ServerResult::ClientConnected { client_id, addr, payload, .. } => {
            port.send(addr, payload);
            all.entry(PlayerId(client_id)).or_insert_with(|| Connection::new(End::HUB));
        }
        ServerResult::ClientDisconnected { client_id, addr, payload, .. } => {
            payload.into_iter().for_each(|payload| port.send_goodbye(addr, payload));
            if all.remove(&PlayerId(client_id)).is_some() {
                hub.handle_disconnect(PlayerId(client_id));
            }
        }
        _ => {}
    }
}

impl ServerSocket {
    /// Listens on a bound socket. `public` is where players reach it, which its tokens must name: the socket's own
    /// address, unless that is a wildcard or behind NAT.
    ///
    /// # Errors
    /// If `public` is a wildcard, or the socket cannot be made non-blocking.
    pub fn new(socket: UdpSocket, public: SocketAddr, key: &Key) -> io::Result<Self> {
        if public.ip().is_unspecified() || public.port() == 0 {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("players cannot connect to {public}")));
        }
        let started = wall_clock();
        let [netcode, doorman] = [(); 2].map(|()| netcode(public, key, started));
        Ok(Self { port: Port::new(socket)?, public, netcode, doorman, connections: BTreeMap::new(), now: None })
    }

    /// For development and for friends on one network: listens at `address`, and lets in anybody as whichever player they
    /// claim to be. Its key is no secret, so neither is the traffic. See [`ClientSocket::unguarded`](super::ClientSocket::unguarded).
    ///
    /// # Errors
    /// If `address` is a wildcard or cannot be bound.
    pub fn unguarded(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        let public = socket.local_addr()?;
        Self::new(socket, public, &Key::NO_SECRET)
    }

    /// Where players reach it.
    pub fn address(&self) -> SocketAddr {
        self.public
    }

    fn advance(&mut self, now: Duration) {
        let since_new = || wall_clock().saturating_sub(self.netcode.current_time());
        let elapsed = self.now.map_or_else(since_new, |before| now.saturating_sub(before));
        self.now = self.now.max(Some(now));
        self.netcode.update(elapsed);
        self.doorman.update(elapsed);
        self.connections.values_mut().for_each(|connection| connection.advance(elapsed));
    }

    fn flush(&mut self, hub: &mut dyn Hub, leaving: Option<PlayerId>) {
        while let Some((player, packet)) = hub.poll_packet() {
            if let Some(connection) = self.connections.get_mut(&player) {
                connection.queue(packet);
            }
        }
        for (slot, id) in self.netcode.clients_id_with_slots() {
            // Payloads put off netcode's keep-alives, and a player who lost the first is still waiting for one.
            let connection =
                self.connections.get_mut(&PlayerId(id)).filter(|it| it.has_heard() || leaving == Some(PlayerId(id)));
            for payload in connection.map_or(&[][..], Connection::payloads) {
                if let Ok((_, to, datagram)) = self.netcode.generate_payload_packet(slot, id, payload) {
                    self.port.send(to, datagram);
                }
            }
            follow(self.netcode.generate_client_ping(slot, id), &self.port, &mut self.connections, hub);
        }
    }

    /// Ends a player's connection. The hub's last packets, such as its reason, are sent first, but only once.
    pub fn disconnect(&mut self, player: PlayerId, hub: &mut dyn Hub) {
        self.flush(hub, Some(player));
        follow(self.netcode.disconnect(player.0), &self.port, &mut self.connections, hub);
    }
}

impl HubTransport for ServerSocket {
    fn receive(&mut self, now: Duration, hub: &mut dyn Hub) -> Vec<(PlayerId, BadPacket)> {
        self.advance(now);
        let (Self { port, netcode, doorman, connections, .. }, mut bad) = (self, BTreeMap::new());
        port.receive(|from, datagram| {
            if sieve::is_request(datagram)
                && let ServerResult::ConnectionAccepted { client_id, .. } = doorman.process_packet(0, from, datagram)
                && netcode.client_addr(client_id) != Some((0, from))
                && netcode.time_since_last_received_packet(client_id) >= Some(GIVES_WAY_AFTER)
            {
                follow(netcode.disconnect(client_id), port, connections, hub);
            }
            match netcode.process_packet(0, from, datagram) {
                ServerResult::Payload { client_id, payload } => {
                    let player = PlayerId(client_id);
                    let Some(connection) = connections.get_mut(&player) else { return };
                    connection.receive(payload, |packet| {
                        if let Err(reason) = hub.handle_packet(now, player, packet) {
                            bad.entry(player).or_insert(reason);
                        }
                    });
                }
                result => follow(result, port, connections, hub),
            }
        });
        for (slot, id) in netcode.clients_id_with_slots() {
            let is_broken = connections.get(&PlayerId(id)).is_none_or(Connection::is_broken);
            let result = if is_broken { netcode.disconnect(id) } else { netcode.update_client(slot, id) };
            follow(result, port, connections, hub);
        }
        bad.into_iter().collect()
    }

    fn send(&mut self, hub: &mut dyn Hub) {
        self.flush(hub, None);
    }
}

impl Drop for ServerSocket {
    fn drop(&mut self) {
        for id in self.netcode.clients_id() {
            if let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } = self.netcode.disconnect(id) {
                self.port.send_goodbye(addr, payload);
            }
        }
    }
}

// Netcode's own would print its keys.
impl fmt::Debug for ServerSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerSocket").field("players", &self.connections.keys()).finish_non_exhaustive()
    }
}
