//! What a client's host has been shown, so that it hears only the net change, however often predictions were redone.

use std::collections::{BTreeMap, BTreeSet};

use super::by_network;
use super::shots::{Flying, Shot};
use crate::geometry::Point;
use crate::handle::{ActorId, AttributeId, TagId};
use crate::id::ActorIx;
use crate::num::Num;
use crate::world::actors::Follower;
use crate::world::event::{Cause, CueMoment, Event, EventKind, ProjectileId};
use crate::world::{ActorView, Birthmark, World, WorldView};

/// It goes by ids, so it outlasts a reload.
#[derive(Clone, Debug, Default)]
pub struct Presentation {
    actors: BTreeMap<ActorIx, Shown>,
    projectiles: BTreeMap<ProjectileId, Point>,
    /// Those that have real projectiles.
    launchers: BTreeSet<ActorIx>,
    changed: BTreeSet<ActorIx>,
    /// The server's count of births when the host last heard, once it has heard of any.
    births: Option<u32>,
}

#[derive(Clone, Debug)]
struct Shown {
    id: ActorId,
    birthmark: Option<Birthmark>,
    attributes: BTreeMap<AttributeId, Num>,
    /// With whether each is only implied.
    tags: BTreeMap<TagId, bool>,
    cues: BTreeMap<(TagId, u32), Cause>,
}

impl Shown {
    fn of(view: ActorView<'_>) -> Self {
        let ActorView { world: world @ WorldView { lib, .. }, actor } = view;
        let lineages = actor.tags.exact().flat_map(|(tag, ..)| lib.tags[tag].lineage.iter());
        Self {
            id: view.id(),
            birthmark: actor.birthmark(),
            attributes: view.attributes().collect(),
            tags: lineages.map(|tag| (lib.id(tag), !actor.tags.has_exact(tag))).collect(),
            cues: view.lasting_cues().map(|cue| ((lib.id(cue.tag), cue.mark), world.cause(cue.origin))).collect(),
        }
    }

    fn bare(&self) -> Self {
        Self { tags: BTreeMap::new(), cues: BTreeMap::new(), ..self.clone() }
    }
}

struct Teller<'w> {
    world: WorldView<'w>,
    events: Vec<Event>,
}

impl Teller<'_> {
    fn tell(&mut self, actor: ActorId, cause: Option<Cause>, kind: EventKind) {
        if self.world.w.subscriptions.as_ref().is_none_or(|wanted| wanted.pass(actor, &kind)) {
            let cause = cause.unwrap_or_else(|| self.world.cause(by_network(ActorIx::NOBODY)));
            self.events.push(Event { time: self.world.time(), cause, kind, actor });
        }
    }

    /// `witnessed` says that new cues began just now, and were not there before the host could see them.
    fn compare(&mut self, old: &Shown, new: &Shown, witnessed: bool) {
        for (&tag, &implied) in old.tags.iter().filter(|it| !new.tags.contains_key(it.0)) {
            self.tell(new.id, None, EventKind::TagRemoved { tag, implied });
        }
        for (&tag, &implied) in new.tags.iter().filter(|it| !old.tags.contains_key(it.0)) {
            self.tell(new.id, None, EventKind::TagAdded { tag, implied });
        }
        for (&attribute, &value) in new.attributes.iter().filter(|it| old.attributes.get(it.0) != Some(it.1)) {
            let old = old.attributes.get(&attribute).copied().unwrap_or_default();
            self.tell(new.id, None, EventKind::AttributeChanged { attribute, old, new: value });
        }
        let began = &[CueMoment::OnActive, CueMoment::WhileActive][usize::from(!witnessed)..];
        for (these, others, moments) in [(old, new, &[CueMoment::Removed][..]), (new, old, began)] {
            for (&(tag, _), &cause) in these.cues.iter().filter(|it| !others.cues.contains_key(it.0)) {
                for &moment in moments {
                    self.tell(new.id, Some(cause), EventKind::Cue { tag, moment, amount: Num::ZERO, at: None });
                }
            }
        }
    }
}

impl Presentation {
    /// All that differs between a player's world and what the last call told.
    pub fn changes(&mut self, world: &mut World) -> Vec<Event> {
        let is_new = !world.state.actors.is_followed(Follower::Network);
        let mut changed: BTreeSet<ActorIx> = world.take_changed().map(ActorIx).collect();
        changed.extend(self.actors.keys().chain(&self.launchers).filter(|_| is_new));
        let mut teller = Teller { world: world.view(), events: Vec::new() };
        for &birth in &changed {
            match world.state.actors[birth].more().projectiles.is_empty() || world.state.actors[birth].id != birth {
                true => self.launchers.remove(&birth),
                false => self.launchers.insert(birth),
            };
            let view = world.actor(world.state.id(birth)).ok();
            let (mut old, new) = (self.actors.remove(&birth), view.map(Shown::of));
            let is_another =
                |old: &mut Shown| new.as_ref().is_none_or(|new| (new.id, new.birthmark) != (old.id, old.birthmark));
            if let Some(gone) = old.take_if(is_another) {
                teller.compare(&gone, &Shown { tags: gone.tags.clone(), ..gone.bare() }, true);
                teller.tell(gone.id, None, EventKind::Despawned);
            }
            let Some((view, new)) = view.zip(new) else { continue };
            let witnessed = old.is_some() || self.births.is_some_and(|births| birth.0 > births);
            let old = old.unwrap_or_else(|| {
                teller.tell(new.id, None, EventKind::Spawned { archetype: view.archetype(), at: view.position() });
                new.bare()
            });
            teller.compare(&old, &new, witnessed);
            self.actors.insert(birth, new);
        }
        let births = world.state.replica.as_ref().map_or(world.state.births, |replica| replica.births);
        (self.births, self.changed) = (Some(births).filter(|&births| births > 0).or(self.births), changed);
        self.follow_projectiles(&mut teller);
        teller.events
    }

    /// The birth numbers of those that the last call looked at.
    pub fn changed(&self) -> impl Iterator<Item = u32> {
        self.changed.iter().map(|actor| actor.0)
    }

    fn follow_projectiles(&mut self, teller: &mut Teller<'_>) {
        let WorldView { lib, w } = teller.world;
        let predicted = self.launchers.iter().flat_map(|&launcher| {
            w.actors[launcher]
                .more()
                .projectiles
                .iter()
                .map(move |it| Flying { at: it.position_at(w.time), ..Shot::of(lib, it).launched_by(w.id(launcher)) })
        });
        let mut ended = std::mem::take(&mut self.projectiles);
        for Flying { id, shot, at } in
            predicted.chain(w.replica.iter().flat_map(|it| it.shots.values().flatten().copied()))
        {
            if self.projectiles.insert(id, at).or(ended.remove(&id)).is_none() {
                let (cue, target) = (shot.cue(lib).map(|cue| lib.id(cue)), shot.quarry.and_then(|it| w.somebody(it)));
                teller.tell(
                    id.launcher,
                    None,
                    EventKind::Launched { projectile: id, cue, from: shot.from, toward: shot.goal, target },
                );
            }
        }
        for (projectile, at) in ended {
            teller.tell(projectile.launcher, None, EventKind::ProjectileEnded { projectile, at, missed: false });
        }
    }
}

impl World {
    /// The events that bring an observer who has seen nothing up to the present, as after a load: each actor's `Spawned`,
    /// its tags, the `WhileActive` of its lasting cues, and each projectile's `Launched`.
    pub fn recap(&self) -> Vec<Event> {
        let mut teller = Teller { world: self.view(), events: Vec::new() };
        for view in self.actors() {
            let shown = Shown::of(view);
            teller.tell(shown.id, None, EventKind::Spawned { archetype: view.archetype(), at: view.position() });
            teller.compare(&shown.bare(), &shown, false);
        }
        let launchers = self.state.actors.with_nobody().map(|actor| actor.id).collect();
        Presentation { launchers, ..Presentation::default() }.follow_projectiles(&mut teller);
        teller.events
    }
}
