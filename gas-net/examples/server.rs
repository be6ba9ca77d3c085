//! A dedicated server for `assets/arena`. Start it, and then two of the example `bot`.
//!
//! ```sh
//! cargo run -p gas-net --features udp --example server -- --bind 127.0.0.1:4650 --players 2 --seconds 30
//! ```
//!
//! Enter ends the match early. With `--mode lockstep`, `optimistic` or `rollback`, here and on the bots, it is a relay.
//!
//! It hands out its own tokens: over plain TCP, to anybody who asks, for whichever player they claim to be. That is no
//! security at all. A real game issues them from its own backend, after a login and over HTTPS.

#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "a host has sockets, clocks and threads")]

#[path = "arena/console.rs"]
mod console;
#[path = "arena/game.rs"]
mod game;

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use gas_core::{Num, World};
use gas_net::udp::{Key, ServerSocket, Token};
use gas_net::{HubTransport, Lobby, PlayerId, Referee, RefereeEvent, Relay, RelayConfig, Server, ServerConfig};

const FRAME: Duration = Duration::from_millis(2);
/// How long it waits for the match to start, and to settle.
const PATIENCE: Duration = Duration::from_secs(120);

fn main() -> Result<(), Box<dyn Error>> {
    run(std::env::args().skip(1))
}

/// Stands in for the game's backend. It reads a player's number, and answers with a token.
fn hand_out_tokens(desk: &TcpListener, key: &Key, server: SocketAddr) {
    for mut caller in desk.incoming().flatten() {
        let mut player = [0; 8];
        if caller.set_read_timeout(Some(Duration::from_secs(5))).and_then(|()| caller.read_exact(&mut player)).is_ok() {
            _ = caller.write_all(&Token::issue(key, PlayerId(u64::from_le_bytes(player)), server).to_bytes());
        }
    }
}

pub fn run(args: impl Iterator<Item = String>) -> Result<(), Box<dyn Error>> {
    let options = [("--bind", "127.0.0.1:4650"), ("--players", "2"), ("--seconds", "30"), ("--mode", "server")];
    let [bind, players, seconds, mode] = console::options(args, options)?;
    let (length, world, mut lobby) =
        (Num::from(seconds.parse::<i32>()?), World::new(&game::library()?, 7)?, Lobby::default());
    lobby.players_to_start = players.parse()?;
    if let Some(pacing) = console::pacing(&mode)? {
        let mut config = RelayConfig::new(pacing);
        config.lobby = lobby;
        host(Relay::new(world, config), &bind, length)
    } else {
        let mut config = ServerConfig::default();
        config.lobby = lobby;
        host(Server::new(world, config), &bind, length)
    }
}

fn host(mut server: impl Referee, bind: &str, length: Num) -> Result<(), Box<dyn Error>> {
    let (key, bound, desk) = (Key::generate(), UdpSocket::bind(bind)?, TcpListener::bind(bind)?);
    let address = bound.local_addr()?;
    let mut socket = ServerSocket::new(bound, address, &key)?;
    println!("tokens at {}", desk.local_addr()?);
    thread::spawn(move || hand_out_tokens(&desk, &key, address));
    let (enter, entered) = std::sync::mpsc::channel();
    thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| enter.send(line)));

    let (began, mut last_played, mut heroes) = (Instant::now(), Duration::ZERO, 0);
    while !server.is_settled() {
        let now = began.elapsed();
        for (player, bad) in socket.receive(now, &mut server) {
            println!("player {} sent a bad packet: {bad}", player.0);
        }
        server.update(now);
        while let Some(event) = server.poll_event() {
            if let RefereeEvent::Joined { player, spectator: false } = event
                && server.controlled(player).is_empty()
                && let Ok(hero) = game::spawn_hero(&mut server, heroes)
            {
                server.control(player, hero);
                heroes += 1;
            }
            if !matches!(event, RefereeEvent::World(_) | RefereeEvent::Rejected { .. }) {
                println!("{event:?}");
            }
        }
        if server.world().time() >= length || entered.try_recv().is_ok() {
            server.finish();
        }
        socket.send(&mut server);

        if server.is_playing() {
            last_played = now;
        } else if now - last_played > PATIENCE {
            return Err("gave up waiting for the players".into());
        }
        thread::sleep(FRAME);
    }
    console::print_outcome(server.world());
    Ok(())
}
