//! A match between two heroes of `game.ron`, which keeps all that its machines tell their hosts.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, AttributeId, Command, EffectId, EventKind, Library, Num, Op, Point, Refusal,
    Spawn, TagId, World,
};
use gas_net::{
    BadPacket, Client, Conditions, CueStatus, Direction, Network, Packet, Player, PlayerEvent, PlayerId, Predicted,
    Referee, RefereeEvent, Rejection, Rig, Server, ServerConfig, Simulation, Spoke, Verdict,
};

pub const GAME: &str = include_str!("game.ron");
pub const ANA: PlayerId = PlayerId(1);
pub const BO: PlayerId = PlayerId(2);
/// Has no actor.
pub const CY: PlayerId = PlayerId(3);

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn lag(round_trip: u64) -> Conditions {
    Conditions::with_round_trip(ms(round_trip))
}

pub fn lossy(round_trip: u64, loss: i32) -> Conditions {
    let mut conditions = lag(round_trip);
    conditions.loss = loss.into();
    conditions
}

pub fn config(change: impl FnOnce(&mut ServerConfig)) -> ServerConfig {
    let mut config = ServerConfig::default();
    change(&mut config);
    config
}

pub fn refused(refusal: Refusal) -> Option<Verdict> {
    Some(Verdict::Rejected(Rejection::Refused(refusal)))
}

/// `None` if the world lacks the actor or the attribute.
pub fn value(world: &World, actor: ActorId, attribute: &str) -> Option<i64> {
    world.actor(actor).ok()?.attribute(AttributeId::named(attribute)).ok().map(Num::floor_to_int)
}

pub fn runs(world: &World, actor: ActorId, ability: &str) -> usize {
    world.actor(actor).unwrap().runs().filter(|run| run.ability() == AbilityId::named(ability)).count()
}

pub fn spawn(world: &mut World, archetype: &str, x: i32) -> ActorId {
    world.spawn(Spawn::new(ArchetypeId::named(archetype)).at(Point::new(x, 0))).unwrap()
}

pub fn apply(world: &mut World, effect: &str, on: ActorId) {
    world.apply(on, EffectId::named(effect), on).unwrap();
}

pub fn set(world: &mut World, on: ActorId, attribute: &str, value: i32) {
    let (attribute, value) = (AttributeId::named(attribute), value.into());
    world.execute(&Command::Modify { source: on, attribute, op: Op::Override, value, on, tags: Vec::new() }).unwrap();
}

/// A client whose process can be suspended. Packets wait for it meanwhile, as in a socket.
pub struct Machine<S> {
    pub client: Client<S>,
    pub is_paused: bool,
    unread: Vec<Vec<u8>>,
}

impl<S> From<Client<S>> for Machine<S> {
    fn from(client: Client<S>) -> Self {
        Self { client, is_paused: false, unread: Vec::new() }
    }
}

impl<S> Deref for Machine<S> {
    type Target = Client<S>;

    fn deref(&self) -> &Client<S> {
        &self.client
    }
}

impl<S> DerefMut for Machine<S> {
    fn deref_mut(&mut self) -> &mut Client<S> {
        &mut self.client
    }
}

impl<S: Simulation> Spoke for Machine<S> {
    fn handle_connect(&mut self) {
        self.client.handle_connect();
    }

    fn handle_packet(&mut self, now: Duration, bytes: &[u8]) -> Result<(), BadPacket> {
        if self.is_paused || !self.unread.is_empty() {
            self.unread.push(bytes.to_vec());
            return Ok(());
        }
        self.client.handle_packet(now, bytes)
    }

    fn update(&mut self, now: Duration) {
        if !self.is_paused {
            self.unread.drain(..).for_each(|bytes| self.client.handle_packet(now, &bytes).unwrap());
            self.client.update(now);
        }
    }

    fn poll_packet(&mut self) -> Option<Packet> {
        if self.is_paused { None } else { self.client.poll_packet() }
    }
}

pub struct Match<S = World> {
    rig: Rig<Server<S>, Machine<S>>,
    library: Library,
    wrap: fn(World) -> S,
    heard: BTreeMap<PlayerId, Vec<PlayerEvent>>,
    told: Vec<RefereeEvent>,
}

impl<S> Deref for Match<S> {
    type Target = Rig<Server<S>, Machine<S>>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl<S> DerefMut for Match<S> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rig
    }
}

/// The heroes of `ANA` and `BO` stand 5 apart. Nobody has joined.
pub fn staged(config: ServerConfig, conditions: Conditions) -> (Match, ActorId, ActorId) {
    let mut game = Match::new(gas_tests::library(GAME), config, conditions, |world| world);
    let (ana, bo) = (game.give(ANA, "Hero", 0), game.give(BO, "Hero", 5));
    (game, ana, bo)
}

pub fn duel_with(config: ServerConfig, conditions: Conditions) -> (Match, ActorId, ActorId) {
    let (mut game, ana, bo) = staged(config, conditions);
    game.start(&[ANA, BO]);
    (game, ana, bo)
}

pub fn duel(round_trip: u64) -> (Match, ActorId, ActorId) {
    duel_with(ServerConfig::default(), lag(round_trip))
}

impl<S: Simulation> Match<S> {
    pub fn new(library: Library, config: ServerConfig, conditions: Conditions, wrap: fn(World) -> S) -> Self {
        let server = Server::new(wrap(World::new(&library, 7).unwrap()), config);
        let rig = Rig::new(server, Network::new(1, conditions));
        Self { rig, library, wrap, heard: BTreeMap::new(), told: Vec::new() }
    }

    pub fn truth(&mut self) -> &mut World {
        self.hub.world_mut()
    }

    pub fn give(&mut self, player: PlayerId, archetype: &str, x: i32) -> ActorId {
        let actor = spawn(self.truth(), archetype, x);
        self.hub.control(player, actor);
        actor
    }

    /// What a client is made with.
    pub fn blank(&self) -> S {
        (self.wrap)(World::new(&self.library, 0).unwrap())
    }

    /// Connects a new machine, which is ready.
    pub fn enter(&mut self, player: PlayerId) {
        let mut client = Client::new(self.blank());
        client.set_ready();
        self.heard.remove(&player);
        self.join(player, client.into());
    }

    pub fn watch(&mut self, player: PlayerId) {
        let client = Client::spectator(self.blank());
        self.join(player, client.into());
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
            assert!(self.now() - began < ms(20_000), "it never came about");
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

    pub fn heard(&mut self, player: PlayerId) -> &[PlayerEvent] {
        let heard = self.heard.entry(player).or_default();
        heard.extend(std::iter::from_fn(|| self.rig[player].poll_event()));
        heard
    }

    /// What a client has said of the match and its own place in it.
    pub fn milestones(&mut self, player: PlayerId) -> Vec<PlayerEvent> {
        let is_play =
            |it: &&PlayerEvent| matches!(it, PlayerEvent::World(_) | PlayerEvent::Cue(_) | PlayerEvent::Verdict(..));
        self.heard(player).iter().filter(|it| !is_play(it)).cloned().collect()
    }

    /// What a client has said of its world.
    pub fn changes(&mut self, player: PlayerId) -> Vec<(ActorId, EventKind)> {
        let change = |it: &PlayerEvent| match it {
            PlayerEvent::World(event) => Some((event.actor()?, event.kind.clone())),
            _ => None,
        };
        self.heard(player).iter().filter_map(change).collect()
    }

    /// All that the server has said, but for its world's events.
    pub fn told(&mut self) -> &[RefereeEvent] {
        let events = std::iter::from_fn(|| self.rig.hub.poll_event());
        self.told.extend(events.filter(|event| !matches!(event, RefereeEvent::World(_))));
        &self.told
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

    /// Ends the match. Every client must then agree with the server, and no packet have been thrown away.
    #[track_caller]
    pub fn settle(&mut self) {
        self.hub.finish();
        self.until(|game| game.hub.is_settled());
        for player in self.spokes().map(|it| it.0).collect::<Vec<_>>() {
            assert_eq!((self.hub.diff(player, self[player].world()), self[player].pending()), (None, 0), "{player:?}");
        }
        assert_eq!(self.bad_packets, []);
    }
}
