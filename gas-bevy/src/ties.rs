//! Keeping entities and actors paired.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;
use gas_core::{ActorId, Birthmark, Command, Point, ProjectileId, Refusal};

use crate::{Actor, Controlled, ControlledBy, KeepActor, KeepEntity, NewActor, Projectile, Session, Space};

#[derive(Default)]
pub(crate) struct Ties {
    entities: BTreeMap<ActorId, Entity>,
    actors: EntityHashMap<ActorId>,
    pub birthmarks: BTreeMap<ActorId, Birthmark>,
    pub projectiles: BTreeMap<ProjectileId, Entity>,
    /// Whether the entities of an earlier session have been dealt with.
    pub has_adopted: bool,
}

impl Ties {
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.entities.get(&actor).copied()
    }

    pub fn actor(&self, entity: Entity) -> Result<ActorId, Refusal> {
        self.actors.get(&entity).copied().ok_or(Refusal::NoSuchActor)
    }

    /// Returns the other entity that had the actor.
    fn tie(&mut self, entity: Entity, actor: ActorId, birthmark: Option<Birthmark>) -> Option<Entity> {
        self.untie(entity);
        self.birthmarks.extend(birthmark.map(|birthmark| (actor, birthmark)));
        self.actors.insert(entity, actor);
        self.entities.insert(actor, entity).inspect(|earlier| _ = self.actors.remove(earlier))
    }

    fn untie(&mut self, entity: Entity) -> Option<ActorId> {
        self.actors.remove(&entity).inspect(|actor| _ = (self.entities.remove(actor), self.birthmarks.remove(actor)))
    }
}

fn give(session: &mut Session, actor: ActorId, to: Option<&ControlledBy>) {
    if let Some(referee) = session.machine.referee_mut() {
        referee.control(to.map(|to| to.0), actor);
    }
}

/// The entity's actor is gone.
pub(crate) fn release(ecs: &mut World, entity: Entity) {
    if let Some(mut session) = ecs.get_resource_mut::<Session>() {
        session.ties.untie(entity);
    }
    match ecs.get_entity_mut(entity) {
        Ok(mut kept) if kept.contains::<KeepEntity>() => _ = kept.remove::<(Actor, Controlled)>(),
        Ok(entity) => entity.despawn(),
        Err(_) => {}
    }
}

/// Brings entities in line with a new session, or with there being none.
pub(crate) fn adopt(
    mut session: Option<ResMut<Session>>,
    space: Res<Space>,
    actors: Query<(Entity, &Actor, &mut Transform, Option<&ControlledBy>)>,
    projectiles: Query<Entity, With<Projectile>>,
    mut commands: Commands,
) {
    if session.as_mut().is_some_and(|session| std::mem::replace(&mut session.ties.has_adopted, true)) {
        return;
    }
    projectiles.iter().for_each(|projectile| commands.entity(projectile).try_despawn());
    for (entity, &Actor(actor), mut transform, controller) in actors {
        match &mut session {
            Some(session) if session.view(actor).is_ok() && session.entity(actor).is_none_or(|it| it == entity) => {
                let birthmark = session.view(actor).ok().and_then(|view| view.birthmark());
                session.ties.tie(entity, actor, birthmark);
                if let Some(at) = session.reported_position(actor) {
                    transform.translation = space.moved(transform.translation, at);
                }
                controller.into_iter().for_each(|to| give(session, actor, Some(to)));
            }
            _ => commands.queue(move |ecs: &mut World| release(ecs, entity)),
        }
    }
}

pub(crate) fn spawn_actors(
    mut session: If<ResMut<Session>>,
    space: Res<Space>,
    wanted: Query<(Entity, &NewActor, &mut Transform)>,
    mut commands: Commands,
) {
    for (entity, NewActor(spawn), mut transform) in wanted {
        let at =
            if spawn.position() == Point::ORIGIN { space.point(transform.translation) } else { Ok(spawn.position()) };
        let made = at
            .map_err(crate::CommandError::from)
            .and_then(|at| Ok((at, session.execute(&Command::Spawn(spawn.clone().at(at)))?)));
        commands.entity(entity).remove::<NewActor>();
        match made {
            Ok((at, actor)) => {
                transform.translation = space.moved(transform.translation, at);
                actor.into_iter().for_each(|actor| _ = commands.entity(entity).insert(Actor(actor)));
            }
            Err(error) => log::error!("{entity} gets no actor: {error}"),
        }
    }
}

/// A hook runs before any observer, so the game's own can read the actor.
pub(crate) fn tie(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&Actor(actor)) = ecs.get(entity) else { return };
    let keeps_actors = ecs.entity(entity).contains::<KeepActor>();
    let Some(mut session) = ecs.get_resource_mut::<Session>() else { return };
    if let Some(displaced) = session.ties.actor(entity).ok().filter(|&had| had != actor && !keeps_actors) {
        _ = session.execute(&Command::Despawn { actor: displaced });
    }
    let Ok(birthmark) = session.view(actor).map(|view| view.birthmark()) else {
        log::warn!("{entity} was given {actor:?}, which is not in the world");
        return ecs.commands().queue(move |ecs: &mut World| release(ecs, entity));
    };
    if let Some(earlier) = session.ties.tie(entity, actor, birthmark) {
        let controller = ecs.get::<ControlledBy>(earlier).copied();
        ecs.commands().entity(earlier).try_remove::<(Actor, Controlled, ControlledBy)>();
        controller.into_iter().for_each(|controller| _ = ecs.commands().entity(entity).try_insert_if_new(controller));
    }
}

pub(crate) fn on_actor_removed(
    removed: On<Remove, Actor>,
    mut session: If<ResMut<Session>>,
    kept: Query<(), With<KeepActor>>,
) {
    if let Some(actor) = session.ties.untie(removed.entity).filter(|_| !kept.contains(removed.entity)) {
        // On a player's machine this is refused, and the actor goes unseen.
        _ = session.execute(&Command::Despawn { actor });
    }
}

pub(crate) fn on_given(
    given: On<Insert, (Actor, ControlledBy)>,
    mut session: If<ResMut<Session>>,
    pairs: Query<(&Actor, &ControlledBy)>,
) {
    if let Ok((&Actor(actor), to)) = pairs.get(given.entity) {
        give(&mut session, actor, Some(to));
    }
}

pub(crate) fn on_taken_back(taken: On<Remove, ControlledBy>, mut session: If<ResMut<Session>>) {
    if let Ok(actor) = session.ties.actor(taken.entity) {
        give(&mut session, actor, None);
    }
}

pub(crate) fn mark_controlled(
    session: If<Res<Session>>,
    given: Query<Entity, (With<Actor>, With<ControlledBy>)>,
    marked: Query<Entity, With<Controlled>>,
    mut commands: Commands,
) {
    let own: Vec<Entity> = match (session.machine.player(), session.machine.referee()) {
        (Some(player), _) => player.controlled().iter().filter_map(|&actor| session.entity(actor)).collect(),
        (None, Some(_)) => Vec::new(),
        (None, None) => given.iter().collect(),
    };
    for entity in marked.iter().filter(|entity| !own.contains(entity)) {
        commands.entity(entity).try_remove::<Controlled>();
    }
    for entity in own.into_iter().filter(|&entity| !marked.contains(entity)) {
        commands.entity(entity).try_insert(Controlled);
    }
}
