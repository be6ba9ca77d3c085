//! Signals, and the reactions that listen for them.

use std::ops::{BitOr, BitOrAssign};

use super::Pc;
use crate::formula::Formula;
use crate::id::{AttributeIx, Id, TagIx};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SignalKind {
    #[default]
    Event,
    OutgoingEffect,
    IncomingEffect,
    EffectApplied,
    EffectRemoved,
    AbilityActivated,
    AbilityCommitted,
    AbilityEnded,
    // These three are in the order in which one change raises them.
    TagRemoved,
    TagAdded,
    Changed,
    Outgoing,
    Incoming,
    Received,
    Dealt,
}

impl SignalKind {
    pub fn is_about_attribute(self) -> bool {
        self >= Self::Changed
    }

    /// Whether it comes before its change, which a reaction may then alter or refuse.
    pub fn comes_before(self) -> bool {
        matches!(self, Self::Outgoing | Self::Incoming | Self::OutgoingEffect | Self::IncomingEffect)
    }
}

/// A kind of signal and the attribute or tag that it is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct When {
    pub kind: SignalKind,
    subject: u32,
}

impl When {
    #[inline]
    pub fn new(kind: SignalKind, subject: impl Id) -> Self {
        Self { kind, subject: subject.index() as u32 }
    }

    /// For a signal about an effect or ability, which listeners match by its tags.
    pub fn any(kind: SignalKind) -> Self {
        Self { kind, subject: 0 }
    }

    pub fn tag(self) -> TagIx {
        TagIx::at(self.subject as usize)
    }

    pub fn attribute(self) -> AttributeIx {
        AttributeIx::at(self.subject as usize)
    }

    #[inline]
    pub fn interest(self) -> Interests {
        // Each of the five kinds about attributes has ten bits, which attributes share.
        Interests::bit(match (self.kind as u32).checked_sub(SignalKind::Changed as u32) {
            Some(nth) => 14 + nth * 10 + self.subject % 10,
            None => self.kind as u32,
        })
    }
}

/// A summary of what an actor listens for, so that a signal nobody hears costs one test. It may claim too much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interests(u64);

impl Interests {
    pub const NONE: Self = Self(0);
    pub const IMMUNITY: Self = Self::bit(10);
    pub const BLOCKS: Self = Self::bit(11);
    pub const SUSPENDS: Self = Self::bit(12);
    pub const ABILITY_MODIFIERS: Self = Self::bit(13);

    /// Whatever can take part in the application of an effect.
    pub const APPLICATIONS: Self = Self(
        Self::IMMUNITY.0
            | 1 << SignalKind::OutgoingEffect as u32
            | 1 << SignalKind::IncomingEffect as u32
            | 1 << SignalKind::EffectApplied as u32,
    );

    /// All five kinds of signal about an attribute.
    #[inline]
    pub fn about(attribute: AttributeIx) -> Self {
        const ONE_OF_EACH_KIND: u64 = 1 | 1 << 10 | 1 << 20 | 1 << 30 | 1 << 40;
        Self(When::new(SignalKind::Changed, attribute).interest().0 * ONE_OF_EACH_KIND)
    }

    const fn bit(bit: u32) -> Self {
        Self(1 << bit)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Interests {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Interests {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Self> for Interests {
    fn from_iter<All: IntoIterator<Item = Self>>(all: All) -> Self {
        all.into_iter().fold(Self::NONE, Self::bitor)
    }
}

#[derive(Debug)]
pub(crate) struct Reaction {
    pub when: When,
    pub condition: Option<Formula>,
    pub chance: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub priority: Option<Formula>,
    pub steps: Option<Pc>,
}
