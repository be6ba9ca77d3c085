//! A server's match between two heroes of `game.ron`.

use gas_core::{ActorId, AttributeId, Command, EffectId, Library, Op, Refusal, World};
use gas_net::{Conditions, Player, PlayerId, Referee, Rejection, Server, ServerConfig, Simulation, Verdict};

pub use crate::harness::{ANA, BO, CY, GAME, cut, lag, lossy, millis, ms, runs, spawn, value};

pub fn config(change: impl FnOnce(&mut ServerConfig)) -> ServerConfig {
    let mut config = ServerConfig::default();
    change(&mut config);
    config
}

pub fn refused(refusal: Refusal) -> Option<Verdict> {
    Some(Verdict::Rejected(Rejection::Refused(refusal)))
}

pub fn apply(world: &mut World, effect: &str, on: ActorId) {
    world.apply(on, EffectId::named(effect), on).unwrap();
}

pub fn set(world: &mut World, on: ActorId, attribute: &str, value: i32) {
    let (attribute, value) = (AttributeId::named(attribute), value.into());
    world.execute(&Command::Modify { source: on, attribute, op: Op::Override, value, on, tags: Vec::new() }).unwrap();
}

pub type Match<S = World> = crate::harness::Match<Server<S>>;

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

impl<S: Simulation + 'static> Match<S> {
    pub fn new(library: Library, config: ServerConfig, conditions: Conditions, wrap: fn(World) -> S) -> Self {
        let server = Server::new(wrap(World::new(&library, 7).unwrap()), config);
        Self::around(server, conditions, move || wrap(World::new(&library, 0).unwrap()))
    }

    pub fn truth(&mut self) -> &mut World {
        self.hub.world_mut()
    }

    pub fn give(&mut self, player: PlayerId, archetype: &str, x: i32) -> ActorId {
        let actor = spawn(self.truth(), archetype, x);
        self.hub.control(player, actor);
        actor
    }

    /// Ends the match. Every client must then agree with the server, and no packet have been thrown away.
    #[track_caller]
    pub fn settle(&mut self) {
        self.hub.finish();
        self.until(|game| game.hub.is_settled());
        for player in self.spokes().map(|it| it.0).collect::<Vec<_>>() {
            assert_eq!(
                (self.hub.diff(player, self[player].world()), self[player].pending_inputs()),
                (None, 0),
                "{player:?}"
            );
        }
        assert_eq!(self.bad_packets, []);
    }
}
