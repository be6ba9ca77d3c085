//! The network figures of `docs/performance.md`. A fight changes as it goes, so each is one whole run and not Criterion's
//! repeats.

use std::time::{Duration, Instant};

use gas_core::World;
use gas_net::{BadPacket, Hub, Packet, PlayerId, Server};
use gas_tests::fight::{Fight, moving_proxy_bytes};

const SECONDS: u64 = 60;

/// Adds up the time that is spent in a hub.
struct Timed<H> {
    hub: H,
    spent: Duration,
}

impl<H> Timed<H> {
    fn time<T>(&mut self, call: impl FnOnce(&mut H) -> T) -> T {
        let start = Instant::now();
        let result = call(&mut self.hub);
        self.spent += start.elapsed();
        result
    }
}

impl<H: Hub> Hub for Timed<H> {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        self.time(|hub| hub.handle_packet(now, from, bytes))
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        self.time(|hub| hub.handle_disconnect(player));
    }

    fn update(&mut self, now: Duration) {
        self.time(|hub| hub.update(now));
    }

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.time(H::poll_packet)
    }
}

fn main() {
    println!("| Clients | Round trip | Inputs/s | Down, B/s | Up, B/s | Server's tick |\n|---|---|---|---|---|---|");
    for (players, millis) in [(10, 100), (10, 200), (100, 100)] {
        let mut fight =
            Fight::served(players, Duration::from_millis(millis), |hub| Timed { hub, spent: Duration::ZERO });
        fight.rig.hub.spent = Duration::ZERO;
        let drain = |server: &mut Server<World>| while server.poll_event().is_some() {};
        let traffic = fight.play(SECONDS, |timed| timed.time(drain));
        let tick = fight.rig.hub.spent / (SECONDS * 60) as u32;
        println!(
            "| {players} | {millis} ms | {:.1} | {} | {} | {tick:.2?} |",
            traffic.inputs, traffic.down, traffic.up
        );
    }
    for millis in [100, 200] {
        println!("A moving proxy's packet at {millis} ms: {} bytes", moving_proxy_bytes(Duration::from_millis(millis)));
    }
}
