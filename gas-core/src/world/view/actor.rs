//! Reading an actor.

use super::WorldView;
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, ArchetypeId, AttributeId, EffectId, TagId};
use crate::library::AttributeKind;
use crate::num::Num;
use crate::world::actor::Actor;
use crate::world::event::Refusal;

/// An actor as it is now. Each method gives what the formula of the same name would, so what the actor lacks reads 0.
///
/// One that takes an id fails with [`Refusal::NoSuchDefinition`] if the library has no such thing.
#[derive(Clone, Copy)]
pub struct ActorView<'w> {
    pub(in crate::world) world: WorldView<'w>,
    pub(in crate::world) actor: &'w Actor,
}

impl<'w> ActorView<'w> {
    /// Which actor this is.
    pub fn id(self) -> ActorId {
        ActorId { birth: self.actor.id, check: self.actor.check }
    }

    /// What it was made from. A scenario's actor may have no archetype.
    pub fn archetype(self) -> Option<ArchetypeId> {
        self.actor.archetype.map(|archetype| self.world.lib.id(archetype))
    }

    /// An attribute's current value.
    #[inline]
    pub fn attribute(self, attribute: AttributeId) -> Result<Num, Refusal> {
        Ok(self.actor.slot(self.world.lib, self.world.lib.known(attribute)?).current)
    }

    /// An attribute's value without held modifiers.
    pub fn base(self, attribute: AttributeId) -> Result<Num, Refusal> {
        let (lib, attribute) = (self.world.lib, self.world.lib.known(attribute)?);
        let slot = self.actor.slot(lib, attribute);
        Ok(if lib.attributes[attribute].kind == AttributeKind::Pool { slot.current } else { slot.base })
    }

    /// Several attributes at once, into a struct of the game's own.
    pub fn read<A: Attributes>(self) -> Result<A, Refusal> {
        A::read(self)
    }

    /// Each stat and pool that it has, with its current value, in the order of its sets.
    pub fn attributes(self) -> impl Iterator<Item = (AttributeId, Num)> {
        let lib = self.world.lib;
        let slots = lib.layouts[self.actor.layout].attributes.iter().zip(&self.actor.values);
        slots
            .filter(|it| lib.attributes[*it.0].kind != AttributeKind::Meta)
            .map(|(&attribute, slot)| (lib.id(attribute), slot.current))
    }

    /// Each tag that it has itself, and not just as a parent, with its count, in name order.
    pub fn tags(self) -> impl Iterator<Item = (TagId, u32)> {
        self.actor.tags.exact().map(move |(tag, count, _)| (self.world.lib.id(tag), count))
    }

    /// Whether it has the tag or one below it.
    #[inline]
    pub fn has(self, tag: TagId) -> Result<bool, Refusal> {
        Ok(self.actor.tags.has(self.world.lib.known(tag)?))
    }

    /// Whether it has this very tag.
    pub fn has_exact(self, tag: TagId) -> Result<bool, Refusal> {
        Ok(self.actor.tags.has_exact(self.world.lib.known(tag)?))
    }

    /// How many times it has the tag or one below it.
    pub fn count(self, tag: TagId) -> Result<u32, Refusal> {
        Ok(self.actor.tags.count(self.world.lib.known(tag)?))
    }

    /// An effect's stacks, summed over its instances.
    pub fn stacks(self, effect: EffectId) -> Result<u64, Refusal> {
        Ok(self.actor.stacks(self.world.lib.known(effect)?, None))
    }

    /// The longest time that an instance of the effect has left; 0 if there is none or it is infinite.
    pub fn remaining(self, effect: EffectId) -> Result<Num, Refusal> {
        Ok(self.actor.remaining(self.world.lib.known(effect)?, None, self.world.time()))
    }

    /// Whether it has been granted the ability.
    pub fn knows(self, ability: AbilityId) -> Result<bool, Refusal> {
        Ok(self.actor.known(self.world.lib.known(ability)?).is_some())
    }

    /// How many runs of the ability it has.
    pub fn running(self, ability: AbilityId) -> Result<usize, Refusal> {
        Ok(self.actor.runs_of(self.world.lib.known(ability)?).count())
    }

    /// Its team.
    pub fn team(self) -> Num {
        self.actor.team
    }

    /// The actor that spawned it, who may have despawned since.
    pub fn owner(self) -> Option<ActorId> {
        self.world.w.somebody(self.actor.owner)
    }

    /// Where it is.
    pub fn position(self) -> Point {
        self.actor.position_at(self.world.time())
    }

    /// How far its edge is from its position.
    pub fn radius(self) -> Num {
        self.actor.radius
    }

    /// Whether a move is under way.
    pub fn moving(self) -> bool {
        self.actor.more().motion.is_some()
    }
}

impl std::fmt::Debug for ActorView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ActorView").field(&self.id()).finish()
    }
}

/// A struct whose fields are attributes. `gas_macros` derives it.
pub trait Attributes: Sized {
    /// Reads each field's current value.
    ///
    /// # Errors
    /// If the library lacks one of the attributes.
    fn read(actor: ActorView<'_>) -> Result<Self, Refusal>;
}

/// What a field of an [`Attributes`] struct can be. A whole number is rounded down, and stops at its type's ends.
pub trait FromNum {
    /// The value as this type.
    fn from_num(value: Num) -> Self;
}

macro_rules! from_num {
    ($($kind:ty: $value:ident => $converted:expr;)*) => {$(
        #[allow(clippy::disallowed_types, reason = "a conversion for the host")]
        impl FromNum for $kind {
            fn from_num($value: Num) -> Self {
                $converted
            }
        }
    )*};
}

from_num! {
    Num: value => value;
    f64: value => value.to_f64();
    f32: value => value.to_f32();
    i64: value => value.floor_to_int();
    i32: value => value.floor_to_int().clamp(Self::MIN.into(), Self::MAX.into()) as Self;
    u32: value => value.count();
}
