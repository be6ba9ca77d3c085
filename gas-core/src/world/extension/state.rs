//! A game's own state, kept in the world so that it is rewound, saved and checksummed with the rest.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::StepContext;
use crate::handle::ActorId;
use crate::id::ActorIx;
use crate::limits;
use crate::world::event::Refusal;
use crate::world::{Command, State, World, WorldView};

/// A type of the game's own, of which each actor and the world itself can keep one value.
///
/// It is stored as postcard writes it, so saves outlast only those changes to the type that keep that layout. It must
/// serialize the same way on every machine: no `HashMap`.
pub trait GameState: Serialize + DeserializeOwned {
    /// What saves call it.
    const NAME: &'static str;
}

impl Command {
    /// The command that stores `value` on an actor or, with `None`, on the world.
    ///
    /// # Errors
    /// If postcard cannot write the value.
    pub fn set_state<T: GameState>(on: impl Into<Option<ActorId>>, value: &T) -> Result<Self, Refusal> {
        let bytes = postcard::to_stdvec(value).map_err(|_| Refusal::Invalid("postcard cannot write this state"))?;
        Ok(Self::SetState { on: on.into(), name: T::NAME.into(), bytes: Some(bytes) })
    }
}

impl State {
    /// The world's own are nobody's.
    fn keeper(&self, on: Option<ActorId>) -> Result<ActorIx, Refusal> {
        on.map_or(Ok(ActorIx::NOBODY), |actor| self.present(actor))
    }

    pub fn set_game_state(&mut self, on: Option<ActorId>, name: &str, bytes: Option<&[u8]>) -> Result<(), Refusal> {
        let states = &mut self.actors.edit(self.keeper(on)?).more_mut().states;
        let oversized = name.len() > limits::NAME_BYTES || bytes.is_some_and(|bytes| bytes.len() > limits::STATE_BYTES);
        match (states.binary_search_by(|state| state.0.as_str().cmp(name)), bytes) {
            _ if oversized => return Err(Refusal::Limit),
            (Ok(at), Some(bytes)) => bytes.clone_into(&mut states[at].1),
            (Ok(at), None) => _ = states.remove(at),
            (Err(_), Some(_)) if states.len() >= limits::STATES_PER_ACTOR => return Err(Refusal::Limit),
            (Err(at), Some(bytes)) => states.insert(at, (name.into(), bytes.into())),
            (Err(_), None) => {}
        }
        Ok(())
    }
}

impl WorldView<'_> {
    /// See [`World::state`].
    ///
    /// # Errors
    /// If there is no such actor, or what is stored is not a `T`.
    pub fn state<T: GameState>(self, on: impl Into<Option<ActorId>>) -> Result<Option<T>, Refusal> {
        let states = &self.w.actors[self.w.keeper(on.into())?].more().states;
        let read = |(_, bytes): &(_, Vec<u8>)| match postcard::take_from_bytes(bytes) {
            Ok((value, [])) => Ok(value),
            _ => Err(Refusal::Invalid("the state by this name was stored as another type")),
        };
        states.iter().find(|state| state.0 == T::NAME).map(read).transpose()
    }
}

impl World {
    /// The `T` that an actor keeps or, with `None`, that the world does.
    ///
    /// # Errors
    /// If there is no such actor, or what is stored is not a `T`.
    pub fn state<T: GameState>(&self, on: impl Into<Option<ActorId>>) -> Result<Option<T>, Refusal> {
        self.view().state(on)
    }

    /// See [`Command::SetState`].
    ///
    /// # Errors
    /// If there is no such actor, or the value cannot be written or is too large.
    pub fn set_state<T: GameState>(&mut self, on: impl Into<Option<ActorId>>, value: &T) -> Result<(), Refusal> {
        self.execute(&Command::set_state(on, value)?).map(drop)
    }
}

impl StepContext<'_, '_> {
    /// As [`World::set_state`].
    ///
    /// # Errors
    /// If there is no such actor, or the value cannot be written or is too large.
    pub fn set_state<T: GameState>(&mut self, on: impl Into<Option<ActorId>>, value: &T) -> Result<(), Refusal> {
        self.execute(&Command::set_state(on, value)?).map(drop)
    }
}
