//! What is played over the network.

use gas_core::{ActorId, Command, Event, Num, Refusal, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reactions to events make more events. Those left after this many rounds wait for the next tick.
const REACTION_ROUNDS: usize = 16;

/// A [`World`] with the game's own rules around it, such as movement.
///
/// Every machine runs these methods, and one that predicts runs them again for each correction. So they must be
/// deterministic, show nothing, and keep all that they change in the world, as [`GameState`](gas_core::GameState).
pub trait Simulation {
    /// The game's own input, such as where a stick points. It comes from a player, so check it.
    type Payload: Serialize + DeserializeOwned;

    /// The world.
    fn world(&self) -> &World;

    /// The world, to change. Leave its events in it.
    fn world_mut(&mut self) -> &mut World;

    /// Carries out a payload for an actor that the player controls.
    ///
    /// # Errors
    /// To reject the input.
    fn obey(&mut self, by: ActorId, payload: Self::Payload) -> Result<(), Refusal>;

    /// Carries out a `Press`, `Release`, `Aim` or `Stop`. A game may add checks of its own, such as line of sight.
    ///
    /// # Errors
    /// To reject the input.
    fn input(&mut self, command: &Command) -> Result<(), Refusal> {
        self.world_mut().execute(command).map(drop)
    }

    /// Plays one tick. It must leave the world at `until`.
    fn step(&mut self, until: Num) {
        self.world_mut().advance_to(until);
    }

    /// Answers an event, such as a request to move an actor.
    fn react(&mut self, _event: &Event) {}

    /// Asked before each of a tick's inputs, and after the last: whose should come next, if that matters.
    #[doc(hidden)]
    fn turn(&mut self) -> Option<ActorId> {
        None
    }

    /// What `step` and `turn` have done on a relay alone, for its peers to repeat.
    #[doc(hidden)]
    fn take_own_commands(&mut self) -> Vec<Command> {
        Vec::new()
    }
}

impl Simulation for World {
    type Payload = ();

    fn world(&self) -> &World {
        self
    }

    fn world_mut(&mut self) -> &mut World {
        self
    }

    fn obey(&mut self, _: ActorId, (): ()) -> Result<(), Refusal> {
        Err(Refusal::Invalid("a bare world takes no payload"))
    }
}

/// Takes the world's events, after the game has answered each.
pub(crate) fn drain(simulation: &mut impl Simulation) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..REACTION_ROUNDS {
        let answered = events.len();
        events.extend(simulation.world_mut().drain_events());
        if events.len() == answered {
            break;
        }
        events[answered..].iter().for_each(|event| simulation.react(event));
    }
    events
}
