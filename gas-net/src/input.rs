//! What a player can ask for, and how it is signed and carried out.

use gas_core::{AbilityId, ActorId, Aim, Command, Library, NetExecution, Point, Refusal};
use serde::{Deserialize, Serialize};

use crate::codec::decode;
use crate::limits::{PAYLOAD_BYTES, SEATS};
use crate::simulation::Simulation;

/// Why an input was not made. Nothing has been sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The match has not started or is over, or the player is not in it.
    #[error("the match is not being played")]
    NotPlaying,
    /// [`PENDING_INPUTS`](crate::limits::PENDING_INPUTS) are waiting already.
    #[error("too many inputs are unanswered")]
    Backlog,
    /// The payload cannot be written in [`PAYLOAD_BYTES`].
    #[error("the payload cannot be written in {PAYLOAD_BYTES} bytes")]
    Payload,
}

/// An input, without who makes it. On the wire an ability is its place in the library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Deed<A = AbilityId> {
    Press(A, Aim),
    Release(A),
    Aim(Aim),
    Stop(A),
    Payload(Vec<u8>),
}

impl<A: Copy> Deed<A> {
    fn map<B>(&self, change: impl FnOnce(A) -> B) -> Deed<B> {
        match *self {
            Self::Press(ability, aim) => Deed::Press(change(ability), aim),
            Self::Release(ability) => Deed::Release(change(ability)),
            Self::Aim(aim) => Deed::Aim(aim),
            Self::Stop(ability) => Deed::Stop(change(ability)),
            Self::Payload(ref bytes) => Deed::Payload(bytes.clone()),
        }
    }

    pub fn target(&self) -> Option<ActorId> {
        if let Self::Press(_, aim) | Self::Aim(aim) = self { aim.target } else { None }
    }

    pub fn ability(&self) -> Option<A> {
        if let Self::Press(ability, _) | Self::Release(ability) | Self::Stop(ability) = *self {
            Some(ability)
        } else {
            None
        }
    }

    pub fn is_oversized(&self) -> bool {
        matches!(self, Self::Payload(bytes) if bytes.len() > PAYLOAD_BYTES)
    }
}

impl Deed {
    pub fn of_payload(payload: &impl Serialize) -> Result<Self, InputError> {
        postcard::to_stdvec(payload)
            .ok()
            .map(Self::Payload)
            .filter(|deed| !deed.is_oversized())
            .ok_or(InputError::Payload)
    }

    pub fn of_command(command: &Command) -> Option<(ActorId, Self)> {
        Some(match *command {
            Command::Press { by, ability, aim } => (by, Self::Press(ability, aim)),
            Command::Release { by, ability } => (by, Self::Release(ability)),
            Command::Aim { by, aim } => (by, Self::Aim(aim)),
            Command::Stop { by, ability } => (by, Self::Stop(ability)),
            _ => return None,
        })
    }

    /// `seen` is where the player saw the target.
    pub(crate) fn perform(
        &self,
        simulation: &mut impl Simulation,
        by: ActorId,
        stamp: Stamp,
        seen: Option<Point>,
    ) -> Result<(), Refusal> {
        simulation.world_mut().execute(&Command::Sign { input: stamp.0, seen: self.target().zip(seen) })?;
        let result = match *self {
            Self::Press(ability, aim) => simulation.input(&Command::Press { by, ability, aim }),
            Self::Release(ability) => simulation.input(&Command::Release { by, ability }),
            Self::Aim(aim) => simulation.input(&Command::Aim { by, aim }),
            Self::Stop(ability) => simulation.input(&Command::Stop { by, ability }),
            Self::Payload(ref bytes) => match decode(bytes) {
                Ok(payload) => simulation.obey(by, payload),
                Err(_) => Err(Refusal::Invalid("the payload cannot be read")),
            },
        };
        simulation.world_mut().execute(&Command::Sign { input: 0, seen: None })?;
        result
    }
}

pub(crate) fn is_local_only(library: &Library, ability: Option<AbilityId>) -> bool {
    ability.and_then(|ability| library.net_policy(ability)).is_some_and(|it| it.execution == NetExecution::LocalOnly)
}

/// A library's abilities, in its order. A place takes one byte on the wire, where an id takes nine.
#[derive(Debug, Default)]
pub(crate) struct Repertoire(Vec<AbilityId>);

impl Repertoire {
    pub fn of(library: &Library) -> Self {
        Self(library.all().collect())
    }

    pub fn pack(&self, deed: &Deed) -> Deed<u32> {
        deed.map(|ability| self.0.iter().position(|&known| known == ability).unwrap_or(self.0.len()) as u32)
    }

    /// The world refuses what stands for a place past the end, since no ability has an empty name.
    pub fn unpack(&self, deed: &Deed<u32>) -> Deed {
        deed.map(|place| self.0.get(place as usize).copied().unwrap_or(AbilityId::named("")))
    }
}

/// What an input is signed with: its number among those of its seat, and the seat. 0 is no input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(pub u32);

impl Stamp {
    pub fn new(seat: u32, number: u32) -> Self {
        Self((number % (u32::MAX / SEATS) + 1) * SEATS + seat % SEATS)
    }

    pub fn seat(self) -> Option<u32> {
        (self.0 != 0).then_some(self.0 % SEATS)
    }
}
