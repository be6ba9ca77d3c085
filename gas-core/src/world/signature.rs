//! Which of a player's inputs something follows from. A client and a server agree on that even where they disagree on
//! times, serials and birth numbers.

use super::State;
use super::actor::Actor;
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::{ActorIx, ArchetypeIx};

/// The inputs for which an actor keeps count of what it has made.
const COUNTED_INPUTS: usize = 8;

/// What [`Command::Sign`](crate::Command::Sign) said last.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signature {
    pub input: u32,
    pub seen: Option<(ActorId, Point)>,
}

/// An actor, named by its cause: its archetype, the player's input that spawned it, and its place among all that the
/// spawner made for that input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Birthmark {
    archetype: Option<ArchetypeIx>,
    input: u32,
    ordinal: u32,
}

impl Actor {
    pub fn birthmark(&self) -> Option<Birthmark> {
        self.more().birthmark.map(|(input, ordinal)| Birthmark { archetype: self.archetype, input, ordinal })
    }
}

impl State {
    /// Counts an actor or a projectile that `maker` makes. Returns the input at hand and its place, if there is one.
    pub fn count_made(&mut self, maker: ActorIx) -> Option<(u32, u32)> {
        let input = Some(self.scratch.chain.input).filter(|&input| input != 0)?;
        let made = &mut self.actors.edit(maker).more_mut().made;
        let before = made.iter().position(|it| it.0 == input).map_or(0, |at| made.remove(at).1);
        made.push((input, before.wrapping_add(1)));
        made.drain(..made.len().saturating_sub(COUNTED_INPUTS));
        made.last().copied()
    }
}
