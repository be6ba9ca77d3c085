//! Reading an actor, with no side effects.

use super::World;
use super::actor::Actor;
use super::evaluate::Evaluator;
use super::event::Cause;
use super::frame::{Frame, Home};
use crate::geometry::Point;
use crate::id::{AbilityId, ActorId, ArchetypeId, AttributeId, EffectId, TagId};
use crate::library::AttributeKind;
use crate::num::Num;

/// An actor as it is now. Each method gives what the formula of the same name would; what the actor lacks reads 0.
#[derive(Clone, Copy)]
pub struct ActorView<'w> {
    pub(super) world: &'w World,
    pub(super) actor: &'w Actor,
}

impl ActorView<'_> {
    /// Which actor this is.
    pub fn id(self) -> ActorId {
        self.actor.id
    }

    /// What it was made from. A scenario's actor may have no archetype.
    pub fn archetype(self) -> Option<ArchetypeId> {
        self.actor.archetype
    }

    /// An attribute's current value.
    #[inline]
    pub fn attribute(self, attribute: AttributeId) -> Num {
        self.actor.slot(&self.world.library.0, attribute).current
    }

    /// An attribute's value without held modifiers.
    pub fn base(self, attribute: AttributeId) -> Num {
        let lib = &self.world.library.0;
        let is_pool = lib.attributes.get(attribute).is_some_and(|definition| definition.kind == AttributeKind::Pool);
        if is_pool { self.attribute(attribute) } else { self.actor.slot(lib, attribute).base }
    }

    /// Whether it has the tag or one below it.
    #[inline]
    pub fn has(self, tag: TagId) -> bool {
        self.actor.tags.has(tag)
    }

    /// Whether it has this very tag.
    pub fn has_exact(self, tag: TagId) -> bool {
        self.actor.tags.has_exact(tag)
    }

    /// How many times it has the tag or one below it.
    pub fn count(self, tag: TagId) -> u32 {
        self.actor.tags.count(tag)
    }

    /// An effect's stacks, summed over its instances.
    pub fn stacks(self, effect: EffectId) -> u64 {
        self.actor.stacks(effect, None)
    }

    /// The longest time that an instance of the effect has left; 0 if there is none or it is infinite.
    pub fn remaining(self, effect: EffectId) -> Num {
        self.actor.remaining(effect, None, self.world.time())
    }

    /// Whether it has been granted the ability.
    pub fn knows(self, ability: AbilityId) -> bool {
        self.actor.known(ability).is_some()
    }

    /// How many runs of the ability it has.
    pub fn running(self, ability: AbilityId) -> usize {
        self.actor.runs_of(ability).count()
    }

    /// Seconds until no cooldown refuses the ability.
    pub fn cooldown(self, ability: AbilityId) -> Num {
        self.about(ability, |evaluator, actor| evaluator.cooldown_left(actor, ability)).unwrap_or_default()
    }

    /// The uses of the ability that are not spent.
    pub fn charges(self, ability: AbilityId) -> u32 {
        self.about(ability, |evaluator, actor| evaluator.charges_left(actor, ability))
    }

    /// Its team.
    pub fn team(self) -> Num {
        self.actor.team
    }

    /// The actor that spawned it, who may have despawned since.
    pub fn owner(self) -> Option<ActorId> {
        self.actor.owner.somebody()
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

    fn about<T: Default>(
        self,
        ability: AbilityId,
        question: impl for<'e> FnOnce(&mut Evaluator<'e>, &'e Actor) -> T,
    ) -> T {
        let (lib, frame) = (&*self.world.library.0, Frame::new(self.actor.id, Home::Actor, Cause::default()));
        lib.abilities
            .get(ability)
            .map(|_| question(&mut Evaluator::new(lib, &self.world.state, &frame), self.actor))
            .unwrap_or_default()
    }
}

impl std::fmt::Debug for ActorView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ActorView").field(&self.actor.id).finish()
    }
}
