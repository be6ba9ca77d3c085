//! The game that is being played on this machine.

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time};
use gas_core::{
    AbilityId, ActorId, ActorView, Command, Library, Mismatch, Num, NumError, Point, ProjectileId, Refusal, Reloaded,
    Role, World,
};
use gas_net::{
    HubTransport, InputError, Listen, Player, PlayerEvent, PlayerStats, PredictionKey, Referee, RefereeEvent,
    SpokeTransport,
};

use crate::machine::Machine;
use crate::ties::Ties;

/// What has yet to be told to the game.
pub(crate) enum News {
    World(gas_core::Event),
    Referee(RefereeEvent),
    Player(PlayerEvent),
    Disconnected,
}

/// Why a command came to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The rules refused it, or an entity has no actor.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A player can make no input now.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A translation is no position.
    #[error(transparent)]
    Position(#[from] NumError),
    /// This is a player's machine, and the command is no input.
    #[error("only the server or the relay can give this command")]
    NoAuthority,
}

/// A world, offline or in a match. Insert another at any time, as for a loaded save or the next match: entities whose
/// actors the new world has are kept, and the rest lose theirs.
#[derive(Resource)]
pub struct Session {
    pub(crate) machine: Machine,
    pub(crate) ties: Ties,
    /// The presses and stops that await verdicts.
    pub(crate) asked: BTreeMap<PredictionKey, (ActorId, AbilityId)>,
    news: Vec<News>,
    is_disconnected: bool,
    /// Offline: what the steps so far have left over of a microsecond, and how far the frame is past the last of them.
    carry: Duration,
    overstep: Num,
}

fn whole_micros(time: Duration) -> Num {
    Num::from_millionths(time.as_micros().try_into().unwrap_or(i64::MAX))
}

impl Session {
    fn new(machine: Machine) -> Self {
        let (ties, asked, news, carry, overstep) = Default::default();
        let mut session = Self { machine, ties, asked, news, is_disconnected: false, carry, overstep };
        // The world may have a past. A player's machine sums that up by itself.
        if session.machine.player().is_none() {
            session.news = session.take_news();
            session.news.retain(|news| !matches!(news, News::World(_)));
            session.news.extend(session.machine.world().recap().into_iter().map(News::World));
        }
        session
    }

    /// With no network. It follows `Time<Fixed>`, so pausing or slowing `Time<Virtual>` does the same to it.
    pub fn offline(world: World) -> Self {
        Self::new(Machine::Offline(Box::new(world)))
    }

    /// A dedicated [`Server`](gas_net::Server) or [`Relay`](gas_net::Relay).
    pub fn referee(
        referee: impl Referee + Send + Sync + 'static,
        transport: impl HubTransport + Send + Sync + 'static,
    ) -> Self {
        Self::new(Machine::Referee(Box::new(referee), Box::new(transport)))
    }

    /// A [`Client`](gas_net::Client) or a [`Peer`](gas_net::Peer), who says at once that they are ready.
    pub fn player(
        mut player: impl Player + Send + Sync + 'static,
        transport: impl SpokeTransport + Send + Sync + 'static,
    ) -> Self {
        player.set_ready();
        Self::new(Machine::Player(Box::new(player), Box::new(transport)))
    }

    /// A server or a relay whose host also plays.
    pub fn listen(
        mut listen: Listen<impl Referee + Send + Sync + 'static, impl Player + Send + Sync + 'static>,
        transport: impl HubTransport + Send + Sync + 'static,
    ) -> Self {
        listen.player.set_ready();
        Self::new(Machine::Listen(Box::new(listen), Box::new(transport)))
    }

    /// Gives a player a new connection, after [`Disconnected`](crate::Disconnected). Any other session ignores it.
    pub fn reconnect(&mut self, transport: impl SpokeTransport + Send + Sync + 'static) {
        if let Machine::Player(_, own) = &mut self.machine {
            (*own, self.is_disconnected) = (Box::new(transport), false);
        }
    }

    /// The world as this machine shows it. A player's is predicted.
    pub fn world(&self) -> &World {
        self.machine.world()
    }

    /// The world that has the last word, if it is on this machine.
    pub fn authority(&self) -> Option<&World> {
        self.machine.authority()
    }

    /// The library that the world plays by.
    pub fn library(&self) -> &Library {
        self.world().library()
    }

    /// What the session runs, if that is an `M`: the offline `World`, or a machine such as a `Server<World>` or either
    /// half of a `Listen`. Leave its events for the plugin, and for a rewind or a load insert a new session.
    pub fn machine_mut<M: Any>(&mut self) -> Option<&mut M> {
        let is_referee = self.machine.referee().is_some_and(|referee| (referee as &dyn Any).is::<M>());
        let machine: &mut dyn Any = match &mut self.machine {
            Machine::Offline(world) => &mut **world,
            online => {
                if is_referee {
                    online.referee_mut()?
                } else {
                    online.player_mut()?
                }
            }
        };
        machine.downcast_mut()
    }

    /// How this machine's player has fared online.
    pub fn stats(&self) -> Option<PlayerStats> {
        self.machine.player().map(|player| player.stats())
    }

    /// The actor of an entity, to read.
    ///
    /// # Errors
    /// [`Refusal::NoSuchActor`] if it has none.
    pub fn actor(&self, entity: Entity) -> Result<ActorView<'_>, Refusal> {
        self.view(self.ties.actor(entity)?)
    }

    /// A host who plays sees their own actors as predicted, and the rest whole, as the authority has them.
    pub(crate) fn view(&self, actor: ActorId) -> Result<ActorView<'_>, Refusal> {
        match self.world().actor(actor) {
            Ok(shown) if shown.role() != Role::Proxy => Ok(shown),
            shown => self.authority().and_then(|world| world.actor(actor).ok()).map_or(shown, Ok),
        }
    }

    /// Whether this machine's player has the actor.
    pub(crate) fn is_played_here(&self, actor: ActorId) -> bool {
        self.machine.player().is_some_and(|player| player.controlled().contains(&actor))
    }

    /// The entity of an actor.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.ties.entity(actor)
    }

    /// Gives a command. On a player's machine a `Press`, `Release`, `Aim` or `Stop` is an input: it is sent whatever is
    /// predicted, and the result is the prediction's. Any other command takes the authority.
    ///
    /// # Errors
    /// If it is refused, or cannot be given here.
    pub fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, CommandError> {
        let (by, ability) = match *command {
            Command::Press { by, ability, .. } | Command::Stop { by, ability } => (Some(by), Some(ability)),
            Command::Release { by, .. } | Command::Aim { by, .. } => (Some(by), None),
            _ => (None, None),
        };
        let is_hosts = self.authority().is_some() && by.is_none_or(|by| !self.is_played_here(by));
        if self.machine.player().is_some() && !is_hosts {
            let made = self.machine.player_mut().and_then(|player| player.input(command));
            let predicted = made.ok_or(CommandError::NoAuthority)??;
            self.asked.extend(by.zip(ability).map(|asked| (predicted.key, asked)));
            return match predicted.result {
                Ok(()) | Err(Refusal::Unknown) => Ok(None),
                Err(refusal) => Err(refusal.into()),
            };
        }
        Ok(match &mut self.machine {
            Machine::Offline(world) => world.execute(command)?,
            online => online.referee_mut().ok_or(CommandError::NoAuthority)?.execute(command)?,
        })
    }

    /// `None` if this session does not take edited assets.
    pub(crate) fn reload(&mut self, library: &Library) -> Option<Result<Reloaded, Mismatch>> {
        match &mut self.machine {
            Machine::Offline(world) => Some(world.reload(library)),
            online => online.referee_mut()?.reload(library),
        }
    }

    /// `None` unless this machine's `Transform` says where the actor is.
    pub(crate) fn reported_position(&self, actor: ActorId) -> Option<Point> {
        self.authority()?.actor(actor).ok().filter(|view| view.is_host_moved()).map(ActorView::position)
    }

    pub(crate) fn drawn_position(&self, actor: ActorId) -> Option<Point> {
        if self.reported_position(actor).is_some() {
            return None;
        }
        let of_authority = || {
            let world = self.authority()?;
            Some(world.actor(actor).ok()?.position_at(world.time() + self.overstep))
        };
        self.machine.player().and_then(|player| player.position(actor)).or_else(of_authority)
    }

    pub(crate) fn drawn_projectile(&self, id: ProjectileId) -> Option<Point> {
        match self.machine.player() {
            Some(player) => player.projectile_position(id),
            None => self.world().projectile_position_at(id, self.world().time() + self.overstep),
        }
    }

    pub(crate) fn take_news(&mut self) -> Vec<News> {
        let (mut news, is_shown) = (std::mem::take(&mut self.news), self.machine.player().is_none());
        if let Machine::Offline(world) = &mut self.machine {
            news.extend(world.drain_events().map(News::World));
        }
        while let Some(event) = self.machine.referee_mut().and_then(|referee| referee.poll()) {
            news.push(match event {
                RefereeEvent::World(event) if is_shown => News::World(event),
                event => News::Referee(event),
            });
        }
        while let Some(event) = self.machine.player_mut().and_then(|player| player.poll()) {
            news.push(if let PlayerEvent::World(event) = event { News::World(event) } else { News::Player(event) });
        }
        if matches!(&self.machine, Machine::Player(_, transport) if transport.is_over())
            && !std::mem::replace(&mut self.is_disconnected, true)
        {
            news.push(News::Disconnected);
        }
        news
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("world", self.world()).finish_non_exhaustive()
    }
}

pub(crate) fn step(mut session: If<ResMut<Session>>, time: Res<Time<Fixed>>) {
    let Session { machine: Machine::Offline(world), carry, overstep, .. } = &mut **session else { return };
    *overstep = Num::ZERO;
    let due = *carry + time.delta();
    *carry = Duration::from_nanos(u64::from(due.subsec_nanos() % 1000));
    world.advance(whole_micros(due));
}

/// A match keeps its own tick, which a client stretches to follow the server. So it runs on real time, once a frame.
pub(crate) fn follow_frame(mut session: If<ResMut<Session>>, real: Res<Time<Real>>, fixed: Res<Time<Fixed>>) {
    match &mut session.machine {
        Machine::Offline(_) => session.overstep = whole_micros(fixed.overstep()),
        online => online.receive(real.elapsed()),
    }
}

pub(crate) fn send(mut session: If<ResMut<Session>>) {
    session.machine.send();
}
