//! What a tick consists of.

use gas_core::{ActorId, Command, Event, Refusal, World};
use serde::{Deserialize, Serialize};

use super::Pacing;
use crate::input::{Deed, Repertoire, Stamp};
use crate::roles::check_command;
use crate::simulation::{Simulation, drain};
use crate::transport::PlayerId;
use crate::verdict::Verdict;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Order {
    /// `by` is a birth number.
    Input {
        stamp: u32,
        by: u32,
        deed: Deed<u32>,
    },
    /// The relay's own.
    Command(Box<Command>),
    /// For one seat alone: an input that is not simply confirmed. `None` says that it is queued.
    Verdict {
        seat: u32,
        number: u32,
        verdict: Option<Verdict>,
    },
    Give(ActorId, Option<PlayerId>),
    Arrived(PlayerId),
    Departed(PlayerId),
    Schedule {
        start: Option<u32>,
        end: Option<u32>,
    },
    Pace(Pacing),
}

impl Order {
    pub fn is_for(&self, reader: u32) -> bool {
        !matches!(*self, Self::Verdict { seat, .. } if seat != reader)
    }

    /// Above all, no command may move time, since nothing would bound that work.
    pub fn is_allowed(&self) -> bool {
        !matches!(self, Self::Command(command) if check_command(command, false).is_err())
    }

    /// Whether a guess that leaves it out is wrong.
    pub fn changes_the_world(&self) -> bool {
        matches!(self, Self::Input { .. } | Self::Command(_) | Self::Schedule { .. })
    }

    /// Every machine must do this alike, down to when the game answers events.
    pub fn carry_out(
        &self,
        simulation: &mut impl Simulation,
        repertoire: &Repertoire,
    ) -> (Result<Option<ActorId>, Refusal>, Vec<Event>) {
        let result = match *self {
            Self::Input { stamp, by, ref deed } => match simulation.world().in_play(by) {
                Some(by) => repertoire.unpack(deed).perform(simulation, by.id, Stamp(stamp), None).map(|()| None),
                None => Err(Refusal::NoSuchActor),
            },
            Self::Command(ref command) => simulation.world_mut().execute(command),
            _ => return (Ok(None), Vec::new()),
        };
        (result, drain(simulation))
    }
}

/// One tick: the orders that come before time moves, and those that come after.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub before: Vec<Order>,
    pub after: Vec<Order>,
}

impl Frame {
    pub fn orders(&self) -> impl Iterator<Item = &Order> {
        self.before.iter().chain(&self.after)
    }

    pub fn push(&mut self, is_after_step: bool, order: Order) {
        if is_after_step { &mut self.after } else { &mut self.before }.push(order);
    }
}

/// Two bytes of a checksum. A desync lasts, so one that slips through is caught at the next.
pub(super) type Digest = [u8; 2];

/// With an `interval` of 0, no tick has one.
pub(super) fn digest(world: &mut World, tick: u32, interval: u32) -> Option<Digest> {
    (interval != 0 && tick.is_multiple_of(interval)).then(|| (world.checksum() as u16).to_le_bytes())
}
