//! Attributes, and the modifiers that change them.

use serde::{Deserialize, Serialize};

use super::{Rank, Reaction};
use crate::formula::Formula;
use crate::id::AttributeIx;
use crate::num::Num;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AttributeKind {
    #[default]
    Stat,
    Pool,
    Meta,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OnMaxChange {
    #[default]
    Clamp,
    KeepRatio,
    KeepMissing,
}

/// Who receives an attribute over a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Every client.
    Everyone,
    /// The actor's player.
    #[default]
    Owner,
    /// No client.
    Server,
}

#[derive(Debug, Default)]
pub(crate) struct AttributeDef {
    pub kind: AttributeKind,
    /// Its `base` or its `derive`.
    pub starting: Option<Formula>,
    pub derive: Option<Formula>,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    pub on_max_change: OnMaxChange,
    pub visibility: Visibility,
    /// Whether any effect holds a modifier on it.
    pub held: bool,
    /// The minimum, if this is a pool whose minimum is fixed and which no live formula reads. A write to such a pool
    /// has nothing to settle.
    pub lone_pool_min: Option<Num>,
    pub base_rank: Rank,
    pub current_rank: Rank,
}

#[derive(Debug, Default)]
pub(crate) struct SetDef {
    pub attributes: Vec<AttributeIx>,
    pub reactions: Vec<Reaction>,
}

/// How a modifier changes a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op {
    /// Adds, before anything scales.
    #[default]
    Add,
    /// Scales by a share. Shares are summed.
    Increase,
    /// Divides. Each divisor's excess over 1 is summed.
    DivideAdditive,
    /// Scales. Factors compound.
    Multiply,
    /// Adds, after everything scales.
    AddFinal,
    /// Replaces the result.
    Override,
}

/// The part of a modifier that does not say what it modifies.
#[derive(Debug)]
pub(crate) struct Adjustment {
    pub op: Op,
    pub value: Formula,
    pub condition: Option<Formula>,
    /// Stands for the name in `strongest_of`.
    pub rivalry: Option<u32>,
    pub channel: u8,
    pub per_stack: bool,
}

#[derive(Debug)]
pub(crate) struct Modifier {
    pub attribute: AttributeIx,
    pub adjustment: Adjustment,
}
