//! An arena fight between busy players on the in-memory network, for any kind of hub and spoke.

#[path = "../../gas-net/examples/arena/game.rs"]
mod game;
#[path = "../../gas-net/examples/arena/hands.rs"]
mod hands;

use std::time::Duration;

use gas_core::{ActorId, Point, World};
use gas_net::{
    Client, Conditions, Direction, Hub, Network, Pacing, Peer, Player, PlayerId, Referee, Relay, RelayConfig, Rig,
    Server, ServerConfig,
};
pub use {game::spawn_hero, hands::Hands};

pub fn arena() -> World {
    World::new(&game::library().unwrap(), 7).unwrap()
}

/// Each player, with their hero.
pub fn line_up(referee: &mut impl Referee, players: usize) -> Vec<(PlayerId, ActorId)> {
    let mut give = |nth| {
        let (player, hero) = (PlayerId(nth as u64), game::spawn_hero(referee, nth).unwrap());
        referee.control(player, hero);
        (player, hero)
    };
    (0..players).map(&mut give).collect()
}

/// Each is for a second, on average.
#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    /// Payload bytes, for the player with the most.
    pub down: u64,
    pub up: u64,
    /// For the player with the fewest.
    pub inputs: f64,
}

pub struct Fight<H, S> {
    pub rig: Rig<H, S>,
    players: Vec<(PlayerId, ActorId, Hands)>,
}

impl<H: Hub> Fight<H, Client<World>> {
    /// Under a server with the default settings. `wrap` may put something around that, such as a stopwatch.
    pub fn served(players: usize, round_trip: Duration, wrap: impl FnOnce(Server<World>) -> H) -> Self {
        let (world, mut config) = (arena(), ServerConfig::default());
        config.lobby.players_to_start = players as u32;
        let (library, mut server) = (world.library().clone(), Server::new(world, config));
        let heroes = line_up(&mut server, players);
        Self::new(wrap(server), &heroes, round_trip, |_| {
            let mut client = Client::new(World::new(&library, 0).unwrap());
            client.set_ready();
            client
        })
    }
}

impl<H: Hub> Fight<H, Peer<World>> {
    /// As [`Fight::served`], through a relay.
    pub fn relayed(pacing: Pacing, players: usize, round_trip: Duration, wrap: impl FnOnce(Relay<World>) -> H) -> Self {
        let (world, mut config) = (arena(), RelayConfig::new(pacing));
        config.lobby.players_to_start = players as u32;
        let (library, mut relay) = (world.library().clone(), Relay::new(world, config));
        let heroes = line_up(&mut relay, players);
        Self::new(wrap(relay), &heroes, round_trip, |_| {
            let mut peer = Peer::new(World::new(&library, 0).unwrap());
            peer.set_ready();
            peer
        })
    }
}

impl<H: Hub, S: Player> Fight<H, S> {
    /// Returns once all have joined and the match has started.
    pub fn new(
        hub: H,
        heroes: &[(PlayerId, ActorId)],
        round_trip: Duration,
        mut machine: impl FnMut(PlayerId) -> S,
    ) -> Self {
        let mut rig = Rig::new(hub, Network::new(1, Conditions::with_round_trip(round_trip)));
        heroes.iter().for_each(|&(player, _)| rig.join(player, machine(player)));
        let started = rig.run_until(Duration::from_secs(20), |rig| rig.spokes().all(|it| it.1.is_playing()));
        assert!(started, "the match does not start");
        Self { rig, players: heroes.iter().map(|&(player, hero)| (player, hero, Hands::new(player.0))).collect() }
    }

    fn bytes(&self, direction: Direction) -> Vec<u64> {
        self.players.iter().map(|player| self.rig.network.bytes_sent(player.0, direction)).collect()
    }

    /// The mean time from a player's click until their hero moves: in their own world, and in the next player's.
    pub fn delays(&mut self) -> [Duration; 2] {
        const CLICKS: u32 = 40;
        let ((player, hero, _), rig, mut totals) = (&self.players[0], &mut self.rig, [Duration::ZERO; 2]);
        let (viewers, stride) = ([*player, self.players[1].0], gas_core::AbilityId::named("Stride"));
        for click in 0..CLICKS {
            // The pauses differ, so that clicks fall all over a tick.
            rig.run_for(Duration::from_millis(2000 + 4 * u64::from(click)));
            let (began, mut seen) = (rig.now(), [None; 2]);
            rig[*player].press(*hero, stride, Point::new(-6, if click % 2 == 0 { 3 } else { 0 })).unwrap();
            let is_seen = rig.run_until(Duration::from_secs(1), |rig| {
                for (seen, viewer) in seen.iter_mut().zip(viewers) {
                    *seen = seen.or(rig[viewer].world().actor(*hero).unwrap().moving().then(|| rig.now() - began));
                }
                seen.iter().all(Option::is_some)
            });
            assert!(is_seen, "the hero does not move");
            totals = [0, 1].map(|nth| totals[nth] + seen[nth].unwrap());
        }
        totals.map(|total| total / CLICKS)
    }

    /// Plays on. `host` has the hub after each frame, to take its events.
    pub fn play(&mut self, seconds: u64, mut host: impl FnMut(&mut H)) -> Traffic {
        let (end, mut inputs) = (self.rig.now() + Duration::from_secs(seconds), vec![0u32; self.players.len()]);
        let before = [Direction::Down, Direction::Up].map(|direction| (direction, self.bytes(direction)));
        while self.rig.now() < end {
            let now = self.rig.now();
            for ((player, hero, hands), inputs) in self.players.iter_mut().zip(&mut inputs) {
                let machine = &mut self.rig[*player];
                *inputs += u32::from(hands.play(now, machine, *hero));
                while machine.poll_event().is_some() {}
            }
            self.rig.step();
            host(&mut self.rig.hub);
        }
        assert_eq!(self.rig.bad_packets, []);
        let [down, up] = before.map(|(direction, before)| {
            self.bytes(direction).iter().zip(before).map(|(after, before)| after - before).max().unwrap() / seconds
        });
        Traffic { down, up, inputs: f64::from(inputs.into_iter().min().unwrap()) / seconds as f64 }
    }
}

/// The largest packet, header and all, that a spectator is sent while a lone hero turns five times a second.
pub fn moving_proxy_bytes(round_trip: Duration) -> usize {
    let (mut fight, watcher) = (Fight::served(1, round_trip, |server| server), PlayerId(1));
    let (player, hero, rig) = (fight.players[0].0, fight.players[0].1, &mut fight.rig);
    let library = rig.hub.world().library().clone();
    rig.join(watcher, Client::spectator(World::new(&library, 0).unwrap()));
    rig.run_for(Duration::from_secs(3));

    let (mut largest, mut seen) = (0, Vec::new());
    for turn in 1..=100 {
        let at = Point::from_f32([(turn as f32 * 2.4).cos() * 20.0, (turn as f32 * 2.4).sin() * 20.0, 0.0]).unwrap();
        rig[player].press(hero, library.ability("Stride").unwrap(), at).unwrap();
        for _ in 0..200 / rig.frame.as_millis() {
            rig.step_with(|to, direction, packet| {
                if (to, direction) == (watcher, Direction::Down) {
                    largest = largest.max(packet.bytes.len());
                }
                true
            });
        }
        seen.push(rig[watcher].world().actor(hero).unwrap().position());
    }
    seen.dedup();
    assert!(seen.len() > 90, "the spectator does not see the hero move");
    largest
}
