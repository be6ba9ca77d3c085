//! The sockets.

use std::net::SocketAddr;
use std::time::Duration;

use gas_core::World;
use gas_net::limits::PACKET_BYTES;
use gas_net::udp::{Key, ServerSocket, Status, Token};
use gas_net::{BadPacket, Client, Direction, Player, Referee, Server, ServerConfig};

use crate::loopback::{ANA, Proxy, Stenographer, Table, loopback};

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
    let ((mut proxy, mut table), (stranger, _)) = (Proxy::before_ana(), loopback());
    let mut garbage = garbage().peekable();
    for _ in 0..3000 {
        table.step();
        proxy.forward(|_, _| true);
        if let (Status::Connected, Some(client)) = (table.spokes[0].0.status(), proxy.client) {
            for bytes in garbage.by_ref().take(16) {
                for (from, to) in [(&proxy.socket, proxy.server), (&proxy.socket, client), (&stranger, proxy.server)] {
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
    let ((mut proxy, mut table), mut is_lost) = (Proxy::before_ana(), false);
    for _ in 0..200 {
        table.hub.say(b"down");
        table.step();
        proxy.forward(|direction, datagram| {
            direction == Direction::Up || datagram[0] & 0xF != KEEP_ALIVE || std::mem::replace(&mut is_lost, true)
        });
    }
    assert!(is_lost && !table.spokes[0].1.heard.is_empty());
}

#[test]
fn a_wildcard_is_refused_as_a_public_address() {
    let (socket, address) = loopback();
    let wildcard = SocketAddr::from(([0; 4], address.port()));
    assert!(ServerSocket::new(socket, wildcard, &Key::generate()).is_err());
}
