//! What only the `gas` command reads: courses to draw, and the conditions behind a refusal.

use super::{AbilityView, ActorView, EffectView};
use crate::formula::Formula;
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, TagId};
use crate::library::Duration;
use crate::num::Num;
use crate::world::timer::NEVER;
use crate::world::{Library, ProjectileId, World};

/// An ability's conditions, as they are written.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Conditions {
    pub activate_if: Option<String>,
    pub cancel_if: Option<String>,
    /// The `if` of its `target`.
    pub target_if: Option<String>,
    /// Whether its start tests a target.
    pub is_aimed: bool,
    pub needs_actor: bool,
}

impl World {
    /// Each projectile with its launcher, and when and where its present straight flight begins and would end.
    #[doc(hidden)]
    pub fn flights(&self) -> impl Iterator<Item = (ProjectileId, Option<ActorId>, [(Num, Point); 2])> {
        let launchers =
            self.state.actors.with_nobody().map(|actor| (self.state.id(actor.id), &actor.more().projectiles));
        launchers.flat_map(|(launcher, projectiles)| {
            projectiles.iter().map(move |projectile| {
                let flight = &projectile.flight;
                let ends = flight.ends.min(flight.began + flight.length / flight.speed);
                (
                    projectile.id(launcher),
                    launcher.somebody(),
                    [(flight.began, flight.origin), (ends, flight.position_at(ends))],
                )
            })
        })
    }
}

impl ActorView<'_> {
    /// When it will be at each corner of its way, if nothing changes that. One that stands has only its place, at time 0.
    #[doc(hidden)]
    pub fn course(self) -> Vec<(Num, Point)> {
        let actor = self.actor;
        let Some(motion) = actor.motion.as_ref().filter(|it| !actor.host_moved && it.arrives != NEVER) else {
            return vec![(Num::ZERO, self.position())];
        };
        let ahead = motion.path.iter().filter(|corner| corner.0 > motion.covered);
        let corners = ahead.map(|&(distance, corner)| (motion.time_of(distance), corner));
        [(motion.since, actor.position_at(motion.since))].into_iter().chain(corners).collect()
    }
}

impl EffectView<'_> {
    /// Whether it is an ability's own cooldown, or a shared one of an ability that its holder knows.
    #[doc(hidden)]
    pub fn is_cooldown(self) -> bool {
        let (lib, effect) = (self.holder.world.lib, self.instance.effect);
        matches!(lib.effects[effect].duration, Duration::Cooldown(_))
            || self.holder.abilities().any(|it| lib.abilities[it.ability].cooldown_effects.contains(&effect))
    }

    /// The tags that it grants while it is active.
    #[doc(hidden)]
    pub fn granted_tags(self) -> Vec<TagId> {
        let lib = self.holder.world.lib;
        lib.effects[self.instance.effect].grants_tags.iter().map(|&tag| lib.id(tag)).collect()
    }
}

impl AbilityView<'_> {
    #[doc(hidden)]
    pub fn conditions(self) -> Conditions {
        let lib = self.user.world.lib;
        let (ability, text) = (&lib.abilities[self.ability], |it: Option<Formula>| Some(lib.text(it?.site)));
        let target = ability.target.as_ref().filter(|_| !ability.waits_for_target);
        Conditions {
            activate_if: text(ability.activate_if),
            cancel_if: text(ability.cancel_if),
            target_if: text(target.and_then(|target| target.filter)),
            is_aimed: target.is_some(),
            needs_actor: target.is_some_and(|target| target.needs_actor),
        }
    }
}

impl Library {
    /// The tags that a run of the ability grants.
    #[doc(hidden)]
    pub fn granted_tags(&self, ability: AbilityId) -> Vec<TagId> {
        let tags = self.0.number(ability).into_iter().flat_map(|ability| &self.0.abilities[ability].grants_tags);
        tags.map(|&tag| self.0.id(tag)).collect()
    }
}
