//! Effects.

use super::{Adjustment, Bare, Interests, Modifier, Pc, Rank, Reaction, Reader, Topic};
use crate::formula::{Formula, Type};
use crate::handle::ParameterId;
use crate::id::{AbilityIx, AttributeIx, EffectIx, TagIx};
use crate::num::Num;
use crate::tag::TagSet;

/// Ticking faster than this is a mistake.
pub(crate) const SHORTEST_PERIOD: Num = Num::from_millionths(1000);

#[derive(Debug, Default)]
pub(crate) struct EffectDef {
    pub duration: Duration,
    /// What it is, with ancestors.
    pub tags: TagSet,
    /// What it is and what it grants, with ancestors: what a filter tests.
    pub matched_by: TagSet,
    pub grants_tags: Vec<TagIx>,
    /// Parameters, then `vars`.
    pub variables: Vec<VariableDef>,
    pub modifiers: Vec<Modifier>,
    pub ability_modifiers: Vec<AbilityModifier>,
    pub reactions: Vec<Reaction>,
    pub period: Option<Period>,
    pub stacking: Option<Stacking>,
    pub apply_if: Option<Formula>,
    pub chance: Option<Formula>,
    pub active_if: Option<Formula>,
    pub remove_if: Option<Formula>,
    pub immunity: TagSet,
    pub suspends: TagSet,
    pub removes: TagSet,
    pub grants_abilities: Vec<AbilityGrant>,
    pub blocks_abilities: TagSet,
    pub cancels_abilities: TagSet,
    pub cues: Vec<TagIx>,
    pub aura: Option<Aura>,
    pub on_apply: Option<Pc>,
    pub on_overflow: Option<Pc>,
    pub on_expire: Option<Pc>,
    pub on_remove: Option<Pc>,
    pub on_end: Option<Pc>,
    /// What its holder listens for while it is active.
    pub interests: Interests,
    /// When its activity is worked out, while a change settles.
    pub rank: Rank,
    /// The effects that can suspend it, in order.
    pub suspenders: Vec<EffectIx>,
    pub readers: Vec<(Topic, Reader)>,
    /// What it comes to, if it [only executes modifiers](Self::only_executes_modifiers) and they fold.
    pub folded: Option<Folded>,
    pub bare: Option<Box<Bare>>,
}

impl EffectDef {
    /// Whether an instance of it has nothing to do but hold its modifiers.
    pub fn only_holds_modifiers(&self) -> bool {
        let hooks = self.on_apply.or(self.on_expire).or(self.on_remove).or(self.on_end);
        self.variables.is_empty()
            && self.apply_if.or(self.chance).or(self.remove_if).is_none()
            && self.removes.is_empty()
            && self.cancels_abilities.is_empty()
            && self.grants_tags.is_empty()
            && self.grants_abilities.is_empty()
            && self.cues.is_empty()
            && self.interests == Interests::NONE
            && self.stacking.is_none()
            && self.period.is_none()
            && self.aura.is_none()
            && hooks.is_none()
            && !self.can_be_suspended()
    }

    pub fn is_instant(&self) -> bool {
        matches!(self.duration, Duration::Instant)
    }

    /// Whether it is instant and, unless somebody is immune or listens, applying it only executes its modifiers.
    pub fn only_executes_modifiers(&self) -> bool {
        self.is_instant()
            && self.variables.is_empty()
            && self.apply_if.or(self.chance).is_none()
            && self.removes.is_empty()
            && self.cancels_abilities.is_empty()
            && self.cues.is_empty()
            && self.on_apply.is_none()
    }

    pub fn needs_parameters(&self) -> bool {
        self.variables.first().is_some_and(|variable| variable.initial.is_none())
    }

    pub fn can_be_suspended(&self) -> bool {
        self.active_if.is_some() || !self.suspenders.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Duration {
    #[default]
    Instant,
    Timed(Formula),
    Infinite,
    /// As long as the ability's `cooldown` says.
    Cooldown(AbilityIx),
}

#[derive(Clone, Debug)]
pub(crate) struct VariableDef {
    pub name: String,
    pub parameter: ParameterId,
    pub kind: Type,
    /// A parameter has none.
    pub initial: Option<Formula>,
}

impl VariableDef {
    pub fn new(name: &str, kind: Type, initial: Option<Formula>) -> Self {
        Self { name: name.to_owned(), parameter: ParameterId::named(name), kind, initial }
    }
}

/// Modifiers that come to adding a constant to one pool that nothing reads live, at one stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Folded {
    pub attribute: AttributeIx,
    pub amount: Num,
    /// The pool's own, kept here to spare a hit the look-up.
    pub min: Num,
    /// An actor with any of these might notice it being applied. There are none if no definition has one.
    pub heard_by: Interests,
}

#[derive(Debug)]
pub(crate) struct Period {
    pub every: Formula,
    pub modifiers: Vec<Modifier>,
    pub steps: Option<Pc>,
    pub cues: Vec<TagIx>,
    pub tick_at_start: bool,
    pub partial: bool,
    pub on_resume: OnResume,
    /// What a tick comes to, if it has no steps or cues and its modifiers fold.
    pub folded: Option<Folded>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OnResume {
    #[default]
    Keep,
    Reset,
    TickAndReset,
}

#[derive(Debug, Default)]
pub(crate) struct Stacking {
    pub per_source: bool,
    pub limit: Option<Formula>,
    pub duration: Restack,
    pub resets_period: bool,
    pub expiry: Expiry,
    pub overflow: Overflow,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Restack {
    #[default]
    Refresh,
    Keep,
    Extend,
    Carry(Formula),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Expiry {
    #[default]
    All,
    One,
    Renew,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Overflow {
    #[default]
    Refresh,
    Refuse,
    Clear,
}

#[derive(Debug)]
pub(crate) struct AbilityGrant {
    pub ability: AbilityIx,
    pub level: Option<Formula>,
    pub when_lost: WhenLost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum WhenLost {
    #[default]
    Cancel,
    Finish,
    Keep,
}

#[derive(Debug)]
pub(crate) struct Aura {
    pub radius: Formula,
    pub filter: Option<Formula>,
    pub effect: EffectIx,
    pub linger: Option<Formula>,
}

/// A talent's change to abilities that know nothing of it.
#[derive(Debug)]
pub(crate) struct AbilityModifier {
    /// Each ability that it changes, in order, and what of it.
    pub changes: Vec<(AbilityIx, Property)>,
    pub adjustment: Adjustment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Cost(AttributeIx),
    Cooldown,
    Charges,
    Range,
    Level,
    Variable(u32),
}
