//! The four things that a session can run, behind one face.

use std::any::Any;
use std::time::Duration;

use gas_core::{ActorId, Command, Library, Mismatch, Point, ProjectileId, Refusal, Reloaded, World};
use gas_net::{
    Hub, HubTransport, InputError, Listen, Player, PlayerEvent, PlayerId, PlayerStats, Prediction, Referee,
    RefereeEvent, Simulation, Spoke, SpokeTransport,
};

/// What the plugin needs of a [`Referee`], which cannot be a trait object itself.
pub(crate) trait AnyReferee: Hub + Any + Send + Sync {
    fn world(&self) -> &World;
    fn poll(&mut self) -> Option<RefereeEvent>;
    fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal>;
    fn control(&mut self, player: Option<PlayerId>, actor: ActorId);
    fn round_trips(&self) -> Vec<(PlayerId, Option<Duration>)>;
    fn reload(&mut self, library: &Library) -> Option<Result<Reloaded, Mismatch>>;
}

impl<R: Referee + Send + Sync + 'static> AnyReferee for R {
    fn world(&self) -> &World {
        self.simulation().world()
    }

    fn poll(&mut self) -> Option<RefereeEvent> {
        self.poll_event()
    }

    fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        Referee::execute(self, command)
    }

    fn control(&mut self, player: Option<PlayerId>, actor: ActorId) {
        Referee::control(self, player, actor);
    }

    fn round_trips(&self) -> Vec<(PlayerId, Option<Duration>)> {
        self.players().map(|player| (player, self.round_trip(player))).collect()
    }

    fn reload(&mut self, library: &Library) -> Option<Result<Reloaded, Mismatch>> {
        self.reload_for_all(library)
    }
}

/// The same for a [`Player`].
pub(crate) trait AnyPlayer: Spoke + Any + Send + Sync {
    fn world(&self) -> &World;
    fn poll(&mut self) -> Option<PlayerEvent>;
    fn controlled(&self) -> &[ActorId];
    fn stats(&self) -> PlayerStats;
    fn position(&self, actor: ActorId) -> Option<Point>;
    fn projectile_position(&self, projectile: ProjectileId) -> Option<Point>;
    /// `None` if the command is no input.
    fn input(&mut self, command: &Command) -> Option<Result<Prediction, InputError>>;
}

impl<P: Player + Send + Sync + 'static> AnyPlayer for P {
    fn world(&self) -> &World {
        self.simulation().world()
    }

    fn poll(&mut self) -> Option<PlayerEvent> {
        self.poll_event()
    }

    fn controlled(&self) -> &[ActorId] {
        Player::controlled(self)
    }

    fn stats(&self) -> PlayerStats {
        Player::stats(self)
    }

    fn position(&self, actor: ActorId) -> Option<Point> {
        Player::position(self, actor)
    }

    fn projectile_position(&self, projectile: ProjectileId) -> Option<Point> {
        Player::projectile_position(self, projectile)
    }

    fn input(&mut self, command: &Command) -> Option<Result<Prediction, InputError>> {
        Some(match *command {
            Command::Press { by, ability, aim } => self.press(by, ability, aim),
            Command::Release { by, ability } => self.release(by, ability),
            Command::Aim { by, aim } => self.aim(by, aim),
            Command::Stop { by, ability } => self.stop(by, ability),
            _ => return None,
        })
    }
}

pub(crate) trait AnyListen: Hub + Send + Sync {
    fn halves(&self) -> (&dyn AnyReferee, &dyn AnyPlayer);
    fn halves_mut(&mut self) -> (&mut dyn AnyReferee, &mut dyn AnyPlayer);
}

impl<R: Referee + Send + Sync + 'static, P: Player + Send + Sync + 'static> AnyListen for Listen<R, P> {
    fn halves(&self) -> (&dyn AnyReferee, &dyn AnyPlayer) {
        (&self.referee, &self.player)
    }

    fn halves_mut(&mut self) -> (&mut dyn AnyReferee, &mut dyn AnyPlayer) {
        (&mut self.referee, &mut self.player)
    }
}

type ToSpokes = Box<dyn HubTransport + Send + Sync>;

pub(crate) enum Machine {
    Offline(Box<World>),
    Referee(Box<dyn AnyReferee>, ToSpokes),
    Player(Box<dyn AnyPlayer>, Box<dyn SpokeTransport + Send + Sync>),
    Listen(Box<dyn AnyListen>, ToSpokes),
}

impl Machine {
    pub fn referee(&self) -> Option<&dyn AnyReferee> {
        match self {
            Self::Referee(referee, _) => Some(&**referee),
            Self::Listen(listen, _) => Some(listen.halves().0),
            _ => None,
        }
    }

    pub fn referee_mut(&mut self) -> Option<&mut dyn AnyReferee> {
        match self {
            Self::Referee(referee, _) => Some(&mut **referee),
            Self::Listen(listen, _) => Some(listen.halves_mut().0),
            _ => None,
        }
    }

    pub fn player(&self) -> Option<&dyn AnyPlayer> {
        match self {
            Self::Player(player, _) => Some(&**player),
            Self::Listen(listen, _) => Some(listen.halves().1),
            _ => None,
        }
    }

    pub fn player_mut(&mut self) -> Option<&mut dyn AnyPlayer> {
        match self {
            Self::Player(player, _) => Some(&mut **player),
            Self::Listen(listen, _) => Some(listen.halves_mut().1),
            _ => None,
        }
    }

    /// The world that is shown here.
    pub fn world(&self) -> &World {
        match self {
            Self::Offline(world) => world,
            Self::Referee(referee, _) => referee.world(),
            Self::Player(player, _) => player.world(),
            Self::Listen(listen, _) => listen.halves().1.world(),
        }
    }

    /// The world that has the last word, if it is here.
    pub fn authority(&self) -> Option<&World> {
        if let Self::Offline(world) = self { Some(world) } else { self.referee().map(AnyReferee::world) }
    }

    pub fn receive(&mut self, now: Duration) {
        let serve = |hub: &mut dyn Hub, transport: &mut ToSpokes| {
            for (player, bad) in transport.receive(now, hub) {
                log::debug!("player {} sent a bad packet: {bad}", player.0);
            }
            hub.update(now);
        };
        match self {
            Self::Offline(_) => {}
            Self::Referee(referee, transport) => serve(&mut **referee, transport),
            Self::Listen(listen, transport) => serve(&mut **listen, transport),
            Self::Player(player, transport) => {
                if let Some(bad) = transport.receive(now, &mut **player) {
                    log::warn!("the hub sent a bad packet: {bad}");
                }
                player.update(now);
            }
        }
    }

    pub fn send(&mut self) {
        match self {
            Self::Offline(_) => {}
            Self::Referee(referee, transport) => transport.send(&mut **referee),
            Self::Listen(listen, transport) => transport.send(&mut **listen),
            Self::Player(player, transport) => transport.send(&mut **player),
        }
    }
}
