//! A relay's match between two heroes of `game.ron`.

use std::sync::LazyLock;

use gas_core::{
    ActorId, ArchetypeId, AttributeId, Command, EffectId, Event, EventKind, GameState, Library, Num, Op, Point,
    Refusal, Replay, Spawn, World,
};
use gas_net::{
    Conditions, Pacing, Peer, Player, PlayerEvent, PlayerId, Referee, RefereeEvent, Relay, RelayConfig, Simulation,
};
use serde::{Deserialize, Serialize};

pub use crate::harness::{ANA, BO, CY, Machine, cut, lag, lossy, millis, ms, runs, spawn, value};

pub const PRESETS: [Pacing; 3] = [Pacing::LOCKSTEP, Pacing::OPTIMISTIC, Pacing::ROLLBACK];

static LIBRARY: LazyLock<Library> = LazyLock::new(|| gas_tests::library(crate::harness::GAME));

pub fn config(pacing: Pacing, change: impl FnOnce(&mut RelayConfig)) -> RelayConfig {
    let mut config = RelayConfig::new(pacing);
    change(&mut config);
    config
}

pub fn set(on: ActorId, attribute: &str, value: i32) -> Command {
    let (attribute, value) = (AttributeId::named(attribute), value.into());
    Command::Modify { source: on, attribute, op: Op::Override, value, on, tags: Vec::new() }
}

pub fn apply(effect: &str, on: ActorId) -> Command {
    Command::Apply { source: on, effect: EffectId::named(effect).into(), on }
}

/// The world at its end.
pub fn play_back(replay: &Replay) -> World {
    let replay = Replay::from_bytes(&replay.to_bytes().unwrap()).unwrap();
    let mut playback = replay.play(&LIBRARY).unwrap();
    while playback.step().unwrap() {}
    playback.world().clone()
}

/// Which way an actor walks along x, at 6 a second.
#[derive(Serialize, Deserialize)]
struct Stick(i8);

impl GameState for Stick {
    const NAME: &'static str = "stick";
}

pub struct Game {
    pub world: World,
    /// What this machine alone does in the tick that ends at a time, as a game that is not deterministic might.
    pub quirk: Option<(Num, Command)>,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        Self { world: World::new(&LIBRARY, seed).unwrap(), quirk: None }
    }
}

impl Simulation for Game {
    /// The stick, and padding.
    type Payload = (i8, Vec<u8>);

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn obey(&mut self, by: ActorId, (stick, _): Self::Payload) -> Result<(), Refusal> {
        self.world.set_state(by, &Stick(stick))
    }

    fn step(&mut self, until: Num) {
        let (span, world) = (until - self.world.time(), &mut self.world);
        world.advance_to(until);
        for (actor, from) in world.actors().map(|it| (it.id(), it.position())).collect::<Vec<_>>() {
            if let Ok(Some(Stick(stick @ (-1 | 1)))) = world.state(actor) {
                let at = Point::new(from.x + span * (6 * i32::from(stick)).into(), 0);
                _ = world.execute(&Command::ReportPosition { actor, at });
            }
        }
        if let Some((_, command)) = self.quirk.as_ref().filter(|quirk| quirk.0 == until) {
            world.execute(command).unwrap();
        }
    }
}

pub fn ready_peer() -> Peer<Game> {
    let mut peer = Peer::new(Game::new(0));
    peer.set_ready();
    peer
}

pub type Match = crate::harness::Match<Relay<Game>>;

/// The heroes of `ANA` and `BO` stand 5 apart. Nobody has joined.
pub fn staged(config: RelayConfig, conditions: Conditions) -> (Match, ActorId, ActorId) {
    // A test that loops over presets and fails shows which it had got to.
    println!("{:?}, {} Hz, {:?}", config.pacing, config.rate, conditions.round_trip);
    let mut game = Match::around(Relay::new(Game::new(7), config), conditions, || Game::new(0));
    let (ana, bo) = (game.give(ANA, 0), game.give(BO, 5));
    (game, ana, bo)
}

pub fn duel_with(config: RelayConfig, conditions: Conditions) -> (Match, ActorId, ActorId) {
    let (mut game, ana, bo) = staged(config, conditions);
    game.start(&[ANA, BO]);
    (game, ana, bo)
}

pub fn duel(pacing: Pacing, round_trip: u64) -> (Match, ActorId, ActorId) {
    duel_with(RelayConfig::new(pacing), lag(round_trip))
}

impl Match {
    #[track_caller]
    pub fn execute(&mut self, command: Command) -> Option<ActorId> {
        self.hub.execute(&command).unwrap()
    }

    pub fn spawn(&mut self, archetype: &str, x: i32) -> ActorId {
        self.execute(Command::Spawn(Spawn::new(ArchetypeId::named(archetype)).at(Point::new(x, 0)))).unwrap()
    }

    pub fn give(&mut self, player: PlayerId, x: i32) -> ActorId {
        let hero = self.spawn("Hero", x);
        self.hub.control(player, hero);
        hero
    }

    /// The milliseconds until a player's tap shows in their own world.
    #[track_caller]
    pub fn felt_delay(&mut self, player: PlayerId) -> u64 {
        let hero = self[player].controlled()[0];
        let before = value(self[player].world(), hero, "Shots");
        self.tap(player);
        self.until(|game| value(game[player].world(), hero, "Shots") > before)
    }

    /// In the relay's world.
    pub fn truth(&self, actor: ActorId, attribute: &str) -> i64 {
        value(self.hub.world(), actor, attribute).unwrap()
    }

    /// The relay's world time, in milliseconds.
    pub fn time(&self) -> i64 {
        millis(self.hub.world().time())
    }

    /// The milliseconds by which a player's world is ahead of the relay's.
    pub fn lead(&self, player: PlayerId) -> i64 {
        millis(self[player].world().time()) - self.time()
    }

    /// What a peer has said of others' and its own comings and goings since the start.
    pub fn comings_and_goings(&mut self, player: PlayerId) -> Vec<PlayerEvent> {
        use PlayerEvent::{Arrived, Departed};
        let is_one = |it: &&PlayerEvent| matches!(it, Arrived { tick: 1.., .. } | Departed { tick: 1.., .. });
        self.heard(player).iter().filter(is_one).cloned().collect()
    }

    /// The world times at which the relay has started an actor's abilities.
    pub fn starts(&mut self, actor: ActorId) -> Vec<Num> {
        let is_start = |it: &&Event| matches!(it.kind, EventKind::AbilityStarted { .. }) && it.actor() == Some(actor);
        self.happened().iter().filter(is_start).map(|it| it.time).collect()
    }

    /// Ends the match. Every peer must then agree with the relay.
    #[track_caller]
    pub fn end(&mut self) {
        self.hub.finish();
        self.until(|game| game.hub.is_settled() && game.spokes().all(|it| it.1.pending_inputs() == 0));
        for player in self.spokes().map(|it| it.0).collect::<Vec<_>>() {
            assert_eq!(self.hub.diff(player, self[player].world()), None, "{player:?}");
        }
    }

    /// As `end`, and no packet may have been thrown away. Nor may a desync have happened, since a save would hide it.
    #[track_caller]
    pub fn settle(&mut self) {
        self.end();
        assert_eq!(self.bad_packets, []);
        assert_eq!(self.told().iter().find(|it| matches!(it, RefereeEvent::Desync { .. })), None);
    }
}
