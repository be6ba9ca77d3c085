//! Archetypes, and the scenarios that cast them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Interests, Pc};
use crate::diagnostic::Span;
use crate::formula::{Formula, Site};
use crate::geometry::Point;
use crate::id::{AbilityIx, ArchetypeIx, AttributeIx, EffectIx, ExtensionIx, Id, LayoutIx, SetIx, TagIx};
use crate::num::Num;

/// Who receives an actor's effects over a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Replication {
    /// Every client.
    Full,
    /// The actor's player.
    #[default]
    Mixed,
    /// No client.
    Minimal,
}

/// Where the actors with one list of attribute sets keep each attribute.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub sets: Vec<SetIx>,
    /// By slot.
    pub attributes: Vec<AttributeIx>,
    /// By attribute, from `first`; `u32::MAX` where it is lacking.
    slots: Vec<u32>,
    first: usize,
    pub interests: Interests,
}

impl Layout {
    pub fn new(sets: Vec<SetIx>, attributes: Vec<AttributeIx>) -> Self {
        let indexes = || attributes.iter().map(|attribute| attribute.index());
        let first = indexes().min().unwrap_or(0);
        let mut slots = vec![u32::MAX; indexes().max().map_or(0, |last| last + 1 - first)];
        indexes().zip(0..).for_each(|(index, slot)| slots[index - first] = slot);
        Self { sets, attributes, slots, first, interests: Interests::NONE }
    }

    #[inline]
    pub fn slot(&self, attribute: AttributeIx) -> Option<usize> {
        let slot = *self.slots.get(attribute.index().wrapping_sub(self.first))?;
        (slot != u32::MAX).then_some(slot as usize)
    }
}

#[derive(Debug)]
pub(crate) struct ArchetypeDef {
    pub layout: LayoutIx,
    /// Each stat and pool, after those that its starting value reads.
    pub starting_values: Vec<StartingValue>,
    /// The formulas that replace a `base`.
    pub attributes: BTreeMap<AttributeIx, Formula>,
    pub tags: Vec<TagIx>,
    pub effects: Vec<EffectIx>,
    pub abilities: Vec<(AbilityIx, Num)>,
    pub team: Num,
    pub radius: Num,
    pub replication: Replication,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StartingValue {
    pub attribute: AttributeIx,
    /// Its `base` or its `derive`. With neither it starts at 0.
    pub formula: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct ScenarioDef {
    pub name: String,
    pub site: Site,
    /// Where it is written, so that a replay can carry it.
    pub text: Span,
    /// They are the first of the script's locals.
    pub actors: Vec<CastMember>,
    pub script: Option<Pc>,
    pub seed: u64,
    pub rolls: Vec<Num>,
    pub stand_ins: BTreeMap<ExtensionIx, Formula>,
    /// Whether an `Expect` reads `faults()`.
    pub expects_faults: bool,
    pub featured: bool,
}

#[derive(Debug)]
pub(crate) struct CastMember {
    pub name: String,
    /// An actor may be made of its own fields alone.
    pub archetype: Option<ArchetypeIx>,
    pub definition: ArchetypeDef,
    pub position: Point,
}
