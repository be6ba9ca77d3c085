//! What makes an entity an actor or a projectile.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use gas_core::{ActorId, ProjectileId, Spawn, TagId};
use gas_net::PlayerId;

use crate::ties;

/// Asks for an actor, and is replaced by [`Actor`] once there is a [`Session`](crate::Session). It arrives at the
/// entity's `Transform`, unless the [`Spawn`] has a position other than the origin.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct NewActor(pub Spawn);

/// The actor that an entity stands for. An actor that the assets or a server have made gets a new entity with this.
///
/// Insert it yourself to give an actor another entity. The earlier one then loses it, with its [`ControlledBy`]. An actor
/// that this entity had is despawned, unless there is [`KeepActor`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_add = ties::tie, on_insert = ties::tie)]
#[require(Transform)]
pub struct Actor(pub ActorId);

/// The actor outlives this entity, with its cooldowns and effects.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct KeepActor;

/// This entity outlives its actor, and only loses [`Actor`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct KeepEntity;

/// On a server or a relay, gives the entity's actor to a player. Offline, any id means the local player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct ControlledBy(pub PlayerId);

/// The plugin keeps this on the actors that this machine's player controls.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Controlled;

/// A projectile in flight. The plugin spawns, moves and despawns its entity.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable)]
#[require(Transform)]
#[non_exhaustive]
pub struct Projectile {
    /// Which it is.
    pub id: ProjectileId,
    /// The `cue` of its `Launch`, which says what to draw.
    pub cue: Option<TagId>,
    /// Who launched it.
    pub launcher: Option<Entity>,
}
