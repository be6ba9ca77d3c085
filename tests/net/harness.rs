//! A match in either model, which keeps all that its machines tell their hosts.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use gas_core::{AbilityId, ActorId, Aim, ArchetypeId, AttributeId, Event, EventKind, Num, Point, Spawn, TagId, World};
use gas_net::{
    BadPacket, Client, Conditions, CueStatus, Direction, Network, Packet, Peer, Player, PlayerEvent, PlayerId,
    Prediction, Referee, RefereeEvent, Relay, Rig, Server, Simulation, Spoke, Verdict,
};

pub const GAME: &str = include_str!("authority/game.ron");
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

pub fn millis(number: Num) -> i64 {
    number.millionths() / 1000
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

/// A tap that loses all of one player's packets one way.
pub fn cut(player: PlayerId, direction: Direction) -> impl FnMut(PlayerId, Direction, &mut Packet) -> bool {
    move |whose, way, _| (whose, way) != (player, direction)
}

/// A hub, with the kind of machine that joins it.
pub trait Model: Referee {
    type Machine: Player<Simulation = Self::Simulation>;

    fn machine(simulation: Self::Simulation, spectator: bool) -> Self::Machine;
}

impl<S: Simulation> Model for Server<S> {
    type Machine = Client<S>;

    fn machine(simulation: S, spectator: bool) -> Client<S> {
        if spectator { Client::spectator(simulation) } else { Client::new(simulation) }
    }
}

impl<S: Simulation> Model for Relay<S> {
    type Machine = Peer<S>;

    fn machine(simulation: S, spectator: bool) -> Peer<S> {
        if spectator { Peer::spectator(simulation) } else { Peer::new(simulation) }
    }
}

/// A client or peer with a clock of its own, whose process can be suspended. Packets wait for it meanwhile, as in a socket.
pub struct Machine<P> {
    player: P,
    pub is_paused: bool,
    /// What its clock counts in a second. Set it before the machine joins.
    pub second_in_millis: u32,
    unread: Vec<Vec<u8>>,
}

impl<P> Machine<P> {
    fn clock(&self, now: Duration) -> Duration {
        now * self.second_in_millis / 1000
    }
}

impl<P> From<P> for Machine<P> {
    fn from(player: P) -> Self {
        Self { player, is_paused: false, second_in_millis: 1000, unread: Vec::new() }
    }
}

impl<P> Deref for Machine<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.player
    }
}

impl<P> DerefMut for Machine<P> {
    fn deref_mut(&mut self) -> &mut P {
        &mut self.player
    }
}

impl<P: Spoke> Spoke for Machine<P> {
    fn handle_connect(&mut self) {
        self.player.handle_connect();
    }

    fn handle_packet(&mut self, now: Duration, bytes: &[u8]) -> Result<(), BadPacket> {
        if self.is_paused || !self.unread.is_empty() {
            self.unread.push(bytes.to_vec());
            return Ok(());
        }
        self.player.handle_packet(self.clock(now), bytes)
    }

    fn update(&mut self, now: Duration) {
        if !self.is_paused {
            let now = self.clock(now);
            self.unread.drain(..).for_each(|bytes| self.player.handle_packet(now, &bytes).unwrap());
            self.player.update(now);
        }
    }

    fn poll_packet(&mut self) -> Option<Packet> {
        if self.is_paused { None } else { self.player.poll_packet() }
    }
}

pub struct Match<R: Model> {
    rig: Rig<R, Machine<R::Machine>>,
    blank: Box<dyn Fn() -> R::Simulation>,
    heard: BTreeMap<PlayerId, Vec<PlayerEvent>>,
    told: Vec<RefereeEvent>,
    happened: Vec<Event>,
}

impl<R: Model> Deref for Match<R> {
    type Target = Rig<R, Machine<R::Machine>>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl<R: Model> DerefMut for Match<R> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rig
    }
}

impl<R: Model> Match<R> {
    /// Nobody has joined.
    pub fn around(hub: R, conditions: Conditions, blank: impl Fn() -> R::Simulation + 'static) -> Self {
        let (heard, told, happened) = Default::default();
        Self { rig: Rig::new(hub, Network::new(1, conditions)), blank: Box::new(blank), heard, told, happened }
    }

    /// What a player's machine is made with.
    pub fn blank(&self) -> R::Simulation {
        (self.blank)()
    }

    /// Connects a new machine, which is ready.
    pub fn enter(&mut self, player: PlayerId) {
        let mut machine = R::machine(self.blank(), false);
        machine.set_ready();
        self.heard.remove(&player);
        self.join(player, machine.into());
    }

    pub fn watch(&mut self, player: PlayerId) {
        let machine = R::machine(self.blank(), true);
        self.join(player, machine.into());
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
    pub fn press(&mut self, player: PlayerId, ability: &str, aim: impl Into<Aim>) -> Prediction {
        let by = self[player].controlled()[0];
        self[player].press(by, AbilityId::named(ability), aim).unwrap()
    }

    #[track_caller]
    pub fn tap(&mut self, player: PlayerId) -> Prediction {
        self.press(player, "Tap", Aim::NONE)
    }

    /// All that the hub has said, but for its world's events.
    pub fn told(&mut self) -> &[RefereeEvent] {
        while let Some(event) = self.rig.hub.poll_event() {
            match event {
                RefereeEvent::World(event) => self.happened.push(event),
                event => self.told.push(event),
            }
        }
        &self.told
    }

    /// The events of the hub's world.
    pub fn happened(&mut self) -> &[Event] {
        self.told();
        &self.happened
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

    /// What a player has said of the match and its own place in it.
    pub fn milestones(&mut self, player: PlayerId) -> Vec<PlayerEvent> {
        use PlayerEvent::{Ended, Joined, Lost, Refused, Reloaded, Started};
        let is_milestone = |it: &&PlayerEvent| matches!(it, Joined | Refused(_) | Started | Lost | Reloaded | Ended);
        self.heard(player).iter().filter(is_milestone).cloned().collect()
    }

    /// What a player has said of its world.
    pub fn changes(&mut self, player: PlayerId) -> Vec<(ActorId, EventKind)> {
        let change = |it: &PlayerEvent| match it {
            PlayerEvent::World(event) => Some((event.actor()?, event.kind.clone())),
            _ => None,
        };
        self.heard(player).iter().filter_map(change).collect()
    }

    #[track_caller]
    pub fn verdict(&mut self, player: PlayerId, input: Prediction) -> Option<Verdict> {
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
}
