//! Reading an actor.

use super::WorldView;
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, ArchetypeId, AttributeId, Definition, EffectId, TagId};
use crate::library::{AttributeKind, Topic};
use crate::num::Num;
use crate::world::actor::Actor;
use crate::world::evaluate::Evaluator;
use crate::world::event::Refusal;
use crate::world::frame::Frame;
use crate::world::{Birthmark, Role};

/// An actor as it is now. Each method gives what the formula of the same name would, so what the actor lacks reads 0.
///
/// One that takes an id fails with [`Refusal::NoSuchDefinition`] if the library has no such thing. On a client, one that
/// asks for what the server withholds fails with [`Refusal::Unknown`], and lists leave that out.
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

    /// What this machine has to do with it.
    pub fn role(self) -> Role {
        self.actor.sight.role()
    }

    /// What names it on a client whatever birth number it gets in the end, if a player's input has spawned it.
    pub fn birthmark(self) -> Option<Birthmark> {
        self.actor.birthmark()
    }

    /// The number of `id`, unless the `topic` that it has on this actor is withheld.
    #[inline(always)]
    pub(super) fn shown<H: Definition>(self, id: H, topic: impl FnOnce(H::Ix) -> Topic) -> Result<H::Ix, Refusal> {
        let WorldView { lib, w } = self.world;
        let number = lib.known(id)?;
        if w.replica.is_some() && w.hides(lib, self.actor.id, topic(number)) {
            Err(Refusal::Unknown)
        } else {
            Ok(number)
        }
    }

    /// An attribute's current value.
    #[inline(always)]
    pub fn attribute(self, attribute: AttributeId) -> Result<Num, Refusal> {
        Ok(self.actor.slot(self.world.lib, self.shown(attribute, Topic::attribute)?).current)
    }

    /// An attribute's value without held modifiers.
    pub fn base(self, attribute: AttributeId) -> Result<Num, Refusal> {
        Ok(self.actor.base(self.world.lib, self.shown(attribute, Topic::attribute)?))
    }

    /// What an attribute's `max` comes to, if it has one: the full length of a bar.
    pub fn max(self, attribute: AttributeId) -> Result<Option<Num>, Refusal> {
        let (lib, own) = (self.world.lib, Frame::own(self.actor.id));
        let max = lib.attributes[lib.known(attribute)?].max;
        let work_out = |it: &mut Evaluator<'_>| max.map(|max| it.formula(max).number());
        self.world.evaluator(&own).if_known(work_out).ok_or(Refusal::Unknown)
    }

    /// Several attributes at once, into a struct of the game's own.
    pub fn read<A: Attributes>(self) -> Result<A, Refusal> {
        A::read(self)
    }

    /// Each stat and pool that it has, with its current value, in the order of its sets.
    pub fn attributes(self) -> impl Iterator<Item = (AttributeId, Num)> {
        let lib = self.world.lib;
        let slots = lib.layouts[self.actor.layout].attributes.iter().zip(self.actor.values.iter());
        slots
            .filter(move |it| lib.attributes[*it.0].kind != AttributeKind::Meta && self.actor.sight.shows(lib, *it.0))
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
        Ok(self.actor.stacks(self.shown(effect, |_| Topic::EFFECTS)?, None))
    }

    /// The longest time that an instance of the effect has left; 0 if there is none or it is infinite.
    pub fn remaining(self, effect: EffectId) -> Result<Num, Refusal> {
        Ok(self.actor.remaining(self.shown(effect, |_| Topic::EFFECTS)?, None, self.world.time()))
    }

    /// Whether it has been granted the ability.
    pub fn knows(self, ability: AbilityId) -> Result<bool, Refusal> {
        Ok(self.actor.known(self.shown(ability, |_| Topic::ABILITIES)?).is_some())
    }

    /// How many runs of the ability it has.
    pub fn running(self, ability: AbilityId) -> Result<usize, Refusal> {
        let (lib, ability) = (self.world.lib, self.world.lib.known(ability)?);
        let shown =
            !self.actor.sight.is_proxy() || lib.abilities[ability].net.replicate || lib.is_local_only(Some(ability));
        if shown { Ok(self.actor.runs_of(ability).count()) } else { Err(Refusal::Unknown) }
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

    /// Where its present move will have it at a time just past the world's, for drawing between steps.
    pub fn position_at(self, time: Num) -> Point {
        self.actor.position_at(time.max(self.world.time()))
    }

    /// Whether its position is [left to the host](crate::Spawn::host_moved).
    pub fn is_host_moved(self) -> bool {
        self.actor.host_moved
    }

    /// How far its edge is from its position.
    pub fn radius(self) -> Num {
        self.actor.radius
    }

    /// Whether a move is under way.
    pub fn moving(self) -> bool {
        self.actor.motion.is_some()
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
