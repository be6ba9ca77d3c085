//! Abilities: grants and runs as data.

mod check;
mod commit;
mod end;
mod grant;
mod input;
mod modifier;
mod start;
mod strand;

use smallvec::SmallVec;

use super::actor::Serial;
use super::event::Via;
use super::frame::{Context, Frame, Home};
use super::origin::Origin;
use super::reuse::clone_reusing_buffers;
use super::step::Tie;
use crate::formula::Value;
use crate::id::{AbilityIx, ActorIx, Id, TagIx};
use crate::library::Pc;
use crate::num::Num;
pub(crate) use input::QueuedPress;
pub(crate) use start::{Aimed, Start};
pub(crate) use strand::{Parked, Strand, Ticket};

/// An ability that an actor has at least one grant of.
#[derive(Debug)]
pub(crate) struct Known {
    pub serial: Serial,
    pub ability: AbilityIx,
    /// Each with its level, oldest first.
    pub grants: SmallVec<[(Grantor, Num); 1]>,
    /// It is set once the grant has settled.
    pub kept: Option<Kept>,
    /// Whether its `Granted` and `TagPresent` triggers have had their turn.
    pub greeted: bool,
}

clone_reusing_buffers! { Known: serial, ability, grants, kept, greeted }

/// What a `PerActor` ability keeps between runs.
#[derive(Debug)]
pub(crate) struct Kept {
    pub variables: Vec<Value>,
    /// The level at which they were worked out.
    pub level: Num,
}

clone_reusing_buffers! { Kept: variables, level }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grantor {
    /// An archetype, a `Grant` or an effect that left it behind.
    Direct,
    Effect(Serial),
    /// A `Grant` for one run.
    Once(Serial),
    /// A `Grant` that is bound to a run or an effect.
    Bound(Serial),
}

/// One use of an ability: its variables, and where each of its branches stands.
#[derive(Debug)]
pub(crate) struct Run {
    pub serial: Serial,
    pub ability: AbilityIx,
    pub context: Context,
    pub strands: Vec<Strand>,
    pub tickets_issued: u32,
    pub ties: Vec<Tie>,
    /// Each with the step that started it.
    pub montages: Vec<(Pc, TagIx)>,
    pub committed: bool,
    /// Its commits cost nothing and start no cooldown.
    pub free: bool,
    /// Its `cancel_if` has come true and is about to act.
    pub doomed: bool,
    /// A grant that goes when it ends.
    pub once: Option<Grantor>,
    /// The input that started it.
    pub input: u32,
}

clone_reusing_buffers! {
    Run: serial, ability, context, strands, tickets_issued, ties, montages, committed, free, doomed, once, input
}

impl Default for Run {
    fn default() -> Self {
        Self {
            serial: 0,
            ability: AbilityIx::at(0),
            context: Context::default(),
            strands: Vec::new(),
            tickets_issued: 0,
            ties: Vec::new(),
            montages: Vec::new(),
            committed: false,
            free: false,
            doomed: false,
            once: None,
            input: 0,
        }
    }
}

pub(crate) fn cause_of(user: ActorIx, ability: AbilityIx, via: Via) -> Origin {
    Origin { ability: Some(ability), ..Origin::new(user, via) }
}

/// Where an ability's own formulas stand, while it has no run.
pub(crate) fn frame_of(user: ActorIx, ability: AbilityIx, home: Home<'_>) -> Frame<'_> {
    Frame::new(user, home, cause_of(user, ability, Via::Itself))
}

impl Run {
    /// Makes a run from the pool, whose context has been drafted, a new one.
    fn restart(&mut self, serial: Serial, start: &Start<'_>) {
        self.strands.clear();
        self.ties.clear();
        self.montages.clear();
        (self.serial, self.ability, self.free, self.once) = (serial, start.ability, start.free, start.once);
        (self.tickets_issued, self.committed, self.doomed) = (0, false, false);
    }

    pub fn frame(&self, user: ActorIx, via: Via) -> Frame<'static> {
        Frame::new(user, Home::Run(self.serial), cause_of(user, self.ability, via))
    }
}
