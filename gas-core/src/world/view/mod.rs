//! Reading a world, with no side effects.

mod ability;
mod actor;
mod effect;
mod explain;
mod reports;
mod tooltip;

use super::dice::{Dice, EVEN_ROLL};
use super::event::{ProjectileId, Refusal};
use super::frame::Frame;
use super::space::Projectile;
use super::{Evaluator, State, World};
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::library::Definitions;
use crate::num::Num;
pub use ability::{AbilityView, Charges, Obstacle, Progress, RunView};
pub use actor::{ActorView, Attributes, FromNum};
pub use effect::EffectView;
pub use explain::{Contribution, Explanation, Standing, Working};
pub use reports::Conditions;
pub use tooltip::{Piece, Tooltip};

/// A world to read, as an extension is given it.
#[derive(Clone, Copy)]
pub struct WorldView<'w> {
    pub(super) lib: &'w Definitions,
    pub(super) w: &'w State,
}

impl<'w> WorldView<'w> {
    /// For a question. Its faults and draws go nowhere.
    fn evaluator<'e>(self, frame: &'e Frame<'e>) -> Evaluator<'e>
    where
        'w: 'e,
    {
        let mut evaluator = Evaluator::new(self.lib, self.w, frame);
        evaluator.dice = Some((frame.actor, Dice::Fixed(EVEN_ROLL)));
        evaluator
    }

    /// See [`World::time`].
    pub fn time(self) -> Num {
        self.w.time
    }

    /// See [`World::actor`].
    ///
    /// # Errors
    /// If there is no such actor.
    #[inline]
    pub fn actor(self, id: ActorId) -> Result<ActorView<'w>, Refusal> {
        let actor = &self.w.actors[id.birth];
        if actor.exists() && actor.check == id.check {
            Ok(ActorView { world: self, actor })
        } else {
            Err(Refusal::NoSuchActor)
        }
    }

    /// See [`World::actors`].
    pub fn actors(self) -> impl Iterator<Item = ActorView<'w>> {
        self.w.actors.existing().map(move |actor| ActorView { world: self, actor })
    }
}

impl std::fmt::Debug for WorldView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldView").field("time", &self.time()).finish_non_exhaustive()
    }
}

impl World {
    /// Itself, as an extension sees it.
    #[inline]
    pub fn view(&self) -> WorldView<'_> {
        WorldView { lib: &self.library.0, w: &self.state }
    }

    /// The absent actor, who has nothing.
    pub(crate) fn nobody(&self) -> ActorView<'_> {
        ActorView { world: self.view(), actor: &self.state.actors[ActorId::NOBODY.birth] }
    }

    /// An actor, to read.
    ///
    /// # Errors
    /// If it has despawned, or is not of this world.
    #[inline]
    pub fn actor(&self, id: ActorId) -> Result<ActorView<'_>, Refusal> {
        self.view().actor(id)
    }

    /// Every actor, in spawn order.
    pub fn actors(&self) -> impl Iterator<Item = ActorView<'_>> {
        self.view().actors()
    }

    /// Where a projectile is, while it flies.
    pub fn projectile_position(&self, id: ProjectileId) -> Option<Point> {
        self.projectile_position_at(id, self.time())
    }

    /// Where its present flight has it at a time near the world's, for drawing between steps.
    pub fn projectile_position_at(&self, id: ProjectileId, time: Num) -> Option<Point> {
        let launcher = &self.state.actors[id.launcher.birth];
        let is_it = |projectile: &&Projectile| projectile.id(self.state.id(launcher.id)) == id;
        let found = match id.input {
            _ if launcher.sight.is_proxy() => return self.state.replica.as_ref()?.position_of(id),
            0 => launcher.projectile(id.ordinal).filter(is_it),
            _ => launcher.more().projectiles.iter().map(|it| &**it).find(is_it),
        };
        found.map(|projectile| projectile.position_at(time.max(projectile.flight.began)))
    }
}
