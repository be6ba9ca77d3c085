//! The network figures of `docs/performance.md`. A fight changes as it goes, so each is one whole run.

use std::time::{Duration, Instant};

use gas_net::{BadPacket, Hub, Pacing, Packet, Player, PlayerId, Referee};
use gas_tests::fight::{Fight, Traffic, moving_proxy_bytes};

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

fn timed<H>(hub: H) -> Timed<H> {
    Timed { hub, spent: Duration::ZERO }
}

fn print_row<R: Referee, P: Player>(
    mode: &str,
    players: usize,
    millis: u64,
    fight: impl Fn(usize, Duration) -> Fight<Timed<R>, P>,
) {
    let round_trip = Duration::from_millis(millis);
    let ([own, others], mut fight) =
        (fight(2, round_trip).delays().map(|it| it.as_millis()), fight(players, round_trip));
    fight.rig.hub.spent = Duration::ZERO;
    let began = Instant::now();
    let Traffic { down, up, .. } = fight.play(SECONDS, |timed| timed.time(|hub| while hub.poll_event().is_some() {}));
    let (hub, ticks) = (fight.rig.hub.spent, SECONDS as u32 * 60);
    let [hub, player] = [hub, (began.elapsed() - hub) / players as u32].map(|spent| (spent / ticks).as_micros());
    println!("| {mode} | {players} | {millis} ms | {own} ms | {others} ms | {down} | {up} | {hub} µs | {player} µs |");
}

fn main() {
    println!(
        "| Mode | Players | Round trip | Own delay | Others' delay | Down, B/s | Up, B/s | Hub's tick | Player's tick |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for (players, millis) in [(2, 100), (10, 100), (10, 200), (100, 100)] {
        print_row("Server", players, millis, |players, trip| Fight::served(players, trip, timed));
    }
    for (mode, pacing) in
        [("Lockstep", Pacing::LOCKSTEP), ("Optimistic", Pacing::OPTIMISTIC), ("Rollback", Pacing::ROLLBACK)]
    {
        for (players, millis) in [(2, 100), (10, 100), (10, 200)] {
            print_row(mode, players, millis, |players, trip| Fight::relayed(pacing, players, trip, timed));
        }
    }
    for millis in [100, 200] {
        println!("A moving proxy's packet at {millis} ms: {} bytes", moving_proxy_bytes(Duration::from_millis(millis)));
    }
}
