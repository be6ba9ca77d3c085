//! Reading and commanding actors by entity.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Vec2, Vec3};
use gas_core::{AbilityId, Aim, Apply, AttributeId, Command, EffectId, Num, Progress, Refusal, TagId};

use crate::{CommandError, Session, Space};

/// Reads and commands actors by their entities, and derefs to the [`Session`]. A system or observer that has one is
/// skipped while there is no session. One that only reads can take `If<Res<Session>>`, and run beside others.
#[derive(SystemParam)]
pub struct Gas<'w> {
    session: If<ResMut<'w, Session>>,
    space: Res<'w, Space>,
}

/// What an ability is aimed at. An `Entity`, a `Vec2` or a `Vec3` converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// The ability's `target`.
    pub entity: Option<Entity>,
    /// The ability's `aim`, as a translation. Left out, it is where the target stands.
    pub at: Option<Vec3>,
}

impl Target {
    /// For an ability that needs none.
    pub const NONE: Self = Self { entity: None, at: None };

    /// With an entity, a translation, both or neither.
    pub fn new(entity: impl Into<Option<Entity>>, at: impl Into<Option<Vec3>>) -> Self {
        Self { entity: entity.into(), at: at.into() }
    }
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self { entity: Some(entity), at: None }
    }
}

impl From<Vec3> for Target {
    fn from(at: Vec3) -> Self {
        Self { entity: None, at: Some(at) }
    }
}

impl From<Vec2> for Target {
    fn from(at: Vec2) -> Self {
        at.extend(0.0).into()
    }
}

impl Gas<'_> {
    /// An attribute's current value.
    ///
    /// # Errors
    /// If the entity has no actor, the library has no such thing, or the server withholds it.
    pub fn attribute(&self, of: Entity, attribute: AttributeId) -> Result<Num, Refusal> {
        self.actor(of)?.attribute(attribute)
    }

    /// Whether it has the tag or one below it.
    ///
    /// # Errors
    /// As [`Gas::attribute`].
    pub fn has(&self, entity: Entity, tag: TagId) -> Result<bool, Refusal> {
        self.actor(entity)?.has(tag)
    }

    /// The cooldown that stops it from using an ability, if one does.
    ///
    /// # Errors
    /// As [`Gas::attribute`].
    pub fn cooling(&self, of: Entity, ability: AbilityId) -> Result<Option<Progress>, Refusal> {
        Ok(self.actor(of)?.ability(ability)?.cooling())
    }

    /// A target in the world's terms, as for `can_press`.
    ///
    /// # Errors
    /// If its entity has no actor, or its translation is no position.
    pub fn resolve(&self, target: impl Into<Target>) -> Result<Aim, CommandError> {
        let Target { entity, at } = target.into();
        let target = entity.map(|entity| self.ties.actor(entity)).transpose()?;
        Ok(Aim::new(target, at.map(|at| self.space.point(at)).transpose()?))
    }

    fn give(&mut self, command: Command) -> Result<(), CommandError> {
        self.execute(&command).map(drop)
    }

    /// Presses an ability's key.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn press(&mut self, by: Entity, ability: AbilityId, target: impl Into<Target>) -> Result<(), CommandError> {
        self.give(Command::Press { by: self.ties.actor(by)?, ability, aim: self.resolve(target)? })
    }

    /// Lets go of an ability's key.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn release(&mut self, by: Entity, ability: AbilityId) -> Result<(), CommandError> {
        self.give(Command::Release { by: self.ties.actor(by)?, ability })
    }

    /// Confirms a target for runs in `WaitTarget`.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn aim(&mut self, by: Entity, target: impl Into<Target>) -> Result<(), CommandError> {
        self.give(Command::Aim { by: self.ties.actor(by)?, aim: self.resolve(target)? })
    }

    /// Asks to cancel an ability's runs.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn stop(&mut self, by: Entity, ability: AbilityId) -> Result<(), CommandError> {
        self.give(Command::Stop { by: self.ties.actor(by)?, ability })
    }

    /// Has `source` apply an effect to `on`.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn apply(&mut self, source: Entity, effect: impl Into<Apply>, on: Entity) -> Result<(), CommandError> {
        self.give(Command::Apply { source: self.ties.actor(source)?, effect: effect.into(), on: self.ties.actor(on)? })
    }

    /// Removes each instance of an effect.
    ///
    /// # Errors
    /// As [`Session::execute`].
    pub fn remove(&mut self, on: Entity, effect: EffectId) -> Result<(), CommandError> {
        self.give(Command::Remove { on: self.ties.actor(on)?, effect })
    }
}

impl Deref for Gas<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for Gas<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}
