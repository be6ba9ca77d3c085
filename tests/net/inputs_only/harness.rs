//! A match between the heroes of the other model's `game.ron`, which keeps all that its machines tell their hosts.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;
use std::time::Duration;

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, AttributeId, Command, EffectId, EventKind, GameState, Library, Num, Op,
    Point, Refusal, Replay, Spawn, TagId, World,
};
use gas_net::{
    BadPacket, Conditions, CueStatus, Direction, Network, Pacing, Packet, Peer, Player, PlayerEvent, PlayerId,
    Predicted, Referee, RefereeEvent, Relay, RelayConfig, Rig, Simulation, Spoke, Verdict,
};
use serde::{Deserialize, Serialize};

pub use crate::authority::harness::{ANA, BO, CY, lag, lossy, ms, runs, spawn, value};

pub const PRESETS: [Pacing; 3] = [Pacing::LOCKSTEP, Pacing::OPTIMISTIC, Pacing::ROLLBACK];

static LIBRARY: LazyLock<Library> = LazyLock::new(|| gas_tests::library(crate::authority::harness::GAME));

pub fn config(pacing: Pacing, change: impl FnOnce(&mut RelayConfig)) -> RelayConfig {
    let mut config = RelayConfig::new(pacing);
    change(&mut config);
    config
}

pub fn millis(number: Num) -> i64 {
    number.millionths() / 1000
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

/// A tap that loses all of one player's packets one way.
pub fn cut(player: PlayerId, direction: Direction) -> impl FnMut(PlayerId, Direction, &mut Packet) -> bool {
    move |whose, way, _| (whose, way) != (player, direction)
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

/// A peer with a clock of its own, whose process can be suspended. Packets wait for it meanwhile, as in a socket.
pub struct Machine {
    peer: Peer<Game>,
    pub is_paused: bool,
    /// What its clock counts in a second. Set it before the machine joins.
    pub second_in_millis: u32,
    unread: Vec<Vec<u8>>,
}

impl Machine {
    pub fn clock(&self, now: Duration) -> Duration {
        now * self.second_in_millis / 1000
    }
}

impl From<Peer<Game>> for Machine {
    fn from(peer: Peer<Game>) -> Self {
        Self { peer, is_paused: false, second_in_millis: 1000, unread: Vec::new() }
    }
}

impl Deref for Machine {
    type Target = Peer<Game>;

    fn deref(&self) -> &Peer<Game> {
        &self.peer
    }
}

impl DerefMut for Machine {
    fn deref_mut(&mut self) -> &mut Peer<Game> {
        &mut self.peer
    }
}

impl Spoke for Machine {
    fn handle_connect(&mut self) {
        self.peer.handle_connect();
    }

    fn handle_packet(&mut self, now: Duration, bytes: &[u8]) -> Result<(), BadPacket> {
        if self.is_paused || !self.unread.is_empty() {
            self.unread.push(bytes.to_vec());
            return Ok(());
        }
        self.peer.handle_packet(self.clock(now), bytes)
    }

    fn update(&mut self, now: Duration) {
        if !self.is_paused {
            let now = self.clock(now);
            self.unread.drain(..).for_each(|bytes| self.peer.handle_packet(now, &bytes).unwrap());
            self.peer.update(now);
        }
    }

    fn poll_packet(&mut self) -> Option<Packet> {
        if self.is_paused { None } else { self.peer.poll_packet() }
    }
}

pub struct Match {
    rig: Rig<Relay<Game>, Machine>,
    heard: BTreeMap<PlayerId, Vec<PlayerEvent>>,
    told: Vec<RefereeEvent>,
}

impl Deref for Match {
    type Target = Rig<Relay<Game>, Machine>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl DerefMut for Match {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rig
    }
}

/// The heroes of `ANA` and `BO` stand 5 apart. Nobody has joined.
pub fn staged(config: RelayConfig, conditions: Conditions) -> (Match, ActorId, ActorId) {
    // A test that loops over presets and fails shows which it had got to.
    println!("{:?}, {} Hz, {:?}", config.pacing, config.rate, conditions.round_trip);
    let rig = Rig::new(Relay::new(Game::new(7), config), Network::new(1, conditions));
    let mut game = Match { rig, heard: BTreeMap::new(), told: Vec::new() };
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

    /// Connects a new machine, which is ready.
    pub fn enter(&mut self, player: PlayerId) {
        self.heard.remove(&player);
        self.join(player, ready_peer().into());
    }

    pub fn watch(&mut self, player: PlayerId) {
        self.join(player, Peer::spectator(Game::new(0)).into());
    }

    pub fn start(&mut self, players: &[PlayerId]) {
        players.iter().for_each(|&player| self.enter(player));
        self.until(|game| game.hub.is_playing() && players.iter().all(|&player| game[player].is_playing()));
        self.wait(500);
    }

    pub fn wait(&mut self, millis: u64) {
        self.run_for(ms(millis));
    }

    /// `tap` is as for `Rig::step_with`.
    pub fn wait_with(&mut self, millis: u64, mut tap: impl FnMut(PlayerId, Direction, &mut Packet) -> bool) {
        let end = self.now() + ms(millis);
        while self.now() < end {
            self.step_with(&mut tap);
        }
    }

    /// Returns the milliseconds that it took.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> u64 {
        let began = self.now();
        while !done(self) {
            assert!(self.now() - began < ms(30_000), "it never came about");
            self.step();
        }
        (self.now() - began).as_millis() as u64
    }

    /// By the player's first actor.
    #[track_caller]
    pub fn press(&mut self, player: PlayerId, ability: &str, aim: impl Into<Aim>) -> Predicted {
        let by = self[player].controlled()[0];
        self[player].press(by, AbilityId::named(ability), aim).unwrap()
    }

    #[track_caller]
    pub fn tap(&mut self, player: PlayerId) -> Predicted {
        self.press(player, "Tap", Aim::NONE)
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

    pub fn all_of(&self, player: PlayerId, archetype: &str) -> Vec<ActorId> {
        let actors = self[player].world().actors();
        actors.filter(|it| it.archetype() == Some(ArchetypeId::named(archetype))).map(|it| it.id()).collect()
    }

    pub fn heard(&mut self, player: PlayerId) -> &[PlayerEvent] {
        let heard = self.heard.entry(player).or_default();
        heard.extend(std::iter::from_fn(|| self.rig[player].poll_event()));
        heard
    }

    /// What a peer has said of the match and its own place in it.
    pub fn milestones(&mut self, player: PlayerId) -> Vec<PlayerEvent> {
        use PlayerEvent::{Ended, Joined, Lost, Refused, Started};
        let is_milestone = |it: &&PlayerEvent| matches!(it, Joined | Refused(_) | Started | Lost | Ended);
        self.heard(player).iter().filter(is_milestone).cloned().collect()
    }

    /// What a peer has said of others' and its own comings and goings since the start.
    pub fn comings_and_goings(&mut self, player: PlayerId) -> Vec<PlayerEvent> {
        use PlayerEvent::{Arrived, Departed};
        let is_one = |it: &&PlayerEvent| matches!(it, Arrived { tick: 1.., .. } | Departed { tick: 1.., .. });
        self.heard(player).iter().filter(is_one).cloned().collect()
    }

    /// What a peer has said of its world.
    pub fn changes(&mut self, player: PlayerId) -> Vec<(ActorId, EventKind)> {
        let change = |it: &PlayerEvent| match it {
            PlayerEvent::World(event) => Some((event.actor()?, event.kind.clone())),
            _ => None,
        };
        self.heard(player).iter().filter_map(change).collect()
    }

    /// All that the relay has said.
    pub fn told(&mut self) -> &[RefereeEvent] {
        self.told.extend(std::iter::from_fn(|| self.rig.hub.poll_event()));
        &self.told
    }

    /// The world times at which the relay has started an actor's abilities.
    pub fn starts(&mut self, actor: ActorId) -> Vec<Num> {
        let start = |it: &RefereeEvent| match it {
            RefereeEvent::World(event) if matches!(event.kind, EventKind::AbilityStarted { .. }) => {
                (event.actor() == Some(actor)).then_some(event.time)
            }
            _ => None,
        };
        self.told().iter().filter_map(start).collect()
    }

    #[track_caller]
    pub fn verdict(&mut self, player: PlayerId, input: Predicted) -> Option<Verdict> {
        let mut verdicts = self.heard(player).iter().filter_map(|event| match *event {
            PlayerEvent::Verdict(key, verdict) if key == input.key => Some(verdict),
            _ => None,
        });
        let first = verdicts.next();
        assert_eq!(verdicts.next(), None, "a key has two verdicts");
        first
    }

    /// The news of one-off cues with a tag.
    pub fn cues(&mut self, player: PlayerId, name: &str) -> Vec<CueStatus> {
        let is_it = |kind: &EventKind| matches!(*kind, EventKind::Cue { tag, .. } if tag == TagId::named(name));
        let status = |event: &PlayerEvent| match event {
            PlayerEvent::Cue(news) if is_it(&news.event.kind) => Some(news.status),
            _ => None,
        };
        self.heard(player).iter().filter_map(status).collect()
    }

    /// Ends the match. Every peer must then agree with the relay.
    #[track_caller]
    pub fn end(&mut self) {
        self.hub.finish();
        self.until(|game| game.hub.is_settled() && game.spokes().all(|it| it.1.pending() == 0));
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
