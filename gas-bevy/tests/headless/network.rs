//! Apps that play together over loopback UDP.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use gas_bevy::*;
use gas_core::{AbilityId, Point, Refusal, Spawn, World};
use gas_net::udp::{ClientSocket, ServerSocket};
use gas_net::{
    Client, Conditions, Listen, Pacing, Peer, Player, PlayerId, Referee, RefereeEvent, Rejection, Relay, RelayConfig,
    Server, ServerConfig,
};

use crate::game::{Game, MAGE, RULES};

const GUEST: PlayerId = PlayerId(1);

struct Match {
    hub: Game,
    guest: Game,
    address: SocketAddr,
}

fn server(world: World) -> Server<World> {
    let mut config = ServerConfig::default();
    config.share_assets = true;
    Server::new(world, config)
}

fn socket(address: SocketAddr) -> ClientSocket {
    ClientSocket::unguarded(address, GUEST).unwrap().with_lag(Conditions::with_round_trip(Duration::from_millis(200)))
}

impl Match {
    /// The guest has a mage at the origin, and another stands at 5.
    fn new<P: Player + Send + Sync + 'static>(
        host: fn(World, ServerSocket) -> Session,
        player: fn(World) -> P,
    ) -> Self {
        let address = Arc::new(OnceLock::new());
        let bound = address.clone();
        let mut hub = Game::started(GasPlugin::new("game").session(move |library| {
            let socket = ServerSocket::unguarded("127.0.0.1:0".parse()?)?;
            bound.set(socket.address()).unwrap();
            Ok(host(World::new(library, 7)?, socket))
        }));
        hub.mage(5.0);
        hub.app.add_observer(|news: On<RefereeNews>, mut commands: Commands| {
            if let RefereeEvent::Joined { player: GUEST, .. } = news.0 {
                commands.spawn((NewActor(Spawn::new(MAGE)), ControlledBy(GUEST)));
            }
        });
        let address = *address.get().unwrap();
        let join = move |library: &_| Ok(Session::player(player(World::new(library, 0)?), socket(address)));
        let mut game = Self { hub, guest: Game::started(GasPlugin::new("game").session(join)), address };
        game.until(|game| !game.guest.all::<Controlled>().is_empty());
        game.frames(150);
        game
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.hub.frames(1);
            self.guest.frames(1);
            // Loopback is not instant on every system.
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        assert!((0..5000).any(|_| (self.frames(1), done(self)).1), "it never happens");
    }

    /// The guest's entities.
    fn mages(&mut self) -> (Entity, Entity) {
        let own = self.guest.all::<Controlled>()[0];
        (own, self.guest.all::<Actor>().into_iter().find(|&it| it != own).unwrap())
    }

    fn on_hub(&self, of_guest: Entity) -> Entity {
        self.hub.session().entity(self.guest.actor(of_guest).unwrap().0).unwrap()
    }

    fn play_a_round(&mut self) {
        let (ana, bo) = self.mages();
        self.guest.observe::<Cue>();
        self.guest.observe::<Refused>();
        self.guest.press(ana, "Zap", bo).unwrap();
        self.frames(2);
        assert_eq!(self.guest.heard::<Cue>().len(), 1, "it is predicted");
        assert_eq!(self.hub.health(self.on_hub(bo)), 100.0);

        _ = self.guest.press(ana, "Zap", bo);
        self.guest.press(ana, "Walk", Vec2::new(0.0, 1.0)).unwrap();
        self.frames(60);
        assert_eq!((self.guest.health(bo), self.hub.health(self.on_hub(bo))), (75.0, 75.0));
        assert_eq!((self.guest.translation(ana).y, self.hub.translation(self.on_hub(ana)).y), (1.0, 1.0));
        assert_eq!(self.guest.heard::<Cue>().len(), 1);
        let [refused] = self.guest.heard::<Refused>() else { panic!() };
        assert!(matches!(refused.rejection, Rejection::Refused(Refusal::Cooldown { .. })) && refused.entity == ana);
        let round_trip = self.guest.session().stats().unwrap().round_trip.unwrap();
        assert!((200..300).contains(&round_trip.as_millis()), "{round_trip:?}");

        let despawn = gas_core::Command::Despawn { actor: self.guest.actor(bo).unwrap().0 };
        assert_eq!(
            self.guest.app.world_mut().resource_mut::<Session>().execute(&despawn),
            Err(CommandError::NoAuthority)
        );
        let on_hub = self.on_hub(bo);
        self.hub.app.world_mut().despawn(on_hub);
        self.frames(30);
        assert_eq!(self.guest.all::<Transform>(), [ana]);
    }
}

#[test]
fn a_client_plays_with_a_server() {
    Match::new(|world, socket| Session::referee(server(world), socket), Client::new).play_a_round();
}

#[test]
fn a_rollback_peer_plays_with_a_relay() {
    let relay = |world, socket| Session::referee(Relay::new(world, RelayConfig::new(Pacing::ROLLBACK)), socket);
    Match::new(relay, Peer::new).play_a_round();
}

#[test]
fn a_host_plays_too_and_moves_actors_by_their_transforms() {
    let listen = |world: World, socket| {
        let player = Client::new(World::new(world.library(), 0).unwrap());
        Session::listen(Listen::new(server(world), PlayerId(0), player), socket)
    };
    let mut game = Match::new(listen, Client::new);
    game.play_a_round();

    let own = game.hub.spawn((NewActor(Spawn::new(MAGE).at(Point::new(9, 9)).host_moved()), ControlledBy(PlayerId(0))));
    game.hub.app.world_mut().get_mut::<Transform>(own).unwrap().translation.y = 2.0;
    game.frames(40);
    game.hub.press(own, "Bolt", Target::NONE).unwrap();
    game.frames(10);
    assert_eq!((game.hub.all::<Controlled>(), game.hub.all::<Actor>().len()), (vec![own], 2));
    assert_eq!((game.hub.all::<Projectile>().len(), game.guest.all::<Projectile>().len()), (1, 1));
    assert_eq!(game.hub.session().stats().unwrap().inputs, 1);
    let (_, seen) = game.mages();
    assert_eq!(game.guest.translation(seen).y, 2.0);

    let bot = game.hub.mage(8.0);
    game.frames(40);
    game.hub.observe::<Refused>();
    (0..2).for_each(|_| _ = game.hub.press(bot, "Zap", own));
    game.frames(10);
    assert!(game.hub.session().actor(bot).unwrap().ability(AbilityId::named("Zap")).unwrap().cooling().is_some());
    assert!(matches!(game.hub.heard::<Refused>(), [refused] if refused.entity == bot));
}

#[test]
fn an_edit_on_the_server_reaches_its_client() {
    let mut game = Match::new(|world, socket| Session::referee(server(world), socket), Client::new);
    let (ana, bo) = game.mages();
    game.guest.observe::<LibraryLoaded>();
    game.hub.save_file("game/rules.ron", &RULES.replace("-25", "-40"));
    game.until(|game| !game.guest.heard::<LibraryLoaded>().is_empty());
    game.frames(50);
    game.guest.press(ana, "Zap", bo).unwrap();
    game.frames(30);
    assert_eq!(game.guest.health(bo), 60.0);
}

#[test]
fn a_player_whose_connection_is_replaced_keeps_their_entities_and_hears_when_it_ends() {
    let mut game = Match::new(|world, socket| Session::referee(server(world), socket), Client::new);
    let (ana, bo) = game.mages();
    game.guest.app.world_mut().resource_mut::<Session>().reconnect(socket(game.address));
    game.frames(150);
    game.guest.press(ana, "Zap", bo).unwrap();
    game.frames(30);
    assert_eq!(game.guest.health(bo), 75.0);
    let mut session = game.hub.app.world_mut().resource_mut::<Session>();
    assert_eq!(session.machine_mut::<Server<World>>().unwrap().players().collect::<Vec<_>>(), [GUEST]);

    game.guest.observe::<Disconnected>();
    game.hub.app.world_mut().remove_resource::<Session>();
    game.frames(30);
    assert_eq!(game.guest.heard::<Disconnected>().len(), 1);
}

#[test]
fn a_predicted_summon_whose_id_goes_to_another_does_not_pass_its_entity_on() {
    let mut game = Match::new(|world, socket| Session::referee(server(world), socket), Client::new);
    let (ana, bo) = game.mages();
    game.guest.press(ana, "Summon", Target::NONE).unwrap();
    game.hub.press(game.on_hub(bo), "Summon", Target::NONE).unwrap();
    game.frames(2);
    let predicted = game.guest.all::<Actor>().into_iter().find(|it| ![ana, bo].contains(it)).unwrap();
    game.frames(25);

    let of_bo = |&it: &Entity| game.guest.session().actor(it).unwrap().owner() == game.guest.actor(bo).map(|it| it.0);
    let all: Vec<Entity> =
        game.guest.session().world().actors().flat_map(|it| game.guest.session().entity(it.id())).collect();
    assert_eq!(all.len(), 4);
    assert_ne!(all.into_iter().find(of_bo).unwrap(), predicted);
}
