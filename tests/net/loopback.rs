//! A hub and its spokes over loopback, in one process. The test supplies the time, so a slow machine times nothing out.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use gas_net::udp::{ClientSocket, Key, ServerSocket, Status, Token};
use gas_net::{BadPacket, Channel, Direction, Hub, HubTransport, Packet, PlayerId, Spoke, SpokeTransport};

pub const ANA: PlayerId = PlayerId(u64::MAX - 1);

/// A hub or a spoke that notes what it is told, and sends what it is given.
#[derive(Default)]
pub struct Stenographer {
    pub heard: Vec<Vec<u8>>,
    pub senders: Vec<PlayerId>,
    pub connects: u32,
    pub disconnects: Vec<PlayerId>,
    pub outbox: VecDeque<Packet>,
}

impl Stenographer {
    pub fn say(&mut self, bytes: &[u8]) {
        self.outbox.push_back(Packet { channel: Channel::Reliable, bytes: bytes.to_vec() });
    }
}

impl Hub for Stenographer {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        self.senders.push(from);
        Spoke::handle_packet(self, now, bytes)
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        self.disconnects.push(player);
    }

    fn update(&mut self, _: Duration) {}

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.outbox.pop_front().map(|packet| (ANA, packet))
    }
}

impl Spoke for Stenographer {
    fn handle_connect(&mut self) {
        self.connects += 1;
    }

    fn handle_packet(&mut self, _: Duration, bytes: &[u8]) -> Result<(), BadPacket> {
        self.heard.push(bytes.to_vec());
        if bytes == b"bad" { Err(BadPacket::Unreadable) } else { Ok(()) }
    }

    fn update(&mut self, _: Duration) {}

    fn poll_packet(&mut self) -> Option<Packet> {
        self.outbox.pop_front()
    }
}

pub fn loopback() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub struct Table<H = Stenographer, S = Stenographer> {
    key: Key,
    pub address: SocketAddr,
    pub socket: ServerSocket,
    pub hub: H,
    pub spokes: Vec<(ClientSocket, S)>,
    pub bad: Vec<(PlayerId, BadPacket)>,
    pub now: Duration,
    pub frame: Duration,
}

impl<H: Hub, S: Spoke> Table<H, S> {
    fn behind(hub: H, socket: UdpSocket, address: SocketAddr) -> Self {
        let key = Key::generate();
        let socket = ServerSocket::new(socket, address, &key).unwrap();
        let (now, frame) = (Duration::ZERO, Duration::from_millis(20));
        Self { key, address, socket, hub, spokes: Vec::new(), bad: Vec::new(), now, frame }
    }

    pub fn new(hub: H) -> Self {
        let (socket, address) = loopback();
        Self::behind(hub, socket, address)
    }

    pub fn token(&self) -> Vec<u8> {
        self.token_for(ANA)
    }

    pub fn token_for(&self, player: PlayerId) -> Vec<u8> {
        Token::issue(&self.key, player, self.address).to_bytes()
    }

    pub fn connect(&mut self, token: &[u8], spoke: S) {
        self.spokes.push((ClientSocket::connect(Token::from_bytes(token).unwrap()).unwrap(), spoke));
    }

    pub fn step(&mut self) {
        self.now += self.frame;
        self.bad.extend(self.socket.receive(self.now, &mut self.hub));
        self.hub.update(self.now);
        self.socket.send(&mut self.hub);
        for (socket, spoke) in &mut self.spokes {
            assert_eq!(socket.receive(self.now, spoke), None);
            spoke.update(self.now);
            socket.send(spoke);
        }
        // Loopback is not instant on every system.
        std::thread::sleep(Duration::from_micros(200));
    }

    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) {
        assert!((0..1500).any(|_| (self.step(), done(self)).1), "it never happens");
    }

    /// What comes of the last to connect.
    fn outcome(&mut self) -> Status {
        let status = |table: &Self| table.spokes.last().unwrap().0.status();
        self.until(|table| status(table) != Status::Connecting);
        status(self)
    }
}

impl Table {
    pub fn empty() -> Self {
        Self::new(Stenographer::default())
    }

    pub fn try_token(&mut self, token: &[u8]) -> Status {
        self.connect(token, Stenographer::default());
        self.outcome()
    }

    pub fn with_ana() -> Self {
        let mut table = Self::empty();
        assert_eq!(table.try_token(&table.token()), Status::Connected);
        table
    }
}

/// Stands between a table's server and its one client.
pub struct Proxy {
    pub socket: UdpSocket,
    pub server: SocketAddr,
    pub client: Option<SocketAddr>,
}

impl Proxy {
    /// `ANA` has begun to connect.
    pub fn before_ana() -> (Self, Table) {
        let ((socket, public), (hidden, server)) = (loopback(), loopback());
        socket.set_nonblocking(true).unwrap();
        let mut table = Table::behind(Stenographer::default(), hidden, public);
        table.connect(&table.token(), Stenographer::default());
        (Self { socket, server, client: None }, table)
    }

    /// Sends on those of the datagrams that have come which `passes`.
    pub fn forward(&mut self, mut passes: impl FnMut(Direction, &[u8]) -> bool) {
        let mut buffer = [0; 2000];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let client = *self.client.get_or_insert(from);
            let (direction, to) =
                if from == self.server { (Direction::Down, client) } else { (Direction::Up, self.server) };
            if passes(direction, &buffer[..length]) {
                self.socket.send_to(&buffer[..length], to).unwrap();
            }
        }
    }
}
