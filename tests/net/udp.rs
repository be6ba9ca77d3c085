//! The sockets, over loopback in one process. The test supplies the time, so a slow machine times nothing out.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use gas_core::World;
use gas_net::limits::PACKET_BYTES;
use gas_net::udp::{ClientSocket, Key, ServerSocket, Status, Token};
use gas_net::{
    BadPacket, Channel, Client, Hub, HubTransport, Packet, Player, PlayerId, Referee, Server, ServerConfig, Spoke,
    SpokeTransport,
};

const ANA: PlayerId = PlayerId(u64::MAX - 1);
const FRAME: Duration = Duration::from_millis(20);

/// A hub or a spoke that notes what it is told, and sends what it is given.
#[derive(Default)]
struct Stenographer {
    heard: Vec<Vec<u8>>,
    senders: Vec<PlayerId>,
    connects: u32,
    disconnects: Vec<PlayerId>,
    outbox: VecDeque<Packet>,
}

impl Stenographer {
    fn say(&mut self, bytes: &[u8]) {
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

fn loopback() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

struct Table<H = Stenographer, S = Stenographer> {
    key: Key,
    address: SocketAddr,
    socket: ServerSocket,
    hub: H,
    spokes: Vec<(ClientSocket, S)>,
    bad: Vec<(PlayerId, BadPacket)>,
    now: Duration,
}

impl<H: Hub, S: Spoke> Table<H, S> {
    fn behind(hub: H, socket: UdpSocket, address: SocketAddr) -> Self {
        let key = Key::generate();
        let socket = ServerSocket::new(socket, address, &key).unwrap();
        Self { key, address, socket, hub, spokes: Vec::new(), bad: Vec::new(), now: Duration::ZERO }
    }

    fn new(hub: H) -> Self {
        let (socket, address) = loopback();
        Self::behind(hub, socket, address)
    }

    fn token(&self) -> Vec<u8> {
        Token::issue(&self.key, ANA, self.address).to_bytes()
    }

    fn connect(&mut self, token: &[u8], spoke: S) {
        self.spokes.push((ClientSocket::connect(Token::from_bytes(token).unwrap()).unwrap(), spoke));
    }

    fn step(&mut self) {
        self.now += FRAME;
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
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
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
    fn empty() -> Self {
        Self::new(Stenographer::default())
    }

    fn try_token(&mut self, token: &[u8]) -> Status {
        self.connect(token, Stenographer::default());
        self.outcome()
    }

    fn with_ana() -> Self {
        let mut table = Self::empty();
        assert_eq!(table.try_token(&table.token()), Status::Connected);
        table
    }
}

#[test]
fn a_player_is_who_the_sealed_part_of_their_token_says() {
    let mut table = Table::empty();
    let mut token = table.token();
    assert_eq!(token[..8], ANA.0.to_le_bytes());
    token[..8].fill(7);
    assert_eq!(table.try_token(&token), Status::Connected);
    [&b"bad"[..], b"bad", b"good"].into_iter().for_each(|bytes| table.spokes[0].1.say(bytes));
    table.until(|table| table.hub.heard.len() == 3);
    assert_eq!((table.hub.senders, table.spokes[0].1.connects), (vec![ANA; 3], 1));
    assert_eq!(table.bad, [(ANA, BadPacket::Unreadable)]);
}

#[test]
fn a_token_that_is_forged_or_altered_is_not_admitted() {
    let mut table = Table::empty();
    let forged = Token::issue(&Key::generate(), ANA, table.address).to_bytes();
    assert_eq!(table.try_token(&forged), Status::NotAdmitted);

    let mut table = Table::empty();
    let mut altered = table.token();
    altered[500] ^= 1;
    assert_eq!(table.try_token(&altered), Status::NotAdmitted);
    assert!((0..altered.len()).all(|length| Token::from_bytes(&altered[..length]).is_none()));
}

#[test]
fn an_expired_token_is_not_admitted() {
    let mut table = Table::empty();
    let token = table.token();
    table.step();
    table.now += Duration::from_secs(31);
    assert_eq!(table.try_token(&token), Status::NotAdmitted);
}

#[test]
fn a_token_is_spent_once_and_a_new_one_lets_the_player_back() {
    let mut table = Table::empty();
    let token = table.token();
    assert_eq!(table.try_token(&token), Status::Connected);
    table.spokes.clear();
    table.until(|table| table.hub.disconnects == [ANA]);
    assert_eq!(table.try_token(&token), Status::NotAdmitted);
    assert_eq!(table.try_token(&table.token()), Status::Connected);
}

#[test]
fn a_killed_player_is_back_long_before_their_old_connection_times_out() {
    let mut table = Table::with_ana();
    let (_silent, killed_at) = (table.spokes.pop(), table.now);
    assert_eq!(table.try_token(&table.token()), Status::Connected);
    assert!(table.now - killed_at < Duration::from_secs(3));
    assert_eq!(table.hub.disconnects, [ANA]);
    table.hub.say(b"again");
    table.until(|table| table.spokes[0].1.heard == [b"again"]);
}

#[test]
fn neither_a_second_token_nor_a_copy_of_the_first_takes_a_player_s_place() {
    let mut table = Table::with_ana();
    assert_eq!(table.try_token(&table.token()), Status::NotAdmitted);
    assert_eq!(table.hub.disconnects, []);

    let mut table = Table::empty();
    let token = table.token();
    assert_eq!(table.try_token(&token), Status::Connected);
    let _stalled = table.spokes.pop();
    table.connect(&token, Stenographer::default());
    (0..150).for_each(|_| table.step());
    assert_eq!((table.hub.disconnects, table.spokes[0].0.status()), (vec![], Status::Connecting));
}

#[test]
fn each_end_learns_that_the_other_has_gone() {
    let mut table = Table::with_ana();
    table.hub.say(b"why");
    table.socket.disconnect(ANA, &mut table.hub);
    table.until(|table| table.spokes[0].0.status() == Status::Closed);
    assert_eq!((&table.spokes[0].1.heard, table.hub.disconnects), (&vec![b"why".to_vec()], vec![ANA]));

    let mut table = Table::with_ana();
    table.now += Duration::from_secs(11);
    table.until(|table| table.spokes[0].0.status() == Status::TimedOut && table.hub.disconnects == [ANA]);
}

#[test]
fn megabytes_go_down_and_hundreds_of_kilobytes_up_at_once() {
    let packets = |count: u32| Vec::from_iter((0..count).map(|nth| nth.to_le_bytes().repeat(PACKET_BYTES / 4)));
    let (mut table, down, up) = (Table::with_ana(), packets(4000), packets(600));
    down.iter().for_each(|bytes| table.hub.say(bytes));
    up.iter().for_each(|bytes| table.spokes[0].1.say(bytes));
    table.until(|table| table.spokes[0].1.heard.len() == down.len() && table.hub.heard.len() == up.len());
    assert!(table.spokes[0].1.heard == down && table.hub.heard == up);
}

#[test]
fn a_client_joins_a_crowded_world() {
    let mut server = Server::new(gas_tests::fight::arena(), ServerConfig::default());
    let heroes = gas_tests::fight::line_up(&mut server, 5000);
    let client = Client::new(World::new(server.world().library(), 0).unwrap());
    let mut table = Table::new(server);
    table.hub.control(ANA, heroes[0].1);
    table.connect(&table.token(), client);
    table.until(|table| table.spokes[0].1.world().actors().count() == heroes.len());
    assert_eq!(table.hub.diff(ANA, table.spokes[0].1.world()), None);
    assert_eq!(table.bad, []);
}

/// Every first byte, with tails of each length that matters.
fn garbage() -> impl Iterator<Item = Vec<u8>> {
    let tails = [0, 1, 16, 17, 20, 24, 40, 1077, 1399, 3000]
        .into_iter()
        .flat_map(|length| [0x5A, 0xFF].map(|byte| vec![byte; length]));
    tails.flat_map(|tail| (0..=u8::MAX).map(move |first| [&[first][..], &tail].concat())).chain([Vec::new()])
}

/// Garbage is read further when it comes from the address of a connection. So all goes through a proxy, which adds some.
#[test]
fn garbage_disturbs_neither_end_even_from_the_other_s_address() {
    let ((proxy, public), (stranger, _), (socket, server)) = (loopback(), loopback(), loopback());
    proxy.set_nonblocking(true).unwrap();
    let mut table: Table = Table::behind(Stenographer::default(), socket, public);
    table.connect(&table.token(), Stenographer::default());
    let (mut client, mut buffer, mut garbage) = (None, [0; 2000], garbage().peekable());
    for _ in 0..3000 {
        table.step();
        while let Ok((length, from)) = proxy.recv_from(&mut buffer) {
            let client = *client.get_or_insert(from);
            proxy.send_to(&buffer[..length], if from == server { client } else { server }).unwrap();
        }
        if let (Status::Connected, Some(client)) = (table.spokes[0].0.status(), client) {
            for bytes in garbage.by_ref().take(16) {
                for (from, to) in [(&proxy, server), (&proxy, client), (&stranger, server)] {
                    from.send_to(&bytes, to).unwrap();
                }
                table.spokes[0].1.say(b"up");
            }
        }
        if garbage.peek().is_none() && table.hub.heard.len() >= self::garbage().count() {
            break;
        }
    }
    assert!(table.hub.heard == vec![b"up"; self::garbage().count()], "{} were heard", table.hub.heard.len());
    assert_eq!((table.spokes[0].0.status(), table.spokes[0].1.heard.len()), (Status::Connected, 0));
}

#[test]
fn a_player_joins_though_the_word_that_lets_them_in_is_lost() {
    const KEEP_ALIVE: u8 = 4;
    let ((proxy, public), (socket, server)) = (loopback(), loopback());
    proxy.set_nonblocking(true).unwrap();
    let mut table: Table = Table::behind(Stenographer::default(), socket, public);
    table.connect(&table.token(), Stenographer::default());
    let (mut client, mut buffer, mut is_lost) = (None, [0; 2000], false);
    for _ in 0..200 {
        table.hub.say(b"down");
        table.step();
        while let Ok((length, from)) = proxy.recv_from(&mut buffer) {
            let client = *client.get_or_insert(from);
            if from != server || buffer[0] & 0xF != KEEP_ALIVE || std::mem::replace(&mut is_lost, true) {
                proxy.send_to(&buffer[..length], if from == server { client } else { server }).unwrap();
            }
        }
    }
    assert!(is_lost && !table.spokes[0].1.heard.is_empty());
}

#[test]
fn a_wildcard_is_refused_as_a_public_address() {
    let (socket, address) = loopback();
    let wildcard = SocketAddr::from(([0; 4], address.port()));
    assert!(ServerSocket::new(socket, wildcard, &Key::generate()).is_err());
}
