//! What a load reports.

use std::fmt;

use crate::handle::ActorId;
use crate::num::Num;

/// One thing that could not be loaded as it was saved. It prints as a sentence for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// Whose it was. Only a script's projectile belongs to nobody.
    pub actor: Option<ActorId>,
    /// What it is, as words that go before its name: `"effect"`, `"run of"`.
    pub kind: &'static str,
    /// Its name in the save. A variable's has its definition's before it: `Burn.heat`.
    pub name: String,
    /// What was done.
    pub remedy: Remedy,
}

/// What a load did about something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// It is gone, for this reason.
    Dropped(&'static str),
    /// A run, move or projectile was stopped, because its steps have changed.
    Cancelled,
    /// A value or a number of stacks was outside its new bounds.
    Clamped {
        /// As it was saved.
        from: Num,
        /// As it is now.
        to: Num,
    },
    /// A variable was given its starting value: it holds another type now, or is a new parameter.
    Reset,
}

pub(super) const UNDEFINED: Remedy = Remedy::Dropped("it is no longer defined");

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(actor) = self.actor {
            write!(f, "actor {}: ", actor.birth_number())?;
        }
        write!(f, "the {} `{}` was ", self.kind, self.name.escape_debug())?;
        match self.remedy {
            Remedy::Dropped(reason) => write!(f, "dropped: {reason}"),
            Remedy::Cancelled => f.write_str("cancelled: its steps have changed"),
            Remedy::Clamped { from, to } => write!(f, "clamped from {from} to {to}"),
            Remedy::Reset => f.write_str("reset: the save has no value of its type"),
        }
    }
}
