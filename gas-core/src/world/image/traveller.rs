//! One actor alone, going from one world to another.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::adapt::Chore;
use super::records::{self as saved, Image};
use super::restore::{Journey, Restorer};
use super::{Remedy, Repair, Save, Unloadable};
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::ActorIx;
use crate::num::Num;
use crate::world::actor::{Actor, Presence};
use crate::world::event::{CueMoment, EventKind, Refusal, Via};
use crate::world::origin::Origin;
use crate::world::step::Tie;
use crate::world::{Command, Sim, World, dice};

impl Actor {
    /// As it would read if it despawned now.
    fn as_departed(&self, now: Num) -> Self {
        let (position, leaves_at) = (self.position_at(now), self.clock(now));
        let mut ghost = Self { presence: Presence::Gone, position, more: None, ..self.clone() };
        (ghost.motion, ghost.has_queued_press) = (None, false);
        (ghost.more_mut().known, ghost.more_mut().leaves_at) = (self.more().known.clone(), leaves_at);
        ghost
    }

    /// What its runs, effects and auras will take back when they end.
    fn holds(&self) -> impl Iterator<Item = Tie> {
        let extras = || self.effects.iter().filter_map(|instance| instance.extra.as_ref());
        let members = extras().flat_map(|extra| &extra.members).map(|&(actor, serial)| Tie::whole(actor, serial));
        let of_runs = self.more().runs.iter().flat_map(|run| &run.ties);
        of_runs.chain(extras().flat_map(|extra| &extra.ties)).copied().chain(members)
    }
}

impl World {
    /// One actor, to bring into another world with [`World::load_actor`]. It stays in this one too.
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn save_actor(&self, id: ActorId) -> Result<Save, Refusal> {
        let (id, actors, camera) = (self.state.present(id)?, &self.state.actors, self.camera());
        let mut party = BTreeMap::from([(id, actors[id].clone())]);
        let mut open: Vec<ActorIx> = party[&id].references().collect();
        while let Some(other) = open.pop() {
            if actors[other].id != ActorIx::NOBODY && !party.contains_key(&other) {
                open.extend(party.entry(other).or_insert(actors[other].as_departed(self.time())).references());
            }
        }
        let holds = actors.existing().filter(|other| other.id != id).flat_map(Actor::holds);
        let borrowed: Vec<Tie> = holds.filter(|tie| tie.actor() == id && tie.holds(actors)).collect();
        let traveller = Some(saved::Traveller { id, borrowed: camera.ties(&borrowed) });
        let mut image = Image { traveller, avatars: Vec::new(), ..camera.image(party.values()) };
        image.world.script = None;
        Ok(Save(Arc::new(image)))
    }

    /// Brings in an actor that [`World::save_actor`] saved, under a new id. Its timers go on from where they were.
    ///
    /// Those that it refers to, such as the source of a poison, read as if they had despawned. The repairs list what
    /// stayed behind, and what had to give way to edited assets.
    ///
    /// # Errors
    /// If the save is of a world or is inconsistent, or there is no room. Nothing has changed then.
    pub fn load_actor(&mut self, save: &Save, at: Point) -> Result<(ActorId, Vec<Repair>), Unloadable> {
        self.note(|| Command::LoadActor { save: save.clone(), at });
        self.sim().load_actor(save, at)
    }
}

impl Sim<'_> {
    pub fn load_actor(&mut self, Save(image): &Save, at: Point) -> Result<(ActorId, Vec<Repair>), Unloadable> {
        let traveller = image.traveller.as_ref().ok_or(Unloadable::NotAnActor)?;
        let present = image.actors.iter().filter(|actor| !actor.departed || actor.id == ActorIx::NOBODY);
        if traveller.id == ActorIx::NOBODY || present.map(|actor| actor.id).ne([traveller.id]) {
            return Err(Unloadable::Inconsistent("it does not hold exactly one actor"));
        } else if at.clamped() != at {
            return Err(Unloadable::OutOfBounds);
        }
        let births = u32::try_from(image.actors.len()).ok().and_then(|count| self.w.births.checked_add(count));
        let births = births.filter(|_| self.w.has_room_for_an_actor()).ok_or(Unloadable::Full)?;
        let (id, now) = (ActorIx(self.w.births + 1), self.w.time);
        let others = image.actors.iter().map(|actor| actor.id).filter(|&other| other != traveller.id);
        let ids = [traveller.id].into_iter().chain(others).zip((id.0..=births).map(ActorIx)).collect();
        let journey = Journey { now, salt: self.w.salt, ids };
        let mut restorer = Restorer::new(self.lib, image, Some(&journey));
        let borrowed = restorer.ties(&traveller.borrowed);
        let mut restored = restorer.finish()?;
        self.w.births = births;
        for actor in &mut restored.actors {
            // Two copies of one save must not roll alike.
            actor.dice = dice::stream(self.w.seed, actor.id);
            // Its times are by the other world's clock.
            actor.more.iter_mut().for_each(|more| more.trail.clear());
            if actor.id == id {
                (actor.position, actor.placed_at) = (at, now);
                restored.repairs.extend(borrowed.iter().filter_map(|&tie| self.loss_of(actor, tie)));
            }
        }
        restored.chores.extend(borrowed.into_iter().map(|tie| (id, Chore::Undo(tie))));
        let repairs = self.adopt(restored, |sim| sim.announce_arrival(id));
        self.command(|sim| sim.placed(id));
        Ok((self.w.id(id), repairs))
    }

    /// Its lasting cues did not begin just now, so they are only `WhileActive`.
    fn announce_arrival(&mut self, id: ActorIx) {
        let (lib, actor, cause) = (self.lib, self.w.actors[id].clone(), Origin::new(id, Via::Command));
        self.emit(
            id,
            cause,
            EventKind::Spawned { archetype: actor.archetype.map(|it| lib.id(it)), at: actor.position },
        );
        for cue in actor.lasting_cues(lib) {
            self.cues(id, &[cue.tag], CueMoment::WhileActive, cue.origin);
        }
    }

    fn loss_of(&self, actor: &Actor, tie: Tie) -> Option<Repair> {
        let (kind, name) = match tie {
            Tie::Stacks { serial, .. } => ("effect", self.lib.name(actor.effect(serial)?.effect)),
            Tie::Grant { ability, .. } => ("grant of", self.lib.name(ability)),
            Tie::Move { .. } => return None,
        };
        let remedy = Remedy::Dropped("an actor that stayed behind was keeping it up");
        Some(Repair { actor: Some(ActorId { birth: actor.id, check: actor.check }), kind, name: name.into(), remedy })
    }
}
