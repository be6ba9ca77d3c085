//! Making a client's world, and putting in it what the server has sent.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::local::FIRST_LOCAL_SERIAL;
use super::sighting::{Sighting, cut_ties, held_formulas, is_trimmed_for_proxy};
use super::{Fields, Lasting, Sight, by_network, numbered};
use crate::id::ActorIx;
use crate::library::Interests;
use crate::limits::Limits;
use crate::num::Num;
use crate::world::image::Unloadable;
use crate::world::space::SpaceIndex;
use crate::world::timer::Wheel;
use crate::world::{Library, Mismatch, Sim, World};

/// A loop that waits for a proxy to change never ends on a client, and is met again at each replay.
const PREDICTED_CHAIN_STEPS: u32 = 10_000;

const GARBLED: Unloadable = Unloadable::Inconsistent("an actor's fields cannot be read");

/// What a client needs of the server's world to make its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    salt: u32,
    chain_depth: u32,
    effects_per_actor: u32,
    runs_per_actor: u32,
}

impl Sim<'_> {
    /// Only predicted actors have timers and real projectiles, so those caches start afresh.
    fn drop_predictions(&mut self) {
        let w = &mut *self.w;
        for id in w.predicted() {
            let quarries: Vec<_> = w.actors[id].more().projectiles.iter().filter_map(|it| it.flight.quarry).collect();
            quarries.into_iter().for_each(|quarry| w.actors.edit(quarry).more_mut().chasers.clear());
            w.actors.remove(id);
        }
        for (proxy, _) in std::mem::take(&mut w.replica_mut().foreseen_cues) {
            w.actors.edit(proxy);
        }
        (w.timers, w.space, w.stuck_presses) = (Wheel::default(), SpaceIndex::default(), Vec::new());
        (w.projectiles, w.departed) = (0, 0);
    }

    fn replace(&mut self, id: ActorIx, fields: Option<&Fields>) -> Result<(), Unloadable> {
        let sighting = fields.map(|fields| Sighting::join(self.lib, fields).ok_or(GARBLED)).transpose()?;
        if id == ActorIx::NOBODY || sighting.as_ref().is_some_and(|it| it.actor.id != id || it.sight == Sight::All) {
            return Err(GARBLED);
        }
        let held_keys = self.w.actors[id].more().held_keys.clone();
        self.w.actors.remove(id);
        let replica = self.w.replica_mut();
        let flying = replica.shots.remove(&id).unwrap_or_default();
        _ = (replica.unit.remove(&id), replica.own_proxies.remove(&id), replica.cues.remove(&id));
        let Some(sighting) = sighting else { return Ok(()) };
        if sighting.sight == Sight::Unit {
            let is_sound = sighting.actor.last_serial < FIRST_LOCAL_SERIAL / 2;
            return if is_sound { Ok(_ = replica.unit.insert(id, sighting)) } else { Err(GARBLED) };
        }
        let Sighting { sight, actor, course, cues, shots, .. } = sighting;
        let is_inert = is_trimmed_for_proxy(self.lib, &actor, sight);
        let mut proxy = self.view().restored(vec![actor])?.pop().filter(|_| is_inert).ok_or(GARBLED)?;
        if !course.is_some_and(|course| course.put_on(&mut proxy, self.w.time)) {
            return Err(GARBLED);
        }
        (proxy.sight, proxy.interests) = (sight, Interests::NONE);
        proxy.more.iter_mut().flat_map(|more| &mut more.runs).for_each(|run| run.context.withheld = true);
        held_keys.into_iter().for_each(|key| proxy.hold_key(key));
        self.w.actors.insert(proxy);
        let (lib, launcher, replica) = (self.lib, self.w.id(id), self.w.replica_mut());
        let lasting =
            |(tag, source, mark)| Some(Lasting { tag: numbered(lib, tag)?, origin: by_network(source), mark });
        replica.cues.insert(id, cues.into_iter().filter_map(lasting).collect());
        replica.own_proxies.extend((sight == Sight::OwnProxy).then_some(id));
        if !shots.is_empty() {
            let shots = shots.into_iter().map(|shot| shot.launched_by(launcher));
            replica
                .shots
                .insert(id, shots.map(|new| *flying.iter().find(|old| old.id == new.id).unwrap_or(&new)).collect());
        }
        Ok(())
    }

    fn restore_unit(&mut self) -> Result<(), Unloadable> {
        let (lib, replica) = (self.lib, self.w.replica_mut());
        replica.resolved.clear();
        for (&id, Sighting { actor, resolved, .. }) in &replica.unit {
            for &(serial, nth, value) in resolved {
                let effect = actor.effects.iter().find(|it| it.serial == serial).and_then(|it| lib.find(&it.effect));
                let formula = effect.and_then(|effect| held_formulas(lib, &lib.effects[effect]).nth(nth as usize));
                replica.resolved.insert((id, serial, formula.ok_or(GARBLED)?.root), value.into());
            }
        }
        let mut actors: Vec<_> = replica.unit.values().map(|sighting| sighting.actor.clone()).collect();
        actors.iter_mut().for_each(|actor| cut_ties(actor, &|other| replica.unit.contains_key(&other)));
        self.take_in_unit(actors)
    }
}

#[doc(hidden)]
impl World {
    pub fn terms(&self) -> Terms {
        let Limits { chain_depth, effects_per_actor, runs_per_actor, .. } = self.state.limits;
        Terms { salt: self.state.salt, chain_depth, effects_per_actor, runs_per_actor }
    }

    /// Becomes a client's empty world. It keeps its extensions, avatars and subscriptions.
    pub fn become_replica(&mut self, library: Option<&Library>, terms: Terms) -> Result<(), Mismatch> {
        let Terms { salt, chain_depth, effects_per_actor, runs_per_actor } = terms;
        // The depth bounds this machine's stack, so the server cannot raise it.
        let (own, chain_steps) = (self.state.limits, PREDICTED_CHAIN_STEPS);
        let limits = Limits {
            chain_depth: chain_depth.min(own.chain_depth),
            chain_steps,
            effects_per_actor,
            runs_per_actor,
            ..own
        };
        let library = library.map_or_else(|| self.library.clone(), |library| library.bound_as(&self.library));
        let old = std::mem::replace(self, Self::with_limits(&library, 0, limits)?);
        self.take_over_from(&old);
        let state = &mut self.state;
        (state.salt, state.networked, state.replica) = (salt, true, Some(Box::default()));
        // The server says when an actor can be forgotten.
        state.departed_worth_a_search = usize::MAX;
        Ok(())
    }

    /// Goes back, or on, to the server's state at `time`: the actors that have `changed`, each by its birth number, and
    /// the unit. All predictions are dropped. After an error the world must be made afresh.
    pub fn install<'f>(
        &mut self,
        time: Num,
        births: u32,
        changed: impl IntoIterator<Item = (u32, Option<&'f Fields>)>,
    ) -> Result<(), Unloadable> {
        let mut sim = self.sim();
        sim.set_local_runs_aside();
        sim.drop_predictions();
        let replica = sim.w.replica_mut();
        if births < replica.births {
            return Err(Unloadable::Inconsistent("there are fewer births than there were"));
        } else if time < replica.time {
            // The proxies that have not changed would be from the future.
            return Err(Unloadable::Inconsistent("the time is earlier than it was"));
        }
        (replica.time, replica.births) = (time, births);
        (sim.w.time, sim.w.births) = (time, births);
        sim.w.signature = Default::default();
        changed.into_iter().try_for_each(|(birth, fields)| sim.replace(ActorIx(birth), fields))?;
        sim.restore_unit()?;
        sim.w.events.clear();
        Ok(())
    }

    /// A hash of the predicted actors, but for when their projectiles are looked at. `None` if there are none.
    pub fn prediction(&self) -> Option<u64> {
        let (view, actors) = (self.view(), &self.state.actors);
        let predicted = self.state.predicted().into_iter().map(|id| &actors[id]).filter(|actor| actor.is_in_play());
        let record = |actor| {
            let mut record = view.sighting(actor, Sight::Unit, &|other| actors[other].sight == Sight::Unit).actor;
            record.projectiles.iter_mut().for_each(|it| (it.due, it.flight.looked_at) = Default::default());
            record
        };
        let records: Vec<_> = predicted.map(record).collect();
        (!records.is_empty())
            .then(|| xxh3_64(&postcard::to_stdvec(&records).expect("a record can be written to memory")))
    }

    /// The first thing in which a `client`'s world differs from what it may have of this one. `sight` says how much that
    /// is, for each birth number.
    pub fn diff_with_client(&self, client: &Self, sight: impl Fn(u32) -> Option<Sight>) -> Option<String> {
        let ids = [self, client].into_iter().flat_map(|world| world.state.actors.iter().map(|actor| actor.id));
        let in_unit = |other: ActorIx| sight(other.0) == Some(Sight::Unit);
        ids.collect::<std::collections::BTreeSet<_>>().into_iter().find_map(|id| {
            let (ours, theirs) = (&self.state.actors[id], &client.state.actors[id]);
            let (ours, theirs) = match (sight(id.0).filter(|_| ours.is_in_play()), theirs.id == id) {
                (None, false) => return None,
                (Some(sight), true) if sight == theirs.sight => {
                    (self.view().sighting(ours, sight, &in_unit), client.view().sighting(theirs, sight, &in_unit))
                }
                (due, has) => {
                    return Some(format!("actor {}, sight: {due:?} against {:?}", id.0, has.then_some(theirs.sight)));
                }
            };
            let shots = |sighting: &Sighting| sighting.shots.iter().map(|shot| shot.serial).collect::<Vec<_>>();
            let rest = [&ours, &theirs].map(|it| format!("{:?}", (&it.course, &it.cues, shots(it))));
            let of_the_rest = || {
                (rest[0] != rest[1])
                    .then(|| format!("actor {}, course, cues or shots: {} against {}", id.0, rest[0], rest[1]))
            };
            ours.actor.diff(&theirs.actor).map(|difference| difference.to_string()).or_else(of_the_rest)
        })
    }
}
