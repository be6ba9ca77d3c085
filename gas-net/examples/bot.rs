//! A client that plays by itself in the example `server`'s match, and stops when that does.
//!
//! ```sh
//! cargo run -p gas-net --features udp --example bot -- --server 127.0.0.1:4650 --player 1
//! ```
//!
//! Kill it and start it again with the same `--player`, and it has its hero back.

#![expect(clippy::disallowed_types, reason = "a host has sockets and clocks")]

#[path = "arena/console.rs"]
mod console;
#[path = "arena/game.rs"]
#[expect(dead_code, reason = "only the server spawns")]
mod game;
#[path = "arena/hands.rs"]
mod hands;

use std::error::Error;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use gas_core::World;
use gas_net::udp::{ClientSocket, Status, Token};
use gas_net::{Client, Peer, Player, PlayerEvent, SpokeTransport, Verdict};
use hands::Hands;

const FRAME: Duration = Duration::from_millis(4);

fn main() -> Result<(), Box<dyn Error>> {
    run(std::env::args().skip(1))
}

/// A real game asks its backend, which knows who has logged in. Each connection needs a new token.
fn connect(server: &str, player: u64) -> Result<ClientSocket, Box<dyn Error>> {
    let mut desk = TcpStream::connect(server).map_err(|error| format!("no server at {server}: {error}"))?;
    let mut token = Vec::new();
    desk.set_read_timeout(Some(Duration::from_secs(30)))?;
    desk.write_all(&player.to_le_bytes())?;
    desk.take(4096).read_to_end(&mut token)?;
    Ok(ClientSocket::connect(Token::from_bytes(&token).ok_or("the answer is not a token")?)?)
}

pub fn run(args: impl Iterator<Item = String>) -> Result<(), Box<dyn Error>> {
    let process = std::process::id().to_string();
    let options = [("--server", "127.0.0.1:4650"), ("--player", &process), ("--mode", "server")];
    let [server, player, mode] = console::options(args, options)?;
    let world = World::new(&game::library()?, 0)?;
    // A peer learns the pacing from its relay.
    match console::pacing(&mode)? {
        Some(_) => play(Peer::new(world), &server, player.parse()?),
        None => play(Client::new(world), &server, player.parse()?),
    }
}

fn play(mut client: impl Player, server: &str, player: u64) -> Result<(), Box<dyn Error>> {
    let mut hands = Hands::new(player);
    client.set_ready();

    let (mut socket, began, mut has_ended, mut confirmed) = (connect(server, player)?, Instant::now(), false, 0);
    // Even after the end it stays until the server hangs up, which is once every client has acknowledged all.
    while !socket.status().is_over() {
        let now = began.elapsed();
        if let Some(bad) = socket.receive(now, &mut client) {
            println!("the server sent a bad packet: {bad}");
        }
        client.update(now);
        if let &[hero, ..] = client.controlled() {
            hands.play(now, &mut client, hero);
        }
        socket.send(&mut client);

        while let Some(event) = client.poll_event() {
            match event {
                PlayerEvent::Refused(refusal) => return Err(refusal.to_string().into()),
                PlayerEvent::Ended => has_ended = true,
                PlayerEvent::Desync(desync) => println!("desync at tick {}: {}", desync.tick, desync.difference),
                PlayerEvent::Verdict(_, Verdict::Confirmed) => {
                    confirmed += 1;
                    if confirmed % 10 == 0 {
                        println!("{confirmed} inputs confirmed");
                    }
                }
                PlayerEvent::Joined | PlayerEvent::Started | PlayerEvent::Lost => println!("{event:?}"),
                _ => {}
            }
        }
        if socket.status() == Status::TimedOut && !has_ended {
            socket = connect(server, player)?;
        }
        std::thread::sleep(FRAME);
    }
    if !has_ended {
        return Err(format!("the connection is over before the match: {:?}", socket.status()).into());
    }
    console::print_outcome(client.world());
    Ok(())
}
