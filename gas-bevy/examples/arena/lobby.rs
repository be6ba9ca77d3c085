//! Starting a match, and giving each player a hero.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;
use gas_bevy::{ControlledBy, NewActor, RefereeNews, Session};
use gas_core::{Library, Point, Spawn, World};
use gas_net::udp::{ClientSocket, ServerSocket};
use gas_net::{
    Client, Conditions, Listen, Pacing, Peer, Player, PlayerId, Referee, RefereeEvent, Relay, RelayConfig, Server,
    ServerConfig,
};

use crate::stage::{Place, Stage};

const HOST: PlayerId = PlayerId(0);
const HEROES: [&str; 6] = ["Cinderwright", "Ironjaw", "Nightjar", "Lamplighter", "Rimecaller", "Houndkeeper"];

/// Fight bots in the sample arena, alone or over UDP.
#[derive(Resource, clap::Parser, Clone, Debug)]
pub struct Options {
    /// Play, and let others join.
    #[arg(long, group = "online")]
    host: bool,
    /// Let others join, with no window.
    #[arg(long, group = "online")]
    pub serve: bool,
    /// Join a match that is hosted or served.
    #[arg(long, group = "online")]
    join: bool,
    /// Where the match is. Anybody who can reach it can join.
    #[arg(long, default_value = "127.0.0.1:4650", requires = "online")]
    address: SocketAddr,
    /// Send only inputs. Give this to every machine of the match.
    #[arg(long, requires = "online")]
    rollback: bool,
    /// Add this much to the round trip.
    #[arg(long, value_name = "MS", default_value_t = 0, requires = "join")]
    lag: u16,
    /// Lose this share of the packets.
    #[arg(long, value_name = "PERCENT", default_value_t = 0, requires = "join", value_parser = clap::value_parser!(i32).range(0..=100))]
    loss: i32,
    /// Whom to play, alone or as the host.
    #[arg(long, value_parser = HEROES, conflicts_with_all = ["join", "serve"])]
    hero: Option<String>,
}

type Started = Result<Session, Box<dyn Error + Send + Sync>>;

impl Options {
    pub fn session(&self, library: &Library) -> Started {
        let (world, own) = (World::new(library, std::process::id().into())?, World::new(library, 0)?);
        if !(self.host || self.serve || self.join) {
            Ok(Session::offline(world))
        } else if self.rollback {
            self.online(Relay::new(world, RelayConfig::new(Pacing::ROLLBACK)), Peer::new(own))
        } else {
            let mut config = ServerConfig::default();
            config.share_assets = true;
            self.online(Server::new(world, config), Client::new(own))
        }
    }

    fn online(
        &self,
        referee: impl Referee + Send + Sync + 'static,
        player: impl Player + Send + Sync + 'static,
    ) -> Started {
        if self.join {
            let mut lag = Conditions::with_round_trip(Duration::from_millis(self.lag.into()));
            lag.loss = self.loss.into();
            let socket = ClientSocket::unguarded(self.address, PlayerId(std::process::id().into()))?;
            return Ok(Session::player(player, socket.with_lag(lag)));
        }
        let socket = ServerSocket::unguarded(self.address)
            .map_err(|error| format!("cannot listen at {}: {error}", self.address))?;
        info!("listening at {}", socket.address());
        Ok(if self.host {
            Session::listen(Listen::new(referee, HOST, player), socket)
        } else {
            Session::referee(referee, socket)
        })
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, line_up).add_observer(on_news);
}

fn new_actor(library: &Library, place: &Place, archetype: &str) -> Option<NewActor> {
    let archetype = library.archetype(archetype).inspect_err(|error| error!("{error}")).ok()?;
    Some(NewActor(Spawn::new(archetype).team(place.team).at(Point::new(place.at.0, place.at.1))))
}

fn hero(library: &Library, stage: &Stage, options: &Options, player: PlayerId, turn: usize) -> Option<impl Bundle> {
    let seat = stage.seats.iter().cycle().nth(turn)?;
    let chosen = options.hero.as_ref().filter(|_| player == HOST).map(|hero| format!("{hero}Player"));
    Some((new_actor(library, seat, chosen.as_ref().unwrap_or(&seat.archetype))?, ControlledBy(player)))
}

fn line_up(
    session: If<Res<Session>>,
    stage: If<Res<Stage>>,
    options: Res<Options>,
    mut done: Local<bool>,
    mut commands: Commands,
) {
    if std::mem::replace(&mut *done, true) || options.join {
        return;
    }
    for actor in stage.cast.iter().filter_map(|place| new_actor(session.library(), place, &place.archetype)) {
        commands.spawn(actor);
    }
    if let Some(hero) = hero(session.library(), &stage, &options, HOST, 0).filter(|_| !options.serve) {
        commands.spawn(hero);
    }
}

fn on_news(
    news: On<RefereeNews>,
    (session, stage, options): (Res<Session>, If<Res<Stage>>, Res<Options>),
    heroes: Query<(Entity, &ControlledBy)>,
    mut joined: Local<usize>,
    mut commands: Commands,
) {
    match news.0 {
        RefereeEvent::Joined { player, spectator: false } if player != HOST => {
            info!("player {} has joined", player.0);
            if let Some(hero) = hero(session.library(), &stage, &options, player, *joined + usize::from(options.host)) {
                commands.spawn(hero);
            }
            *joined += 1;
        }
        RefereeEvent::Left(player) => {
            info!("player {} has left", player.0);
            heroes.iter().filter(|(_, by)| by.0 == player).for_each(|(hero, _)| commands.entity(hero).despawn());
        }
        _ => {}
    }
}
