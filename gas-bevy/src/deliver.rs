//! Turning a session's news into entities, triggers and messages.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use gas_core::{CueMoment, EventKind, Num, Point, Via};
use gas_net::{CueId, CueStatus, PlayerEvent, RefereeEvent, Rejection, Verdict};

use crate::events::*;
use crate::session::News;
use crate::{Actor, Projectile, Session, Space, ties};

/// An observer may remove or replace the session. The rest of the old one's news is then dropped.
fn current(ecs: &mut World) -> Option<Mut<'_, Session>> {
    ecs.get_resource_mut::<Session>().filter(|session| session.ties.has_adopted)
}

pub(crate) fn deliver(ecs: &mut World) {
    let all = current(ecs).map(|mut session| session.take_news()).unwrap_or_default();
    // An actor's cue can come before its `Spawned`.
    for news in &all {
        if let News::World(event) | News::Referee(RefereeEvent::World(event)) = news {
            arrive(ecs, event);
        }
    }
    for news in all {
        if current(ecs).is_none() {
            return;
        }
        match news {
            News::World(event) => _ = of_world(ecs, event, None),
            News::Player(event) => of_player(ecs, event),
            News::Referee(event) => {
                announce(ecs, RefereeNews(event.clone()));
                if let RefereeEvent::World(event) = &event {
                    complain(ecs, event);
                    depart(ecs, event);
                }
            }
            News::Disconnected => announce(ecs, Disconnected),
        }
    }
}

fn of_player(ecs: &mut World, event: PlayerEvent) {
    match &event {
        PlayerEvent::Cue(news) if news.status == CueStatus::Cancelled => announce(ecs, CueCancelled(news.id)),
        PlayerEvent::Cue(news) if news.is_new => _ = of_world(ecs, news.event.clone(), Some(news.id)),
        &PlayerEvent::Verdict(key, verdict) => {
            let mut session = ecs.resource_mut::<Session>();
            let asked = session.asked.remove(&key).and_then(|(actor, ability)| Some((session.entity(actor)?, ability)));
            if let (Some((entity, ability)), Verdict::Rejected(rejection)) = (asked, verdict) {
                announce(ecs, Refused { entity, ability, rejection });
            }
        }
        PlayerEvent::Reloaded if ecs.resource::<Session>().authority().is_none() => {
            let library = ecs.resource::<Session>().library().clone();
            announce(ecs, LibraryLoaded { library, reloaded: None });
        }
        PlayerEvent::Refused(refusal) => log::error!("this player was turned away: {refusal}"),
        PlayerEvent::Desync(desync) => log::error!("out of step at tick {}: {}", desync.tick, desync.difference),
        _ => {}
    }
    announce(ecs, PlayerNews(event));
}

/// Gives a new actor its entity.
fn arrive(ecs: &mut World, event: &gas_core::Event) -> Option<()> {
    let (EventKind::Spawned { at, .. }, Some(actor)) = (&event.kind, event.actor()) else { return None };
    let (transform, session) = (transform_at(ecs, *at), current(ecs)?);
    // A predicted summon's id can turn out to be another's.
    let birthmark = session.view(actor).ok()?.birthmark();
    if let Some(mistaken) = session.entity(actor).filter(|_| session.ties.birthmarks.get(&actor) != birthmark.as_ref())
    {
        ties::release(ecs, mistaken);
    }
    // One that has come and gone within the batch gets none, so that an observer of `Actor` can always read its actor.
    current(ecs).filter(|session| session.entity(actor).is_none() && session.view(actor).is_ok())?;
    ecs.spawn((Actor(actor), transform));
    ecs.flush();
    Some(())
}

fn depart(ecs: &mut World, event: &gas_core::Event) -> Option<()> {
    let (session, actor) = (current(ecs)?, event.actor().filter(|_| event.kind == EventKind::Despawned)?);
    let entity = session.entity(actor).filter(|_| session.view(actor).is_err())?;
    ties::release(ecs, entity);
    Some(())
}

/// Logs a fault, or tells of a refusal. That of the player's own input comes as a verdict instead.
fn complain(ecs: &mut World, event: &gas_core::Event) -> Option<()> {
    let session = current(ecs)?;
    match event.kind {
        EventKind::Fault(ref fault) => log::warn!("{}", fault.describe(session.library())),
        EventKind::AbilityRefused { ability, refusal, queued: false }
            if matches!(event.cause.via, Via::Input | Via::Queue) =>
        {
            let entity = session.entity(event.actor().filter(|&actor| !session.is_played_here(actor))?)?;
            announce(ecs, Refused { entity, ability, rejection: Rejection::Refused(refusal) });
        }
        _ => {}
    }
    Some(())
}

fn transform_at(ecs: &World, at: Point) -> Transform {
    Transform::from_translation(ecs.resource::<Space>().translation(at))
}

fn of_world(ecs: &mut World, event: gas_core::Event, id: Option<CueId>) -> Option<()> {
    let (space, session) = (*ecs.resource::<Space>(), current(ecs)?);
    let [entity, source] = [event.actor(), event.cause.source()].map(|actor| session.entity(actor?));
    let cause = event.cause;
    let cue = |entity, tag, moment| Cue {
        entity,
        tag,
        moment,
        amount: Num::ZERO,
        at: None,
        path: Vec::new(),
        source,
        cause,
        id,
    };
    match (&event.kind, entity) {
        (&EventKind::Launched { projectile: id, cue, from, .. }, launcher) => {
            let entity = ecs.spawn((Projectile { id, cue, launcher }, transform_at(ecs, from))).id();
            current(ecs)?.ties.projectiles.insert(id, entity);
        }
        (&EventKind::Cue { tag, moment, amount, at }, Some(entity)) => {
            announce(ecs, Cue { amount, at: at.map(|at| space.translation(at)), ..cue(entity, tag, moment) });
        }
        (EventKind::Guide { tag, path }, Some(entity)) => {
            let path = path.iter().map(|&point| space.translation(point)).collect();
            announce(ecs, Cue { path, ..cue(entity, *tag, CueMoment::Executed) });
        }
        (&EventKind::AttributeChanged { attribute, old, new }, Some(entity)) => {
            announce(ecs, AttributeChanged { entity, attribute, old, new });
        }
        (&EventKind::TagAdded { tag, .. }, Some(entity)) => announce(ecs, TagChanged { entity, tag, has: true }),
        (&EventKind::TagRemoved { tag, .. }, Some(entity)) => announce(ecs, TagChanged { entity, tag, has: false }),
        _ => _ = complain(ecs, &event),
    }
    announce(ecs, WorldEvent { entity, event: event.clone() });
    if let EventKind::ProjectileEnded { projectile, .. } = event.kind {
        let entity = current(ecs)?.ties.projectiles.remove(&projectile)?;
        _ = ecs.try_despawn(entity);
    }
    depart(ecs, &event)
}
