//! Causes as the rules carry them, and how the world's own numbers become what a host holds.

use super::event::{Cause, Refusal, Via};
use super::{State, WorldView};
use crate::formula::Value;
use crate::geometry::Point;
use crate::handle::{ActorId, AnyValue, Definition, Numbered};
use crate::id::{AbilityIx, ActorIx, EffectIx, SetIx};
use crate::library::Definitions;

/// A [`Cause`], by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub source: ActorIx,
    pub ability: Option<AbilityIx>,
    pub effect: Option<EffectIx>,
    /// Set with [`Via::Set`] alone.
    pub set: Option<SetIx>,
    pub via: Via,
}

impl Origin {
    pub const fn new(source: ActorIx, via: Via) -> Self {
        Self { source, ability: None, effect: None, set: None, via }
    }

    pub fn by(self, via: Via) -> Self {
        Self { via, set: None, ..self }
    }

    pub fn by_set(self, set: SetIx) -> Self {
        Self { via: Via::Set, set: Some(set), ..self }
    }

    pub fn from(self, source: ActorIx) -> Self {
        Self { source, ..self }
    }

    /// For a command that names no source. A host's is laid at its subject, and a step's keeps the step's source.
    pub fn or_from(self, subject: ActorIx) -> Self {
        self.from(self.source.somebody().unwrap_or(subject))
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::new(ActorIx::NOBODY, Via::Command)
    }
}

/// Clients learn this, so it must not lead back to the seed.
pub(super) fn salt_of(seed: u64) -> u32 {
    siphasher::sip::SipHasher24::new_with_keys(seed, 0).hash(b"salt") as u32
}

/// What an actor's id has beside its birth number.
pub(super) fn birth_check(salt: u32, birth: ActorIx, archetype: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64_with_seed(archetype.as_bytes(), u64::from(salt) << 32 | u64::from(birth.0)) as u32
}

impl State {
    #[inline(always)]
    pub fn id(&self, birth: ActorIx) -> ActorId {
        ActorId { birth, check: self.actors[birth].check }
    }

    pub fn somebody(&self, birth: ActorIx) -> Option<ActorId> {
        self.id(birth).somebody()
    }

    /// The number of an actor that is in the world.
    #[inline]
    pub fn present(&self, id: ActorId) -> Result<ActorIx, Refusal> {
        let actor = &self.actors[id.birth];
        if actor.exists() && actor.check == id.check { Ok(id.birth) } else { Err(Refusal::NoSuchActor) }
    }

    pub fn export(&self, lib: &Definitions, value: Value) -> AnyValue {
        match value {
            Value::Nothing | Value::Withheld => AnyValue::Nothing,
            Value::Number(number) => number.into(),
            Value::Boolean(truth) => truth.into(),
            Value::Point(point) => point.into(),
            Value::Actor(actor) => self.somebody(actor).into(),
            Value::Effect(effect) => lib.id(effect).into(),
            Value::Ability(ability) => lib.id(ability).into(),
        }
    }

    pub fn import(&self, lib: &Definitions, value: AnyValue) -> Result<Value, Refusal> {
        Ok(match value {
            AnyValue::Nothing => Value::Nothing,
            AnyValue::Number(number) => number.into(),
            AnyValue::Boolean(truth) => truth.into(),
            AnyValue::Point(point) => within_bounds(point)?.into(),
            AnyValue::Actor(actor) => self.present(actor)?.into(),
            AnyValue::Effect(effect) => lib.known(effect)?.into(),
            AnyValue::Ability(ability) => lib.known(ability)?.into(),
        })
    }
}

pub(super) fn within_bounds(point: Point) -> Result<Point, Refusal> {
    if point.clamped() == point { Ok(point) } else { Err(Refusal::Invalid("a coordinate is beyond a trillion")) }
}

impl Definitions {
    #[inline]
    pub fn known<H: Definition>(&self, id: H) -> Result<H::Ix, Refusal> {
        self.number(id).ok_or(Refusal::NoSuchDefinition(H::Ix::KIND.noun()))
    }
}

impl WorldView<'_> {
    #[inline(always)]
    pub(super) fn cause(self, Origin { source, ability, effect, set, via }: Origin) -> Cause {
        let lib = self.lib;
        let (ability, effect, set) =
            (ability.map(|it| lib.id(it)), effect.map(|it| lib.id(it)), set.map(|it| lib.id(it)));
        Cause { source: self.w.id(source), ability, effect, set, via, input: 0 }
    }
}
