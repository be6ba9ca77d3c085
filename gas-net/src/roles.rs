//! What a host does with a machine, whichever way the match is played.

use std::time::Duration;

use gas_core::{AbilityId, ActorId, Aim, Command, Library, Mismatch, Point, ProjectileId, Refusal, Reloaded, World};

use crate::clock::Schedule;
use crate::events::{PlayerEvent, PlayerStats, Prediction, RefereeEvent};
use crate::input::{Deed, InputError};
use crate::simulation::Simulation;
use crate::transport::{Hub, PlayerId, Spoke};

pub(crate) fn check_command(command: &Command, is_over: bool) -> Result<(), Refusal> {
    match command {
        Command::AdvanceTo { .. } | Command::Serve { .. } | Command::Sign { .. } => {
            Err(Refusal::Invalid("only the referee itself gives this command"))
        }
        _ if is_over => Err(Refusal::Invalid("the match is over")),
        _ => Ok(()),
    }
}

/// The machine that runs a match: a [`Server`](crate::Server) or a [`Relay`](crate::Relay). Only this crate implements it.
pub trait Referee: Hub {
    /// What is played.
    type Simulation: Simulation;

    /// What it was made with.
    fn simulation(&self) -> &Self::Simulation;

    /// The same, to change. A relay's world must be changed only by [`Referee::execute`].
    fn simulation_mut(&mut self) -> &mut Self::Simulation;

    /// The world.
    fn world(&self) -> &World {
        self.simulation().world()
    }

    /// The next event.
    fn poll_event(&mut self) -> Option<RefereeEvent>;

    /// Gives a command of the host's, such as a spawn. It takes effect here at once, and then reaches the players.
    ///
    /// # Errors
    /// If the world refuses it, the match is over, or it would move time or change the world's role.
    fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal>;

    /// Gives an actor to a player, who need not have joined yet, or to nobody. The player may make its inputs. A client
    /// predicts it and all that it spawns.
    fn control(&mut self, player: impl Into<Option<PlayerId>>, actor: ActorId);

    /// The actors in the world that a player has been given.
    fn controlled(&self, player: PlayerId) -> Vec<ActorId>;

    /// Those who have seats, lost or not.
    fn players(&self) -> impl Iterator<Item = PlayerId>;

    /// A player's, once it has been measured.
    fn round_trip(&self, player: PlayerId) -> Option<Duration>;

    /// Takes a player's seat away, and tells them. To keep them out, end their connection too.
    fn kick(&mut self, player: PlayerId);

    /// Ends the match. The world stops a moment later, so that nobody has predicted past the end. Go on updating until it
    /// [is settled](Referee::is_settled).
    fn finish(&mut self);

    /// Whether the match has started and not ended.
    fn is_playing(&self) -> bool;

    /// Whether the match has ended, and everybody who is not lost has acknowledged how.
    fn is_settled(&self) -> bool;

    /// For tests, once the match is settled: the first thing in which a player's `world` differs from what they may see of
    /// this one.
    fn diff(&self, player: PlayerId, world: &World) -> Option<String>;

    /// `None` if the players could not follow.
    #[doc(hidden)]
    fn reload_for_all(&mut self, _: &Library) -> Option<Result<Reloaded, Mismatch>> {
        None
    }

    #[doc(hidden)]
    fn schedule(&self) -> Schedule;
}

/// A machine that takes part in a match: a [`Client`](crate::Client) or a [`Peer`](crate::Peer). Only this crate
/// implements it.
pub trait Player: Spoke {
    /// What is played.
    type Simulation: Simulation;

    /// What it was made with.
    fn simulation(&self) -> &Self::Simulation;

    /// As [`Player::world_mut`].
    fn simulation_mut(&mut self) -> &mut Self::Simulation;

    /// The world as far as it is predicted. A client has others' actors as last received, and
    /// [`ActorView::role`](gas_core::ActorView::role) says which those are.
    fn world(&self) -> &World {
        self.simulation().world()
    }

    /// The world, to set avatars and subscriptions. Any other change is undone or, on a peer, is a desync.
    fn world_mut(&mut self) -> &mut World {
        self.simulation_mut().world_mut()
    }

    /// The next event.
    fn poll_event(&mut self) -> Option<PlayerEvent>;

    /// Says that the game has loaded. The referee hears so once this machine also has the world and the time.
    fn set_ready(&mut self);

    /// The actors that this player has been given.
    fn controlled(&self) -> &[ActorId];

    /// Whether inputs can be made.
    fn is_playing(&self) -> bool;

    /// How many keys await their verdicts.
    fn pending_inputs(&self) -> usize;

    /// How it has fared.
    fn stats(&self) -> PlayerStats;

    /// Where to draw an actor in this frame, between ticks. A client's proxy is a little in the past, between two states,
    /// which is also where the server takes it to be when it checks this player's range.
    fn position(&self, actor: ActorId) -> Option<Point>;

    /// Where to draw a projectile in this frame.
    fn projectile_position(&self, projectile: ProjectileId) -> Option<Point>;

    /// Presses an ability's key.
    ///
    /// # Errors
    /// If no input can be made now.
    fn press(&mut self, by: ActorId, ability: AbilityId, aim: impl Into<Aim>) -> Result<Prediction, InputError> {
        self.make(by, Deed::Press(ability, aim.into()))
    }

    /// Lets go of an ability's key.
    ///
    /// # Errors
    /// As [`Player::press`].
    fn release(&mut self, by: ActorId, ability: AbilityId) -> Result<Prediction, InputError> {
        self.make(by, Deed::Release(ability))
    }

    /// Confirms a target for runs in `WaitTarget`.
    ///
    /// # Errors
    /// As [`Player::press`].
    fn aim(&mut self, by: ActorId, aim: impl Into<Aim>) -> Result<Prediction, InputError> {
        self.make(by, Deed::Aim(aim.into()))
    }

    /// Asks to cancel an ability's runs.
    ///
    /// # Errors
    /// As [`Player::press`].
    fn stop(&mut self, by: ActorId, ability: AbilityId) -> Result<Prediction, InputError> {
        self.make(by, Deed::Stop(ability))
    }

    /// Makes an input of the game's own, for [`Simulation::obey`].
    ///
    /// # Errors
    /// As [`Player::press`], or if the payload is too large.
    fn send(
        &mut self,
        by: ActorId,
        payload: &<Self::Simulation as Simulation>::Payload,
    ) -> Result<Prediction, InputError> {
        self.make(by, Deed::of_payload(payload)?)
    }

    /// Gives up its seat. Send its last packet before ending the connection.
    fn leave(&mut self);

    #[doc(hidden)]
    fn make(&mut self, by: ActorId, deed: Deed) -> Result<Prediction, InputError>;
}
