//! An ability's figures as talents and items change them.

use super::frame_of;
use crate::id::{AbilityIx, ActorIx};
use crate::library::{Interests, Property, Topic};
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Actor;
use crate::world::aggregate::Aggregate;
use crate::world::evaluate::Evaluator;
use crate::world::event::Via;
use crate::world::frame::Home;

impl<'e> Evaluator<'e> {
    /// `base` under the `ability_modifiers` of an actor's active effects.
    #[inline]
    pub fn modified(&mut self, actor: &'e Actor, ability: AbilityIx, property: Property, base: Num) -> Num {
        let possible = actor.interests.overlaps(Interests::ABILITY_MODIFIERS)
            && self.lib.abilities[ability].modifiable.contains(&property);
        if possible { self.apply_modifiers(actor, ability, property, base) } else { base }
    }

    fn apply_modifiers(&mut self, actor: &'e Actor, ability: AbilityIx, property: Property, base: Num) -> Num {
        let mut aggregate = Aggregate::default();
        for instance in actor.listening_effects() {
            let modifiers = self.lib.effects[instance.effect].ability_modifiers.iter();
            for modifier in modifiers.filter(|modifier| modifier.changes.binary_search(&(ability, property)).is_ok()) {
                let (adjustment, frame) = (&modifier.adjustment, instance.loose_frame(actor.id, Via::Itself));
                if let Some(value) = self
                    .within(frame, |it| it.holds(adjustment.condition).then(|| it.formula(adjustment.value).number()))
                {
                    aggregate.push(&mut self.math, adjustment, value, instance.stacks);
                }
            }
        }
        aggregate.total(&mut self.math, base)
    }

    /// The level at which a run would start now.
    pub fn level_of(&mut self, actor: &'e Actor, ability: AbilityIx) -> Option<Num> {
        Some(self.modified(actor, ability, Property::Level, actor.known(ability)?.level()))
    }

    /// The uses that it has when none is spent, and how many are spent. The level is its own unless one is given.
    pub fn charges(&mut self, actor: &'e Actor, ability: AbilityIx, level: Option<Num>) -> (u32, u32) {
        let Some(cooldown) = &self.lib.abilities[ability].cooldown else { return (1, 0) };
        let base = cooldown.charges.map_or(Num::ONE, |charges| {
            let home = Home::Level(level.or_else(|| self.level_of(actor, ability)).unwrap_or(Num::ONE));
            self.within(frame_of(actor.id, ability, home), |it| it.formula(charges)).number()
        });
        let spent = self.read(actor.id, Topic::EFFECTS).stacks(cooldown.effect, None);
        (self.modified(actor, ability, Property::Charges, base).count(), u32::try_from(spent).unwrap_or(u32::MAX))
    }

    pub fn charges_left(&mut self, actor: &'e Actor, ability: AbilityIx) -> u32 {
        let (charges, spent) = self.charges(actor, ability, None);
        if actor.known(ability).is_some() { charges.saturating_sub(spent) } else { 0 }
    }

    /// Seconds until no cooldown refuses it, or `None` if none does. What no timer will end counts as 0.
    pub fn cooldown_left(&mut self, actor: &'e Actor, ability: AbilityIx) -> Option<Num> {
        let (lib, now, definition) = (self.lib, actor.clock(self.w.time), &self.lib.abilities[ability]);
        let (charges, spent) = self.charges(actor, ability, None);
        let mut left = definition.cooldown.as_ref().filter(|_| spent >= charges).map(|cooldown| {
            let instance = actor.instances(cooldown.effect, None).next().filter(|_| charges > 0);
            instance.and_then(|instance| instance.time_until_stacks(lib, charges - 1, now)).unwrap_or_default()
        });
        let shared = definition.cooldown_effects.iter().flat_map(|&effect| &lib.effects[effect].grants_tags);
        for &tag in shared.filter(|&&tag| actor.tags.has(tag)) {
            let granting = actor.active_effects().filter(|instance| {
                lib.effects[instance.effect].grants_tags.iter().any(|&granted| lib.tags[granted].lineage.contains(tag))
            });
            let longest = granting.filter_map(|instance| instance.time_until_stacks(lib, 0, now)).max();
            left = left.max(Some(longest.unwrap_or_default()));
        }
        left
    }
}

impl Sim<'_> {
    /// Asks the evaluator about one of an actor's abilities.
    pub fn about_ability<T>(
        &mut self,
        actor: ActorIx,
        ability: AbilityIx,
        question: impl for<'e> FnOnce(&mut Evaluator<'e>, &'e Actor) -> T,
    ) -> T {
        let frame = frame_of(actor, ability, Home::Actor);
        self.evaluate(&frame, self.lib.abilities[ability].site, |evaluator| {
            question(evaluator, &evaluator.w.actors[actor])
        })
    }
}
